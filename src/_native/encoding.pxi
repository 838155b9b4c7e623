# The part of kernels.pyx that joins the stages of an encoding, so that threads need not take turns at the GIL between them.

from libc.math cimport expf, sqrtf
from libc.string cimport memset


@cython.cdivision(True)
cdef void scale_to_unit(const float* row, int length, float* unit) noexcept nogil:
    cdef int k
    cdef double squares = 1e-20
    for k in range(length):
        squares += row[k] * row[k]
    for k in range(length):
        unit[k] = row[k] / sqrtf(<float>squares)


cdef void add_rows(const float* weights, const float[:, ::1] rows, float* sums) noexcept nogil:
    """sums += weights @ rows"""
    cdef Py_ssize_t i, k, count = rows.shape[0], length = rows.shape[1]
    cdef const float* row
    cdef float a, b, c, d
    for i in range(0, count - 3, 4):  # Four rows at a time, to save loading and storing the sums.
        row, a, b, c, d = &rows[i, 0], weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for k in range(length):
            sums[k] += (a * row[k] + b * row[length + k]) + (c * row[2 * length + k] + d * row[3 * length + k])
    for i in range(count - count % 4, count):
        for k in range(length):
            sums[k] += weights[i] * rows[i, k]


cdef int respond(Bank bank, const float* points, size_t count, const float* matrix, float* responses) except -1 nogil:
    cdef float* canvas = scratch[float](3, CANVAS * CANVAS)
    kernels.draw_ink(points, count, matrix, canvas)
    return bank.c_gabor(canvas, responses)


cdef int find_words(Bank bank, Quantiser quantiser, const float* responses, int32_t** words) except -1 nogil:
    """Points `words` at those of the patches that are not blank, and returns their number."""
    cdef int patches = bank.grid * bank.grid
    cdef float* features = scratch[float](3, <size_t>patches * bank.length)
    cdef int count = bank.c_pool(responses, features)
    words[0] = scratch[int32_t](3, patches)
    kernels.quantise(quantiser.vocabulary, features, count, words[0])
    return count


def count_words(Bank bank not None, Quantiser quantiser not None, const float[:, ::1] points, uint8_t[::1] counts):
    """How often each word is found in some ink, up to 255."""
    cdef float[4] same = [1, 0, 0, 1]
    cdef float* responses
    cdef int32_t* words
    cdef int i
    require(points.shape[1] == 4 and bank.length == quantiser.vocabulary.length and counts.shape[0] == quantiser.words)
    with nogil:
        responses = scratch[float](4, bank.filters * MAP * MAP)
        respond(bank, &points[0, 0], points.shape[0], same, responses)
        memset(&counts[0], 0, counts.shape[0])
        for i in range(find_words(bank, quantiser, responses, &words)):
            counts[words[i]] += counts[words[i]] < 255


cdef class Prototypes:
    """Unit rows (categories, length), and their transpose."""

    cdef const float[:, ::1] rows, columns
    cdef float inverse_temperature, own_share

    def __cinit__(self, rows, columns, float inverse_temperature, float own_share):
        self.rows, self.columns, self.inverse_temperature, self.own_share = rows, columns, inverse_temperature, own_share
        require(self.rows.shape[0] == self.columns.shape[1] > 0 and self.rows.shape[1] == self.columns.shape[0] > 0)

    @cython.cdivision(True)
    cdef void c_classify(self, const float* embedding, const float* prior, float* probabilities) noexcept nogil:
        cdef Py_ssize_t i, count = self.rows.shape[0]
        cdef float total = 0
        for i in range(count):
            probabilities[i] = 0
        add_rows(embedding, self.columns, probabilities)
        for i in range(count):
            probabilities[i] = expf(self.inverse_temperature * probabilities[i] + (prior[i] if prior else 0))
            total += probabilities[i]
        for i in range(count):
            probabilities[i] /= total

    def classify(self, const float[:, ::1] embeddings, float[:, ::1] probabilities):
        """probabilities = softmax(inverse_temperature * embeddings @ columns)"""
        cdef Py_ssize_t i
        require(embeddings.shape[0] == probabilities.shape[0] and embeddings.shape[1] == self.rows.shape[1])
        require(probabilities.shape[1] == self.rows.shape[0])
        for i in range(embeddings.shape[0]):
            self.c_classify(&embeddings[i, 0], NULL, &probabilities[i, 0])

    def attract(self, float[::1] embedding, const float[::1] prior):
        """embedding = own_share * embedding + (1 - own_share) * its probabilities @ rows

        Any `prior` is added to the log-odds.
        """
        cdef Py_ssize_t i
        cdef const float* odds = NULL
        cdef vector[float] weights = vector[float](self.rows.shape[0])
        require(embedding.shape[0] == self.rows.shape[1] and (prior is None or prior.shape[0] == self.rows.shape[0]))
        if prior is not None:
            odds = &prior[0]
        self.c_classify(&embedding[0], odds, weights.data())
        for i in range(self.rows.shape[0]):
            weights[i] *= 1 - self.own_share
        for i in range(self.rows.shape[1]):
            embedding[i] *= self.own_share
        add_rows(weights.data(), self.rows, &embedding[0])


cdef class Encoder:
    """A bag is the unit vector of sqrt(count) * idf, where word w counts as w modulo the length of idf.

    Without a quantiser, idf and bags are empty.
    """

    cdef Bank bank
    cdef Layers network
    cdef Quantiser quantiser
    cdef const float[::1] idf
    cdef int embedding, outputs

    def __cinit__(self, Bank bank not None, Layers network not None, int embedding, Quantiser quantiser, idf):
        self.bank, self.network, self.embedding, self.quantiser, self.idf = bank, network, embedding, quantiser, idf
        self.outputs = network.layers.back().channels
        require(bank.filters == 4 and 0 < embedding <= self.outputs // 2)
        require(not self.idf.shape[0] or (quantiser is not None and bank.length == quantiser.vocabulary.length))

    @cython.cdivision(True)
    cdef int c_embed(self, const float* responses, float* outputs, float* bag) except -1 nogil:
        cdef int i, length = self.idf.shape[0]
        cdef int32_t* words
        cdef float squares = 1e-20
        kernels.embed(self.network.layers.data(), self.network.layers.size(), responses, outputs)
        if not length:
            return 0
        memset(bag, 0, length * sizeof(float))
        for i in range(find_words(self.bank, self.quantiser, responses, &words)):
            bag[words[i] % length] += 1
        for i in range(length):
            squares += bag[i] * self.idf[i] * self.idf[i]
        for i in range(length):
            bag[i] = sqrtf(bag[i] / squares) * self.idf[i]
        return 0

    def respond(self, const float[:, ::1] points, (float, float, float, float) matrix, float[:, :, ::1] responses):
        cdef float[4] entries = [matrix[0], matrix[1], matrix[2], matrix[3]]
        require(points.shape[1] == responses.shape[0] == 4 and responses.shape[1] == responses.shape[2] == MAP)
        with nogil:
            respond(self.bank, &points[0, 0], points.shape[0], entries, &responses[0, 0, 0])

    def embed(self, const float[:, :, ::1] responses, float[::1] outputs, float[::1] bag):
        require(responses.shape[0] == 4 and responses.shape[1] == responses.shape[2] == MAP)
        require(outputs.shape[0] == self.outputs and bag.shape[0] == self.idf.shape[0])
        with nogil:
            self.c_embed(&responses[0, 0, 0], &outputs[0], &bag[0])

    def encode(self, const uint8_t[:, ::1] pixels, float[::1] vectors):
        """A sketch's unit category and instance embeddings, its bag and the network's outputs, end to end.

        The outputs are averaged with those for the mirror image.
        """
        cdef int k, count, length = self.embedding, maps = 4 * MAP * MAP
        cdef float[4] same = [1, 0, 0, 1]
        cdef float* responses
        cdef float* mirrored
        cdef float* points
        require(vectors.shape[0] == 2 * length + self.idf.shape[0] + self.outputs)
        cdef float* outputs = &vectors[vectors.shape[0] - self.outputs]
        with nogil:
            responses = scratch[float](4, 2 * maps + self.outputs + 4 * pixels.shape[0] * pixels.shape[1])
            mirrored = responses + 2 * maps
            points = mirrored + self.outputs
            count = kernels.find_ink(&pixels[0, 0], pixels.shape[0], pixels.shape[1], points)
            respond(self.bank, points, count, same, responses)
            self.c_embed(responses, outputs, &vectors[0] + 2 * length)
            kernels.mirror(responses, 4, responses + maps)
            kernels.embed(self.network.layers.data(), self.network.layers.size(), responses + maps, mirrored)
            for k in range(self.outputs):
                outputs[k] = (outputs[k] + mirrored[k]) / 2
            scale_to_unit(outputs, length, &vectors[0])
            scale_to_unit(outputs + length, length, &vectors[length])
