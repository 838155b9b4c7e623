// Compiles the kernels once for each instruction set, and lists those that this processor has.
// Everything that is particular to a compiler is in this file.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "kernels.hpp"
#include "scratch.hpp"

#if defined(__x86_64__) || defined(_M_X64)
#define SBSR_X86
#include <immintrin.h>
#ifdef _MSC_VER
#include <intrin.h>
#endif
#elif defined(__aarch64__)
#define SBSR_NEON
#include <arm_neon.h>
#endif

#define SBSR_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#define SBSR_TARGET(set) SBSR_PRAGMA(clang attribute push(__attribute__((target(set))), apply_to = function))
#define SBSR_END_TARGET SBSR_PRAGMA(clang attribute pop)
#define SBSR_UNROLL SBSR_PRAGMA(unroll)
#define SBSR_INLINE inline __attribute__((always_inline))
#define SBSR_OUTLINE __attribute__((noinline))
#define SBSR_PREFETCH(address) __builtin_prefetch(address)
#elif defined(__GNUC__)
#define SBSR_TARGET(set) SBSR_PRAGMA(GCC push_options) SBSR_PRAGMA(GCC target(set))
#define SBSR_END_TARGET SBSR_PRAGMA(GCC pop_options)
#define SBSR_UNROLL SBSR_PRAGMA(GCC unroll 16)
#define SBSR_INLINE inline __attribute__((always_inline))
#define SBSR_OUTLINE __attribute__((noinline))
#define SBSR_PREFETCH(address) __builtin_prefetch(address)
#else
#define SBSR_TARGET(set)
#define SBSR_END_TARGET
#define SBSR_UNROLL
#define SBSR_INLINE __forceinline
#define SBSR_OUTLINE __declspec(noinline)
#define SBSR_PREFETCH(address)
#endif
#define SBSR_RESTRICT __restrict

// GCC keeps an integer vector that a loop carries in two types at once, and so spills and copies it.
#if defined(__GNUC__) && !defined(__clang__)
#define SBSR_IN_REGISTER(vector) asm("" : "+v"(vector))
#else
#define SBSR_IN_REGISTER(vector)
#endif

#include "kernels/twiddles.hpp"

namespace sbsr {

namespace portable {
constexpr char NAME[] = "portable";
#include "simd/portable.hpp"
#include "kernels/all.hpp"
}  // namespace portable

#ifdef SBSR_NEON
namespace neon {
constexpr char NAME[] = "neon";
#include "simd/neon.hpp"
#include "kernels/all.hpp"
}  // namespace neon
#endif

#ifdef SBSR_X86
SBSR_TARGET("avx2,fma")
namespace avx2 {
constexpr char NAME[] = "avx2";
#include "simd/avx2.hpp"
#include "kernels/all.hpp"
}  // namespace avx2
SBSR_END_TARGET

SBSR_TARGET("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")
namespace avx512 {
constexpr char NAME[] = "avx512";
#include "simd/avx512.hpp"
#include "kernels/all.hpp"
}  // namespace avx512
SBSR_END_TARGET

#ifdef _MSC_VER
static bool has_bits(int leaf, int reg, unsigned bits) {
    int registers[4];
    __cpuid(registers, 0);
    if (registers[0] < leaf) return false;
    __cpuidex(registers, leaf, 0);
    return (unsigned(registers[reg]) & bits) == bits;
}
static bool has_avx2() { return has_bits(1, 2, 1 << 12 | 1 << 27) && (_xgetbv(0) & 6) == 6 && has_bits(7, 1, 1 << 5); }
static bool has_avx512() {
    return has_avx2() && (_xgetbv(0) & 0xe0) == 0xe0 && has_bits(7, 1, 0xc0030000) && has_bits(7, 2, 1 << 11);
}
#else
static bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
static bool has_avx512() {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
}
#endif
#endif

const Kernels* level(int rank) {
    if (rank == 0) return &portable::KERNELS;
#ifdef SBSR_NEON
    if (rank == 1) return &neon::KERNELS;
#endif
#ifdef SBSR_X86
    if (rank == 1 && has_avx2()) return &avx2::KERNELS;
    if (rank == 2 && has_avx512()) return &avx512::KERNELS;
#endif
    return nullptr;
}

}  // namespace sbsr
