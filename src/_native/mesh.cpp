// Mesh preparation: merging the vertices in each cell of a grid, and finding the edges of thin parts.
#include "meshes.hpp"

namespace {

// The squared distance from some planes, as x' A x - 2 b' x and a constant (Lindstrom 2000).
struct Quadric {
    std::array<double, 9> terms{};  // the upper triangle of A, then b

    Quadric() = default;
    // Of a face's plane, weighted by its area.
    explicit Quadric(const Point (&at)[3]) {
        const Point n = cross(at[1] - at[0], at[2] - at[0]);
        const double area = length(n), height = dot(n, at[0]);
        const Point m = n * (area > 0 ? 1 / area : 0);
        terms = {n[0] * m[0], n[0] * m[1], n[0] * m[2], n[1] * m[1], n[1] * m[2], n[2] * m[2], height * m[0], height * m[1], height * m[2]};
    }
};

// The vertices in one cell, and the planes of their faces.
struct Cluster {
    Quadric planes;
    Point sum{};
    double corners = 0;

    void add(const Quadric& plane, Point total, double count) {
        for (size_t i = 0; i < planes.terms.size(); i++) planes.terms[i] += count * plane.terms[i];
        sum = sum + total;
        corners += count;
    }
    // The point nearest to all the planes, held near the mean where they leave it free. Creases stay sharp.
    Point place(double cell) const {
        const auto& q = planes.terms;
        Point mean = sum * (1 / corners), residue{q[6], q[7], q[8]}, rows[3] = {{q[0], q[1], q[2]}, {q[1], q[3], q[4]}, {q[2], q[4], q[5]}};
        double ridge = 0.01 * (rows[0][0] + rows[1][1] + rows[2][2]);
        if (!(ridge > 0)) return mean;
        for (int i = 0; i < 3; i++) {
            residue[i] -= dot(rows[i], mean);
            rows[i][i] += ridge;
        }
        Point a = cross(rows[1], rows[2]), b = cross(rows[2], rows[0]), c = cross(rows[0], rows[1]);
        Point shift = (a * residue[0] + b * residue[1] + c * residue[2]) * (1 / dot(rows[0], a));
        return length(shift) < cell ? mean + shift : mean;
    }
};

struct Edge {
    int32_t from, to, faces = 0;
    int32_t apex[2] = {};  // the third corners of its first two faces
};

// Whether a rasteriser could miss the surface along an edge: it has one face or none, or the surface
// bends around it with a radius under one pixel.
bool is_thin(const Edge& edge, const std::vector<Point>& points, double pixel) {
    if (edge.faces < 2) return true;
    Point from = points[edge.from], along = points[edge.to] - from;
    double span = length(along);
    if (span < 2 * pixel) return false;
    Point a = cross(along, points[edge.apex[0]] - from), b = cross(points[edge.apex[1]] - from, along);
    double height = std::min(length(a), length(b)) / span;
    return height < 3 * pixel && height < pixel * std::atan2(length(cross(a, b)), dot(a, b));
}

// Numbers the cells of a grid. Neighbouring faces share cells, so a small cache answers for most corners.
class Cells {
    struct Seen { uint64_t key = ~uint64_t(0); int32_t number; };
    std::array<Seen, 1024> recent;
    Numbering numbers;
    int cells;

public:
    Cells(int cells, size_t expected) : numbers(expected), cells(cells) {}
    int32_t operator()(Point at) {
        uint64_t key = 0;
        for (double place : at) key = key << 21 | uint64_t(int32_t(std::min(1.0, std::max(0.0, place + 0.5)) * cells + 0.5));
        Seen& seen = recent[key * 0x9E3779B97F4A7C15u >> 54];
        if (seen.key != key) seen = {key, numbers(key)};
        return seen.number;
    }
};

// Returns (vertices, faces, wires) in a box of unit side about the origin, on a grid of `cells` a side
// (under 2^21), without repeated or collapsed faces. `pixel` is in those units.
template <class T>
py::tuple simplify(Array<T> vertex_array, Array<int32_t> face_array, int cells, double pixel) {
    if (vertex_array.ndim() != 2 || face_array.ndim() != 2 || vertex_array.shape(1) != 3 || face_array.shape(1) != 3)
        throw std::invalid_argument("arrays of the wrong shape");
    const T* vertices = vertex_array.data();
    const int32_t *corners = face_array.data(), *end = corners + face_array.size();
    const size_t vertex_count = vertex_array.shape(0), face_count = face_array.shape(0);
    std::vector<float> kept_vertices;
    std::vector<int32_t> kept_faces, wires;
    {
        py::gil_scoped_release released;
        auto raw = [&](size_t i) { return Point{vertices[3 * i], vertices[3 * i + 1], vertices[3 * i + 2]}; };
        Point low{INFINITY, INFINITY, INFINITY}, high = low * -1;
        for (const int32_t* corner = corners; corner < end; corner++) {
            if (size_t(*corner) >= vertex_count) throw std::invalid_argument("a face names no vertex");
            for (int i = 0; i < 3; i++) {
                low[i] = std::min(low[i], raw(*corner)[i]);
                high[i] = std::max(high[i], raw(*corner)[i]);
            }
        }
        const Point size = high - low, centre = low + size * 0.5;
        const double scale = 1 / std::max({size[0], size[1], size[2]});
        if (!std::isnormal(scale)) throw std::invalid_argument("the faces have no extent");

        // A surface crosses about cells^2 cells, and tables that start no larger than they need stay in the cache.
        const size_t expected = std::min(face_count, size_t(cells) * cells / 2);
        Cells cell_numbers(cells, expected / 2);
        Numbering face_numbers(expected), edge_numbers(3 * expected / 2);
        std::vector<int32_t> cluster_of(vertex_count, -1);
        std::vector<Cluster> clusters;
        std::vector<Edge> edges;
        auto edge_between = [&](int32_t a, int32_t b) {
            size_t number = edge_numbers(edge_key(a, b));
            if (number == edges.size()) edges.push_back({a, b});
            return number;
        };
        for (const int32_t* face = corners; face < end; face += 3) {
            Point at[3];
            int32_t ids[3];
            for (int i = 0; i < 3; i++) at[i] = (raw(face[i]) - centre) * scale;
            for (int i = 0; i < 3; i++) {
                int32_t& id = cluster_of[face[i]];
                if (id < 0) {
                    id = cell_numbers(at[i]);
                    if (size_t(id) == clusters.size()) clusters.emplace_back();
                }
                ids[i] = id;
            }
            const Quadric plane(at);
            if (ids[0] == ids[1] && ids[1] == ids[2]) {  // as most faces of a dense mesh are
                clusters[ids[0]].add(plane, at[0] + at[1] + at[2], 3);
                continue;
            }
            for (int i = 0; i < 3; i++) clusters[ids[i]].add(plane, at[i], 1);
            auto [first, last] = std::minmax({ids[0], ids[1], ids[2]});
            int32_t middle = ids[0] ^ ids[1] ^ ids[2] ^ first ^ last;
            size_t base = edge_between(first, last);  // all that is left of a face that collapsed
            if (middle == first || middle == last || !face_numbers.is_new(uint64_t(base) << 32 | uint64_t(middle))) continue;
            for (int i = 0; i < 3; i++) {
                kept_faces.push_back(ids[i]);
                Edge& edge = edges[edge_between(ids[i], ids[(i + 1) % 3])];
                if (edge.faces < 2) edge.apex[edge.faces++] = ids[(i + 2) % 3];
            }
        }
        std::vector<Point> points;
        for (const Cluster& cluster : clusters) {
            points.push_back(cluster.place(1.0 / cells));
            for (double place : points.back()) kept_vertices.push_back(float(place));
        }
        for (const Edge& edge : edges)
            if (is_thin(edge, points, pixel)) wires.insert(wires.end(), {edge.from, edge.to});
    }
    return py::make_tuple(to_array(kept_vertices, 3), to_array(kept_faces, 3), to_array(wires, 2));
}

}  // namespace

PYBIND11_MODULE(mesh, module) {
    module.def("simplify", simplify<double>);
    module.def("simplify", simplify<float>);
}
