// Kernels for finding copies. Lengths are in each surface's own radii, and a pose is 13 numbers: the rows of a
// rotation or reflection, a shift and a scale, which together take the `moving` surface onto the `fixed` one.
#include <pybind11/stl.h>

#include "copies/congruence.hpp"
#include "copies/facets.hpp"
#include "copies/fitting.hpp"

namespace {

using Unlocked = py::gil_scoped_release;

template <class Record>
Array<double> numbers(const Record& record) {
    return Array<double>(sizeof record / sizeof(double), reinterpret_cast<const double*>(&record));
}

template <class Record>
Array<double> table(const std::vector<Record>& rows) {
    return Array<double>({rows.size(), sizeof(Record) / sizeof(double)}, reinterpret_cast<const double*>(rows.data()));
}

// The rows of an array, or its one row.
template <class Record>
std::vector<Record> records(const Array<double>& array) {
    if (!array.ndim() || array.shape(array.ndim() - 1) * sizeof(double) != sizeof(Record)) throw std::invalid_argument("an array of the wrong shape");
    const Record* first = reinterpret_cast<const Record*>(array.data());
    return {first, first + array.nbytes() / sizeof(Record)};
}

Pose to_pose(const Array<double>& array) { return records<Pose>(array).at(0); }

// Returns (radius, rounding, the fields of Integrals).
template <class T>
py::tuple integrals(Array<T> vertices, Array<int32_t> faces) {
    std::optional<Unlocked> unlocked(std::in_place);
    const Soup<T> soup(vertices, faces);
    const Integrals sums = integrate(soup);
    const double precision = rounding(soup);
    unlocked.reset();
    return py::make_tuple(soup.radius, precision, numbers(sums));
}

template <class T>
Surface make_surface(Array<T> vertices, Array<int32_t> faces) {
    Unlocked unlocked;
    Surface surface{Soup<T>(vertices, faces)};
    if (!(surface.area > 0)) throw std::domain_error("every face is narrower than the welding grid");
    return surface;
}

Array<double> covariance(const Surface& surface) {
    Matrix sum{};
    for (size_t face = 0; face < surface.faces.size(); face++) {
        const Matrix mean = second_moment(surface.triangle(face));
        for (int i = 0; i < 3; i++) sum[i] = sum[i] + mean[i] * (surface.areas[face] / surface.area);
    }
    return numbers(sum).reshape({3, 3});
}

// Rows of (normal, area).
Array<double> planes(const Facets& facets) {
    std::vector<double> values;
    for (const auto& facet : facets.all) values.insert(values.end(), {facet.normal[0], facet.normal[1], facet.normal[2], facet.area});
    return to_array(values, 4);
}

std::optional<Array<double>> congruence(const Surface& fixed, const Surface& moving, double tolerance, double slack, bool mirrored) {
    std::optional<Unlocked> unlocked(std::in_place);
    const std::optional<Pose> pose = Congruence(fixed, moving, tolerance, mirrored).search(slack);
    unlocked.reset();
    return pose ? std::optional(numbers(*pose)) : std::nullopt;
}

// Returns (the fitted poses, their misfits).
py::tuple refine(const Surface& fixed, Array<double> sample_array, Array<double> starts, int steps, double reach, double floor, bool scaling) {
    const std::vector<Sample> samples = records<Sample>(sample_array);
    std::vector<Pose> poses = records<Pose>(starts);
    std::vector<double> misfits;
    {
        Unlocked unlocked;
        for (Pose& pose : poses) misfits.push_back(fit(fixed, samples, pose, steps, reach, floor, scaling));
    }
    return py::make_tuple(table(poses), Array<double>(misfits.size(), misfits.data()));
}

// Each sample's distance from its counterpart, or `reach` if it has none.
Array<double> distances(const Surface& to, Array<double> sample_array, Array<double> pose_array, double reach, bool inverted) {
    const Pose pose = inverted ? to_pose(pose_array).inverse() : to_pose(pose_array);
    std::vector<double> found;
    for (const Sample& sample : records<Sample>(sample_array)) found.push_back(counterpart(to, pose, sample, reach).distance);
    return Array<double>(found.size(), found.data());
}

}  // namespace

PYBIND11_MODULE(copies, module) {
    module.def("integrals", integrals<double>).def("integrals", integrals<float>);
    py::class_<Surface>(module, "Surface")
        .def(py::init(&make_surface<double>))
        .def(py::init(&make_surface<float>))
        .def_readonly("radius", &Surface::radius)
        .def_readonly("rounding", &Surface::precision)
        .def_readonly("area", &Surface::area)
        .def("covariance", covariance)
        .def("points", [](const Surface& self) { return table(self.points); })
        .def("topology", [](const Surface& self, double crease) { return numbers(topology(self, crease)); });
    py::class_<Facets>(module, "Facets")
        .def(py::init<const Surface&, double, double>(), py::keep_alive<1, 2>(), py::call_guard<Unlocked>())
        .def_readonly("most_sag", &Facets::most_sag)
        .def("samples", [](const Facets& self, size_t count) { return table(sample(self, count)); })
        .def("planes", planes);
    module.def("congruence", congruence).def("refine", refine).def("distances", distances);
    module.def("same_curves", [](const Facets& fixed, const Facets& moving, Array<double> pose_array, double tolerance) {
        const Pose pose = to_pose(pose_array);
        Unlocked unlocked;
        return same_curves({&moving, &fixed}, pose, tolerance);
    });
}
