# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False, auto_pickle=False
"""The kernels, called without the GIL. Shapes that do not fit raise ValueError; see kernels.hpp."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libcpp.vector cimport vector

cdef extern from "kernels.hpp" namespace "sbsr" nogil:
    const int CANVAS, BAND, MAP, CODE

    cdef struct CVocabulary "sbsr::Vocabulary":
        const float* words
        const float* basis
        const uint8_t* packed
        const int32_t* bias
        int count, padded, length
        int32_t margin

    cdef struct Layer:
        const uint8_t* packed
        const float* scale
        const float* bias
        int size, stride, channels

    cdef struct CPostings "sbsr::Postings":
        const uint16_t* nibbles
        const uint32_t* starts
        const uint16_t* views
        const uint8_t* counts
        int dense, quarter, words
        size_t listed

    cdef cppclass Kernels:
        const char* name
        void gabor(const float*, const float*, const int32_t*, int, float*) except + nogil
        int pool(const float*, int, const float*, int, int, float, int, float*) except + nogil
        void quantise(const CVocabulary&, const float*, int, int32_t*) except + nogil
        void embed(const Layer*, int, const float*, float*) except + nogil
        void score(const CPostings&, const int32_t*, const float*, int, const float*, float*) except + nogil
        void dots(const uint8_t*, int, int, const int64_t*, size_t, const uint8_t*, float*) nogil
        void blend(
            const uint8_t*, int, int, const int64_t*, size_t, const uint8_t*, float, float, float*, int64_t*
        ) except + nogil
        int trace(const float*, int, float, float, float, float*) except + nogil

    const Kernels* level(int)
    int c_find_ink "sbsr::find_ink"(const uint8_t*, int, int, float*)
    void c_draw_ink "sbsr::draw_ink"(const float*, size_t, const float*, float*) except +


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


def find_ink(const uint8_t[:, ::1] pixels, float[:, ::1] points):
    cdef int count
    require(points.shape[0] >= pixels.shape[0] * pixels.shape[1] and points.shape[1] == 4)
    with nogil:
        count = c_find_ink(&pixels[0, 0], pixels.shape[0], pixels.shape[1], &points[0, 0])
    return count


def draw_ink(const float[:, ::1] points, (float, float, float, float) matrix, float[:, ::1] canvas):
    cdef float[4] entries = [matrix[0], matrix[1], matrix[2], matrix[3]]
    require(points.shape[1] == 4 and canvas.shape[0] == canvas.shape[1] == CANVAS)
    with nogil:
        c_draw_ink(&points[0, 0], points.shape[0], entries, &canvas[0, 0])


def trace(const float[:, ::1] depth, float range, float step, float crease, float[:, ::1] points):
    cdef int count, side = depth.shape[0]
    require(depth.shape[1] == side >= 16 and points.shape[0] >= side * side and points.shape[1] == 4)
    with nogil:
        count = kernels.trace(&depth[0, 0], side, range, step, crease, &points[0, 0])
    return count


def gabor(
    const float[:, ::1] ink, const float[:, :, ::1] gains, const int32_t[:, ::1] centres, float[:, :, ::1] responses
):
    cdef int f, filters = gains.shape[0]
    require(ink.shape[0] == ink.shape[1] == CANVAS and gains.shape[1] == gains.shape[2] == BAND)
    require(centres.shape[0] == responses.shape[0] == filters and centres.shape[1] == 2)
    require(responses.shape[1] == responses.shape[2] == MAP)
    for f in range(filters):
        require(0 <= centres[f, 1] <= CANVAS // 2)
    with nogil:
        kernels.gabor(&ink[0, 0], &gains[0, 0, 0], &centres[0, 0], filters, &responses[0, 0, 0])


def pool(const float[:, :, ::1] responses, const float[:, :, ::1] weights, float floor, float[:, ::1] features):
    cdef int count, filters = responses.shape[0], grid = weights.shape[0], cells = weights.shape[1]
    cdef int length = features.shape[1]
    require(responses.shape[1] == responses.shape[2] == weights.shape[2] == MAP)
    require(features.shape[0] == grid * grid and length % 16 == 0 and length >= cells * cells * filters)
    with nogil:
        count = kernels.pool(
            &responses[0, 0, 0], filters, &weights[0, 0, 0], grid, cells, floor, length, &features[0, 0]
        )
    return count


cdef int require_rows(const uint8_t[:, :, ::1] codes, const int64_t[::1] rows, const int8_t[::1] weights) except -1:
    cdef Py_ssize_t i
    cdef bint inside = True
    for i in range(rows.shape[0]):
        inside &= (rows[i] >= 0) & (rows[i] < codes.shape[0])
    return require(inside and codes.shape[1] > 0 and weights.shape[0] == codes.shape[2] and codes.shape[2] % 64 == 0)


def dots(const uint8_t[:, :, ::1] codes, const int64_t[::1] rows, const int8_t[::1] weights, float[:, ::1] products):
    require_rows(codes, rows, weights)
    require(products.shape[0] == rows.shape[0] and products.shape[1] == codes.shape[1])
    with nogil:
        kernels.dots(
            &codes[0, 0, 0], codes.shape[1], codes.shape[2], &rows[0], rows.shape[0], <uint8_t*>&weights[0],
            &products[0, 0],
        )


def blend(
    const uint8_t[:, :, ::1] codes,
    const int64_t[::1] rows,
    const int8_t[::1] weights,
    float zero,
    float window,
    float[::1] matches,
    int64_t[::1] best,
):
    require_rows(codes, rows, weights)
    require(matches.shape[0] == best.shape[0] == rows.shape[0])
    with nogil:
        kernels.blend(
            &codes[0, 0, 0], codes.shape[1], codes.shape[2], &rows[0], rows.shape[0], <uint8_t*>&weights[0],
            zero, window, &matches[0], &best[0],
        )


cdef class Quantiser:
    cdef CVocabulary vocabulary
    cdef object arrays

    def __cinit__(
        self,
        const float[:, ::1] words,
        const float[:, ::1] basis,
        const int8_t[:, ::1] packed,
        const int32_t[::1] bias,
        int32_t margin,
    ):
        cdef int count = words.shape[0], length = words.shape[1], padded = packed.shape[0]
        require(0 < count <= padded == bias.shape[0] and padded % 32 == 0 and length % 16 == 0)
        require(basis.shape[0] == length + 1 and basis.shape[1] == packed.shape[1] == CODE)
        self.arrays = words, basis, packed, bias
        self.vocabulary = CVocabulary(
            &words[0, 0], &basis[0, 0], <uint8_t*>&packed[0, 0], &bias[0], count, padded, length, margin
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
        cdef int size = 0, stride = 0, side = MAP, channels = 4
        self.arrays = []
        for packed, scale, bias, size, stride in layers:
            require(0 < size < 8 and 0 < stride < 3 and side % stride == 0)
            require(size % 2 == 1 or stride == 2)
            require(packed.shape[1] == size * size * channels)
            side, channels = side // stride, packed.shape[0]
            require(0 < channels == scale.shape[0] == bias.shape[0] <= 4096 and channels % 32 == 0)
            self.arrays.append((packed, scale, bias))
            self.layers.push_back(Layer(<uint8_t*>&packed[0, 0], &scale[0], &bias[0], size, stride, channels))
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

    def score(self, const int32_t[::1] words, const float[::1] weights, const float[::1] by_count, float[::1] scores):
        cdef int i, count = words.shape[0]
        require(weights.shape[0] == count and by_count.shape[0] == 256)
        require(scores.shape[0] == 4 * self.postings.quarter)
        for i in range(count):
            require(0 <= words[i] < self.postings.words)
        with nogil:
            kernels.score(self.postings, &words[0], &weights[0], count, &by_count[0], &scores[0])
