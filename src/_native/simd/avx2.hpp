// AVX2 with FMA. portable.hpp says what each operation means.

constexpr int LANES = 8, TILE_ROWS = 4;
using Floats = __m256;
using Ints = __m256i;
using Bytes = __m256i;
using Shorts = __m256i;

inline Floats load(const float* from) { return _mm256_loadu_ps(from); }
inline Ints load(const void* from) { return _mm256_loadu_si256(static_cast<const __m256i*>(from)); }
inline void store(float* to, Floats v) { _mm256_storeu_ps(to, v); }
inline void store(void* to, Ints v) { _mm256_storeu_si256(static_cast<__m256i*>(to), v); }
inline Floats floats(float value) { return _mm256_set1_ps(value); }
inline Ints ints(int32_t value) { return _mm256_set1_epi32(value); }

inline Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
inline Floats mul_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
inline Floats root(Floats a) { return _mm256_sqrt_ps(a); }
inline Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Ints larger(Ints a, Ints b) { return _mm256_max_epi32(a, b); }
inline Floats smaller(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return _mm256_div_ps(a, b); }
inline Floats ceiling(Floats a) { return _mm256_ceil_ps(a); }
inline Ints mul_add(Ints a, Ints b, Ints c) { return _mm256_add_epi32(_mm256_mullo_epi32(a, b), c); }
inline Ints to_ints(Floats a) { return _mm256_cvttps_epi32(a); }
inline Floats to_floats(Ints a) { return _mm256_cvtepi32_ps(a); }

inline float total(Floats a) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_add_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_add_ss(half, _mm_movehdup_ps(half)));
}
inline int32_t total(Ints a) {
    __m128i half = _mm_add_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    half = _mm_add_epi32(half, _mm_shuffle_epi32(half, 0x4e));
    return _mm_cvtsi128_si32(_mm_add_epi32(half, _mm_shuffle_epi32(half, 0xb1)));
}
inline float largest(Floats a) {
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}
inline int32_t largest(Ints a) {
    __m128i half = _mm_max_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    half = _mm_max_epi32(half, _mm_shuffle_epi32(half, 0x4e));
    return _mm_cvtsi128_si32(_mm_max_epi32(half, _mm_shuffle_epi32(half, 0xb1)));
}
inline unsigned above(Ints a, Ints b) { return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(a, b))); }
inline unsigned below(Floats a, Floats b) { return _mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LT_OQ)); }
inline Floats if_below(Floats a, Floats b, Floats then, Floats otherwise) {
    return _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ));
}

SBSR_INLINE void load_points(const float* const (&from)[LANES], Floats& x, Floats& y, Floats& z) {
    Floats rows[4];
    SBSR_UNROLL
    for (int i = 0; i < 4; i++) rows[i] = _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(from[i])), _mm_loadu_ps(from[i + 4]), 1);
    Floats front = _mm256_unpacklo_ps(rows[0], rows[1]), back = _mm256_unpacklo_ps(rows[2], rows[3]);
    x = _mm256_shuffle_ps(front, back, 0x44);
    y = _mm256_shuffle_ps(front, back, 0xee);
    z = _mm256_shuffle_ps(_mm256_unpackhi_ps(rows[0], rows[1]), _mm256_unpackhi_ps(rows[2], rows[3]), 0x44);
}

inline Floats zip_low(Floats a, Floats b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x20);
}
inline Floats zip_high(Floats a, Floats b) {
    return _mm256_permute2f128_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b), 0x31);
}

// See tiles.hpp. A zip takes three instructions here, and this takes a third as many as zips would.
SBSR_INLINE void store_transposed(float* to, ptrdiff_t stride, Floats (&block)[LANES]) {
    SBSR_UNROLL
    for (int j = 0; j < LANES; j += 4) {
        const Floats a = _mm256_unpacklo_ps(block[j], block[j + 1]), b = _mm256_unpacklo_ps(block[j + 2], block[j + 3]);
        const Floats c = _mm256_unpackhi_ps(block[j], block[j + 1]), d = _mm256_unpackhi_ps(block[j + 2], block[j + 3]);
        block[j] = _mm256_shuffle_ps(a, b, 0x44), block[j + 1] = _mm256_shuffle_ps(a, b, 0xee);
        block[j + 2] = _mm256_shuffle_ps(c, d, 0x44), block[j + 3] = _mm256_shuffle_ps(c, d, 0xee);
    }
    SBSR_UNROLL
    for (int i = 0; i < 4; i++) {
        store(to + i * stride, _mm256_insertf128_ps(block[i], _mm256_castps256_ps128(block[i + 4]), 1));
        store(to + (i + 4) * stride, _mm256_permute2f128_ps(block[i], block[i + 4], 0x31));
    }
}

// See tiles.hpp.
SBSR_INLINE void store_totals(float* to, const Ints (&sums)[4]) {
    const Ints halves = _mm256_hadd_epi32(_mm256_hadd_epi32(sums[0], sums[1]), _mm256_hadd_epi32(sums[2], sums[3]));
    _mm_storeu_ps(to, _mm_cvtepi32_ps(_mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1))));
}

inline Floats load_codes(const uint8_t* from) {
    return to_floats(_mm256_cvtepu8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(from))));
}
inline void store_codes(uint8_t* to, Floats v) {
    Ints whole = _mm256_cvtps_epi32(_mm256_min_ps(larger(v, floats(0)), floats(127)));
    __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_packus_epi16(shorts, shorts));
}

inline Bytes load_quad(const uint8_t* from) { return ints(read<int32_t>(from)); }
inline Ints dot4(Ints sums, Bytes codes, Bytes weights) {
    sums = _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_maddubs_epi16(codes, weights), _mm256_set1_epi16(1)));
    SBSR_IN_REGISTER(sums);
    return sums;
}

// There is no instruction for dot4, and its second multiplication can be put off while 16-bit sums cannot overflow.
#define SBSR_NARROW_SUMS
inline Shorts dot2(Bytes codes, Bytes weights) { return _mm256_maddubs_epi16(codes, weights); }
inline Shorts dot2(Shorts sums, Bytes codes, Bytes weights) {
    sums = _mm256_add_epi16(sums, dot2(codes, weights));
    SBSR_IN_REGISTER(sums);
    return sums;
}
// The larger of the sum of the even lanes and that of the odd ones. None is negative.
inline int32_t larger_half(Shorts a) {
    return std::max(total(_mm256_and_si256(a, ints(0xffff))), total(_mm256_srli_epi32(a, 16)));
}
inline Ints add_pairs(Ints sums, Shorts pairs) { return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))); }

inline Bytes load_table(const uint8_t* from) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline void add_lookups(Shorts (&sums)[4], Bytes table, Shorts nibbles) {
    for (int j = 0; j < 2; j++) {
        Bytes keys = _mm256_and_si256(_mm256_srli_epi16(nibbles, 4 * j), _mm256_set1_epi8(15));
        Bytes found = _mm256_shuffle_epi8(table, keys);
        sums[j] = _mm256_add_epi16(sums[j], found);
        sums[j + 2] = _mm256_add_epi16(sums[j + 2], _mm256_srli_epi16(found, 8));
        SBSR_IN_REGISTER(sums[j]);
        SBSR_IN_REGISTER(sums[j + 2]);
    }
}
