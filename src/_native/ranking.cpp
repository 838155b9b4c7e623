#include "ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "scratch.hpp"

namespace sbsr {
namespace {

constexpr size_t BATCH = 2048;  // rows whose addresses are held at once
constexpr float PREFERENCE = 64;  // more than the range of first-round scores

// A query in signed bytes: weights = scale * query. Products with codes are then whole numbers.
struct Rounded {
    std::vector<uint8_t> weights;
    float scale, offset = 0, step;

    Rounded(const Column& codes, const float* query) : Rounded(codes, query, codes.length) {}

    Rounded(const Column& codes, const float* query, int length) : weights(length) {
        float peak = 1e-9f;
        for (int k = 0; k < length; k++) peak = std::max(peak, std::fabs(query[k]));
        scale = 127 / peak;
        step = 1 / (scale * codes.gain);
        for (int k = 0; k < length; k++) {
            weights[k] = uint8_t(std::lrint(query[k] * scale));
            offset += codes.zero * int8_t(weights[k]);
        }
    }
};

// Calls use(addresses, first, size) for one batch of places after another.
template <class Use>
void in_batches(const Column& codes, const Place* places, size_t count, const int64_t* views, Use use) {
    const uint8_t* rows[BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        const size_t size = std::min(BATCH, count - first);
        for (size_t i = 0; i < size; i++) rows[i] = codes.at(places[first + i]) + (views ? views[first + i] * codes.length : 0);
        use(rows, first, size);
    }
}

void cosines_at(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const int64_t* views,
                const float* query, float* products) {
    const Rounded rounded(codes, query);
    in_batches(codes, places, count, views, [&](const uint8_t** rows, size_t first, size_t size) {
        kernels.dots(rows, size, codes.length, rounded.weights.data(), products + first, nullptr);
        for (size_t i = first; i < first + size; i++) products[i] = (products[i] - rounded.offset) * rounded.step;
    });
}

// As `cosines` for summaries, in `keys`. `products` gets the same with a share `cut` of the query's second half left out.
// `firsts` gets the products with its first half alone, as a unit vector.
void scan(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* query, float cut,
          float* products, float* keys, float* firsts) {
    const Rounded rounded(codes, query);
    const float to_unit = 1 / std::sqrt(std::inner_product(query, query + codes.length / 2, query, 1e-20f));
    float half_offset = 0;
    for (int k = codes.length / 2; k < codes.length; k++) half_offset += codes.zero * int8_t(rounded.weights[k]);
    const float offset = rounded.offset, step = rounded.step;
    const uint8_t* rows[BATCH];
    float wholes[BATCH], halves[BATCH];
    for (size_t first = 0, size; first < count; first += size) {
        // Places rise, so the ends of a batch show whether it is one run of rows, as it is without a filter.
        const uint8_t* start = codes.at(places[first]);
        const Place from = places[first];
        size = std::min({BATCH, count - first, codes.segments[from.segment].count - from.row});
        const Place to = places[first + size - 1];
        if (to.segment == from.segment && size_t(to.row - from.row) == size - 1)
            for (size_t i = 0; i < size; i++) rows[i] = start + i * codes.length;
        else
            for (size_t i = 0; i < size; i++) rows[i] = codes.at(places[first + i]);
        kernels.dots(rows, size, codes.length, rounded.weights.data(), wholes, halves);
        for (size_t i = 0; i < size; i++) {
            const float product = (wholes[i] - offset) * step, second = (halves[i] - half_offset) * step;
            keys[first + i] = product;
            products[first + i] = product - cut * second;
            firsts[first + i] = (product - second) * to_unit;
        }
    }
}

// The product of the query with a blend of each row's views within `window` of the closest, and that view.
void closest(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* query,
             float window, float* matches, int64_t* views) {
    const Rounded rounded(codes, query);
    in_batches(codes, places, count, nullptr, [&](const uint8_t** rows, size_t first, size_t size) {
        kernels.blend(rows, size, codes.views, codes.length, rounded.weights.data(), codes.zero, window / rounded.step,
                      matches + first, views + first);
    });
    for (size_t i = 0; i < count; i++) matches[i] /= rounded.scale;
}

// The k best as (minus the score, position), in no order. Candidates pile up until there are 2k, and
// are then cut back to k, which raises the bar for the rest.
std::vector<std::pair<float, int64_t>> best(const float* scores, size_t count, size_t k) {
    std::vector<std::pair<float, int64_t>> kept;
    if (k == 0) return kept;
    kept.reserve(std::min(2 * k, count));
    float bar = NAN;
    auto cut_back = [&] {
        std::nth_element(kept.begin(), kept.begin() + (k - 1), kept.end());
        kept.resize(k);
        bar = -kept.back().first;
    };
    for (size_t first = 0; first < count; first += 32) {
        const size_t end = std::min(first + 32, count);
        unsigned beaten = 0;  // most runs are, and this loop is vectorised
        for (size_t i = first; i < end; i++) beaten += scores[i] <= bar;
        for (size_t i = first; i < end && beaten < end - first; i++) {
            if (scores[i] <= bar) continue;
            kept.emplace_back(std::isnan(scores[i]) ? INFINITY : -scores[i], int64_t(i));
            if (kept.size() == 2 * k) cut_back();
        }
    }
    if (kept.size() > k) cut_back();
    return kept;
}

// The query's category, then its instance embedding pooled over its views, as in a model's summary.
std::vector<float> summary_of(const Query& query, int length, float outline) {
    std::vector<float> summary(query.category, query.category + length);
    summary.resize(2 * size_t(length));
    float* pooled = summary.data() + length;
    for (int v = 0; v < query.views; v++)
        for (int k = 0; k < length; k++) pooled[k] += query.shares[v] * query.instances[v * length + k];
    const float scale = outline / std::sqrt(std::inner_product(pooled, pooled + length, pooled, 1e-20f));
    for (int k = 0; k < length; k++) pooled[k] *= scale;
    return summary;
}

// 1 / (1 + scale d), where d is the distance between the query's proportions and those that end at `end`.
float alike_in_proportion(const Query& query, const uint8_t* end, float scale) {
    float squares = 0;
    for (int k = 0; k < query.measures; k++) {
        const float gap = read<float>(end - sizeof(float) * (query.measures - k)) - query.proportions[k];
        squares += gap * gap;
    }
    return 1 / (1 + scale * std::sqrt(squares));
}

// How far the largest value is above the mean.
float lead_of(const float* values, size_t count) {
    double sum = 0;  // whose rounding is too fine for the order of the models to show
    float top = -INFINITY;
    for (size_t i = 0; i < count; i++) sum += values[i], top = std::max(top, values[i]);
    return count ? top - float(sum / count) : 0;
}

// A summary that holds only the mean category of the best `count`.
std::vector<float> consensus_of(const Column& summaries, const std::vector<Place>& places, const std::vector<float>& scores,
                                size_t count) {
    const auto leaders = best(scores.data(), scores.size(), count);
    std::vector<float> consensus(summaries.length);
    for (const auto& leader : leaders) {
        const uint8_t* codes = summaries.at(places[leader.second]);
        for (int k = 0; k < summaries.length / 2; k++) consensus[k] += codes[k] - summaries.zero;
    }
    for (float& sum : consensus) sum /= summaries.gain * leaders.size();
    return consensus;
}

}  // namespace

void Column::add(const void* rows, size_t bytes) {
    segments.push_back({static_cast<const uint8_t*>(rows), length ? bytes / (size_t(views) * length) : 0});
}

const uint8_t* Column::at(Place place) const {
    if (size_t(place.segment) >= segments.size() || size_t(place.row) >= segments[place.segment].count)
        throw std::invalid_argument("arrays of the wrong shape");
    return segments[place.segment].rows + size_t(place.row) * views * length;
}

void cosines(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* query,
             float* products) {
    cosines_at(kernels, codes, places, count, nullptr, query, products);
}

void survey(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* queries, size_t asked,
            int length, float* lengths, float* peaks) {
    const int zero = int(codes.zero);
    float products[BATCH];
    std::fill_n(peaks, asked, -INFINITY);
    in_batches(codes, places, count, nullptr, [&](const uint8_t** rows, size_t first, size_t size) {
        for (size_t i = 0; i < size; i++) {
            int squares = 0;
            for (int k = 0; k < length; k++) squares += int16_t(rows[i][k] - zero) * int16_t(rows[i][k] - zero);
            lengths[first + i] = std::sqrt(float(squares)) / codes.gain;
        }
        for (size_t q = 0; q < asked; q++) {
            const Rounded rounded(codes, queries + q * length, length);
            kernels.dots(rows, size, length, rounded.weights.data(), products, nullptr);
            peaks[q] = std::max(peaks[q], (*std::max_element(products, products + size) - rounded.offset) * rounded.step);
        }
    });
}

void choose(const float* scores, size_t count, size_t k, int64_t* positions) {
    auto kept = best(scores, count, k);
    std::sort(kept.begin(), kept.end());
    for (const auto& entry : kept) *positions++ = entry.second;
}

void viewpoints(const Kernels& kernels, const Column& instances, const Column& poses, const Column& frames,
                const double* cameras, int ups, int directions, const Place* places, size_t count, const float* queries,
                const int32_t* quarters, int turns, double* vectors) {
    std::vector<float> matches(turns * count);
    std::vector<int64_t> views(turns * count);
    for (int t = 0; t < turns; t++)  // no blend is wanted
        closest(kernels, instances, places, count, queries + t * instances.length, 1e-6f, matches.data() + t * count,
                views.data() + t * count);
    for (size_t i = 0; i < count; i++) {
        int best = 0;
        for (int t = 1; t < turns; t++) best = matches[t * count + i] > matches[best * count + i] ? t : best;
        const uint8_t *pose = poses.at(places[i]) + 2 * views[best * count + i], *frame = frames.at(places[i]);
        const double* camera = cameras + 9 * (pose[0] % ups * directions + pose[1] % directions);
        // The drawing's top is now at the view's top, left, bottom or right.
        const int turn = quarters[best] & 3;
        const std::pair<const double*, double> axes[] = {{camera + 6, 1}, {camera + (turn % 2 ? 0 : 3), turn % 3 ? -1 : 1}};
        for (const auto& [axis, sign] : axes)
            for (int j = 0; j < 3; j++, vectors++) {
                *vectors = 0;
                for (int k = 0; k < 3; k++) *vectors += sign * axis[k] * read<float>(frame + sizeof(float) * (3 * k + j));
            }
    }
}

void score_models(const Kernels& kernels, const Column& summaries, const Column& instances, const Column& bags,
                  const Column& proportions, const Place* places, size_t count, const Query& query,
                  const Weights& weights, size_t shortlisted, float lookahead, const float* prior, const uint8_t* preferred,
                  float* scores, float* likeness) {
    // The query is rounded at the greater weight, since scaling its products up would scale the rounding too.
    const float outline = weights.at("outline"), scanned = std::max(outline, lookahead), cut = scanned > 0 ? 1 - outline / scanned : 0;
    float* keys = likeness;  // which is free until the second round
    std::vector<float> categories(count);
    scan(kernels, summaries, places, count, summary_of(query, instances.length, scanned).data(), cut, scores, keys,
         categories.data());
    const float length = std::sqrt(std::inner_product(query.category, query.category + instances.length, query.category, 0.f));
    const float contrast = weights.at("contrast"), lead = contrast ? length * lead_of(categories.data(), count) : 0;
    const float category = weights.at("category") + contrast * std::pow(lead, 4.f);
    // The scan has counted the category once. A prior grows with it, so that words can still overrule it.
    for (size_t i = 0; (prior || category != 1) && i < count; i++) {
        const float more = (category - 1) * length * categories[i] + (prior ? std::max(category, 1.f) * prior[i] : 0);
        scores[i] += more, keys[i] += more;
    }
    for (size_t i = 0; preferred && i < count; i++) keys[i] += preferred[i] ? PREFERENCE : 0;

    std::vector<int64_t> shortlist;
    for (const auto& entry : best(keys, count, shortlisted)) shortlist.push_back(entry.second);
    std::fill_n(likeness, count, 0.f);
    std::sort(shortlist.begin(), shortlist.end());
    const size_t size = shortlist.size();
    std::vector<Place> listed(size);
    for (size_t i = 0; i < size; i++) listed[i] = places[shortlist[i]];

    std::vector<float> totals(size), products(size);
    std::vector<int64_t> views(size);
    for (int v = query.views - 1; v >= 0; v--) {  // the first view comes last, since words are compared at it
        closest(kernels, instances, listed.data(), size, query.instances + v * instances.length, weights.at("view_window"),
                products.data(), views.data());
        if (query.either) {
            const float doubt = weights.at("turn_cost") * std::log(query.shares[0] / query.shares[v]);
            for (size_t i = 0; i < size; i++) totals[i] = std::max(totals[i], products[i] - doubt);
        } else
            for (size_t i = 0; i < size; i++) totals[i] += query.shares[v] * products[i];
    }
    if (bags.length) cosines_at(kernels, bags, listed.data(), size, views.data(), query.words, products.data());
    const float shape = weights.at("shape"), exact = weights.at("exact"), words = bags.length ? weights.at("words") : 0;
    const float alike = weights.at("proportions"), scale = weights.at("proportion_scale");
    const int exponent = int(weights.at("exact_power"));
    for (size_t i = 0; i < size; i++) {
        const float cosine = likeness[shortlist[i]] = std::max(totals[i], 0.f);
        float power = 1;
        for (int n = 0; n < exponent; n++) power *= cosine;
        totals[i] = scores[shortlist[i]] + shape * cosine + exact * power + words * products[i];
        if (query.measures)
            totals[i] += alike * alike_in_proportion(query, proportions.at(listed[i]) + proportions.length, scale);
    }

    const auto consensus = consensus_of(summaries, listed, totals, size_t(weights.at("neighbour_count")));
    cosines(kernels, summaries, listed.data(), size, consensus.data(), products.data());
    const float neighbours = weights.at("neighbours");
    for (size_t i = 0; i < size; i++) scores[shortlist[i]] = totals[i] + neighbours * std::max(products[i], 0.f);
}

}  // namespace sbsr
