// Operations on blocks that fit in registers.

// Stores a square of LANES vectors transposed, in rows `stride` floats apart. A template, so that a level can define its own.
template <class Vector>
SBSR_INLINE void store_transposed(float* to, ptrdiff_t stride, Vector (&block)[LANES]) {
    SBSR_UNROLL
    for (int round = 1; round < LANES; round *= 2) {
        Floats mixed[LANES];
        SBSR_UNROLL
        for (int i = 0; i < LANES / 2; i++) {
            mixed[2 * i] = zip_low(block[i], block[i + LANES / 2]);
            mixed[2 * i + 1] = zip_high(block[i], block[i + LANES / 2]);
        }
        SBSR_UNROLL
        for (int i = 0; i < LANES; i++) block[i] = mixed[i];
    }
    SBSR_UNROLL
    for (int i = 0; i < LANES; i++) store(to + i * stride, block[i]);
}

// Stores the total of each of four vectors. A template, as above.
template <class Vector>
SBSR_INLINE void store_totals(float* to, const Vector (&sums)[4]) {
    SBSR_UNROLL
    for (int i = 0; i < 4; i++) to[i] = float(total(sums[i]));
}

// Stores a0 b0 c0 d0 a1 b1 c1 d1 ...
SBSR_INLINE void store_interleaved(float* to, Floats a, Floats b, Floats c, Floats d) {
    store(to, zip_low(zip_low(a, c), zip_low(b, d)));
    store(to + LANES, zip_high(zip_low(a, c), zip_low(b, d)));
    store(to + 2 * LANES, zip_low(zip_high(a, c), zip_high(b, d)));
    store(to + 3 * LANES, zip_high(zip_high(a, c), zip_high(b, d)));
}

// Appends `first` + i to a list for each set bit i, and returns its new end. It writes up to four entries more.
SBSR_INLINE uint16_t* list_lanes(unsigned mask, int first, uint16_t* list) {
    static const uint16_t lanes[16][4] = {{},  {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
                                          {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    SBSR_UNROLL
    for (int i = 0; i < LANES; i += 4, mask >>= 4) {
        const uint64_t four = read<uint64_t>(lanes[mask & 15]) + uint64_t(first + i) * 0x0001000100010001u;
        std::memcpy(list, &four, sizeof four);
        list += counts[mask & 15];
    }
    return list;
}

// Where a column of a packed matrix starts. Its next four weights are 64 bytes on.
inline const uint8_t* packed_column(const uint8_t* packed, int column, int depth) {
    return packed + size_t(column / 16) * 16 * depth + column % 16 * 4;
}

// sums[r][c] += rows[r][offset + k] * weights[c][k] over k < depth, for two vectors of columns.
SBSR_INLINE void add_products(Ints (&sums)[TILE_ROWS][2], const uint8_t* const (&rows)[TILE_ROWS], int offset,
                              const uint8_t* first, const uint8_t* second, int depth) {
    for (int k = 0; k < depth; k += 4) {
        Bytes left = load(first + 16 * k), right = load(second + 16 * k);
        SBSR_UNROLL
        for (int r = 0; r < TILE_ROWS; r++) {
            Bytes codes = load_quad(rows[r] + offset + k);
            sums[r][0] = dot4(sums[r][0], codes, left);
            sums[r][1] = dot4(sums[r][1], codes, right);
        }
    }
}
