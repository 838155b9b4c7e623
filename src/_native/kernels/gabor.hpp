// Gabor filtering in the frequency domain. Transforms run down LANES columns at a time, in a strip that
// stays in the first-level cache, and each pass stores its result transposed for the next.

struct Complex { Floats re, im; };

SBSR_INLINE Complex add(Complex a, Complex b) { return {add(a.re, b.re), add(a.im, b.im)}; }
SBSR_INLINE Complex sub(Complex a, Complex b) { return {sub(a.re, b.re), sub(a.im, b.im)}; }
SBSR_INLINE Complex twiddled(Complex a, int k) {
    Floats re = floats(TWIDDLES.re[k]), im = floats(TWIDDLES.im[k]);
    return {sub(mul(a.re, re), mul(a.im, im)), mul_add(a.re, im, mul(a.im, re))};
}

SBSR_INLINE void butterfly(Complex* at, int gap, int k) {
    Complex even = add(at[0], at[2 * gap]), odd = add(at[gap], at[3 * gap]);
    Complex a = sub(at[0], at[2 * gap]), b = sub(at[gap], at[3 * gap]);
    Complex second = sub(even, odd);
    Complex first{add(a.re, b.im), sub(a.im, b.re)}, third{sub(a.re, b.im), add(a.im, b.re)};
    at[0] = add(even, odd);
    at[gap] = k ? twiddled(second, 2 * k) : second;
    at[2 * gap] = k ? twiddled(first, k) : first;
    at[3 * gap] = k ? twiddled(third, 3 * k) : third;
}

// The forward transform in place, by radix-4 decimation in frequency. Read the result with `bin`.
template <int N>
void transform(Complex* strip) {
    int span = N;
    for (; span >= 4; span /= 4)
        for (int start = 0; start < N; start += span) {
            butterfly(strip + start, span / 4, 0);
            for (int j = 1; j < span / 4; j++) butterfly(strip + start + j, span / 4, j * (CANVAS / span));
        }
    if (span == 2)
        for (int i = 0; i < N; i += 2) {
            Complex a = strip[i], b = strip[i + 1];
            strip[i] = add(a, b);
            strip[i + 1] = sub(a, b);
        }
}

template <int N>
SBSR_INLINE const Complex& bin(const Complex* strip, int k) {
    return strip[TWIDDLES.reversed[(k & (N - 1)) * (CANVAS / N)]];
}

// Complex rows as real parts then imaginary parts. The odd length keeps a column out of one cache set.
constexpr int IMAGINARY = CANVAS, PITCH = 2 * CANVAS + 16;

// spectrum[u][v + BAND / 2] = twice the transform of the ink, for every u and `rows` values of v.
inline void find_spectrum(const float* ink, int rows, float* spectrum) {
    Complex strip[CANVAS];
    Floats block[LANES];
    // The left and right halves go through one transform Z, as its real and imaginary parts:
    // 2 left[v] = Z[v] + conj Z[-v], and 2i right[v] = Z[v] - conj Z[-v].
    for (int x = 0; x < CANVAS / 2; x += LANES) {
        for (int y = 0; y < CANVAS; y++) strip[y] = {load(ink + y * CANVAS + x), load(ink + y * CANVAS + CANVAS / 2 + x)};
        transform<CANVAS>(strip);
        for (int row = 0; row < rows; row += LANES) {
            SBSR_UNROLL
            for (int part = 0; part < 4; part++) {
                SBSR_UNROLL
                for (int i = 0; i < LANES; i++) {
                    const Complex &a = bin<CANVAS>(strip, row + i - BAND / 2), &b = bin<CANVAS>(strip, BAND / 2 - row - i);
                    block[i] = part == 0 ? add(a.re, b.re) : part == 1 ? sub(a.im, b.im)
                             : part == 2 ? add(a.im, b.im) : sub(b.re, a.re);
                }
                store_transposed(spectrum + (x + part / 2 * CANVAS / 2) * PITCH + part % 2 * IMAGINARY + row, PITCH, block);
            }
        }
    }
    for (int row = 0; row < rows; row += LANES) {
        float* column = spectrum + row;
        for (int x = 0; x < CANVAS; x++) strip[x] = {load(column + x * PITCH), load(column + x * PITCH + IMAGINARY)};
        transform<CANVAS>(strip);
        for (int u = 0; u < CANVAS; u++) {
            store(column + u * PITCH, bin<CANVAS>(strip, u).re);
            store(column + u * PITCH + IMAGINARY, bin<CANVAS>(strip, u).im);
        }
    }
}

// Inverts one filter's band, which gives its response at every second pixel but for a phase. Swapping
// the real and imaginary parts turns the forward transform into the inverse.
inline void find_response(const float* spectrum, const float* gain, int centre_u, int centre_v, float* response) {
    constexpr int pitch = 2 * BAND + 16;
    float* half = scratch<float>(1, BAND * pitch);
    Complex strip[BAND];
    Floats block[LANES];
    for (int v = 0; v < BAND; v += LANES) {
        for (int u = 0; u < BAND; u++) {
            const float* at = spectrum + ((centre_u + u - BAND / 2) & (CANVAS - 1)) * PITCH + centre_v + v;
            Floats factor = load(gain + u * BAND + v);
            strip[u] = {mul(load(at + IMAGINARY), factor), mul(load(at), factor)};
        }
        transform<BAND>(strip);
        for (int x = 0; x < BAND; x += LANES) {
            SBSR_UNROLL
            for (int part = 0; part < 2; part++) {
                SBSR_UNROLL
                for (int i = 0; i < LANES; i++) block[i] = part ? bin<BAND>(strip, x + i).im : bin<BAND>(strip, x + i).re;
                store_transposed(half + v * pitch + part * BAND + x, pitch, block);
            }
        }
    }
    float* pairs = scratch<float>(2, MAP * BAND);
    for (int x = 0; x < BAND; x += LANES) {
        for (int v = 0; v < BAND; v++) strip[v] = {load(half + v * pitch + x), load(half + v * pitch + BAND + x)};
        transform<BAND>(strip);
        for (int y = 0; y < MAP; y++) {
            const Complex &a = bin<BAND>(strip, 2 * y), &b = bin<BAND>(strip, 2 * y + 1);
            store(pairs + y * BAND + x, add(root(mul_add(a.re, a.re, mul(a.im, a.im))), root(mul_add(b.re, b.re, mul(b.im, b.im)))));
        }
    }
    for (int i = 0; i < MAP * MAP; i++) response[i] = pairs[2 * i] + pairs[2 * i + 1];
}

// responses[f] = |inverse(transform(ink) * gains[f])|, summed over blocks of 4 x 4 pixels, and all scaled
// so that sum(r^2) = sum(r): a typical line then responds alike whatever its width and darkness.
// ink (CANVAS, CANVAS); gains (filters, BAND, BAND) by [u][v]; centres (filters, 2), the (u, v) in the
// middle of each band, with 0 <= v <= CANVAS / 2; responses (filters, MAP, MAP).
inline void gabor(const float* ink, const float* gains, const int32_t* centres, int filters, float* responses) {
    int highest = 0;
    for (int f = 0; f < filters; f++) highest = std::max(highest, centres[2 * f + 1]);
    float* spectrum = scratch<float>(0, CANVAS * PITCH);
    find_spectrum(ink, round_up(BAND + highest, LANES), spectrum);
    for (int f = 0; f < filters; f++)
        find_response(spectrum, gains + f * BAND * BAND, centres[2 * f], centres[2 * f + 1], responses + f * MAP * MAP);

    float* end = responses + filters * MAP * MAP;
    Floats sum = floats(0), squares = floats(0);
    for (float* at = responses; at < end; at += LANES) {
        sum = add(sum, load(at));
        squares = mul_add(load(at), load(at), squares);
    }
    Floats scale = floats(total(squares) > 0 ? total(sum) / total(squares) : 0);
    for (float* at = responses; at < end; at += LANES) store(at, mul(load(at), scale));
}

// The responses (filters, MAP, MAP) of a drawing's mirror image: each map is flipped, and so is its angle.
inline void mirror(const float* responses, int filters, float* mirrored) {
    for (int f = 0; f < filters; f++) {
        const float* from = responses + (filters - f) % filters * MAP * MAP;
        for (int y = 0; y < MAP; y++) mirrored = std::reverse_copy(from + y * MAP, from + (y + 1) * MAP, mirrored);
    }
}
