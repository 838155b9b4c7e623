// products[i][v] = codes[rows[i]][v] . weights, for codes (any, views, length) in 0..127 and signed
// weights (length). The length is a multiple of 64.
inline void dots(const uint8_t* codes, int views, int length, const int64_t* rows, size_t count,
                 const uint8_t* weights, float* products) {
    const size_t stride = size_t(views) * length;
    for (size_t i = 0; i < count; i++) {
        const uint8_t* row = codes + rows[i] * stride;
        const uint8_t* soon = codes + rows[std::min(i + (views > 1 ? 1 : 16), count - 1)] * stride;
        for (int v = 0; v < views; v++) {
            Ints sums = ints(0);
            for (int k = v * length; k < (v + 1) * length; k += 64) {
                SBSR_PREFETCH(soon + k);
                SBSR_UNROLL
                for (int j = 0; j < 64; j += 4 * LANES) sums = dot4(sums, load(row + k + j), load(weights + k - v * length + j));
            }
            *products++ = float(total(sums));
        }
    }
}
