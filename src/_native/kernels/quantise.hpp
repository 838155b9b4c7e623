// Nearest words. Every word is scored in 8 bits on a feature's principal components, and the few within
// a margin of the best are then measured exactly.

inline void encode_tile(const Vocabulary& vocabulary, const float* const (&features)[TILE_ROWS], uint8_t* codes) {
    for (int c = 0; c < CODE; c += LANES) {
        Floats sums[TILE_ROWS];
        SBSR_UNROLL
        for (int r = 0; r < TILE_ROWS; r++) sums[r] = load(vocabulary.basis + vocabulary.length * CODE + c);
        for (int k = 0; k < vocabulary.length; k++) {
            Floats axis = load(vocabulary.basis + k * CODE + c);
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) sums[r] = mul_add(floats(features[r][k]), axis, sums[r]);
        }
        SBSR_UNROLL
        for (int r = 0; r < TILE_ROWS; r++) store_codes(codes + r * CODE + c, sums[r]);
    }
}

// Lists the words that score within the margin of the best, asks for them, and returns their number.
inline int find_survivors(const Vocabulary& vocabulary, const int32_t* scores, int32_t best, int32_t* survivors) {
    Ints cut = ints(int32_t(uint32_t(best) - uint32_t(vocabulary.margin)));
    int count = 0;
    for (int first = 0; first < vocabulary.padded; first += 2 * LANES) {
        Ints left = load(scores + first), right = load(scores + first + LANES);
        if (!above(larger(left, right), cut)) continue;
        for (uint32_t mask = above(left, cut) | above(right, cut) << LANES; mask; mask &= mask - 1)
            survivors[count++] = first + lowest_bit(mask);
    }
    for (int i = 0; i < count; i++)
        for (int k = 0; k < vocabulary.length; k += 16) SBSR_PREFETCH(vocabulary.words + size_t(survivors[i]) * vocabulary.length + k);
    return count;
}

inline int32_t nearest_survivor(const Vocabulary& vocabulary, const float* feature, const int32_t* survivors, int count) {
    if (count == 1) return std::min(survivors[0], vocabulary.count - 1);
    int32_t nearest = 0;
    float shortest = INFINITY;
    for (int i = 0; i < count && survivors[i] < vocabulary.count; i++) {
        const float* word = vocabulary.words + size_t(survivors[i]) * vocabulary.length;
        Floats squares = floats(0);
        for (int k = 0; k < vocabulary.length; k += LANES) {
            Floats gap = sub(load(feature + k), load(word + k));
            squares = mul_add(gap, gap, squares);
        }
        float distance = total(squares);
        nearest = distance < shortest ? survivors[i] : nearest;
        shortest = std::min(shortest, distance);
    }
    return nearest;
}

// words[i] = argmin over w of |features[i] - vocabulary.words[w]|.
inline void quantise(const Vocabulary& vocabulary, const float* features, int count, int32_t* words) {
    const int padded = vocabulary.padded;
    int32_t* scores = scratch<int32_t>(0, size_t(TILE_ROWS) * padded);
    int32_t* survivors = scratch<int32_t>(1, size_t(TILE_ROWS) * padded);
    uint8_t codes[TILE_ROWS * CODE];
    for (int first = 0; first < count; first += TILE_ROWS) {
        const float* tile[TILE_ROWS];
        const uint8_t* rows[TILE_ROWS];
        Ints best[TILE_ROWS];
        for (int r = 0; r < TILE_ROWS; r++) {
            tile[r] = features + size_t(std::min(first + r, count - 1)) * vocabulary.length;
            rows[r] = codes + r * CODE;
            best[r] = ints(INT32_MIN);
        }
        encode_tile(vocabulary, tile, codes);
        for (int w = 0; w < padded; w += 2 * LANES) {
            Ints sums[TILE_ROWS][2];
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                sums[r][0] = load(vocabulary.bias + w);
                sums[r][1] = load(vocabulary.bias + w + LANES);
            }
            add_products(sums, rows, 0, packed_column(vocabulary.packed, w, CODE),
                         packed_column(vocabulary.packed, w + LANES, CODE), CODE);
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                store(scores + r * padded + w, sums[r][0]);
                store(scores + r * padded + w + LANES, sums[r][1]);
                best[r] = larger(best[r], larger(sums[r][0], sums[r][1]));
            }
        }
        int found[TILE_ROWS];
        for (int r = 0; r < TILE_ROWS; r++)
            found[r] = find_survivors(vocabulary, scores + r * padded, largest(best[r]), survivors + r * padded);
        for (int r = 0; r < TILE_ROWS && first + r < count; r++)
            words[first + r] = nearest_survivor(vocabulary, tile[r], survivors + r * padded, found[r]);
    }
}
