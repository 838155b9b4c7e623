// Runs every kernel at every level on the same random input, and compares each level with the portable one,
// which the Python tests compare with NumPy. This needs no Python, so it can run under emulation.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "kernels.hpp"

using namespace sbsr;
using Floats = std::vector<float>;

static std::map<std::string, Floats> run(const Kernels& kernels) {
    std::mt19937 random(1);
    auto filled = [&](auto step, size_t count, int steps) {
        std::vector<decltype(step)> values(count);
        for (auto& value : values) value = decltype(step)(step * (random() % steps));
        return values;
    };
    const uint8_t byte = 1;
    std::map<std::string, Floats> out;

    Floats &responses = out["gabor"] = Floats(4 * MAP * MAP), &features = out["pool"] = Floats(64 * 64);
    const int32_t centres[] = {33, 0, 24, 24, 0, 33, -24, 24};
    kernels.gabor(filled(1.f, CANVAS * CANVAS, 2).data(), filled(.01f, 4 * BAND * BAND, 100).data(), centres, 4, responses.data());
    kernels.pool(responses.data(), 4, filled(.01f, 8 * 4 * MAP, 100).data(), 8, 4, 0, 64, features.data());

    auto words = filled(.01f, 90 * 64, 100), basis = filled(.2f, 65 * CODE, 20), queries = filled(.01f, 50 * 64, 100);
    auto packed = filled(byte, 64 * 64 * 32, 256);
    std::vector<int32_t> nearest(50), bias(96), ids = filled(1, 96, 90);
    const Coded coded{packed.data(), bias.data(), 50'000};
    kernels.quantise({words.data(), basis.data(), coded, coded, ids.data(), 6, 64}, queries.data(), 50, nearest.data());
    out["quantise"].assign(nearest.begin(), nearest.end());

    auto scales = filled(.001f, 64, 10);
    const int32_t limits[18] = {};
    const Layer layers[] = {{packed.data(), scales.data(), scales.data(), limits, 4, 2, 32},
                            {packed.data(), scales.data(), scales.data(), limits, 3, 2, 64},
                            {packed.data(), scales.data(), scales.data(), limits, 1, 1, 32}};
    kernels.embed(layers, 3, filled(.01f, 4 * MAP * MAP, 100).data(), (out["embed"] = Floats(32)).data());

    auto nibbles = filled(uint16_t(1), 3 * 64, 65536), views = filled(uint16_t(1), 40, 256);
    Floats by_count(256);
    for (int n = 0; n < 256; n++) by_count[n] = std::sqrt(float(n));
    const uint32_t starts[] = {0, 10, 20, 30, 40};
    const int32_t asked[] = {2, 0, 3};
    kernels.score({nibbles.data(), starts, views.data(), packed.data(), 3, 64, 4, 40}, asked, words.data(), 3, by_count.data(),
                  words.data(), 5, 51, (out["maxima"] = Floats(5)).data(), nearest.data());
    out["best"].assign(nearest.begin(), nearest.begin() + 5);

    auto codes = filled(byte, 3 * 5 * 128, 128);
    const uint8_t* rows[] = {codes.data() + 2 * 5 * 128, codes.data()};
    int64_t best[2];
    kernels.dots(rows, 2, 128, packed.data(), (out["dots"] = Floats(2)).data(), (out["halves"] = Floats(2)).data());
    kernels.blend(rows, 2, 5, 128, packed.data(), 64, 50'000, (out["blend"] = Floats(2)).data(), best);

    std::vector<uint8_t> page(40 * 40, 255);
    for (int i = 0; i < 32 * 6; i++) page[(4 + i / 6) * 40 + 5 + i / 9 + i % 6] = uint8_t(i / 2);
    Floats ink(4 * page.size());
    const float turn[] = {.8f, .6f, -.6f, .8f};
    kernels.draw_ink(ink.data(), kernels.find_ink(page.data(), 40, 40, ink.data()), turn, (out["draw"] = Floats(CANVAS * CANVAS)).data());

    Floats depth(64 * 64, 1);
    for (int y = 10; y < 50; y++)
        for (int x = 10; x < 50; x++) depth[y * 64 + x] = .5f + std::fabs(x - 30.2f) / 100;
    kernels.trace(depth.data(), 64, 100, 2, .77f, (out["trace"] = Floats(4 * 64 * 64)).data());

    const auto columns = filled(.001f, 3 * 32, 500);
    const auto corners = filled(1, 3 * 21, 32);
    const float camera[] = {.8f, .6f, 0, -.6f, .8f, 0, 0, 0, 1};
    float fit[3];
    kernels.rasterise({columns.data(), corners.data(), corners.data() + 1, 32, 21, 19}, camera, {75, 7, .02f, 2.5f, 2},
                      (out["rasterise"] = Floats(75 * 75)).data(), fit);
    return out;
}

int main() {
    const auto expected = run(*level(0));
    int failures = 0;
    for (int rank = 1; level(rank); rank++)
        for (const auto& [name, values] : run(*level(rank))) {
            double error = 0, size = 0;
            for (size_t i = 0; i < values.size(); i++) {
                error += std::fabs(values[i] - expected.at(name)[i]);
                size += std::fabs(expected.at(name)[i]);
            }
            bool agrees = error < 1e-3 * size;
            std::printf("%s %s %s\n", level(rank)->name, name.c_str(), agrees ? "agrees" : "DIFFERS");
            failures += !agrees;
        }
    return failures;
}
