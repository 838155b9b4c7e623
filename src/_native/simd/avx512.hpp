// AVX-512 with BW, DQ, VL and VNNI. portable.hpp says what each operation means.

constexpr int LANES = 16, TILE_ROWS = 8;
using Floats = __m512;
using Ints = __m512i;
using Bytes = __m512i;
using Shorts = __m512i;

inline Floats load(const float* from) { return _mm512_loadu_ps(from); }
inline Ints load(const void* from) { return _mm512_loadu_si512(from); }
inline void store(float* to, Floats v) { _mm512_storeu_ps(to, v); }
inline void store(void* to, Ints v) { _mm512_storeu_si512(to, v); }
inline Floats floats(float value) { return _mm512_set1_ps(value); }
inline Ints ints(int32_t value) { return _mm512_set1_epi32(value); }

inline Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
inline Floats sub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
inline Floats mul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
inline Floats mul_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats root(Floats a) { return _mm512_sqrt_ps(a); }
inline Floats larger(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Ints larger(Ints a, Ints b) { return _mm512_max_epi32(a, b); }
inline Floats smaller(Floats a, Floats b) { return _mm512_min_ps(a, b); }
inline Floats divide(Floats a, Floats b) { return _mm512_div_ps(a, b); }
inline Floats ceiling(Floats a) { return _mm512_roundscale_ps(a, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC); }
inline Ints mul_add(Ints a, Ints b, Ints c) { return _mm512_add_epi32(_mm512_mullo_epi32(a, b), c); }
inline Ints to_ints(Floats a) { return _mm512_cvttps_epi32(a); }
inline Floats to_floats(Ints a) { return _mm512_cvtepi32_ps(a); }
inline float total(Floats a) { return _mm512_reduce_add_ps(a); }
inline int32_t total(Ints a) { return _mm512_reduce_add_epi32(a); }
inline float largest(Floats a) { return _mm512_reduce_max_ps(a); }
inline int32_t largest(Ints a) { return _mm512_reduce_max_epi32(a); }
inline unsigned above(Ints a, Ints b) { return _mm512_cmpgt_epi32_mask(a, b); }
inline unsigned below(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
inline Floats if_below(Floats a, Floats b, Floats then, Floats otherwise) {
    return _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, then);
}

SBSR_INLINE void load_points(const float* const (&from)[LANES], Floats& x, Floats& y, Floats& z) {
    Floats rows[4];
    SBSR_UNROLL
    for (int i = 0; i < 4; i++) {
        rows[i] = _mm512_insertf32x4(_mm512_castps128_ps512(_mm_loadu_ps(from[i])), _mm_loadu_ps(from[i + 4]), 1);
        rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(from[i + 8]), 2);
        rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(from[i + 12]), 3);
    }
    Floats front = _mm512_unpacklo_ps(rows[0], rows[1]), back = _mm512_unpacklo_ps(rows[2], rows[3]);
    x = _mm512_shuffle_ps(front, back, 0x44);
    y = _mm512_shuffle_ps(front, back, 0xee);
    z = _mm512_shuffle_ps(_mm512_unpackhi_ps(rows[0], rows[1]), _mm512_unpackhi_ps(rows[2], rows[3]), 0x44);
}

inline Floats zip_low(Floats a, Floats b) {
    return _mm512_permutex2var_ps(a, _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), b);
}
inline Floats zip_high(Floats a, Floats b) {
    return _mm512_permutex2var_ps(
        a, _mm512_setr_epi32(8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31), b);
}

inline Floats load_codes(const uint8_t* from) {
    return to_floats(_mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from))));
}
inline void store_codes(uint8_t* to, Floats v) {
    Ints whole = _mm512_cvtps_epi32(_mm512_min_ps(larger(v, floats(0)), floats(127)));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm512_cvtepi32_epi8(whole));
}

inline Bytes load_quad(const uint8_t* from) { return ints(read<int32_t>(from)); }
inline Ints dot4(Ints sums, Bytes codes, Bytes weights) {
    sums = _mm512_dpbusd_epi32(sums, codes, weights);
    SBSR_IN_REGISTER(sums);
    return sums;
}

inline Bytes load_table(const uint8_t* from) {
    return _mm512_broadcast_i32x4(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}
inline void add_lookups(Shorts (&sums)[4], Bytes table, Shorts nibbles) {
    for (int j = 0; j < 2; j++) {
        Bytes keys = _mm512_and_si512(j ? _mm512_srli_epi16(nibbles, 4) : nibbles, _mm512_set1_epi8(15));
        Bytes found = _mm512_shuffle_epi8(table, keys);
        sums[j] = _mm512_add_epi16(sums[j], found);
        sums[j + 2] = _mm512_add_epi16(sums[j + 2], _mm512_srli_epi16(found, 8));
        SBSR_IN_REGISTER(sums[j]);
        SBSR_IN_REGISTER(sums[j + 2]);
    }
}
