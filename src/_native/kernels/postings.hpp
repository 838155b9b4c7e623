// Scoring through an inverted index. A frequent word is a column of 4-bit counts, read through a table of
// 16 bytes. Other words, and counts above 15, are lists of 16-bit views.

constexpr int COLUMN_GROUP = 32;  // columns that share one 8-bit scale; queries list heavy words first
constexpr int COLUMN_STREAMS = 8;  // columns read side by side
constexpr int COLUMN_CHUNK = 4096;  // elements of a column whose sums stay in the first-level cache

inline void add_columns(const Postings& postings, const int32_t* words, const float* weights, int count,
                        const float* by_count, float* scores) {
    const float step = *std::max_element(weights, weights + count) * by_count[15] / 255;
    if (!(step > 0)) return;
    uint8_t tables[COLUMN_GROUP][16] = {};
    const uint16_t* columns[COLUMN_GROUP];
    for (int w = 0; w < COLUMN_GROUP; w++) {
        columns[w] = postings.nibbles + size_t(words[std::min(w, count - 1)]) * postings.quarter;
        for (int n = 1; n < 16 && w < count; n++)
            tables[w][n] = uint8_t(std::min(255.f, std::max(0.f, weights[w] * by_count[n] / step + 0.5f)));
    }
    constexpr int pitch = COLUMN_CHUNK + 32;
    uint16_t* sums = scratch<uint16_t>(0, 4 * pitch);
    for (int start = 0; start < postings.quarter; start += COLUMN_CHUNK) {
        const int size = std::min(COLUMN_CHUNK, postings.quarter - start);
        for (int j = 0; j < 4; j++) std::fill_n(sums + j * pitch, size, uint16_t(0));
        for (int first = 0; first < count; first += COLUMN_STREAMS)
            for (int i = 0; i < size; i += 2 * LANES) {
                Shorts held[4] = {load(sums + i), load(sums + pitch + i), load(sums + 2 * pitch + i), load(sums + 3 * pitch + i)};
                SBSR_UNROLL
                for (int w = 0; w < COLUMN_STREAMS; w++) {
                    SBSR_PREFETCH(columns[(first + w + COLUMN_STREAMS) % COLUMN_GROUP] + start + i);
                    add_lookups(held, load_table(tables[first + w]), load(columns[first + w] + start + i));
                }
                SBSR_UNROLL
                for (int j = 0; j < 4; j++) store(sums + j * pitch + i, held[j]);
            }
        for (int j = 0; j < 4; j++)
            for (int i = 0; i < size; i++) scores[j * postings.quarter + start + i] += step * sums[j * pitch + i];
    }
}

// Lists are too short for the processor to see them coming, so the next is fetched while this one is added.
inline void add_list(const Postings& postings, int word, int next, float weight, const float* by_count, float* scores) {
    const uint16_t* views = postings.views;
    const uint8_t* counts = postings.counts;
    const size_t end = std::min<size_t>(postings.starts[word + 1], postings.listed);
    size_t at = postings.starts[word], soon = postings.starts[next];
    for (; at + 16 <= end; at += 16, soon += 16) {
        SBSR_PREFETCH(views + soon);
        SBSR_PREFETCH(counts + soon);
        SBSR_UNROLL
        for (int j = 0; j < 16; j++) scores[views[at + j]] += weight * by_count[counts[at + j]];
    }
    for (; at < end; at++) scores[views[at]] += weight * by_count[counts[at]];
}

// scores[v] = sum over i of weights[i] * by_count[count of words[i] in view v].
// Words that have columns come first. by_count (256) rises from zero; scores (MAX_VIEWS), of which
// 4 * quarter are set. The others take whatever a damaged list points at.
inline void score(const Postings& postings, const int32_t* words, const float* weights, int count,
                  const float* by_count, float* scores) {
    std::fill_n(scores, 4 * postings.quarter, 0.f);
    int dense = 0;
    while (dense < count && words[dense] < postings.dense) dense++;
    for (int i = 0; i < dense; i += COLUMN_GROUP)
        add_columns(postings, words + i, weights + i, std::min(COLUMN_GROUP, dense - i), by_count, scores);
    for (int i = 0; i < count; i++) add_list(postings, words[i], words[std::min(i + 1, count - 1)], weights[i], by_count, scores);
}
