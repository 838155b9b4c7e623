// Tables that the kernels need beside a vocabulary's or a network's own, made when those are loaded.
#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "kernels.hpp"

namespace sbsr {
namespace {

using Point = std::array<float, CODE>;
using Placed = std::pair<float, int32_t>;  // a point's place along a direction, and its number
constexpr int ROUNDS = 4;                  // of 2-means with parts of fixed sizes; more gain nothing

// Adds `weight` times the mean of some points.
void add_mean(const float* points, const Placed* begin, const Placed* end, float weight, Point& sum) {
    weight /= float(end - begin);
    for (const Placed* at = begin; at < end; at++)
        for (int k = 0; k < CODE; k++) sum[k] += weight * points[size_t(at->second) * CODE + k];
}

// Halves the points again and again, into groups of close neighbours.
void split(const float* points, Placed* begin, Placed* end) {
    if (end - begin <= GROUP) return;
    Placed* middle = begin + (end - begin + GROUP - 1) / GROUP / 2 * GROUP;
    Point mean{}, spread{}, direction{};
    add_mean(points, begin, end, 1, mean);
    for (const Placed* at = begin; at < end; at++)
        for (int k = 0; k < CODE; k++) {
            const float gap = points[size_t(at->second) * CODE + k] - mean[k];
            spread[k] += gap * gap;
        }
    direction[std::max_element(spread.begin(), spread.end()) - spread.begin()] = 1;
    for (int round = 0; round < ROUNDS; round++) {
        for (Placed* at = begin; at < end; at++) {
            float sums[4] = {};
            for (int k = 0; k < CODE; k += 4)
                for (int i = 0; i < 4; i++) sums[i] += direction[k + i] * points[size_t(at->second) * CODE + k + i];
            const float place = sums[0] + sums[1] + sums[2] + sums[3];
            at->first = place == place ? place : 0;  // NaN has no order
        }
        std::nth_element(begin, middle, end);
        direction = {};
        add_mean(points, middle, end, 1, direction);
        add_mean(points, begin, middle, -1, direction);
    }
    split(points, begin, middle);
    split(points, middle, end);
}

}  // namespace

void group_points(const float* points, int count, int32_t* order) {
    std::vector<Placed> placed(count);
    for (int i = 0; i < count; i++) placed[i] = {0.f, i};
    split(points, placed.data(), placed.data() + count);
    for (int i = 0; i < count; i++) order[i] = placed[i].second;
}

// Codes are not negative, so a sum lies between those of the negative weights and of the positive ones alone.
void find_limits(const uint8_t* packed, int columns, int depth, int32_t* limits) {
    for (int b = 0; b < depth / BLOCK; b++) {
        int32_t most = 1;
        for (int column = 0; column < columns; column += 16) {
            const uint8_t* weights = packed + size_t(column) * depth + 16 * BLOCK * b;
            int32_t all[64] = {}, positive[64] = {};
            for (int k = 0; k < BLOCK / 4; k++, weights += 64)
                for (int i = 0; i < 64; i++) {
                    const int16_t weight = int8_t(weights[i]), part = std::max<int16_t>(weight, 0);
                    all[i] += uint16_t(weight * weight);
                    positive[i] += uint16_t(part * part);
                }
            for (int i = 0; i < 64; i += 2) {
                const int32_t above = positive[i] + positive[i + 1];
                most = std::max({most, above, all[i] + all[i + 1] - above});
            }
        }
        limits[b] = INT16_MAX * INT16_MAX / most;
    }
}

}  // namespace sbsr
