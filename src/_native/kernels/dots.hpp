// Products of a query's signed weights (length) with rows of codes (views, length) in 0..127.
// The length is a multiple of 64.

// Also asks for the row that will be wanted soon.
SBSR_INLINE Ints dot_row(const uint8_t* row, const uint8_t* soon, int length, const uint8_t* weights) {
    Ints sums = ints(0);
    for (int k = 0; k < length; k += 64) {
        SBSR_PREFETCH(soon + k);
        SBSR_UNROLL
        for (int j = 0; j < 64; j += 4 * LANES) sums = dot4(sums, load(row + k + j), load(weights + k + j));
    }
    return sums;
}

SBSR_INLINE void dot_views(const uint8_t* SBSR_RESTRICT row, const uint8_t* soon, int views, int length,
                           const uint8_t* SBSR_RESTRICT weights, float* SBSR_RESTRICT products) {
    int v = 0;
    for (; v + 4 <= views; v += 4) {
        Ints sums[4];
        SBSR_UNROLL
        for (int i = 0; i < 4; i++) sums[i] = dot_row(row + (v + i) * length, soon + (v + i) * length, length, weights);
        store_totals(products + v, std::as_const(sums));
    }
    for (; v < views; v++) products[v] = float(total(dot_row(row + v * length, soon + v * length, length, weights)));
}

SBSR_INLINE void dot_halves(const uint8_t* row, const uint8_t* soon, int half, const uint8_t* weights, float& whole, float& second) {
    const int32_t a = total(dot_row(row, soon, half, weights)), b = total(dot_row(row + half, soon + half, half, weights + half));
    whole = float(a + b), second = float(b);
}

// products[i] = rows[i][0] . weights. Any `halves` get the part of that from the second half of each row, and
// the length is then a multiple of 128.
inline void dots(const uint8_t* const* rows, size_t count, int length, const uint8_t* weights, float* products, float* halves) {
    constexpr size_t STREAMS = 2;  // one core reads two runs of memory faster than one
    const size_t ahead = 1 + 2048 / length, part = (count + STREAMS - 1) / STREAMS;
    for (size_t first = 0; first < part; first++)
        for (size_t i = first; i < count; i += part) {
            const uint8_t *row = rows[i], *soon = rows[std::min(i + ahead, count - 1)];
            if (!halves) products[i] = float(total(dot_row(row, soon, length, weights)));
            else if (length == 256) dot_halves(row, soon, 128, weights, products[i], halves[i]);  // the usual length, unrolled
            else dot_halves(row, soon, length / 2, weights, products[i], halves[i]);
        }
}

// A drawing seldom shares a viewpoint with a stored view, but it lies near a blend of the closest ones.
// For each row, with vectors x[v] = codes[v] - zero and products p[v] = x[v] . weights, the blend is
// b = sum of max(0, 1 - (max p - p[v]) / window)^2 x[v]. Writes b . weights / |b|, and the best view.
inline void blend(const uint8_t* const* rows, size_t count, int views, int length, const uint8_t* weights,
                  float zero, float window, float* matches, int64_t* best) {
    const int padded = round_up(views, LANES);
    float *products = scratch<float>(0, padded), *all_shares = scratch<float>(1, padded), *shares = scratch<float>(2, padded);
    uint16_t* near = scratch<uint16_t>(0, padded + 4);
    float offset = 0;
    for (int k = 0; k < length; k++) offset += zero * int8_t(weights[k]);
    std::fill(products + views, products + padded, -INFINITY);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *row = rows[i], *soon = rows[std::min(i + 1, count - 1)];
        if (length == 128) dot_views(row, soon, views, 128, weights, products);  // the usual length, unrolled
        else dot_views(row, soon, views, length, weights, products);
        Floats peaks = load(products);
        for (int v = LANES; v < padded; v += LANES) peaks = larger(peaks, load(products + v));
        const float top = largest(peaks);
        uint16_t* end = near;
        for (int v = 0; v < padded; v += LANES) {
            const Floats share = sub(floats(1), divide(sub(floats(top), load(products + v)), floats(window)));
            store(all_shares + v, share);
            end = list_lanes(below(floats(0), share), v, end);
        }
        while (end > near && end[-1] >= views) end--;  // a damaged recipe's window may be negative
        const int close = int(end - near);
        float sum = 0, product = 0;
        int first = 0;
        for (int j = close - 1; j >= 0; j--) first = products[near[j]] < top ? first : near[j];
        for (int j = 0; j < close; j++) {
            shares[j] = all_shares[near[j]] * all_shares[near[j]];
            sum += shares[j];
            product += shares[j] * (products[near[j]] - offset);
        }
        Floats squares = floats(1e-9f);
        constexpr int PARTS = std::min(8, 64 / LANES);
        for (int k = 0; k < length; k += PARTS * LANES) {
            Floats parts[PARTS];
            SBSR_UNROLL
            for (int p = 0; p < PARTS; p++) parts[p] = floats(-zero * sum);
            for (int j = 0; j < close; j++) {
                SBSR_UNROLL
                for (int p = 0; p < PARTS; p++)
                    parts[p] = mul_add(floats(shares[j]), load_codes(row + near[j] * length + k + p * LANES), parts[p]);
            }
            SBSR_UNROLL
            for (int p = 0; p < PARTS; p++) squares = mul_add(parts[p], parts[p], squares);
        }
        matches[i] = product / std::sqrt(total(squares));
        best[i] = first;
    }
}
