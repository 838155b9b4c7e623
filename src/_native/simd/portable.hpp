// The vector operations that kernels are written in, as plain loops. This file defines their meaning;
// its siblings give the same names to one instruction set each.

constexpr int LANES = 4;      // floats or 32-bit integers in a vector
constexpr int TILE_ROWS = 4;  // rows of an 8-bit product whose sums fit in registers

struct Floats { float lane[LANES]; };
struct Ints { int32_t lane[LANES]; };
struct Bytes { uint8_t lane[4 * LANES]; };
struct Shorts { uint16_t lane[2 * LANES]; };

#define SBSR_EACH(Type, value) \
    Type out; \
    for (size_t i = 0; i < std::size(out.lane); i++) out.lane[i] = value; \
    return out

inline Floats load(const float* from) { SBSR_EACH(Floats, from[i]); }
inline Ints load(const int32_t* from) { SBSR_EACH(Ints, from[i]); }
inline Bytes load(const uint8_t* from) { SBSR_EACH(Bytes, from[i]); }
inline Shorts load(const uint16_t* from) { SBSR_EACH(Shorts, from[i]); }
inline void store(float* to, Floats v) { std::memcpy(to, &v, sizeof v); }
inline void store(int32_t* to, Ints v) { std::memcpy(to, &v, sizeof v); }
inline void store(uint16_t* to, Shorts v) { std::memcpy(to, &v, sizeof v); }
inline Floats floats(float value) { SBSR_EACH(Floats, value); }
inline Ints ints(int32_t value) { SBSR_EACH(Ints, value); }

inline Floats add(Floats a, Floats b) { SBSR_EACH(Floats, a.lane[i] + b.lane[i]); }
inline Floats sub(Floats a, Floats b) { SBSR_EACH(Floats, a.lane[i] - b.lane[i]); }
inline Floats mul(Floats a, Floats b) { SBSR_EACH(Floats, a.lane[i] * b.lane[i]); }
inline Floats mul_add(Floats a, Floats b, Floats c) { return add(mul(a, b), c); }
inline Floats root(Floats a) { SBSR_EACH(Floats, std::sqrt(a.lane[i])); }
inline Floats larger(Floats a, Floats b) { SBSR_EACH(Floats, std::max(a.lane[i], b.lane[i])); }
inline Ints larger(Ints a, Ints b) { SBSR_EACH(Ints, std::max(a.lane[i], b.lane[i])); }
inline Floats smaller(Floats a, Floats b) { SBSR_EACH(Floats, std::min(a.lane[i], b.lane[i])); }
inline Floats divide(Floats a, Floats b) { SBSR_EACH(Floats, a.lane[i] / b.lane[i]); }
inline Floats ceiling(Floats a) { SBSR_EACH(Floats, std::ceil(a.lane[i])); }
inline Ints mul_add(Ints a, Ints b, Ints c) { SBSR_EACH(Ints, int32_t(uint32_t(a.lane[i]) * b.lane[i] + c.lane[i])); }
// Towards zero. What does not fit gives any value.
inline Ints to_ints(Floats a) { SBSR_EACH(Ints, std::fabs(a.lane[i]) < 2e9f ? int32_t(a.lane[i]) : 0); }
inline Floats to_floats(Ints a) { SBSR_EACH(Floats, float(a.lane[i])); }
inline float total(Floats a) { return std::accumulate(a.lane, a.lane + LANES, 0.f); }
inline int32_t total(Ints a) { return std::accumulate(a.lane, a.lane + LANES, 0); }
inline float largest(Floats a) { return *std::max_element(a.lane, a.lane + LANES); }
inline int32_t largest(Ints a) { return *std::max_element(a.lane, a.lane + LANES); }

// Bit i is set where a[i] > b[i].
inline unsigned above(Ints a, Ints b) {
    unsigned mask = 0;
    for (int i = 0; i < LANES; i++) mask |= unsigned(a.lane[i] > b.lane[i]) << i;
    return mask;
}

// Bit i is set where a[i] < b[i]. Here and in the next, a comparison with NaN is false.
inline unsigned below(Floats a, Floats b) {
    unsigned mask = 0;
    for (int i = 0; i < LANES; i++) mask |= unsigned(a.lane[i] < b.lane[i]) << i;
    return mask;
}
inline Floats if_below(Floats a, Floats b, Floats then, Floats otherwise) {
    SBSR_EACH(Floats, a.lane[i] < b.lane[i] ? then.lane[i] : otherwise.lane[i]);
}

// Each lane from its own point of four floats.
inline void load_points(const float* const (&from)[LANES], Floats& x, Floats& y, Floats& z) {
    for (int i = 0; i < LANES; i++) x.lane[i] = from[i][0], y.lane[i] = from[i][1], z.lane[i] = from[i][2];
}

// a0 b0 a1 b1 ..., from the first or the second halves.
inline Floats zip_low(Floats a, Floats b) { SBSR_EACH(Floats, (i % 2 ? b : a).lane[i / 2]); }
inline Floats zip_high(Floats a, Floats b) { SBSR_EACH(Floats, (i % 2 ? b : a).lane[(LANES + i) / 2]); }

inline Floats load_codes(const uint8_t* from) { SBSR_EACH(Floats, from[i]); }

// Rounds each value to the nearest of 0..127 and stores it as a byte.
inline void store_codes(uint8_t* to, Floats v) {
    for (int i = 0; i < LANES; i++) to[i] = uint8_t(std::lrint(std::min(127.f, std::max(0.f, v.lane[i]))));
}

// Four bytes, repeated.
inline Bytes load_quad(const uint8_t* from) { SBSR_EACH(Bytes, from[i % 4]); }

// Adds to each sum four products of a code (0..127) and a signed weight. Seven-bit codes never saturate
// AVX2's 16-bit pair sums and read the same signed or unsigned, so every level gives the same integers.
inline Ints dot4(Ints sums, Bytes codes, Bytes weights) {
    for (int i = 0; i < LANES; i++) {
        int products = 0;
        for (int j = 4 * i; j < 4 * i + 4; j++) products += codes.lane[j] * int8_t(weights.lane[j]);
        sums.lane[i] = int32_t(uint32_t(sums.lane[i]) + uint32_t(products));
    }
    return sums;
}

// A table of 16 bytes, and the sums of what each 16-bit lane's four nibbles select from it. To save a
// mask, the first two sums also take in 256 times the last two.
inline Bytes load_table(const uint8_t* from) { return load(from); }
inline void add_lookups(Shorts (&sums)[4], Bytes table, Shorts nibbles) {
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2 * LANES; i++) {
            const int low = table.lane[nibbles.lane[i] >> 4 * j & 15], high = table.lane[nibbles.lane[i] >> (4 * j + 8) & 15];
            sums[j].lane[i] += low + 256 * high;
            sums[j + 2].lane[i] += high;
        }
}

#undef SBSR_EACH
