// The structure of a triangle soup: its connected shells, samples of them, and its contours in parallel planes.
// Only `split` checks indices. The other functions take the arrays that it returned.
#include <cstring>

#include "meshes.hpp"

namespace {

// Twice the area of a face, along its normal.
Point doubled_area(const Point* points, Face face) { return cross(points[face[1]] - points[face[0]], points[face[2]] - points[face[0]]); }

// Appends the distinct vertices to `points`, and returns the place there of each vertex.
template <class Vertex>
std::vector<int32_t> weld(const Vertex* vertices, size_t count, std::vector<Point>& points) {
    int bits = 4;
    while (size_t(1) << bits < count + count / 2) bits++;
    std::vector<int32_t> slots(size_t(1) << bits, -1), places(count);
    points.reserve(count);
    for (size_t i = 0; i < count; i++) {
        const Point point{vertices[i][0] + 0.0, vertices[i][1] + 0.0, vertices[i][2] + 0.0};  // -0 becomes 0.
        uint64_t words[3];
        std::memcpy(words, &point, sizeof words);
        size_t at = mix(mix(mix(words[0]) + words[1]) + words[2]) >> (64 - bits);
        while (slots[at] >= 0 && points[slots[at]] != point) at = (at + 1) & (slots.size() - 1);
        if (slots[at] < 0) slots[at] = int32_t(points.size()), points.push_back(point);
        places[i] = slots[at];
    }
    return places;
}

// A checksum of a face's edges. Over a closed surface each edge comes twice, and the XOR of them all is 0.
uint64_t boundary(Face face) {
    auto hash = [&](int i, int j) { return mix(mix(edge_key(face[i], face[j]))); };
    return hash(0, 1) ^ hash(1, 2) ^ hash(2, 0);
}

// Gives its own points to each solid that is listed whole at the start or the end of the faces, or after or
// before such solids. A convex hull shares its vertices with its model, and would be one shell with it.
void detach_solids(std::vector<Point>& points, std::vector<Face>& faces) {
    uint64_t total = 0, sum = 0;
    for (Face face : faces) total ^= boundary(face);
    std::vector<size_t> ends;
    auto has_volume = [&](size_t start, size_t stop) {  // A two-sided polygon is closed too.
        double volume = 0, scale = 0;
        for (size_t i = start; i < stop && stop - start <= 64; i++) {
            const Point arm = points[faces[i][0]] - points[faces[start][0]], normal = doubled_area(points.data(), faces[i]);
            volume += std::abs(dot(arm, normal)), scale += length(arm) * length(normal);
        }
        return stop - start > 64 || volume > 1e-3 * scale;
    };
    for (size_t i = 0, start = 0; i < faces.size(); i++) {
        sum ^= boundary(faces[i]);
        if (sum != 0 && sum != total) continue;
        if (has_volume(start, i + 1)) {
            if (start > (ends.empty() ? 0 : ends.back())) ends.push_back(start);
            ends.push_back(i + 1);
        }
        start = i + 1;
    }
    if (ends.empty() || ends[0] == faces.size()) return;
    ends.push_back(faces.size());
    std::vector<int32_t> owners(points.size(), -1), copies(points.size());
    for (size_t run = 0, i = 0; run < ends.size(); run++)
        for (; i < ends[run]; i++)
            for (int32_t& corner : faces[i]) {
                if (owners[corner] < 0) copies[corner] = corner;
                else if (owners[corner] != int32_t(run)) copies[corner] = int32_t(points.size()), points.push_back(Point(points[corner]));
                owners[corner] = int32_t(run);
                corner = copies[corner];
            }
}

struct Shell {
    Point low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};
    double area = 0, detail = 0, faces = 0;  // detail = the sum over faces of sqrt(area)
};

// Returns (points, corners, each face's area, each face's shell, a row of Shell for each shell).
template <class T>
py::tuple split(Array<T> vertex_array, Array<int32_t> face_array) {
    const auto* vertices = rows<std::array<T, 3>>(vertex_array);
    const Face* given = rows<Face>(face_array);
    const size_t vertex_count = vertex_array.shape(0), face_count = face_array.shape(0);
    std::vector<Point> points;
    std::vector<Face> faces(given, given + face_count);
    std::vector<double> areas(face_count);
    std::vector<int32_t> labels(face_count);
    std::vector<Shell> shells;
    {
        py::gil_scoped_release released;
        const std::vector<int32_t> places = weld(vertices, vertex_count, points);
        for (Face& face : faces)
            for (int32_t& corner : face) {
                if (size_t(corner) >= vertex_count) throw std::invalid_argument("a face names no vertex");
                corner = places[corner];
            }
        detach_solids(points, faces);
        Sets sets(points.size());
        for (Face face : faces) sets.join(face[0], face[1]), sets.join(face[0], face[2]);
        shells.resize(sets.number());
        for (size_t i = 0; i < points.size(); i++) {
            Shell& shell = shells[sets.parents[i]];
            for (int axis = 0; axis < 3; axis++) {
                shell.low[axis] = std::min(shell.low[axis], points[i][axis]);
                shell.high[axis] = std::max(shell.high[axis], points[i][axis]);
            }
        }
        for (size_t i = 0; i < face_count; i++) {
            Shell& shell = shells[labels[i] = sets.parents[faces[i][0]]];
            areas[i] = length(doubled_area(points.data(), faces[i])) / 2;
            shell.area += areas[i], shell.detail += std::sqrt(areas[i]), shell.faces++;
        }
    }
    return py::make_tuple(release<double>(points), release<int32_t>(faces), release<double>(areas), release<int32_t>(labels), release<double>(shells));
}

// Returns (points, unit normals): `count` samples of the chosen shells, whose area is `total`, evenly by area.
py::tuple sample(Array<double> point_array, Array<int32_t> face_array, Array<double> area_array, Array<int32_t> label_array,
                 Array<bool> chosen_array, double total, size_t count) {
    const Point* points = rows<Point>(point_array);
    const Face* faces = rows<Face>(face_array);
    const double* areas = area_array.data();
    const int32_t* labels = label_array.data();
    const bool* chosen = chosen_array.data();
    std::vector<Point> places, normals;
    // Multiples of irrational numbers are spread evenly, and do not beat with a regular mesh.
    auto fraction = [&](double step) { return step * (places.size() + 1) - std::floor(step * (places.size() + 1)); };
    double passed = 0, next = total / count / 2;
    for (py::ssize_t i = 0, end = face_array.shape(0); i < end; i++) {
        if (!chosen[labels[i]]) continue;
        for (passed += areas[i]; next < passed && places.size() < count; next = (places.size() + fraction(0.618034)) * total / count) {
            const Point a = points[faces[i][0]], b = points[faces[i][1]], c = points[faces[i][2]];
            places.push_back(a + (b - a + (c - b) * fraction(0.569840)) * std::sqrt(fraction(0.754878)));
            normals.push_back(doubled_area(points, faces[i]) * (0.5 / areas[i]));
        }
    }
    return py::make_tuple(release<double>(places), release<double>(normals));
}

struct Contour {
    double level = 0, shell = 0, low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    double perimeter = 0, area = 0;  // area: signed, positive around a solid whose faces point outwards
    double slope = 0;                // the integral of |normal . up| along it
    double ends = 0;                 // how many loose ends it has
};

// Cuts the faces by planes across frame[2], at ascending `heights`. Returns (a row of Contour for each connected
// line, a row (face, contour) for each crossing), in order of height, or neither if crossings exceed `limit`.
py::tuple slice(Array<double> point_array, Array<int32_t> face_array, Array<int32_t> label_array, Array<double> frame_array,
                Array<double> height_array, size_t limit) {
    const Point *points = rows<Point>(point_array), *frame = rows<Point>(frame_array);
    const Face* faces = rows<Face>(face_array);
    const int32_t* labels = label_array.data();
    const double* heights = height_array.data();
    const size_t levels = height_array.size(), point_count = point_array.shape(0), face_count = face_array.shape(0);
    if (levels > 255) throw std::invalid_argument("too many heights");
    std::vector<Contour> contours;
    std::vector<std::array<int32_t, 2>> crossings;
    {
        py::gil_scoped_release released;
        std::vector<uint8_t> bands(point_count);  // how many planes lie under each point
        for (size_t i = 0; i < point_count; i++) {
            const double height = dot(points[i], frame[2]);
            size_t under = 0;
            for (size_t level = 0; level < levels; level++) under += heights[level] < height;
            bands[i] = uint8_t(under);
        }
        std::vector<std::vector<int32_t>> crossing(levels);
        size_t total = 0;
        for (size_t i = 0; i < face_count && total <= limit; i++) {
            const uint8_t a = bands[faces[i][0]], b = bands[faces[i][1]], c = bands[faces[i][2]];
            for (size_t level = std::min({a, b, c}); level < std::max({a, b, c}); level++, total++) crossing[level].push_back(int32_t(i));
        }
        for (size_t level = 0; level < levels && total <= limit; level++) {
            const std::vector<int32_t>& cut = crossing[level];
            Numbering edges(2 * cut.size());
            Sets sets(cut.size());
            std::vector<std::array<int32_t, 2>> uses;  // of each edge: its first crossing, and their number
            std::vector<std::array<Point, 2>> segments(cut.size());
            for (size_t i = 0; i < cut.size(); i++)
                for (int side = 0; side < 3; side++) {
                    const int32_t from = faces[cut[i]][side], to = faces[cut[i]][(side + 1) % 3];
                    const bool rises = bands[to] > level;
                    if (rises == (bands[from] > level)) continue;
                    const Point along = points[to] - points[from];
                    const double share = (heights[level] - dot(points[from], frame[2])) / dot(along, frame[2]);
                    const Point at = points[from] + along * std::max(0.0, std::min(1.0, share));
                    segments[i][rises] = {dot(at, frame[0]), dot(at, frame[1]), 0};
                    const size_t edge = edges(edge_key(from, to));
                    if (edge == uses.size()) uses.push_back({int32_t(i), 1});
                    else sets.join(uses[edge][0], int32_t(i)), uses[edge][1]++;
                }
            const size_t first = contours.size();
            std::vector<Point> origins;
            contours.resize(first + sets.number());
            for (size_t i = 0; i < cut.size(); i++) {
                const size_t number = sets.parents[i];
                const auto [from, to] = segments[i];
                if (number == origins.size()) origins.push_back(from);
                Contour& contour = contours[first + number];
                const Point normal = doubled_area(points, faces[cut[i]]);
                const double span = length(to - from), size = length(normal);
                contour.level = double(level), contour.shell = labels[cut[i]];
                contour.perimeter += span;
                contour.area += cross(from - origins[number], to - origins[number])[2] / 2;
                if (size > 0) contour.slope += span * std::abs(dot(normal, frame[2])) / size;
                for (int axis = 0; axis < 2; axis++) {
                    contour.low[axis] = std::min({contour.low[axis], from[axis], to[axis]});
                    contour.high[axis] = std::max({contour.high[axis], from[axis], to[axis]});
                }
                crossings.push_back({cut[i], int32_t(first + number)});
            }
            for (auto [at, count] : uses) contours[first + sets.parents[at]].ends += count == 1;
        }
    }
    return py::make_tuple(release<double>(contours), release<int32_t>(crossings));
}

// Returns a row (face, face, 1 if they meet in a valley steeper than `sine`, else 0) for each shared edge.
Array<int32_t> adjacency(Array<double> point_array, Array<int32_t> face_array, double sine) {
    const Point* points = rows<Point>(point_array);
    const Face* faces = rows<Face>(face_array);
    const int32_t face_count = int32_t(face_array.shape(0));
    std::vector<std::array<int32_t, 3>> pairs;
    {
        py::gil_scoped_release released;
        Numbering edges(2 * size_t(face_count));
        std::vector<int32_t> firsts;
        for (int32_t i = 0; i < face_count; i++)
            for (int side = 0; side < 3; side++) {
                const int32_t from = faces[i][side], to = faces[i][(side + 1) % 3];
                const size_t edge = edges(edge_key(from, to));
                if (edge == firsts.size()) {
                    firsts.push_back(i);
                    continue;
                }
                const Point own = doubled_area(points, faces[i]), other = doubled_area(points, faces[firsts[edge]]), along = points[to] - points[from];
                const double turn = dot(cross(other, own), along), scale = length(own) * length(other) * length(along);
                pairs.push_back({firsts[edge], i, turn > sine * scale || (turn > 0 && dot(own, other) < 0)});
            }
    }
    return release<int32_t>(pairs);
}

// Returns the connected component of each of `count` nodes, given the two ends of each link.
Array<int32_t> components(Array<int32_t> from, Array<int32_t> to, size_t count) {
    if (from.size() != to.size()) throw std::invalid_argument("arrays of the wrong shape");
    Sets sets(count);
    const int32_t *a = from.data(), *b = to.data();
    for (py::ssize_t i = 0, end = from.size(); i < end; i++) {
        if (size_t(a[i]) >= count || size_t(b[i]) >= count) throw std::invalid_argument("a link names no node");
        sets.join(a[i], b[i]);
    }
    sets.number();
    return release<int32_t>(sets.parents);
}

}  // namespace

PYBIND11_MODULE(shells, module) {
    module.def("split", split<double>);
    module.def("split", split<float>);
    module.def("sample", sample);
    module.def("slice", slice);
    module.def("adjacency", adjacency);
    module.def("components", components);
}
