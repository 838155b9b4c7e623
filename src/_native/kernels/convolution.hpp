// A convolution in 8 bits. Activations are (side, side, channels), and each layer's are coded
// in 0..127 up to their own maximum, so nothing is clipped and no calibration is needed.

// Codes activations inside a border of zeros, and returns the value of one step.
inline float encode_activations(const float* values, int side, int channels, int border, uint8_t* codes) {
    const int row = side * channels, pitch = (side + 2 * border) * channels;
    Floats peaks = floats(1e-20f);
    for (int i = 0; i < side * row; i += LANES) peaks = larger(peaks, load(values + i));
    float step = largest(peaks) / 127;
    std::memset(codes, 0, size_t(side + 2 * border) * pitch);
    for (int y = 0; y < side; y++)
        for (int i = 0; i < row; i += LANES)
            store_codes(codes + (y + border) * pitch + border * channels + i, mul(load(values + y * row + i), floats(1 / step)));
    return step;
}

// A layer's coded input. The filter of output pixel p reads `size` runs, `pitch` apart, from codes + corners[p] on.
struct Patches {
    const uint8_t* codes;
    const int32_t* corners;
    int pixels, size, run, pitch;
    size_t bytes;
};

// Sums the products of TILE_ROWS pixels' patches with two vectors of filters.
struct Products {
    const Patches& patches;

    SBSR_INLINE void add(Ints (&sums)[TILE_ROWS][2], int, const uint8_t* const (&rows)[TILE_ROWS], const uint8_t* first,
                         const uint8_t* second) const {
        const int run = patches.run;
        if (run == 16)  // the first layer's, which is too short for a loop
            for (int y = 0; y < patches.size; y++) add_products(sums, rows, y * patches.pitch, first + 256 * y, second + 256 * y, 16);
        else
            for (int y = 0; y < patches.size; y++) add_products(sums, rows, y * patches.pitch, first + 16 * y * run, second + 16 * y * run, run);
    }
};

#ifdef SBSR_NARROW_SUMS
// The same integers, sooner. Each block of BLOCK products is summed in 16 bits where the Cauchy-Schwarz inequality
// shows that this cannot overflow, which is nearly everywhere after a rectifier. Blocks of zeros are passed over.
class NarrowProducts {
    struct Block { int32_t codes, weights; };  // offsets
    struct Counts { int32_t narrow, wide; };
    int blocks;
    Block* listed;  // for each tile, its narrow blocks from the start and its wide ones from the end
    Counts* counts;

public:
    NarrowProducts(const Patches& patches, const int32_t* limits) : blocks(patches.size * patches.run / BLOCK) {
        int32_t* squares = scratch<int32_t>(1, patches.bytes / BLOCK);
        for (size_t b = 0; b < patches.bytes / BLOCK; b++) {
            const Bytes codes = load(patches.codes + b * BLOCK);
            squares[b] = larger_half(dot2(codes, codes));
        }
        const int tiles = (patches.pixels + TILE_ROWS - 1) / TILE_ROWS;
        listed = scratch<Block>(0, size_t(tiles) * blocks);
        counts = scratch<Counts>(0, tiles);
        for (int tile = 0; tile < tiles; tile++) {
            Block *list = listed + size_t(tile) * blocks, *narrow = list, *wide = list + blocks;
            for (int y = 0, b = 0; y < patches.size; y++)
                for (int offset = y * patches.pitch; offset < y * patches.pitch + patches.run; offset += BLOCK, b++) {
                    int32_t most = 0;
                    for (int r = 0; r < TILE_ROWS; r++)
                        most = std::max(most, squares[unsigned(patches.corners[tile * TILE_ROWS + r] + offset) / BLOCK]);
                    if (most > limits[b]) *--wide = {offset, 16 * BLOCK * b};
                    else if (most) *narrow++ = {offset, 16 * BLOCK * b};
                }
            counts[tile] = {int32_t(narrow - list), int32_t(list + blocks - wide)};
        }
    }

    SBSR_INLINE void add(Ints (&sums)[TILE_ROWS][2], int tile, const uint8_t* const (&rows)[TILE_ROWS], const uint8_t* first,
                         const uint8_t* second) const {
        const Block *list = listed + size_t(tile) * blocks, *end = list + blocks;
        add_narrow(sums, rows, first, list, list + counts[tile].narrow);
        for (const Block* block = end - counts[tile].wide; block < end; block++)
            add_products(sums, rows, block->codes, first + block->weights, second + block->weights, BLOCK);
    }

private:
    // Not inlined, so that the registers go to the 16-bit sums. The second vector of filters follows the first.
    static SBSR_OUTLINE void add_narrow(Ints (&sums)[TILE_ROWS][2], const uint8_t* const (&rows)[TILE_ROWS], const uint8_t* filters,
                                        const Block* block, const Block* end) {
        for (; block < end; block++) {
            Shorts pairs[TILE_ROWS][2];
            SBSR_UNROLL
            for (int k = 0; k < BLOCK; k += 4) {
                const uint8_t* weights = filters + block->weights + 16 * k;
                const Bytes both[2] = {load(weights), load(weights + 4 * LANES)};
                SBSR_UNROLL
                for (int i = 0; i < 2 * TILE_ROWS; i++) {
                    const Bytes codes = load_quad(rows[i / 2] + block->codes + k);
                    pairs[i / 2][i % 2] = k ? dot2(pairs[i / 2][i % 2], codes, both[i % 2]) : dot2(codes, both[i % 2]);
                }
            }
            SBSR_UNROLL
            for (int i = 0; i < 2 * TILE_ROWS; i++) store(&sums[i / 2][i % 2], add_pairs(load(&sums[i / 2][i % 2]), pairs[i / 2][i % 2]));
        }
    }
};
#endif

template <class Sums>
void apply_filters(const Layer& layer, const Patches& patches, const Sums& products, float step, float* values) {
    const int depth = patches.size * patches.run;
    for (int c = 0; c < layer.channels; c += 2 * LANES) {
        const uint8_t *first = packed_column(layer.packed, c, depth), *second = packed_column(layer.packed, c + LANES, depth);
        for (int pixel = 0; pixel < patches.pixels; pixel += TILE_ROWS) {
            const uint8_t* rows[TILE_ROWS];
            Ints sums[TILE_ROWS][2];
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                rows[r] = patches.codes + patches.corners[pixel + r];
                sums[r][0] = sums[r][1] = ints(0);
            }
            products.add(sums, pixel / TILE_ROWS, rows, first, second);
            SBSR_UNROLL
            for (int i = 0; i < 2 * TILE_ROWS; i++) {
                int at = c + i % 2 * LANES;
                store(values + size_t(pixel + i / 2) * layer.channels + at,
                      mul_add(to_floats(sums[i / 2][i % 2]), mul(floats(step), load(layer.scale + at)), load(layer.bias + at)));
            }
        }
    }
}

// Replaces `values` by the layer's convolution of them, before any rectifier, and returns their new side.
inline int convolve(const Layer& layer, float* values, int side, int channels) {
    const int border = (layer.size - 1) / 2, pitch = (side + 2 * border) * channels;
    const size_t bytes = size_t(side + 2 * border) * pitch;
    uint8_t* codes = scratch<uint8_t>(0, bytes);
    const float step = encode_activations(values, side, channels, border, codes);
    side /= layer.stride;
    const int pixels = side * side;
    int32_t* corners = scratch<int32_t>(0, pixels + TILE_ROWS);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) corners[y * side + x] = layer.stride * (y * pitch + x * channels);
    std::fill_n(corners + pixels, TILE_ROWS, corners[pixels - 1]);
    const Patches patches{codes, corners, pixels, layer.size, layer.size * channels, pitch, bytes};
#ifdef SBSR_NARROW_SUMS
    if (channels % BLOCK == 0) {
        apply_filters(layer, patches, NarrowProducts(patches, layer.limits), step, values);
        return side;
    }
#endif
    apply_filters(layer, patches, Products{patches}, step, values);
    return side;
}
