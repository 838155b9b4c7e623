// Gabor filtering in the frequency domain. Transforms run down LANES columns at a time, in a strip that
// stays in the first-level cache, and each pass stores its result transposed for the next.
// The network's codes are sensitive to the last bit, so a new order of operations would change an index's answers.

struct Complex { Floats re, im; };

SBSR_INLINE Complex add(Complex a, Complex b) { return {add(a.re, b.re), add(a.im, b.im)}; }
SBSR_INLINE Complex sub(Complex a, Complex b) { return {sub(a.re, b.re), sub(a.im, b.im)}; }
SBSR_INLINE Complex twiddled(Complex a, int k) {
    Floats re = floats(TWIDDLES.re[k]), im = floats(TWIDDLES.im[k]);
    return {sub(mul(a.re, re), mul(a.im, im)), mul_add(a.re, im, mul(a.im, re))};
}

template <class Source>
SBSR_INLINE void butterfly(const Source& from, int j, int gap, int k, Complex* strip) {
    const Complex w = from[j], x = from[j + gap], y = from[j + 2 * gap], z = from[j + 3 * gap];
    const Complex even = add(w, y), odd = add(x, z), a = sub(w, y), b = sub(x, z), second = sub(even, odd);
    const Complex first{add(a.re, b.im), sub(a.im, b.re)}, third{sub(a.re, b.im), add(a.im, b.re)};
    strip[j] = add(even, odd);
    strip[j + gap] = k ? twiddled(second, 2 * k) : second;
    strip[j + 2 * gap] = k ? twiddled(first, k) : first;
    strip[j + 3 * gap] = k ? twiddled(third, 3 * k) : third;
}

// Every pass of a transform but the first. For 128 points, the last two are made in registers.
template <int N>
SBSR_OUTLINE void finish_transform(Complex* strip) {
    int span = N / 4;
    for (; span > 8; span /= 4)
        for (Complex* part = strip; part < strip + N; part += span) {
            butterfly(part, 0, span / 4, 0, part);
            for (int j = 1; j < span / 4; j++) butterfly(part, j, span / 4, j * (CANVAS / span), part);
        }
    for (Complex* part = strip; part < strip + N; part += span) {
        if (span == 4) {
            butterfly(part, 0, 1, 0, part);
            continue;
        }
        Complex held[8];
        butterfly(part, 0, 2, 0, held);
        butterfly(part, 1, 2, CANVAS / 8, held);
        SBSR_UNROLL
        for (int i = 0; i < 8; i += 2) part[i] = add(held[i], held[i + 1]), part[i + 1] = sub(held[i], held[i + 1]);
    }
}

// The forward transform of from[0 .. N), by radix-4 decimation in frequency. Read the result with `bin`.
template <int N, class Source>
SBSR_INLINE void transform(const Source& from, Complex* strip) {
    butterfly(from, 0, N / 4, 0, strip);
    for (int j = 1; j < N / 4; j++) butterfly(from, j, N / 4, j * (CANVAS / N), strip);
    finish_transform<N>(strip);
}

// LANES columns of rows that hold real parts and, further on, imaginary parts.
struct Columns {
    const float* first;
    int pitch, imaginary;
    SBSR_INLINE Complex operator[](int row) const { return {load(first + row * pitch), load(first + row * pitch + imaginary)}; }
};

template <int N>
SBSR_INLINE const Complex& bin(const Complex* strip, int k) {
    return strip[TWIDDLES.reversed[(k & (N - 1)) * (CANVAS / N)]];
}

// By [u][v + BAND / 2], for every u and `width` values of v.
struct Spectrum {
    float* values;  // each row's real parts, and then its imaginary parts
    int width;
    int pitch() const { return 2 * width + 16; }  // an odd number of cache lines keeps a column out of one set
};

// Twice the transform of the ink.
inline void find_spectrum(const float* ink, Spectrum spectrum) {
    const int pitch = spectrum.pitch(), width = spectrum.width;
    Complex strip[CANVAS];
    Floats block[LANES];
    // The left and right halves go through one transform Z, as its real and imaginary parts:
    // 2 left[v] = Z[v] + conj Z[-v], and 2i right[v] = Z[v] - conj Z[-v].
    for (int x = 0; x < CANVAS / 2; x += LANES) {
        transform<CANVAS>(Columns{ink + x, CANVAS, CANVAS / 2}, strip);
        for (int row = 0; row < width; row += LANES) {
            SBSR_UNROLL
            for (int part = 0; part < 4; part++) {
                SBSR_UNROLL
                for (int i = 0; i < LANES; i++) {
                    const Complex &a = bin<CANVAS>(strip, row + i - BAND / 2), &b = bin<CANVAS>(strip, BAND / 2 - row - i);
                    block[i] = part == 0 ? add(a.re, b.re) : part == 1 ? sub(a.im, b.im)
                             : part == 2 ? add(a.im, b.im) : sub(b.re, a.re);
                }
                store_transposed(spectrum.values + (x + part / 2 * CANVAS / 2) * pitch + part % 2 * width + row, pitch, block);
            }
        }
    }
    for (float* column = spectrum.values; column < spectrum.values + width; column += LANES) {
        transform<CANVAS>(Columns{column, pitch, width}, strip);
        for (int u = 0; u < CANVAS; u++) {
            store(column + u * pitch, bin<CANVAS>(strip, u).re);
            store(column + u * pitch + width, bin<CANVAS>(strip, u).im);
        }
    }
}

// Inverts one filter's band, which gives its response at every second pixel but for a phase. Swapping
// the real and imaginary parts turns the forward transform into the inverse.
inline void find_response(Spectrum spectrum, const float* gain, int centre_u, int centre_v, float* response) {
    constexpr int pitch = 2 * BAND + 16;
    float* half = scratch<float>(1, BAND * pitch);
    Complex strip[BAND];
    Floats block[LANES];
    for (int v = 0; v < BAND; v += LANES) {
        const Columns columns{spectrum.values + centre_v + v, spectrum.pitch(), spectrum.width};
        for (int u = 0; u < BAND; u++) {
            const Complex value = columns[(centre_u + u - BAND / 2) & (CANVAS - 1)];
            const Floats factor = load(gain + u * BAND + v);
            strip[u] = {mul(value.im, factor), mul(value.re, factor)};
        }
        transform<BAND>(+strip, strip);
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
        transform<BAND>(Columns{half + x, pitch, BAND}, strip);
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
    Spectrum spectrum{nullptr, round_up(BAND + highest, LANES)};
    spectrum.values = scratch<float>(0, CANVAS * spectrum.pitch());
    find_spectrum(ink, spectrum);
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
