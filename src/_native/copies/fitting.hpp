// Robust point-to-plane ICP, for meshes that are alike but not equal.
#pragma once
#include "facets.hpp"

struct Sample { Point point, normal; double doubt; };  // doubt: how far another mesh of the same surface may lie

// Even samples fall evenly by area and odd ones evenly by face, which finds the small features. Multiples of
// irrational numbers spread every prefix of the list.
inline std::vector<Sample> sample(const Facets& facets, size_t count) {
    const Surface& surface = facets.surface;
    std::vector<double> totals(surface.areas.size());
    std::partial_sum(surface.areas.begin(), surface.areas.end(), totals.begin());
    std::vector<Sample> samples;
    for (size_t i = 0; i < count; i++) {
        auto fraction = [&](double step) { return std::fmod(step * double(i / 2 + 1), 1.); };
        const size_t face = i % 2 ? size_t(fraction(0.414214) * double(totals.size()))
                                  : std::lower_bound(totals.begin(), totals.end(), fraction(0.618034) * totals.back()) - totals.begin();
        const Triangle t = surface.triangle(face);
        const Facets::Facet& facet = facets.all[facets.of[face]];
        const double doubt = facet.curve_radius > 0 ? facet.sag + BLEND : 0;
        samples.push_back({t[0] + (t[1] - t[0] + (t[2] - t[1]) * fraction(0.569840)) * std::sqrt(fraction(0.754878)), surface.normals[face], doubt});
    }
    return samples;
}

inline Surface::Nearest counterpart(const Surface& to, const Pose& pose, const Sample& sample, double reach, int32_t guess = -1) {
    return to.nearest(pose(sample.point), pose.turn * sample.normal, FACING, reach, guess);
}

// One Gauss-Newton step on the sum of log(r^2 + s^2 + doubt^2), where r is a sample's distance from its counterpart's
// plane and s is the median |r|, or `floor` if that is more. The unknowns are a small rotation, a shift and, if
// `scaling`, a change of scale.
inline Pose improve(const Surface& fixed, const std::vector<Sample>& samples, const std::vector<Surface::Nearest>& found, Pose pose, double floor, bool scaling) {
    std::vector<std::array<double, 9>> rows;  // the seven derivatives, -r and the doubt
    std::vector<double> sizes;
    for (size_t i = 0; i < samples.size(); i++) {
        const Surface::Nearest& near = found[i];
        if (near.face < 0) continue;
        const Point p = pose(samples[i].point), n = fixed.normals[near.face], moment = cross(p, n);
        rows.push_back({moment[0], moment[1], moment[2], n[0], n[1], n[2], scaling ? dot(p, n) : 0, dot(near.point - p, n), samples[i].doubt});
        sizes.push_back(std::abs(rows.back()[7]));
    }
    if (rows.empty()) return pose;
    std::nth_element(sizes.begin(), sizes.begin() + sizes.size() / 2, sizes.end());
    const double spread = std::max(floor, sizes[sizes.size() / 2]);
    double system[7][8] = {};
    for (const auto& row : rows)
        for (int i = 0; i < 7; i++) {
            const double weighted = row[i] / (1 + (row[7] * row[7] + row[8] * row[8]) / (spread * spread));
            for (int j = 0; j < 8; j++) system[i][j] += weighted * row[j];
        }
    // The ridge holds what the surface leaves free, such as a washer's turn about its axis.
    for (int i = 0; i < 7; i++) system[i][i] += spread * double(rows.size()) * 0.1;
    for (int i = 0; i < 7; i++)
        for (int other = 0; other < 7; other++) {
            const double factor = other == i ? 0 : system[other][i] / system[i][i];
            for (int j = 0; j < 8; j++) system[other][j] -= factor * system[i][j];
        }
    auto solved = [&](int i) { return system[i][7] / system[i][i]; };
    // The Cayley transform makes the small rotation an exact one.
    const Point half = Point{solved(0), solved(1), solved(2)} * 0.5;
    auto rotate = [&](Point p) { return p + cross(half, p + cross(half, p)) * (2 / (1 + dot(half, half))); };
    const Matrix columns = pose.inverse().turn;
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++) pose.turn[i][j] = rotate(columns[j])[i];
    const double growth = std::exp(std::clamp(solved(6), -0.1, 0.1));
    pose.shift = rotate(pose.shift) * growth + Point{solved(3), solved(4), solved(5)}, pose.scale *= growth;
    return pose;
}

// Takes `steps` steps, or fewer if the pose stops moving, and returns its misfit: the mean of log(distance + 0.003).
// That rewards exact contact, and is not swayed by how far the rest lies.
inline double fit(const Surface& fixed, const std::vector<Sample>& samples, Pose& pose, int steps, double reach, double floor, bool scaling) {
    std::vector<Surface::Nearest> found(samples.size(), {-1, {}, 0});
    for (;; steps--) {
        for (size_t i = 0; i < samples.size(); i++) found[i] = counterpart(fixed, pose, samples[i], reach, found[i].face);
        if (steps <= 0) break;
        const Pose before = std::exchange(pose, improve(fixed, samples, found, pose, floor, scaling));
        auto moved = [&](Point p) { return length(pose(p) - before(p)); };
        if (std::max({moved({1, 0, 0}), moved({0, 1, 0}), moved({0, 0, 1})}) < floor / 10) break;
    }
    double misfit = 0;
    for (const Surface::Nearest& near : found) misfit += std::log(near.distance + 0.003);
    return misfit / double(found.size());
}
