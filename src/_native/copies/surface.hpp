// A welded mesh about its centroid, in units of its radius, and the queries that comparisons make of it.
#pragma once
#include <optional>

#include "tree.hpp"

// x -> scale * turn x + shift, where `turn` is a rotation or a reflection.
struct Pose {
    Matrix turn;
    Point shift;
    double scale;

    Point operator()(Point p) const { return turn * p * scale + shift; }
    Pose inverse() const {
        Matrix back;
        for (int i = 0; i < 3; i++) back[i] = {turn[0][i], turn[1][i], turn[2][i]};
        return {back, back * shift * (-1 / scale), 1 / scale};
    }
};

// The least |cosine| between the normals at a sample and at its counterpart on another mesh. The facets of a
// 12-gon are within 15 degrees of their circle; the rest of these 37 degrees is for badly shaped faces.
constexpr double FACING = 0.8;

inline double angle_between_planes(Point a, Point b) { return std::atan2(length(cross(a, b)), std::abs(dot(a, b))); }

// Its tree and neighbours are made on first use, so one thread at a time may use a Surface.
class Surface {
    mutable std::optional<Tree> made_tree;
    mutable std::vector<Face> made_neighbours;

public:
    static constexpr int32_t BORDER = -1, JUNCTION = -2;
    std::vector<Point> points, normals;
    std::vector<Face> faces;
    std::vector<double> areas;
    double radius, precision, area = 0;

    // Vertices are welded on a grid of 2^-17 radii, which also joins those that differ in their last digit.
    // The grid's offset keeps round numbers away from the walls of its cells.
    template <class T>
    explicit Surface(const Soup<T>& soup) : radius(soup.radius), precision(rounding(soup)) {
        Numbering cells(std::min(soup.vertex_count, soup.face_count));
        std::vector<int32_t> places(soup.vertex_count);
        for (size_t i = 0; i < soup.vertex_count; i++) {
            const Point point = soup.point(i);
            uint64_t key = 0;
            for (double place : point) key = mix(key + uint64_t(int64_t(std::clamp(place, -1e9, 1e9) * 0x1p17 + (0x1p47 + 0.375))));
            if (size_t(places[i] = cells(key)) == points.size()) points.push_back(point);
        }
        faces.reserve(soup.face_count), normals.reserve(soup.face_count), areas.reserve(soup.face_count);
        for (size_t i = 0; i < soup.face_count; i++) {
            const Face face{places[soup.faces[i][0]], places[soup.faces[i][1]], places[soup.faces[i][2]]};
            if (face[0] == face[1] || face[1] == face[2] || face[2] == face[0]) continue;
            faces.push_back(face);
            const Point doubled = doubled_normal(triangle(faces.size() - 1));
            const double size = length(doubled);
            normals.push_back(doubled * (size > 1e-14 ? 1 / size : 0)), areas.push_back(size / 2), area += size / 2;
        }
    }

    Triangle triangle(size_t face) const { return {points[faces[face][0]], points[faces[face][1]], points[faces[face][2]]}; }
    Point nearest_on(size_t face, Point p) const { return nearest_point(triangle(face), normals[face], p); }

    // A face's least width.
    double height(size_t face) const {
        const Triangle t = triangle(face);
        return 2 * areas[face] / std::sqrt(std::max({dot(t[0] - t[1], t[0] - t[1]), dot(t[1] - t[2], t[1] - t[2]), dot(t[2] - t[0], t[2] - t[0])}));
    }

    const Tree& tree() const { return made_tree ? *made_tree : made_tree.emplace(points, faces); }

    // For each face, the face across its edge from corner i to the next: BORDER if none, JUNCTION if several.
    const std::vector<Face>& neighbours() const {
        if (!made_neighbours.empty()) return made_neighbours;
        made_neighbours.assign(faces.size(), {BORDER, BORDER, BORDER});
        // A counting sort of the faces' sides by their lower vertex. Within one such run, a side's partner is
        // the last one seen with the same upper vertex.
        std::vector<uint32_t> ends(points.size() + 1), sides(3 * faces.size());
        auto vertex = [&](uint32_t side, int step) { return faces[side / 3][(side + step) % 3]; };
        auto lower = [&](uint32_t side) { return std::min(vertex(side, 0), vertex(side, 1)); };
        for (uint32_t side = 0; side < sides.size(); side++) ends[lower(side) + 1]++;
        std::partial_sum(ends.begin(), ends.end(), ends.begin());
        for (uint32_t side = 0; side < sides.size(); side++) sides[ends[lower(side)]++] = side;
        struct Seen { int32_t lower = -1; uint32_t first, second; };
        std::vector<Seen> last(points.size());
        auto across = [&](uint32_t side) -> int32_t& { return made_neighbours[side / 3][side % 3]; };
        for (uint32_t side : sides) {
            Seen& seen = last[std::max(vertex(side, 0), vertex(side, 1))];
            if (seen.lower != lower(side)) seen = {lower(side), side, side};
            else if (seen.first == seen.second) seen.second = side, across(side) = seen.first / 3, across(seen.first) = side / 3;
            else across(side) = across(seen.first) = across(seen.second) = JUNCTION;
        }
        return made_neighbours;
    }

    // Whether some face passes `test`, among those within `reach` of p. The face that passed is left in `hint`,
    // and it and the next are tried first: a copy mostly lists its faces in the same order, and needs no tree.
    template <class Test>
    bool any(Point p, double reach, int32_t& hint, Test test) const {
        if (test(hint)) return true;
        if (size_t(hint + 1) < faces.size() && test(hint + 1)) return hint++, true;
        bool found = false;
        tree().search(p, reach, [&](int32_t face) { return (found = test(face)) ? (hint = face, -1.) : reach; });
        return found;
    }
    bool passes_within(Point p, double reach, int32_t& hint) const {
        return any(p, reach, hint, [&](int32_t face) {
            const Point gap = p - nearest_on(face, p);
            return dot(gap, gap) <= reach * reach;
        });
    }

    struct Nearest { int32_t face; Point point; double distance; };

    // The nearest point within `reach` on a face whose |normal . n| is at least `cosine`; its face is -1 if none.
    // A good `guess` at the face makes the search shorter.
    Nearest nearest(Point p, Point n, double cosine, double reach, int32_t guess = -1) const {
        Nearest best{-1, p, reach};
        auto visit = [&](int32_t face) {
            if (std::abs(dot(normals[face], n)) < cosine || std::abs(dot(p - points[faces[face][0]], normals[face])) >= best.distance) return best.distance;
            const Point q = nearest_on(face, p);
            if (length(p - q) < best.distance) best = {face, q, length(p - q)};
            return best.distance;
        };
        tree().search(p, guess < 0 ? reach : visit(guess), visit);
        return best;
    }
};

// Whether `to` goes on where `from` has a border. A hole in a sheet has no wall that other tests would meet.
// reach(face) is how far apart the two surfaces may lie there.
template <class Reach>
bool fills_a_hole(const Surface& from, const Surface& to, const Pose& pose, Reach reach) {
    int32_t hint = 0;
    for (size_t face = 0; face < from.faces.size(); face++)
        for (int i = 0; i < 3; i++) {
            if (from.neighbours()[face][i] != Surface::BORDER) continue;
            const Triangle t = from.triangle(face);
            const Point along = t[(i + 1) % 3] - t[i], outwards = cross(along, from.normals[face]) * (1 / length(along));
            const Point beyond = t[i] + along * 0.5 + outwards * (3 * reach(face));
            if (from.passes_within(beyond, 2.5 * reach(face), hint)) continue;
            if (to.nearest(pose(beyond), pose.turn * from.normals[face], FACING, reach(face)).face >= 0) return true;
        }
    return false;
}

struct Topology {
    double euler = 0;     // vertices - edges + faces, or NaN unless every edge has two faces
    double patches = 0;   // the number of regions between creases, but for slivers that rounding may have turned
    double creases = 0;   // their length
    double faceting = 0;  // the sum over other edges of length * angle^2, which falls as a curve is divided more finely
};

inline Topology topology(const Surface& surface, double crease) {
    Topology found{double(surface.points.size()) - double(surface.faces.size()) / 2};
    Sets regions(surface.faces.size());
    const std::vector<Face>& neighbours = surface.neighbours();
    std::vector<double> spare = surface.areas;  // what is left beside a strip 2e-5 wide along each crease
    const double least = std::cos(crease);
    for (int32_t face = 0; size_t(face) < neighbours.size(); face++)
        for (int i = 0; i < 3; i++) {
            const int32_t other = neighbours[face][i];
            if (other < 0) found.euler = NAN;
            if (other < face) continue;
            const double cosine = std::abs(dot(surface.normals[face], surface.normals[other]));
            const double span = length(surface.points[surface.faces[face][i]] - surface.points[surface.faces[face][(i + 1) % 3]]);
            if (cosine < least) found.creases += span, spare[face] -= 2e-5 * span, spare[other] -= 2e-5 * span;
            else found.faceting += span * 2 * (1 - cosine), regions.join(face, other);
        }
    std::vector<double> totals(regions.number());
    for (size_t face = 0; face < spare.size(); face++) totals[regions.parents[face]] += spare[face];
    for (double total : totals) found.patches += total > 0;
    return found;
}
