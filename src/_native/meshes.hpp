// What the modules that work on meshes share: vector algebra, a hash table, union-find and arrays for Python.
#pragma once
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace py = pybind11;

using Point = std::array<double, 3>;
template <class T>
using Array = py::array_t<T, py::array::c_style>;

inline Point operator+(Point a, Point b) { return {a[0] + b[0], a[1] + b[1], a[2] + b[2]}; }
inline Point operator-(Point a, Point b) { return {a[0] - b[0], a[1] - b[1], a[2] - b[2]}; }
inline Point operator*(Point a, double b) { return {a[0] * b, a[1] * b, a[2] * b}; }
inline double dot(Point a, Point b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }
inline Point cross(Point a, Point b) { return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}; }

// Numbers keys in the order in which they are first seen.
class Numbering {
    struct Slot { uint64_t key; int32_t number = -1; };
    std::vector<Slot> slots;
    int32_t count = 0;

    Slot& find(uint64_t key) {
        size_t at = (key ^ key >> 29) * 0x9E3779B97F4A7C15u >> 32;
        while (slots[at &= slots.size() - 1].number >= 0 && slots[at].key != key) at++;
        return slots[at];
    }

public:
    explicit Numbering(size_t expected) {
        size_t size = 64;
        while (size < 2 * std::min<size_t>(expected, 1 << 18)) size *= 2;
        slots.resize(size);
    }
    int32_t size() const { return count; }
    int32_t operator()(uint64_t key) {
        if (2 * size_t(count) >= slots.size())
            for (const Slot& old : std::exchange(slots, std::vector<Slot>(2 * slots.size())))
                if (old.number >= 0) find(old.key) = old;
        Slot& slot = find(key);
        if (slot.number < 0) slot = {key, count++};
        return slot.number;
    }
    bool is_new(uint64_t key) {
        int32_t before = count;
        return (*this)(key) == before;
    }
};

template <class T>
Array<T> to_array(const std::vector<T>& values, size_t columns) {
    return Array<T>({values.size() / columns, columns}, values.data());
}

using Face = std::array<int32_t, 3>;

// A view of an (n, 3) array as its rows.
template <class Row, class T>
const Row* rows(const Array<T>& array) {
    if (array.ndim() != 2 || array.shape(1) != 3) throw std::invalid_argument("an array of the wrong shape");
    return reinterpret_cast<const Row*>(array.data());
}

// An array of T that owns `values`, with one column for each T in a Row.
template <class T, class Row>
Array<T> release(std::vector<Row>& values) {
    auto* owned = new std::vector<Row>(std::move(values));
    py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<Row>*>(vector); });
    std::vector<size_t> shape{owned->size()};
    if (sizeof(Row) > sizeof(T)) shape.push_back(sizeof(Row) / sizeof(T));
    return Array<T>(shape, reinterpret_cast<const T*>(owned->data()), owner);
}

// Union-find with path halving. A set's root is its lowest member.
struct Sets {
    std::vector<int32_t> parents;

    explicit Sets(size_t count) : parents(count) { std::iota(parents.begin(), parents.end(), 0); }
    int32_t root(int32_t at) {
        while (parents[at] != at) at = parents[at] = parents[parents[at]];
        return at;
    }
    void join(int32_t a, int32_t b) {
        a = root(a), b = root(b);
        parents[std::max(a, b)] = std::min(a, b);
    }
    // Replaces each parent by the number of its set, and returns how many there are.
    int32_t number() {
        int32_t count = 0;
        for (size_t at = 0; at < parents.size(); at++) parents[at] = size_t(parents[at]) == at ? count++ : parents[parents[at]];
        return count;
    }
};

inline uint64_t mix(uint64_t bits) { return (bits ^ bits >> 32) * 0xD6E8FEB86659FD93u; }
inline uint64_t edge_key(int32_t a, int32_t b) { return uint64_t(std::min(a, b)) << 32 | uint64_t(std::max(a, b)); }
