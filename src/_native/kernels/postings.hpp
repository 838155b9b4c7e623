// Scoring through an inverted index. A frequent word is a column of 4-bit counts, read through a table of
// 16 bytes. Other words, and counts above 15, are lists of 16-bit views. Sums are whole numbers, so their
// order changes nothing.

constexpr int COLUMN_GROUP = 32;   // columns that share one 8-bit scale; queries list heavy words first
constexpr int COLUMN_STREAMS = 8;  // columns read side by side, each from end to end so that the processor fetches ahead
constexpr int LIST_STEP = 8;       // postings that are added at a time

inline uint32_t whole(float value) { return value > 0 && value < 2.1e9f ? uint32_t(int32_t(value + 0.5f)) : 0; }

// Adds a word's list. A list is too short for the processor to see it coming, so this asks for that of the `next`.
inline void add_list(const Postings& postings, int32_t word, int32_t next, float weight, const float* by_count, uint32_t* totals) {
    const uint16_t* views = postings.views;
    const uint8_t* counts = postings.counts;
    const size_t end = std::min<size_t>(postings.starts[word + 1], postings.listed);
    size_t i = postings.starts[word], ahead = postings.starts[next];
    SBSR_PREFETCH(views + ahead);
    SBSR_PREFETCH(counts + ahead);
    if (i >= end) return;
    uint32_t terms[256];
    for (int n = 0; n < 256; n++) terms[n] = whole(weight * by_count[n]);
    for (; i + LIST_STEP <= end; i += LIST_STEP) {
        SBSR_PREFETCH(views + (ahead += LIST_STEP));
        SBSR_PREFETCH(counts + ahead);
        SBSR_UNROLL
        for (int j = 0; j < LIST_STEP; j++) totals[views[i + j]] += terms[counts[i + j]];
    }
    for (; i < end; i++) totals[views[i]] += terms[counts[i]];
}

inline void add_columns(const Postings& postings, const int32_t* words, const float* weights, int count, float scale,
                        const float* by_count, uint32_t* totals) {
    const int quarter = postings.quarter;
    const uint32_t step = whole(*std::max_element(weights, weights + count) * scale * by_count[15] / 255) + 1;
    uint8_t tables[COLUMN_GROUP][16] = {};
    const uint16_t* columns[COLUMN_GROUP];
    for (int w = 0; w < COLUMN_GROUP; w++) {
        columns[w] = postings.nibbles + size_t(words[std::min(w, count - 1)]) * quarter;
        for (int n = 1; n < 16 && w < count; n++) tables[w][n] = uint8_t(std::min(255u, whole(weights[w] * scale * by_count[n] / step)));
    }
    constexpr int width = 2 * LANES;
    static const uint16_t zeros[4 * width] = {};
    uint16_t* sums = scratch<uint16_t>(0, 4 * size_t(quarter));  // (quarter / width, 4, width)
    for (int first = 0; first < count; first += COLUMN_STREAMS)
        for (int i = 0; i < quarter; i += width) {
            const uint16_t* before = first ? sums + 4 * i : zeros;
            Shorts held[4] = {load(before), load(before + width), load(before + 2 * width), load(before + 3 * width)};
            SBSR_UNROLL
            for (int w = 0; w < COLUMN_STREAMS; w++) add_lookups(held, load_table(tables[first + w]), load(columns[first + w] + i));
            SBSR_UNROLL
            for (int j = 0; j < 4; j++) store(sums + 4 * i + j * width, held[j]);
        }
    for (int i = 0; i < quarter; i += width)
        for (int j = 0; j < 2; j++) {
            const uint16_t* both = sums + 4 * i + j * width;
            uint32_t *low = totals + j * quarter + i, *high = low + 2 * quarter;
            for (int k = 0; k < width; k++) low[k] += step * uint16_t(both[k] - 256 * both[2 * width + k]);
            for (int k = 0; k < width; k++) high[k] += step * both[2 * width + k];
        }
}

// View v scores norms[v] * sum over i of weights[i] * by_count[count of words[i] in view v]. Writes each model's
// highest score, and the first view that has it. norms is (models, views), with at most 4 * quarter <= MAX_VIEWS
// in all. Words that have columns come first. by_count (256) rises from zero.
inline void score(const Postings& postings, const int32_t* words, const float* weights, int count,
                  const float* by_count, const float* norms, int models, int views, float* maxima, int32_t* best) {
    const float most = std::accumulate(weights, weights + count, 1e-20f) * by_count[255], scale = 1e9f / most;
    uint32_t* totals = scratch<uint32_t>(0, MAX_VIEWS);  // room for whatever a damaged list points at
    std::fill_n(totals, 4 * postings.quarter, 0u);
    int dense = 0;
    while (dense < count && words[dense] < postings.dense) dense++;
    for (int i = 0; i < dense; i += COLUMN_GROUP)
        add_columns(postings, words + i, weights + i, std::min(COLUMN_GROUP, dense - i), scale, by_count, totals);
    for (int i = 0; i < count; i++) add_list(postings, words[i], words[std::min(i + 1, count - 1)], weights[i] * scale, by_count, totals);

    float* scores = scratch<float>(0, views + LANES);
    for (int m = 0; m < models; m++, totals += views, norms += views) {
        for (int v = 0; v < views; v++) scores[v] = int32_t(totals[v]) * (most / 1e9f) * norms[v];
        int32_t bits = 0, first = 0;  // positive floats are ordered as their bits are, and a maximum of those is vectorised
        for (int v = 0; v < views; v++) bits = std::max(bits, read<int32_t>(scores + v));
        unsigned tops = 0;
        for (; first < views && !tops; first += LANES) tops = ~below(load(scores + first), floats(read<float>(&bits))) & ((1u << LANES) - 1);
        maxima[m] = read<float>(&bits);
        best[m] = std::min(first - LANES + lowest_bit(tops), views - 1);
    }
}
