// Memory that kernels reuse from call to call, and other small things that they share.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace sbsr {

// One of this thread's buffers, aligned to a cache line and holding whatever it last held. Slots 3 and 4
// are for callers of kernels.
template <class T>
T* scratch(int slot, size_t count) {
    struct alignas(64) Line { char bytes[64]; };
    thread_local std::vector<Line> slots[5];
    size_t lines = count * sizeof(T) / sizeof(Line) + 1;
    if (slots[slot].size() < lines) slots[slot].resize(lines);
    return reinterpret_cast<T*>(slots[slot].data());
}

template <class T>
T read(const void* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

// The position of the lowest set bit, by de Bruijn multiplication. Compilers know the idiom.
inline int lowest_bit(uint32_t mask) {
    static const uint8_t places[32] = {0,  1,  28, 2,  29, 14, 24, 3, 30, 22, 20, 15, 25, 17, 4,  8,
                                       31, 27, 13, 23, 21, 19, 16, 7, 26, 12, 18, 6,  11, 5,  10, 9};
    return places[(mask & (0u - mask)) * 0x077CB531u >> 27];
}

constexpr int round_up(int value, int step) { return (value + step - 1) / step * step; }

}  // namespace sbsr
