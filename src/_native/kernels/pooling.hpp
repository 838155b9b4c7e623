// Bilinear pooling of response maps into the cells around each key point, one axis at a time.

// out[:] = sum over k < MAP of weights[k] * rows[k * stride + :]. Weights are zero outside one short run.
inline void mix_rows(const float* weights, const float* rows, int stride, int width, float* out) {
    int first = 0, last = MAP;
    while (first < last && weights[first] == 0) first++;
    while (first < last && weights[last - 1] == 0) last--;
    for (int x = 0; x < width; x += 4 * LANES) {
        Floats sums[4] = {floats(0), floats(0), floats(0), floats(0)};
        for (int k = first; k < last; k++) {
            SBSR_UNROLL
            for (int i = 0; i < 4; i++) sums[i] = mul_add(floats(weights[k]), load(rows + k * stride + x + i * LANES), sums[i]);
        }
        SBSR_UNROLL
        for (int i = 0; i < 4; i++) store(out + x + i * LANES, sums[i]);
    }
}

// For key point (gx, gy), feature[cx][cy][f] = weights[gy, cy] . responses[f] . weights[gx, cx].
// Writes those longer than `floor` at unit length, zero-padded to `length`, and returns their number.
// responses (filters, MAP, MAP); weights (grid, cells, MAP); features (grid * grid, length).
inline int pool(const float* responses, int filters, const float* weights, int grid, int cells, float floor,
                int length, float* features) {
    const int run = cells * filters, width = round_up(grid * run, 64), pitch = width + 16;
    float* bands = scratch<float>(0, size_t(width) * MAP);  // [gy][cy][f][x]
    for (int row = 0; row < grid * cells; row++)
        for (int f = 0; f < filters; f++)
            mix_rows(weights + row * MAP, responses + f * MAP * MAP, MAP, MAP, bands + (row * filters + f) * MAP);
    std::fill(bands + grid * run * MAP, bands + width * MAP, 0.f);

    float* turned = scratch<float>(1, size_t(MAP) * pitch);  // [x][gy][cy][f]
    Floats block[LANES];
    for (int row = 0; row < width; row += LANES)
        for (int x = 0; x < MAP; x += LANES) {
            SBSR_UNROLL
            for (int i = 0; i < LANES; i++) block[i] = load(bands + (row + i) * MAP + x);
            store_transposed(turned + x * pitch + row, pitch, block);
        }

    float* column = scratch<float>(2, size_t(cells) * width + grid);  // [cx][gy][cy][f]
    float* norms = column + cells * width;
    int kept = 0;
    for (int gx = 0; gx < grid; gx++) {
        for (int cx = 0; cx < cells; cx++) mix_rows(weights + (gx * cells + cx) * MAP, turned, pitch, width, column + cx * width);
        // In two loops, so that the square roots do not wait for each other.
        float* const first = features + size_t(kept) * length;
        for (int gy = 0; gy < grid; gy++) {
            float* feature = first + size_t(gy) * length;
            for (int cx = 0; cx < cells; cx++) {
                const float* from = column + cx * width + gy * run;
                if (run == 16) std::memcpy(feature + cx * run, from, 16 * sizeof(float));  // the usual size, inlined
                else std::copy_n(from, run, feature + cx * run);
            }
            std::fill(feature + cells * run, feature + length, 0.f);
            Floats squares = floats(0);
            for (int i = 0; i < length; i += LANES) squares = mul_add(load(feature + i), load(feature + i), squares);
            norms[gy] = std::sqrt(total(squares));
        }
        for (int gy = 0; gy < grid; gy++) {
            if (!(norms[gy] > floor)) continue;
            const float* from = first + size_t(gy) * length;
            float* feature = features + size_t(kept++) * length;
            const Floats scale = floats(1 / norms[gy]);
            for (int i = 0; i < length; i += LANES) store(feature + i, mul(load(from + i), scale));
        }
    }
    return kept;
}
