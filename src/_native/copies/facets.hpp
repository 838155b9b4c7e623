// Whether two meshes are one curved surface, divided into facets in two ways.
#pragma once
#include "surface.hpp"

// CAD programs approximate a blend by splines, each in its own way. So where curves were meshed afresh, they may
// differ by 1% of their radius as well as by their sag, but by no less than half of this and no more than this.
constexpr double BLEND = 1e-3;

// A mesh's flat regions, and how far each may lie from the curved surface that it stands for.
struct Facets {
    struct Facet {
        Point normal, sum{};
        Matrix squares{};
        double area = 0, sag = 0;
        double angle = 0;         // to the neighbour that gives that sag
        double curve_radius = 0;  // the least that a neighbour of like width suggests; 0 for a flat face

        // Its extent in a direction, were it a rectangle.
        double width(Point direction) const {
            const double mean = dot(sum, direction) / area;
            return std::sqrt(std::max(0., 12 * (dot(squares * direction, direction) / area - mean * mean)));
        }
    };
    const Surface& surface;
    std::vector<Facet> all;
    std::vector<int32_t> of;  // each face's facet
    double most_sag = 0;

    // `flat`: how far a corner may be from its facet's plane. `smooth`: the largest angle that may stand for a curve.
    Facets(const Surface& surface, double flat, double smooth) : surface(surface), of(surface.faces.size(), -1) {
        std::vector<int32_t> seeds(of.size()), open;
        std::iota(seeds.begin(), seeds.end(), 0);
        // Large faces have the most accurate planes.
        std::stable_sort(seeds.begin(), seeds.end(), [&](int32_t a, int32_t b) { return surface.areas[a] > surface.areas[b]; });
        for (int32_t seed : seeds) {
            if (of[seed] >= 0) continue;
            Facet facet{surface.normals[seed]};
            const Point origin = surface.points[surface.faces[seed][0]];
            auto in_plane = [&](int32_t corner) { return std::abs(dot(surface.points[corner] - origin, facet.normal)) <= flat; };
            for (of[seed] = int32_t(all.size()), open = {seed}; !open.empty();) {
                const int32_t face = open.back();
                open.pop_back();
                const Matrix squares = second_moment(surface.triangle(face));
                for (int i = 0; i < 3; i++) facet.squares[i] = facet.squares[i] + squares[i] * surface.areas[face];
                facet.sum = facet.sum + centroid(surface.triangle(face)) * surface.areas[face], facet.area += surface.areas[face];
                for (int32_t next : surface.neighbours()[face])
                    if (next >= 0 && of[next] < 0 && std::all_of(surface.faces[next].begin(), surface.faces[next].end(), in_plane))
                        of[next] = of[seed], open.push_back(next);
            }
            all.push_back(facet);
        }
        // Chords of widths w and v that meet at an angle t lie on a circle of radius r = (w + v) / 2t, and the
        // first is w^2 / 8r from it. One that is far wider than its neighbour is a flat face beside a fillet.
        for (size_t face = 0; face < of.size(); face++)
            for (int32_t next : surface.neighbours()[face]) {
                if (next < 0 || of[next] == of[face]) continue;
                Facet &a = all[of[face]], &b = all[of[next]];
                const Point axis = cross(a.normal, b.normal);
                const double angle = angle_between_planes(a.normal, b.normal), sine = length(axis);
                if (angle > smooth || !(sine > 0)) continue;
                const double own = a.width(cross(axis, a.normal) * (1 / sine)), other = b.width(cross(axis, b.normal) * (1 / sine));
                const double chord = own > 4 * other ? other : own, radius = (chord + other) / (2 * angle);
                if (const double sag = chord * chord / (8 * radius); sag > a.sag) a.sag = sag, a.angle = angle;
                if (chord == own && (!a.curve_radius || radius < a.curve_radius)) a.curve_radius = radius;
                most_sag = std::max(most_sag, a.sag);
            }
        // A facet that another face has cut narrow still sags as its whole neighbours do.
        const std::vector<Facet> alone = all;
        for (size_t face = 0; face < of.size(); face++)
            for (int32_t next : surface.neighbours()[face]) {
                if (next < 0) continue;
                Facet& a = all[of[face]];
                const Facet& b = alone[of[next]];
                if (b.sag > a.sag && a.curve_radius > 0 && angle_between_planes(a.normal, b.normal) <= smooth) a.sag = b.sag, a.angle = b.angle;
            }
    }
};

// Four samples of every face of each mesh must have a counterpart: a point of the other mesh, on a face that looks
// the same way, no further off than `tolerance` plus the allowance of either facet.
//
// A facet's allowance is a multiple of its sag. It falls to 0 as the facet's counterparts become parallel to it,
// for then the two meshes have the same facets there, and any gap between them is real.
inline bool same_curves(std::array<const Facets*, 2> facets, const Pose& pose, double tolerance) {
    constexpr double SAGS = 2;  // A surface that curves both ways sags twice as far.
    auto blend = [&](const Facets::Facet& facet) { return facet.curve_radius ? std::clamp(0.01 * facet.curve_radius, BLEND / 2, BLEND) : 0; };
    struct Pair { int32_t from, to; float gap; };
    const Pose poses[2] = {pose, pose.inverse()};
    const double reach = tolerance + BLEND + 2 * SAGS * std::max(facets[0]->most_sag, facets[1]->most_sag);
    std::vector<Pair> pairs[2];
    std::vector<double> allowances[2];
    double curved = 0, remeshed = 0;  // areas
    for (int side = 0; side < 2; side++) {
        const Facets &from = *facets[side], &to = *facets[1 - side];
        std::vector<double> tilts(from.all.size());
        int32_t hint = 0;
        for (size_t face = 0; face < from.of.size(); face++) {
            const Facets::Facet& own = from.all[from.of[face]];
            const Triangle t = from.surface.triangle(face);
            const Point centre = centroid(t), normal = poses[side].turn * own.normal;
            const bool sliver = from.surface.height(face) < 2 * tolerance;  // Its normal is mostly rounding.
            for (Point corner : {centre, t[0], t[1], t[2]}) {
                const Point p = poses[side](corner * 0.85 + centre * 0.15);
                auto gap_to = [&](Surface::Nearest near) { return std::abs(dot(p - near.point, to.surface.normals[near.face])); };
                auto too_far = [&](Surface::Nearest near) {
                    return near.face < 0 || gap_to(near) > tolerance + BLEND + SAGS * std::max(own.sag, to.all[to.of[near.face]].sag);
                };
                Surface::Nearest near = to.surface.nearest(p, normal, sliver ? 0 : FACING, reach, hint);
                // A badly shaped face on a curve may look any way, but it lies very close.
                if (too_far(near)) near = to.surface.nearest(p, normal, 0, 4 * tolerance);
                if ((hint = near.face) < 0) return false;
                tilts[from.of[face]] += from.surface.areas[face] / 4 * angle_between_planes(normal, to.all[to.of[near.face]].normal);
                if (gap_to(near) > tolerance && !to.surface.passes_within(p, tolerance, hint))
                    pairs[side].push_back({from.of[face], to.of[near.face], float(gap_to(near))});
            }
        }
        for (size_t i = 0; i < tilts.size(); i++) {
            // Against a finer mesh, a facet is tilted on average by a quarter of the angle to its neighbour.
            const Facets::Facet& facet = from.all[i];
            const double share = facet.sag > 0 ? std::min(1., 8 * tilts[i] / (facet.area * facet.angle)) : 0;
            allowances[side].push_back(SAGS * facet.sag * share);
            if (facet.curve_radius > 0) curved += facet.area, remeshed += facet.area * share;
        }
    }
    // Where most curves kept their facets, the rest were probably edited, as by a dent: surely so if no face was added.
    const double edited = facets[0]->of.size() == facets[1]->of.size() ? 0 : BLEND / 2;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < allowances[side].size(); i++) {
            double& allowance = allowances[side][i];
            allowance = remeshed > 0.1 * curved ? std::max(allowance, blend(facets[side]->all[i])) : std::min(allowance, edited);
        }
    for (int side = 0; side < 2; side++) {
        for (Pair pair : pairs[side])
            if (pair.gap > tolerance + std::max(allowances[side][pair.from], allowances[1 - side][pair.to])) return false;
        auto allowed = [&](size_t face) { return tolerance + allowances[side][facets[side]->of[face]]; };
        if (fills_a_hole(facets[side]->surface, facets[1 - side]->surface, poses[side], allowed)) return false;
    }
    return true;
}
