// A convolutional network in 8 bits. Activations are (side, side, channels), and each layer's are coded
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

// Replaces `values` by the layer's convolution of them, before any rectifier, and returns their new side.
inline int convolve(const Layer& layer, float* values, int side, int channels) {
    const int border = (layer.size - 1) / 2, pitch = (side + 2 * border) * channels;
    const int run = layer.size * channels, depth = layer.size * run;
    uint8_t* codes = scratch<uint8_t>(0, size_t(side + 2 * border) * pitch);
    Floats step = floats(encode_activations(values, side, channels, border, codes));
    side /= layer.stride;
    const int pixels = side * side;
    int32_t* corners = scratch<int32_t>(0, pixels);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) corners[y * side + x] = layer.stride * (y * pitch + x * channels);

    for (int c = 0; c < layer.channels; c += 2 * LANES) {
        const uint8_t *first = packed_column(layer.packed, c, depth), *second = packed_column(layer.packed, c + LANES, depth);
        for (int pixel = 0; pixel < pixels; pixel += TILE_ROWS) {
            const uint8_t* rows[TILE_ROWS];
            Ints sums[TILE_ROWS][2];
            SBSR_UNROLL
            for (int r = 0; r < TILE_ROWS; r++) {
                rows[r] = codes + corners[std::min(pixel + r, pixels - 1)];
                sums[r][0] = sums[r][1] = ints(0);
            }
            for (int y = 0; y < layer.size; y++) add_products(sums, rows, y * pitch, first + 16 * y * run, second + 16 * y * run, run);
            SBSR_UNROLL
            for (int i = 0; i < 2 * TILE_ROWS; i++) {
                int at = c + i % 2 * LANES;
                store(values + size_t(pixel + i / 2) * layer.channels + at,
                      mul_add(to_floats(sums[i / 2][i % 2]), mul(step, load(layer.scale + at)), load(layer.bias + at)));
            }
        }
    }
    return side;
}

// The square roots of responses (4, MAP, MAP) go through all layers but the last, with a rectifier
// after each (coding clips at zero). The last layer is applied to the mean over the map.
inline void embed(const Layer* layers, int depth, const float* responses, float* outputs) {
    size_t room = size_t(MAP) * MAP * 4;
    for (int i = 0, side = MAP; i < depth; i++) {
        side /= layers[i].stride;
        room = std::max(room, size_t(side * side + TILE_ROWS) * layers[i].channels);
    }
    float* values = scratch<float>(0, room);
    for (int i = 0; i < MAP * MAP; i += LANES) {
        Floats a = root(load(responses + i)), b = root(load(responses + MAP * MAP + i));
        Floats c = root(load(responses + 2 * MAP * MAP + i)), d = root(load(responses + 3 * MAP * MAP + i));
        store_interleaved(values + 4 * i, a, b, c, d);
    }
    int side = MAP, channels = 4;
    for (int i = 0; i < depth - 1; i++) {
        side = convolve(layers[i], values, side, channels);
        channels = layers[i].channels;
    }
    for (int c = 0; c < channels; c += LANES) {
        Floats sum = floats(0);
        for (int pixel = 0; pixel < side * side; pixel++) sum = add(sum, larger(load(values + pixel * channels + c), floats(0)));
        store(values + c, mul(sum, floats(1.f / (side * side))));
    }
    convolve(layers[depth - 1], values, 1, channels);
    std::copy_n(values, layers[depth - 1].channels, outputs);
}
