// Exact integrals over a surface, and the precision of its coordinates. Each reads the arrays as they are
// and keeps nothing, so memory does not grow with the mesh.
#pragma once
#include "../meshes.hpp"

using Triangle = std::array<Point, 3>;
using Matrix = std::array<Point, 3>;

inline Point operator*(const Matrix& m, Point p) { return {dot(m[0], p), dot(m[1], p), dot(m[2], p)}; }
inline Point centroid(const Triangle& t) { return (t[0] + t[1] + t[2]) * (1. / 3); }
inline Point doubled_normal(const Triangle& t) { return cross(t[1] - t[0], t[2] - t[0]); }

// m += a b^T
inline void add_outer(Matrix& m, Point a, Point b) {
    for (int i = 0; i < 3; i++) m[i] = m[i] + b * a[i];
}

// The mean of x x^T over a triangle.
inline Matrix second_moment(const Triangle& t) {
    Matrix m{};
    for (Point p : {t[0], t[1], t[2], t[0] + t[1] + t[2]}) add_outer(m, p * (1. / 12), p);
    return m;
}

// Checked arrays, seen from the surface's centroid in units of its root-mean-square radius.
template <class T>
struct Soup {
    const std::array<T, 3>* vertices;
    const Face* faces;
    size_t vertex_count, face_count;
    Point centre{};
    double radius = 1, inverse = 1;

    Soup(const Array<T>& vertex_array, const Array<int32_t>& face_array)
        : vertices(rows<std::array<T, 3>>(vertex_array)), faces(rows<Face>(face_array)),
          vertex_count(vertex_array.shape(0)), face_count(face_array.shape(0)) {
        if (vertex_count) centre = point(0);  // Sums about a distant origin would cancel.
        double area = 0, squares = 0;
        Point sum{};
        for (size_t i = 0; i < face_count; i++) {
            for (int32_t corner : faces[i])
                if (size_t(corner) >= vertex_count) throw std::invalid_argument("a face names no vertex");
            const Triangle t = triangle(i);
            const Point all = t[0] + t[1] + t[2];
            const double weight = length(doubled_normal(t));
            area += weight, sum = sum + all * weight;
            squares += weight * (dot(t[0], t[0]) + dot(t[1], t[1]) + dot(t[2], t[2]) + dot(all, all));
        }
        const Point mean = sum * (1 / (3 * area));
        centre = centre + mean, radius = std::sqrt(squares / (12 * area) - dot(mean, mean)), inverse = 1 / radius;
        if (!std::isnormal(radius)) throw std::invalid_argument("the faces have no area");
    }
    Point point(size_t i) const { return (Point{vertices[i][0], vertices[i][1], vertices[i][2]} - centre) * inverse; }
    Triangle triangle(size_t i) const { return {point(faces[i][0]), point(faces[i][1]), point(faces[i][2])}; }
};

// Integrals by area, with x the place, n the unit normal and d = n . x. None depends on the sign of n.
struct Integrals {
    Matrix xx, nn, rrxx, ddnn;  // x x^T, n n^T, |x|^2 x x^T, d^2 n n^T
    Matrix twist, swirl;        // n (x cross n)^T, d x (x cross n)^T
    Matrix xxx[3];              // x_i x x^T
    Point dn;
    double area, distance;  // distance: |d|
};

template <class T>
Integrals integrate(const Soup<T>& soup) {
    // Dunavant's six-point rule is exact for polynomials of degree four on a triangle.
    constexpr double NODES[2] = {0.445948490915965, 0.091576213509771}, WEIGHTS[2] = {0.223381589678011, 0.109951743655322};
    constexpr int ROW[6] = {0, 0, 0, 1, 1, 2}, COLUMN[6] = {0, 1, 2, 1, 2, 2};
    Integrals sums{};
    double symmetric[5][6] = {};  // the upper triangles of xxx, rrxx and xx
    for (size_t i = 0; i < soup.face_count; i++) {
        const Triangle t = soup.triangle(i);
        const Point doubled = doubled_normal(t), middle = centroid(t);
        const double area = length(doubled) / 2;
        if (!(area > 0)) continue;
        const Point n = doubled * (0.5 / area), weighted = doubled * 0.5;
        const double d = dot(n, middle);
        double xx[6] = {};
        auto add_nodes = [&](double place, double share) {  // the three with barycentric coordinates (p, p, 1 - 2p)
            for (const Point& corner : t) {
                const Point x = middle * (3 * place) + corner * (1 - 3 * place);
                const double factors[4] = {x[0], x[1], x[2], dot(x, x)}, weight = area * share;
                double products[6];
                for (int k = 0; k < 6; k++) xx[k] += products[k] = weight * x[ROW[k]] * x[COLUMN[k]];
                for (int j = 0; j < 4; j++)
                    for (int k = 0; k < 6; k++) symmetric[j][k] += factors[j] * products[k];
            }
        };
        // Three nodes are exact to degree two. On a face this small, the rest is below float32's precision.
        if (dot(t[1] - t[0], t[1] - t[0]) + dot(t[2] - t[0], t[2] - t[0]) < 2e-3) add_nodes(1. / 6, 1. / 3);
        else add_nodes(NODES[0], WEIGHTS[0]), add_nodes(NODES[1], WEIGHTS[1]);
        for (int k = 0; k < 6; k++) symmetric[4][k] += xx[k];
        const Matrix second{{{xx[0], xx[1], xx[2]}, {xx[1], xx[3], xx[4]}, {xx[2], xx[4], xx[5]}}};
        for (int j = 0; j < 3; j++) sums.swirl[j] = sums.swirl[j] + cross(second[j], n) * d;
        add_outer(sums.nn, weighted, n);
        add_outer(sums.ddnn, weighted * (d * d), n);
        add_outer(sums.twist, weighted, cross(middle, n));
        sums.dn = sums.dn + weighted * d, sums.area += area, sums.distance += area * std::abs(d);
    }
    Matrix* const whole[5] = {sums.xxx, sums.xxx + 1, sums.xxx + 2, &sums.rrxx, &sums.xx};
    for (int j = 0; j < 5; j++)
        for (int k = 0; k < 6; k++) (*whole[j])[ROW[k]][COLUMN[k]] = (*whole[j])[COLUMN[k]][ROW[k]] = symmetric[j][k];
    return sums;
}

// How far a file's number format may have moved a coordinate, in radii: half the last place of float32, of
// 3 to 7 decimals or of 6 or 7 significant digits, whichever is the coarsest that a sample of them fits.
template <class T>
double rounding(const Soup<T>& soup) {
    std::vector<double> values;
    for (size_t i = 0; i < soup.vertex_count; i += soup.vertex_count / 256 + 1)
        for (double value : soup.vertices[i])
            if (value != 0) values.push_back(std::abs(value));
    if (values.empty()) return 0;
    auto all = [&](auto test) { return std::all_of(values.begin(), values.end(), test); };
    const double epsilon = all([](double value) { return float(value) == value; }) ? 0x1p-24 : 0x1p-50;
    auto on_grid = [&](double value, double step) { return std::abs(std::remainder(value, step)) <= 2 * epsilon * value; };
    auto decade = [](double value) { return std::pow(10., std::floor(std::log10(value))); };
    const double largest = *std::max_element(values.begin(), values.end());
    double step = 0;
    if (!all([&](double value) { return on_grid(value, 0.01); })) {  // Numbers as round as that were meant.
        for (double place : {1e-7, 1e-6, 1e-5, 1e-4, 1e-3})
            if (all([&](double value) { return on_grid(value, place); })) step = place;
        for (double place : {1e-6, 1e-5})
            if (place * decade(largest) > step && all([&](double value) { return on_grid(value, place * decade(value)); }))
                step = place * decade(largest);
    }
    if (step * soup.inverse > 1e-4) {  // A few numbers on a coarse grid were probably meant too.
        std::sort(values.begin(), values.end());
        step = std::min(step, 2e-5 * soup.radius * double(std::unique(values.begin(), values.end()) - values.begin()));
    }
    return std::max(epsilon * largest, step / 2) * soup.inverse;
}
