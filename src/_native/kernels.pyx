# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, auto_pickle=False
"""The kernels, for Python. Shapes that do not fit raise ValueError; see kernels.hpp.

Calls that take only microseconds keep the GIL, since handing it over would take longer. The rest release it.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libcpp.vector cimport vector

cdef extern from "kernels.hpp" namespace "sbsr" nogil:
    const int CANVAS, BAND, MAP, CODE, GROUP, BLOCK, MAX_VIEWS

    cdef struct Coded:
        const uint8_t* packed
        const int32_t* bias
        int32_t margin

    cdef struct CVocabulary "sbsr::Vocabulary":
        const float* words
        const float* basis
        Coded centres, members
        const int32_t* ids
        int groups, length

    cdef struct Layer:
        const uint8_t* packed
        const float* scale
        const float* bias
        const int32_t* limits
        int size, stride, channels

    cdef struct CPostings "sbsr::Postings":
        const uint16_t* nibbles
        const uint32_t* starts
        const uint16_t* views
        const uint8_t* counts
        int dense, quarter, words
        size_t listed

    cdef struct Mesh:
        const float* columns
        const int32_t* faces
        const int32_t* wires
        size_t vertices, face_count, wire_count

    cdef struct Framing:
        int side, border
        float least, span, setback

    cdef cppclass Kernels:
        const char* name
        int profile_ink(const uint8_t*, int, int, uint8_t, uint8_t*, uint8_t*) nogil
        int find_ink(const uint8_t*, int, int, float*) nogil
        void draw_ink(const float*, size_t, const float*, float*) except + nogil
        void mirror(const float*, int, float*) nogil
        void gabor(const float*, const float*, const int32_t*, int, float*) except + nogil
        int pool(const float*, int, const float*, int, int, float, int, float*) except + nogil
        void quantise(const CVocabulary&, const float*, int, int32_t*) except + nogil
        void embed(const Layer*, int, const float*, float*) except + nogil
        void score(
            const CPostings&, const int32_t*, const float*, int, const float*, const float*, int, int, float*, int32_t*
        ) except + nogil
        int trace(const float*, int, float, float, float, float*) except + nogil
        void rasterise(const Mesh&, const float*, const Framing&, float*, float*) except + nogil

    const Kernels* level(int)
    void find_limits(const uint8_t*, int, int, int32_t*)
    void c_group_points "sbsr::group_points"(const float*, int, int32_t*) except +
    void c_find_regions "sbsr::find_regions"(const uint8_t*, int, int, bint, int32_t*) except +

cdef extern from "scratch.hpp" namespace "sbsr" nogil:
    T* scratch[T](int, size_t) except +


cdef int require(bint fits) except -1:
    if not fits:
        raise ValueError("arrays of the wrong shape")
    return 0


def levels():
    names = []
    while level(len(names)) != NULL:
        names.append(level(len(names)).name.decode())
    return names


cdef Kernels* kernels = <Kernels*>level(len(levels()) - 1)


def current_level():
    return kernels.name.decode()


def use_level(name):
    global kernels
    kernels = <Kernels*>level(levels().index(name))


def profile_ink(const uint8_t[:, ::1] pixels, uint8_t least, uint8_t[::1] rows, uint8_t[::1] columns):
    require(rows.shape[0] == pixels.shape[0] and columns.shape[0] == pixels.shape[1])
    return kernels.profile_ink(&pixels[0, 0], pixels.shape[0], pixels.shape[1], least, &rows[0], &columns[0])


def find_regions(const uint8_t[:, ::1] mask, bint diagonal, int32_t[:, ::1] labels):
    require(labels.shape[0] == mask.shape[0] and labels.shape[1] == mask.shape[1])
    with nogil:
        c_find_regions(&mask[0, 0], mask.shape[0], mask.shape[1], diagonal, &labels[0, 0])


def find_ink(const uint8_t[:, ::1] pixels, float[:, ::1] points):
    require(points.shape[0] >= pixels.shape[0] * pixels.shape[1] and points.shape[1] == 4)
    return kernels.find_ink(&pixels[0, 0], pixels.shape[0], pixels.shape[1], &points[0, 0])


def draw_ink(const float[:, ::1] points, (float, float, float, float) matrix, float[:, ::1] canvas):
    cdef float[4] entries = [matrix[0], matrix[1], matrix[2], matrix[3]]
    require(points.shape[1] == 4 and canvas.shape[0] == canvas.shape[1] == CANVAS)
    with nogil:
        kernels.draw_ink(&points[0, 0], points.shape[0], entries, &canvas[0, 0])


def trace(const float[:, ::1] depth, float range, float step, float crease, float[:, ::1] points):
    cdef int count, side = depth.shape[0]
    require(depth.shape[1] == side >= 16 and points.shape[0] >= side * side and points.shape[1] == 4)
    with nogil:
        count = kernels.trace(&depth[0, 0], side, range, step, crease, &points[0, 0])
    return count


def mirror(const float[:, :, ::1] responses, float[:, :, ::1] mirrored):
    require(responses.shape[0] == mirrored.shape[0] and responses.shape[1] == responses.shape[2] == MAP)
    require(mirrored.shape[1] == mirrored.shape[2] == MAP)
    kernels.mirror(&responses[0, 0, 0], responses.shape[0], &mirrored[0, 0, 0])


cdef class Bank:
    cdef const float[:, :, ::1] gains, weights
    cdef const int32_t[:, ::1] centres
    cdef int filters, grid, cells, length
    cdef float floor

    def __cinit__(self, gains, centres, weights, float floor, int length):
        self.gains, self.centres, self.weights, self.floor, self.length = gains, centres, weights, floor, length
        self.filters, self.grid, self.cells = self.gains.shape[0], self.weights.shape[0], self.weights.shape[1]
        require(self.gains.shape[1] == self.gains.shape[2] == BAND and self.weights.shape[2] == MAP)
        require(self.centres.shape[0] == self.filters and self.centres.shape[1] == 2)
        require(length % 16 == 0 and length >= self.cells * self.cells * self.filters)
        for f in range(self.filters):
            require(0 <= self.centres[f, 1] <= CANVAS // 2)

    cdef int c_gabor(self, const float* ink, float* responses) except -1 nogil:
        kernels.gabor(ink, &self.gains[0, 0, 0], &self.centres[0, 0], self.filters, responses)
        return 0

    cdef int c_pool(self, const float* responses, float* features) except -1 nogil:
        return kernels.pool(
            responses, self.filters, &self.weights[0, 0, 0], self.grid, self.cells, self.floor, self.length, features
        )

    def gabor(self, const float[:, ::1] ink, float[:, :, ::1] responses):
        require(ink.shape[0] == ink.shape[1] == CANVAS)
        require(responses.shape[0] == self.filters and responses.shape[1] == responses.shape[2] == MAP)
        with nogil:
            self.c_gabor(&ink[0, 0], &responses[0, 0, 0])

    def pool(self, const float[:, :, ::1] responses, float[:, ::1] features):
        cdef int count
        require(responses.shape[0] == self.filters and responses.shape[1] == responses.shape[2] == MAP)
        require(features.shape[0] == self.grid * self.grid and features.shape[1] == self.length)
        with nogil:
            count = self.c_pool(&responses[0, 0, 0], &features[0, 0])
        return count


def group_points(const float[:, ::1] points, int32_t[::1] order):
    require(points.shape[0] == order.shape[0] and points.shape[1] == CODE)
    c_group_points(&points[0, 0], points.shape[0], &order[0])


cdef Coded coded(const int8_t[:, ::1] packed, const int32_t[::1] bias, int32_t margin, Py_ssize_t points) except *:
    require(packed.shape[0] == bias.shape[0] >= points and bias.shape[0] % GROUP == 0 and packed.shape[1] == CODE)
    return Coded(<uint8_t*>&packed[0, 0], &bias[0], margin)


cdef class Quantiser:
    cdef CVocabulary vocabulary
    cdef Py_ssize_t words
    cdef object arrays

    def __cinit__(self, const float[:, ::1] words, const float[:, ::1] basis, tuple centres, tuple members, const int32_t[::1] ids):
        cdef int i, length = words.shape[1], groups = ids.shape[0] // GROUP
        require(0 < ids.shape[0] == groups * GROUP <= GROUP << 15 and length % 16 == 0)
        require(basis.shape[0] == length + 1 and basis.shape[1] == CODE)
        for i in range(ids.shape[0]):
            require(0 <= ids[i] < words.shape[0])
        self.arrays, self.words = (words, basis, centres, members, ids), words.shape[0]
        self.vocabulary = CVocabulary(
            &words[0, 0], &basis[0, 0], coded(centres[0], centres[1], centres[2], groups),
            coded(members[0], members[1], members[2], ids.shape[0]), &ids[0], groups, length,
        )

    def quantise(self, const float[:, ::1] features, int32_t[::1] words):
        require(features.shape[0] == words.shape[0] and features.shape[1] == self.vocabulary.length)
        with nogil:
            kernels.quantise(self.vocabulary, &features[0, 0], features.shape[0], &words[0])


cdef class Layers:
    cdef vector[Layer] layers
    cdef object arrays

    def __cinit__(self, layers):
        cdef const int8_t[:, ::1] packed
        cdef const float[::1] scale, bias
        cdef int32_t[::1] limits
        cdef int size = 0, stride = 0, side = MAP, channels = 4
        self.arrays = []
        for packed, scale, bias, size, stride in layers:
            require(0 < size < 8 and 0 < stride < 3 and side % stride == 0)
            require(size % 2 == 1 or stride == 2)
            require(packed.shape[1] == size * size * channels)
            side, channels = side // stride, packed.shape[0]
            require(0 < channels == scale.shape[0] == bias.shape[0] <= 4096 and channels % 32 == 0)
            limits = memoryview(bytearray(4 * (packed.shape[1] // BLOCK + 1))).cast("i")
            find_limits(<uint8_t*>&packed[0, 0], channels, packed.shape[1], &limits[0])
            self.arrays.append((packed, scale, bias, limits))
            self.layers.push_back(Layer(<uint8_t*>&packed[0, 0], &scale[0], &bias[0], &limits[0], size, stride, channels))
        require(self.layers.size() > 1 and size == stride == 1)

    def embed(self, const float[:, :, ::1] responses, float[::1] outputs):
        require(responses.shape[0] == 4 and responses.shape[1] == responses.shape[2] == MAP)
        require(outputs.shape[0] == self.layers.back().channels)
        with nogil:
            kernels.embed(self.layers.data(), self.layers.size(), &responses[0, 0, 0], &outputs[0])


cdef class Scorer:
    cdef CPostings postings
    cdef object arrays

    def __cinit__(
        self,
        const uint16_t[:, ::1] nibbles,
        const uint32_t[::1] starts,
        const uint16_t[::1] views,
        const uint8_t[::1] counts,
    ):
        cdef int dense = nibbles.shape[0], quarter = nibbles.shape[1], words = starts.shape[0] - 1
        require(dense <= words and quarter % 32 == 0 and views.shape[0] == counts.shape[0])
        self.arrays = nibbles, starts, views, counts
        self.postings = CPostings(
            &nibbles[0, 0], &starts[0], &views[0], &counts[0], dense, quarter, words, views.shape[0]
        )

    def score(
        self,
        const int32_t[::1] words,
        const float[::1] weights,
        const float[::1] by_count,
        const float[:, ::1] norms,
        float[::1] maxima,
        int32_t[::1] best,
    ):
        cdef int i, count = words.shape[0]
        require(weights.shape[0] == count and by_count.shape[0] == 256)
        require(norms.shape[0] * norms.shape[1] <= 4 * <Py_ssize_t>self.postings.quarter <= MAX_VIEWS)
        require(best.shape[0] == maxima.shape[0] == norms.shape[0] and norms.shape[1] > 0)
        for i in range(count):
            require(0 <= words[i] < self.postings.words)
        with nogil:
            kernels.score(
                self.postings, &words[0], &weights[0], count, &by_count[0], &norms[0, 0], norms.shape[0], norms.shape[1],
                &maxima[0], &best[0],
            )


include "encoding.pxi"
include "ranking.pxi"
include "raster.pxi"
