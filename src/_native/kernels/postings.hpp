// Scoring through an inverted index. A frequent word is a column of 4-bit counts, read through a table of
// 16 bytes. Other words, and counts above 15, are lists of 16-bit views.
//
// Columns wait for memory and lists for the processor, so the two take turns: while some postings of the lists
// are added, the next block of columns is fetched. Sums are whole numbers, so the order changes nothing.

constexpr int COLUMN_GROUP = 32;    // columns that share one 8-bit scale; queries list heavy words first
constexpr int COLUMN_STREAMS = 8;   // columns read side by side
constexpr int COLUMN_CHUNK = 2048;  // elements of a column whose sums stay in the first-level cache
constexpr int LIST_STEP = 8;        // postings that are added for each two lines of a column that are fetched

inline uint32_t whole(float value) { return value > 0 && value < 2.1e9f ? uint32_t(int32_t(value + 0.5f)) : 0; }

struct Lists {
    const Postings& postings;
    const int32_t* words;
    const float *weights, *by_count;
    int count;
    float scale;
    int next = 0;
    size_t at = 0, end = 0, soon = 0;
    uint32_t terms[256] = {};

    // Adds about `wanted` more postings, and meanwhile asks for `lines` from `fetch` on.
    void add(size_t wanted, const uint16_t* fetch, int lines, uint32_t* sums) {
        const uint16_t* views = postings.views;
        const uint8_t* counts = postings.counts;
        while (wanted && (at < end || open_next())) {
            const size_t stop = at + std::min(wanted, end - at);
            size_t i = at, ahead = soon;
            for (; i + LIST_STEP <= stop; i += LIST_STEP, ahead += LIST_STEP) {
                SBSR_PREFETCH(views + ahead);  // a list is too short for the processor to see it coming
                SBSR_PREFETCH(counts + ahead);
                if (lines > 0) {
                    SBSR_PREFETCH(fetch);
                    SBSR_PREFETCH(fetch + 32);
                    fetch += 64, lines -= 2;
                }
                uint16_t some[LIST_STEP];
                uint8_t often[LIST_STEP];
                std::memcpy(some, views + i, sizeof some);
                std::memcpy(often, counts + i, sizeof often);
                SBSR_UNROLL
                for (int j = 0; j < LIST_STEP; j++) sums[some[j]] += terms[often[j]];
            }
            for (; i < stop; i++) sums[views[i]] += terms[counts[i]];
            wanted -= stop - at;
            at = stop, soon = ahead;
        }
    }

    bool open_next() {
        while (next < count && at >= end) {
            at = postings.starts[words[next]];
            end = std::min<size_t>(postings.starts[words[next] + 1], postings.listed);
            const float weight = weights[next++] * scale;
            soon = postings.starts[words[std::min(next, count - 1)]];
            for (int n = 0; n < 256 && at < end; n++) terms[n] = whole(weight * by_count[n]);
        }
        return at < end;
    }
};

inline void add_columns(Lists& lists, const int32_t* words, const float* weights, int count, uint32_t* totals) {
    const Postings& postings = lists.postings;
    const uint32_t step = whole(*std::max_element(weights, weights + count) * lists.scale * lists.by_count[15] / 255) + 1;
    uint8_t tables[COLUMN_GROUP][16] = {};
    const uint16_t* columns[COLUMN_GROUP];
    for (int w = 0; w < COLUMN_GROUP; w++) {
        columns[w] = postings.nibbles + size_t(words[std::min(w, count - 1)]) * postings.quarter;
        for (int n = 1; n < 16 && w < count; n++)
            tables[w][n] = uint8_t(std::min(255u, whole(weights[w] * lists.scale * lists.by_count[n] / step)));
    }
    constexpr int pitch = COLUMN_CHUNK + 32;
    uint16_t* sums = scratch<uint16_t>(0, 4 * pitch);
    for (int start = 0; start < postings.quarter; start += COLUMN_CHUNK) {
        const int size = std::min(COLUMN_CHUNK, postings.quarter - start);
        for (int w = 0; w < count; w++) lists.add(size / 64 * LIST_STEP, columns[w] + start, size / 32, totals);
        std::fill_n(sums, 4 * pitch, uint16_t(0));
        for (int first = 0; first < count; first += COLUMN_STREAMS)
            for (int i = 0; i < size; i += 2 * LANES) {
                Shorts held[4] = {load(sums + i), load(sums + pitch + i), load(sums + 2 * pitch + i), load(sums + 3 * pitch + i)};
                SBSR_UNROLL
                for (int w = 0; w < COLUMN_STREAMS; w++)
                    add_lookups(held, load_table(tables[first + w]), load(columns[first + w] + start + i));
                SBSR_UNROLL
                for (int j = 0; j < 4; j++) store(sums + j * pitch + i, held[j]);
            }
        for (int j = 0; j < 4; j++) {
            uint32_t* part = totals + j * postings.quarter + start;
            for (int i = 0; i < size; i++) part[i] += step * sums[j * pitch + i];
        }
    }
}

// scores[v] = norms[v] * sum over i of weights[i] * by_count[count of words[i] in view v], and each model's
// highest. norms and scores are (models, views), with at most 4 * quarter <= MAX_VIEWS in all.
// Words that have columns come first. by_count (256) rises from zero.
inline void score(const Postings& postings, const int32_t* words, const float* weights, int count,
                  const float* by_count, const float* norms, int models, int views, float* scores, float* maxima) {
    const float most = std::accumulate(weights, weights + count, 1e-20f) * by_count[255];
    uint32_t* totals = scratch<uint32_t>(0, MAX_VIEWS);  // room for whatever a damaged list points at
    std::fill_n(totals, 4 * postings.quarter, 0u);
    Lists lists{postings, words, weights, by_count, count, 1e9f / most};
    int dense = 0;
    while (dense < count && words[dense] < postings.dense) dense++;
    for (int i = 0; i < dense; i += COLUMN_GROUP)
        add_columns(lists, words + i, weights + i, std::min(COLUMN_GROUP, dense - i), totals);
    lists.add(SIZE_MAX, nullptr, 0, totals);
    for (int v = 0; v < models * views; v++) scores[v] = int32_t(totals[v]) * (most / 1e9f) * norms[v];
    for (int m = 0; m < models; m++, scores += views) {
        int32_t bits = 0;  // positive floats are ordered as their bits are, and a maximum of those is vectorised
        for (int v = 0; v < views; v++) bits = std::max(bits, read<int32_t>(scores + v));
        maxima[m] = read<float>(&bits);
    }
}
