// Nearest words, in three rounds. A feature's principal components are scored in 8 bits against the centre of
// each group of words, then against the words of the closest groups, and the few words within a margin of
// the best are measured exactly.

inline void encode_tile(const Vocabulary& vocabulary, const float* const (&features)[TILE_ROWS], uint8_t* codes) {
    for (int c = 0; c < CODE; c += 2 * LANES) {
        Floats sums[TILE_ROWS][2];
        SBSR_UNROLL
        for (int i = 0; i < 2 * TILE_ROWS; i++) sums[i / 2][i % 2] = load(vocabulary.basis + vocabulary.length * CODE + c + i % 2 * LANES);
        for (int k = 0; k < vocabulary.length; k++) {
            const Floats left = load(vocabulary.basis + k * CODE + c), right = load(vocabulary.basis + k * CODE + c + LANES);
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                sums[r][0] = mul_add(floats(features[r][k]), left, sums[r][0]);
                sums[r][1] = mul_add(floats(features[r][k]), right, sums[r][1]);
            }
        }
        SBSR_UNROLL
        for (int i = 0; i < 2 * TILE_ROWS; i++) store_codes(codes + i / 2 * CODE + c + i % 2 * LANES, sums[i / 2][i % 2]);
    }
}

// Scores a code against some blocks of GROUP columns, and returns the cut that is `margin` under the best.
// Only the first DEPTH components are read.
template <int DEPTH, class Blocks>
SBSR_INLINE Ints score_blocks(const Coded& coded, const uint8_t* code, Blocks blocks, int count, int32_t* scores) {
    Bytes quads[DEPTH / 4];
    SBSR_UNROLL
    for (int k = 0; k < DEPTH / 4; k++) quads[k] = load_quad(code + 4 * k);
    Ints best = ints(INT32_MIN);
    for (int b = 0; b < count; b++) {
        const uint8_t* packed = coded.packed + size_t(blocks[b]) * GROUP * CODE;
        SBSR_UNROLL
        for (int i = 0; i < GROUP; i += LANES) {
            Ints sums = load(coded.bias + blocks[b] * GROUP + i);
            SBSR_UNROLL
            for (int k = 0; k < DEPTH / 4; k++) sums = dot4(sums, quads[k], load(packed + 4 * (GROUP * k + i)));
            store(scores + b * GROUP + i, sums);
            best = larger(best, sums);
        }
    }
    return ints(int32_t(uint32_t(largest(best)) - uint32_t(coded.margin)));
}

struct EveryBlock {
    int operator[](int b) const { return b; }
};

// Lists the groups that may hold a feature's word, and returns their number.
inline int find_groups(const Vocabulary& vocabulary, const uint8_t* code, int32_t* scores, uint16_t* groups) {
    const int centres = round_up(vocabulary.groups, GROUP);
    const Ints cut = score_blocks<CENTRE_CODE>(vocabulary.centres, code, EveryBlock(), centres / GROUP, scores);
    uint16_t* end = groups;
    for (int first = 0; first < centres; first += LANES) end = list_lanes(above(load(scores + first), cut), first, end);
    while (end > groups && end[-1] >= vocabulary.groups) end--;
    return int(end - groups);
}

// Lists the words of those groups that score within the margin of the best, and returns their number.
inline int find_survivors(const Vocabulary& vocabulary, const uint8_t* code, const uint16_t* groups, int count,
                          int32_t* scores, int32_t* survivors) {
    const Ints cut = score_blocks<CODE>(vocabulary.members, code, groups, count, scores);
    int hits = 0, found = 0;
    for (int b = 0; b < count; b++) {
        unsigned mask = 0;
        SBSR_UNROLL
        for (int i = 0; i < GROUP; i += LANES) mask |= above(load(scores + b * GROUP + i), cut) << i;
        scores[hits] = int32_t(unsigned(groups[b]) << GROUP | mask);  // over scores that have been read
        hits += mask != 0;
    }
    for (int h = 0; h < hits; h++)
        for (uint32_t hit = uint32_t(scores[h]), mask = hit & 0xffff; mask; mask &= mask - 1)
            survivors[found++] = vocabulary.ids[(hit >> GROUP) * GROUP + lowest_bit(mask)];
    return found;
}

inline int32_t nearest_survivor(const Vocabulary& vocabulary, const float* feature, const int32_t* survivors, int count) {
    if (count == 1) return survivors[0];
    int32_t nearest = 0;
    float shortest = INFINITY;
    for (int i = 0; i < count; i++) {
        const float* word = vocabulary.words + size_t(survivors[i]) * vocabulary.length;
        Floats squares[2] = {floats(0), floats(0)};
        for (int k = 0; k < vocabulary.length; k += 16) {
            SBSR_UNROLL
            for (int j = 0; j < 16; j += LANES) {
                const Floats gap = sub(load(feature + k + j), load(word + k + j));
                squares[j / LANES % 2] = mul_add(gap, gap, squares[j / LANES % 2]);
            }
        }
        const float distance = total(add(squares[0], squares[1]));
        nearest = distance < shortest ? survivors[i] : nearest;
        shortest = std::min(shortest, distance);
    }
    return nearest;
}

// words[i] = argmin over w of |features[i] - vocabulary.words[w]|. Each round takes several features in turn, so
// that the processor can start on one while it waits for the last.
inline void quantise(const Vocabulary& vocabulary, const float* features, int count, int32_t* words) {
    const size_t room = size_t(vocabulary.groups) * GROUP;
    int32_t *scores = scratch<int32_t>(0, room), *survivors = scratch<int32_t>(1, TILE_ROWS * room);
    uint16_t* groups = scratch<uint16_t>(0, TILE_ROWS * (room + 4));
    uint8_t codes[TILE_ROWS * CODE];
    for (int first = 0; first < count; first += TILE_ROWS) {
        const int rows = std::min(TILE_ROWS, count - first);
        const float* tile[TILE_ROWS];
        int found[TILE_ROWS];
        for (int r = 0; r < TILE_ROWS; r++) tile[r] = features + size_t(first + std::min(r, rows - 1)) * vocabulary.length;
        encode_tile(vocabulary, tile, codes);
        for (int r = 0; r < rows; r++) found[r] = find_groups(vocabulary, codes + r * CODE, scores, groups + r * (room + 4));
        for (int r = 0; r < rows; r++)
            found[r] = find_survivors(vocabulary, codes + r * CODE, groups + r * (room + 4), found[r], scores, survivors + r * room);
        for (int r = 0; r < rows; r++) words[first + r] = nearest_survivor(vocabulary, tile[r], survivors + r * room, found[r]);
    }
}
