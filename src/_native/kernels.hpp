// What the kernels take and give. Arrays are C-contiguous. Callers check shapes; a kernel is then safe
// for any values, since those may come from a damaged index.
#pragma once
#include <cstddef>
#include <cstdint>

namespace sbsr {

constexpr int CANVAS = 256;  // pixels along a side of a drawing
constexpr int BAND = 128;    // frequencies along a side of one filter's part of the spectrum
constexpr int MAP = 64;      // cells along a side of a response map
constexpr int CODE = 32;     // principal components that shortlist a feature's words
constexpr int CENTRE_CODE = 16;  // those in which groups' centres differ enough to be worth scoring
constexpr int GROUP = 16;    // words that are close together, and are scored or passed over as one
constexpr int BLOCK = 32;    // channels whose products may be summed in 16 bits
constexpr int MARGIN = 16;   // blank pixels around the ink, which keep filters from wrapping around
constexpr int MAX_VIEWS = 1 << 16;  // in one set of postings

// A matrix (columns, depth) of signed bytes is packed as (columns / 16, depth / 4, 16, 4).

// Points that are scored against a feature's code, in blocks of GROUP.
struct Coded {
    const uint8_t* packed;  // (points, CODE), packed
    const int32_t* bias;    // (points)
    int32_t margin;         // those that score this close to the best go on to the next round
};

struct Vocabulary {
    const float* words;  // (any, length); length is a multiple of 16
    const float* basis;  // (length + 1, CODE): a feature, then a 1, to its code
    Coded centres;       // of the groups, padded to a whole block
    Coded members;       // (groups * GROUP)
    const int32_t* ids;  // (groups * GROUP): each member's row in `words`
    int groups, length;  // groups <= 2^15
};

struct Layer {
    const uint8_t* packed;  // (channels, size * size * channels before), packed; a multiple of 32 channels
    const float* scale;     // (channels): the value of one step of a weight
    const float* bias;      // (channels)
    const int32_t* limits;  // from find_limits
    int size, stride, channels;
};

struct Postings {
    const uint16_t* nibbles;  // (dense, quarter): nibble j of [w, i] counts word w in view j * quarter + i
    const uint32_t* starts;   // (words + 1): each word's part of the next two
    const uint16_t* views;    // (listed)
    const uint8_t* counts;    // (listed)
    int dense, quarter, words;  // quarter is a multiple of 32
    size_t listed;
};

struct Mesh {
    const float* columns;  // (3, vertices): every x, then every y, then every z
    const int32_t *faces, *wires;  // (face_count, 3) and (wire_count, 2), all below `vertices`
    size_t vertices, face_count, wire_count;  // vertices is a multiple of 16
};

struct Framing {
    int side, border;  // in pixels; side is at least 16
    float least;       // the smallest extent that is magnified to fill the picture
    float span;        // the distance between depths 0 and 1
    float setback;     // of wires behind their faces, in pixels
};

struct Kernels {
    const char* name;
    int (*profile_ink)(const uint8_t* pixels, int height, int width, uint8_t least, uint8_t* rows, uint8_t* columns);
    int (*find_ink)(const uint8_t* pixels, int height, int width, float* points);
    void (*draw_ink)(const float* points, size_t count, const float* matrix, float* canvas);
    void (*gabor)(const float* ink, const float* gains, const int32_t* centres, int filters, float* responses);
    void (*mirror)(const float* responses, int filters, float* mirrored);
    int (*pool)(const float* responses, int filters, const float* weights, int grid, int cells, float floor,
                int length, float* features);
    void (*quantise)(const Vocabulary& vocabulary, const float* features, int count, int32_t* words);
    void (*embed)(const Layer* layers, int depth, const float* responses, float* outputs);
    void (*score)(const Postings& postings, const int32_t* words, const float* weights, int count,
                  const float* by_count, const float* norms, int models, int views, float* maxima, int32_t* best);
    void (*dots)(const uint8_t* const* rows, size_t count, int length, const uint8_t* weights, float* products, float* halves);
    void (*blend)(const uint8_t* const* rows, size_t count, int views, int length, const uint8_t* weights, float zero,
                  float window, float* matches, int64_t* best);
    int (*trace)(const float* depth, int side, float range, float step, float crease, float* points);
    void (*rasterise)(const Mesh& mesh, const float* camera, const Framing& framing, float* depth, float* fit);
};

// The levels that this processor can run, slowest first, and then null.
const Kernels* level(int rank);

// For each BLOCK of a packed matrix's depth, the squared length that codes may have for no sum to leave 16 bits.
// A sum takes the first two of every four weights of a block, or the last two.
void find_limits(const uint8_t* packed, int columns, int depth, int32_t* limits);

// An order of points (count, CODE) in which each GROUP in turn are close together.
void group_points(const float* points, int count, int32_t* order);

void find_regions(const uint8_t* mask, int height, int width, bool diagonal, int32_t* labels);

}  // namespace sbsr
