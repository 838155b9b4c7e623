// The pose, if there is one, in which two meshes are the same surface to within rounding.
//
// Three extreme vertices of one mesh are corners of the shape, so the other mesh has them too, however it is
// triangulated. Each like triple there gives a pose to test. No principal axes are used, so symmetry does no harm.
#pragma once
#include "surface.hpp"

class Congruence {
    const Surface &fixed, &moving;
    const double tolerance;
    const bool mirrored;
    std::array<int32_t, 3> anchors{};
    // Faces of `moving` and of `fixed` that refuted a pose. In a nearly symmetric part they refute most others.
    std::vector<int32_t> witnesses[2];
    // Steps left. A sphere offers a triple for nearly every pair of its vertices, and none may fit.
    double work;

    // Rows: along the first side, towards the third corner, and the normal times `hand`.
    static Matrix frame(const Triangle& t, double hand) {
        const Point x = (t[1] - t[0]) * (1 / length(t[1] - t[0])), z = doubled_normal(t) * (1 / length(doubled_normal(t)));
        return {x, cross(z, x), z * hand};
    }
    static Triangle corners(const Surface& surface, std::array<int32_t, 3> at) { return {surface.points[at[0]], surface.points[at[1]], surface.points[at[2]]}; }

    // A face lies on `to` if its centre and corners do. Exporters split a bent quad along either diagonal, so if the
    // corners are all vertices of `to`, the centre may be half the face's height from a face within 60 degrees of it.
    bool lies_on(const Surface& from, int32_t face, const Surface& to, const Pose& pose, int32_t& hint, std::vector<bool>* done) {
        const Triangle t = from.triangle(face);
        const Point centre = pose(centroid(t));
        work -= 50;
        if (!to.passes_within(centre, tolerance, hint)) {
            if (from.height(face) < tolerance / 8) return true;  // It is a line, which welding may have dropped from `to`.
            for (Point corner : t) {
                const Point p = pose(corner);
                auto has_it = [&](int32_t other) {
                    const Triangle u = to.triangle(other);
                    return std::min({length(u[0] - p), length(u[1] - p), length(u[2] - p)}) <= tolerance;
                };
                if (!to.any(p, tolerance, hint, has_it)) return false;
            }
            return to.nearest(centre, pose.turn * from.normals[face], 0.5, tolerance + 0.5 * from.height(face)).face >= 0;
        }
        for (int i = 0; i < 3; i++) {
            if (done && (*done)[from.faces[face][i]]) continue;
            if (int32_t near = hint; !to.passes_within(pose(t[i]), tolerance, near)) return from.height(face) < tolerance / 8;
            if (done) (*done)[from.faces[face][i]] = true;
        }
        return true;
    }

    bool holds(const Pose& pose) {
        const Surface* const surfaces[2] = {&moving, &fixed};
        const Pose poses[2] = {pose, pose.inverse()};
        for (int side = 0; side < 2; side++)
            for (auto face = witnesses[side].rbegin(); face != witnesses[side].rend(); face++)
                if (int32_t hint = 0; !lies_on(*surfaces[side], *face, *surfaces[1 - side], poses[side], hint, nullptr)) return false;
        for (int side = 0; side < 2; side++) {
            std::vector<bool> done(surfaces[side]->points.size());
            for (int32_t face = 0, hint = 0; size_t(face) < surfaces[side]->faces.size(); face++)
                if (!lies_on(*surfaces[side], face, *surfaces[1 - side], poses[side], hint, &done)) return witnesses[side].push_back(face), false;
        }
        auto reach = [&](size_t) { return tolerance; };
        return !fills_a_hole(moving, fixed, poses[0], reach) && !fills_a_hole(fixed, moving, poses[1], reach);
    }

    std::optional<Pose> attempt(std::array<int32_t, 3> triple) {
        const Triangle a = corners(fixed, anchors), b = corners(moving, triple);
        Pose pose{{}, {}, length(a[1] - a[0]) / length(b[1] - b[0])};
        for (int i = 0; i < 2; i++)
            if (!(std::abs(length(b[2] - b[i]) * pose.scale - length(a[2] - a[i])) <= 2 * tolerance)) return {};
        if (!(length(doubled_normal(b)) > 0)) return {};
        const Matrix to = frame(a, 1), from = frame(b, mirrored ? -1 : 1);
        for (int i = 0; i < 3; i++) add_outer(pose.turn, to[i], from[i]);
        pose.shift = centroid(a) - pose(centroid(b));
        return holds(pose) ? std::optional(pose) : std::nullopt;
    }

    template <class Measure>
    int32_t farthest(Measure measure) const {
        int32_t best = 0;
        double most = -1;
        for (size_t i = 0; i < fixed.points.size(); i++)
            if (const Point arm = measure(fixed.points[i]); dot(arm, arm) > most) most = dot(arm, arm), best = int32_t(i);
        return best;
    }

public:
    Congruence(const Surface& fixed, const Surface& moving, double tolerance, bool mirrored)
        : fixed(fixed), moving(moving), tolerance(tolerance), mirrored(mirrored),
          work(1e7 + 3e3 * double(fixed.faces.size() + moving.faces.size())) {
        const Point first = fixed.points[anchors[0] = farthest([](Point p) { return p; })];
        const Point second = fixed.points[anchors[1] = farthest([&](Point p) { return p - first; })];
        anchors[2] = farthest([&](Point p) { return cross(p - first, second - first); });
    }

    // `slack` is how much the two meshes' centroids and radii may differ.
    std::optional<Pose> search(double slack) {
        if (fixed.points.size() == moving.points.size())
            if (auto pose = attempt(anchors)) return pose;
        const Triangle a = corners(fixed, anchors);
        const Point radii{length(a[0]), length(a[1]), length(a[2])};
        std::vector<std::pair<double, int32_t>> like[3];  // vertices at each anchor's radius, the likest first
        for (size_t i = 0; i < moving.points.size(); i++)
            for (int k = 0; k < 3; k++)
                if (const double gap = std::abs(length(moving.points[i]) - radii[k]); gap <= slack) like[k].emplace_back(gap, int32_t(i));
        for (auto& vertices : like) std::sort(vertices.begin(), vertices.end());
        const double span = length(a[1] - a[0]);
        for (auto first : like[0]) {
            work -= double(like[1].size());
            for (auto second : like[1]) {
                if (std::abs(length(moving.points[second.second] - moving.points[first.second]) - span) > slack) continue;
                work -= double(like[2].size());
                for (auto third : like[2]) {
                    if (work < 0) return {};
                    if (auto pose = attempt({first.second, second.second, third.second})) return pose;
                }
            }
            if (work < 0) break;
        }
        return {};
    }
};
