# The part of kernels.pyx that ranks models; see ranking.hpp.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.object cimport PyObject_GenericSetAttr
from libcpp.map cimport map as cpp_map
from libcpp.string cimport string

cdef extern from "ranking.hpp" namespace "sbsr" nogil:
    cdef struct Place:
        int32_t segment, row

    cdef cppclass CColumn "sbsr::Column":
        int views, length
        float zero, gain
        void add(const void*, size_t) except +

    cdef struct Query:
        const float* category
        const float* instances
        const float* shares
        const float* words
        const float* proportions
        int views, measures
        bint either

    void c_cosines "sbsr::cosines"(const Kernels&, const CColumn&, const Place*, size_t, const float*, float*) except +
    void c_survey "sbsr::survey"(
        const Kernels&, const CColumn&, const Place*, size_t, const float*, size_t, int, float*, float*
    ) except +
    void c_viewpoints "sbsr::viewpoints"(
        const Kernels&, const CColumn&, const CColumn&, const CColumn&, const double*, int, int, const Place*, size_t,
        const float*, const int32_t*, int, double*
    ) except +
    void c_choose "sbsr::choose"(const float*, size_t, size_t, int64_t*) except +
    void c_score_models "sbsr::score_models"(
        const Kernels&, const CColumn&, const CColumn&, const CColumn&, const CColumn&, const Place*, size_t,
        const Query&, const cpp_map[string, float]&, size_t, float, const float*, const uint8_t*, float*, float*
    ) except +


def list_places(masks, int32_t[:, ::1] places):
    """Writes the (segment, row) of each true value, and returns their number."""
    cdef const uint8_t[::1] mask
    cdef Py_ssize_t count = 0
    cdef int32_t segment, row
    for segment, mask in enumerate(masks):
        require(places.shape[0] >= count + mask.shape[0] and places.shape[1] == 2)
        for row in range(mask.shape[0]):
            places[count, 0], places[count, 1] = segment, row
            count += mask[row] != 0
    return count


def choose(const float[::1] scores, int64_t[::1] positions):
    require(positions.shape[0] <= scores.shape[0])
    if scores.shape[0] + 64 * positions.shape[0] < 8192:  # About ten microseconds.
        c_choose(&scores[0], scores.shape[0], positions.shape[0], &positions[0])
        return
    with nogil:
        c_choose(&scores[0], scores.shape[0], positions.shape[0], &positions[0])


def make_hits(type kind, models, scores, views, confidences, route):
    """Instances of a frozen dataclass with each model's fields and four more. Its constructor takes ten times as long."""
    cdef dict fields
    hits = []
    for model, score, view, confidence in zip(models, scores, views, confidences):
        fields = (<dict?>model.__dict__).copy()
        fields["score"], fields["view"], fields["route"], fields["confidence"] = score, view, route, confidence
        hit = object.__new__(kind)
        PyObject_GenericSetAttr(hit, "__dict__", fields)
        hits.append(hit)
    return hits


@cython.cdivision(True)
def raise_confidences(const float[::1] similarities, float midpoint, float slope, float[::1] confidences):
    """Each becomes at least the logistic function of slope * (similarity - midpoint)."""
    cdef Py_ssize_t i
    require(similarities.shape[0] == confidences.shape[0])
    for i in range(confidences.shape[0]):
        confidences[i] = max(confidences[i], 1 / (1 + expf(slope * (midpoint - similarities[i]))))


def smooth_confidences(const float[::1] confidences, Py_ssize_t lookahead):
    """A list with the highest of each and the next `lookahead`, but none above the one before."""
    cdef Py_ssize_t i, j, count = confidences.shape[0]
    cdef float least = 1, highest
    smoothed = []
    for i in range(count):
        highest = confidences[i]
        for j in range(i + 1, min(i + 1 + lookahead, count)):
            highest = max(highest, confidences[j])
        least = min(least, highest)
        smoothed.append(least)
    return smoothed


cdef class Column:
    cdef CColumn column
    cdef tuple arrays

    def __cinit__(self, arrays, int views, int length, float zero=0, float gain=1):
        cdef Py_buffer buffer
        require(views > 0 and length >= 0)
        self.arrays = tuple(arrays)
        self.column.views, self.column.length, self.column.zero, self.column.gain = views, length, zero, gain
        for array in self.arrays:
            PyObject_GetBuffer(array, &buffer, PyBUF_SIMPLE)
            self.column.add(buffer.buf, buffer.len)
            PyBuffer_Release(&buffer)

    cdef int require_codes(self, Py_ssize_t length) except -1:
        return require(length == self.column.length and length % 64 == 0)

    def cosines(self, const int32_t[:, ::1] places, const float[::1] query, float[::1] products):
        self.require_codes(query.shape[0])
        require(places.shape[1] == 2 and products.shape[0] == places.shape[0])
        with nogil:
            c_cosines(kernels[0], self.column, <Place*>&places[0, 0], places.shape[0], &query[0], &products[0])

    def survey(self, const int32_t[:, ::1] places, const float[:, ::1] queries, float[::1] lengths, float[::1] peaks):
        require(0 < queries.shape[1] <= self.column.length and queries.shape[1] % 64 == 0 and places.shape[1] == 2)
        require(lengths.shape[0] == places.shape[0] and peaks.shape[0] == queries.shape[0])
        with nogil:
            c_survey(
                kernels[0], self.column, <Place*>&places[0, 0], places.shape[0], &queries[0, 0], queries.shape[0],
                queries.shape[1], &lengths[0], &peaks[0],
            )


def viewpoints(
    type kind,
    Column instances not None,
    Column poses not None,
    Column frames not None,
    const double[:, :, :, ::1] cameras,
    const int32_t[:, ::1] places,
    const float[:, ::1] queries,
    const int32_t[::1] quarters,
):
    """For each place, an instance of a frozen dataclass with a direction and an up."""
    cdef vector[double] v = vector[double](6 * places.shape[0])
    cdef size_t i
    instances.require_codes(queries.shape[1])
    require(0 < quarters.shape[0] <= queries.shape[0])
    require(poses.column.views == instances.column.views and poses.column.length == 2 and places.shape[1] == 2)
    require(frames.column.length == 36 and cameras.shape[0] * cameras.shape[1] and cameras.shape[2] == cameras.shape[3] == 3)
    c_viewpoints(
        kernels[0], instances.column, poses.column, frames.column, &cameras[0, 0, 0, 0], cameras.shape[0], cameras.shape[1],
        <Place*>&places[0, 0], places.shape[0], &queries[0, 0], &quarters[0], quarters.shape[0], v.data(),
    )
    views = [object.__new__(kind) for _ in range(places.shape[0])]
    for i, view in enumerate(views):
        PyObject_GenericSetAttr(view, "direction", (v[6 * i], v[6 * i + 1], v[6 * i + 2]))
        PyObject_GenericSetAttr(view, "up", (v[6 * i + 3], v[6 * i + 4], v[6 * i + 5]))
    return views


cdef class Weights:
    cdef cpp_map[string, float] values

    def __cinit__(self, values):
        self.values = {name.encode(): value for name, value in values.items()}


def score_models(
    Column summaries not None,
    Column instances not None,
    Column bags not None,
    Column proportions not None,
    const int32_t[:, ::1] places,
    const float[::1] category not None,
    const float[:, ::1] views not None,
    const float[::1] shares not None,
    const float[::1] words not None,
    const float[::1] measures not None,
    bint either,
    Weights weights not None,
    size_t shortlisted,
    float lookahead,
    const float[::1] prior,
    const uint8_t[::1] preferred,
    float[:, ::1] scores,
):
    """Fills `scores` with a row of scores and one of likenesses."""
    summaries.require_codes(2 * category.shape[0])
    instances.require_codes(category.shape[0])
    bags.require_codes(words.shape[0])
    require(views.shape[0] == shares.shape[0] > 0 and views.shape[1] == category.shape[0])
    require(instances.column.views == bags.column.views and 4 * measures.shape[0] <= proportions.column.length)
    require(places.shape[1] == 2 and scores.shape[0] == 2 and scores.shape[1] == places.shape[0])
    require(prior is None or prior.shape[0] == places.shape[0])
    require(preferred is None or preferred.shape[0] == places.shape[0])
    cdef const float* before = NULL
    cdef const uint8_t* first = NULL
    if prior is not None:
        before = &prior[0]
    if preferred is not None:
        first = &preferred[0]
    cdef Query query
    query.category, query.instances, query.shares, query.words = &category[0], &views[0, 0], &shares[0], &words[0]
    query.proportions, query.views, query.measures = &measures[0], views.shape[0], measures.shape[0]
    query.either = either
    with nogil:
        c_score_models(
            kernels[0], summaries.column, instances.column, bags.column, proportions.column, <Place*>&places[0, 0],
            places.shape[0], query, weights.values, shortlisted, lookahead, before, first, &scores[0, 0], &scores[1, 0],
        )
