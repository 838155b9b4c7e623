// NEON on 64-bit ARM. portable.hpp says what each operation means.

constexpr int LANES = 4, TILE_ROWS = 8;
using Floats = float32x4_t;
using Ints = int32x4_t;
using Bytes = uint8x16_t;
using Shorts = uint16x8_t;

inline Floats load(const float* from) { return vld1q_f32(from); }
inline Ints load(const int32_t* from) { return vld1q_s32(from); }
inline Bytes load(const uint8_t* from) { return vld1q_u8(from); }
inline Shorts load(const uint16_t* from) { return vld1q_u16(from); }
inline void store(float* to, Floats v) { vst1q_f32(to, v); }
inline void store(int32_t* to, Ints v) { vst1q_s32(to, v); }
inline void store(uint16_t* to, Shorts v) { vst1q_u16(to, v); }
inline Floats floats(float value) { return vdupq_n_f32(value); }
inline Ints ints(int32_t value) { return vdupq_n_s32(value); }

inline Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
inline Floats sub(Floats a, Floats b) { return vsubq_f32(a, b); }
inline Floats mul(Floats a, Floats b) { return vmulq_f32(a, b); }
inline Floats mul_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
inline Floats root(Floats a) { return vsqrtq_f32(a); }
inline Floats larger(Floats a, Floats b) { return vmaxq_f32(a, b); }
inline Ints larger(Ints a, Ints b) { return vmaxq_s32(a, b); }
inline Floats smaller(Floats a, Floats b) { return vminq_f32(a, b); }
inline Floats divide(Floats a, Floats b) { return vdivq_f32(a, b); }
inline Floats ceiling(Floats a) { return vrndpq_f32(a); }
inline Ints mul_add(Ints a, Ints b, Ints c) { return vmlaq_s32(c, a, b); }
inline Ints to_ints(Floats a) { return vcvtq_s32_f32(a); }
inline Floats to_floats(Ints a) { return vcvtq_f32_s32(a); }
inline float total(Floats a) { return vaddvq_f32(a); }
inline int32_t total(Ints a) { return vaddvq_s32(a); }
inline float largest(Floats a) { return vmaxvq_f32(a); }
inline int32_t largest(Ints a) { return vmaxvq_s32(a); }

inline unsigned to_bits(uint32x4_t mask) {
    static const uint32_t bits[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(mask, vld1q_u32(bits)));
}
inline unsigned above(Ints a, Ints b) { return to_bits(vcgtq_s32(a, b)); }
inline unsigned below(Floats a, Floats b) { return to_bits(vcltq_f32(a, b)); }
inline Floats if_below(Floats a, Floats b, Floats then, Floats otherwise) { return vbslq_f32(vcltq_f32(a, b), then, otherwise); }

inline void load_points(const float* const (&from)[LANES], Floats& x, Floats& y, Floats& z) {
    Floats a = load(from[0]), b = load(from[1]), c = load(from[2]), d = load(from[3]);
    x = vzip1q_f32(vzip1q_f32(a, c), vzip1q_f32(b, d));
    y = vzip2q_f32(vzip1q_f32(a, c), vzip1q_f32(b, d));
    z = vzip1q_f32(vzip2q_f32(a, c), vzip2q_f32(b, d));
}

inline Floats zip_low(Floats a, Floats b) { return vzip1q_f32(a, b); }
inline Floats zip_high(Floats a, Floats b) { return vzip2q_f32(a, b); }

inline Floats load_codes(const uint8_t* from) {
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(read<uint32_t>(from))))));
}
inline void store_codes(uint8_t* to, Floats v) {
    uint16x4_t shorts = vmovn_u32(vcvtnq_u32_f32(vminq_f32(v, floats(127))));
    uint32_t quad = vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(shorts, shorts))), 0);
    std::memcpy(to, &quad, sizeof quad);
}

inline Bytes load_quad(const uint8_t* from) { return vreinterpretq_u8_u32(vdupq_n_u32(read<uint32_t>(from))); }
inline Ints dot4(Ints sums, Bytes codes, Bytes weights) {
    int8x16_t a = vreinterpretq_s8_u8(codes), b = vreinterpretq_s8_u8(weights);
#ifdef __ARM_FEATURE_DOTPROD
    return vdotq_s32(sums, a, b);
#else
    return vpadalq_s16(sums, vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b)));
#endif
}

inline Bytes load_table(const uint8_t* from) { return load(from); }
inline void add_lookups(Shorts (&sums)[4], Bytes table, Shorts nibbles) {
    Bytes both = vreinterpretq_u8_u16(nibbles);
    for (int j = 0; j < 2; j++) {
        Shorts found = vreinterpretq_u16_u8(vqtbl1q_u8(table, j ? vshrq_n_u8(both, 4) : vandq_u8(both, vdupq_n_u8(15))));
        sums[j] = vaddq_u16(sums[j], found);
        sums[j + 2] = vsraq_n_u16(sums[j + 2], found, 8);
    }
}
