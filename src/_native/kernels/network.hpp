// A small convolutional network, from Gabor responses to embeddings.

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
