// Ink as points (x, y, darkness, kind), and its way onto the canvas. Drawings are mostly blank, so moving
// the points is cheaper than resampling pixels, and it allows any turn.

inline void draw_ink(const float* points, size_t count, const float* matrix, float* canvas);

constexpr float FIRM = 0.25f;     // lighter ink than this does not count towards the crop
constexpr float WIDEST = 3.3f;    // wider strokes are thinned: at 7.7 px the filters would not see them
constexpr float LARGEST = 14.f;   // the most that a drawing is magnified
constexpr int WORDS = CANVAS / 64;

// Adds a tent of the given radius, at most MARGIN - 2, for each point. With a radius of one source pixel
// this is bilinear interpolation.
inline void splat(const float* points, size_t count, const float (&map)[6], float radius, float gain, float* canvas) {
    const int taps = int(std::ceil(2 * radius));
    for (const float* point = points; point < points + 4 * count; point += 4) {
        float x = map[0] * point[0] + map[1] * point[1] + map[2], y = map[3] * point[0] + map[4] * point[1] + map[5];
        if (!(x >= MARGIN - 2 && x <= CANVAS - MARGIN && y >= MARGIN - 2 && y <= CANVAS - MARGIN)) continue;
        int left = int(x - radius) + 1, top = int(y - radius) + 1;
        for (int first = left; first < left + taps; first += 4) {
            float along[4];
            for (int i = 0; i < 4; i++) along[i] = std::max(0.f, radius - std::fabs(float(first + i) - x)) * gain * point[2];
            for (int row = top; row < top + taps; row++) {
                float weight = std::max(0.f, radius - std::fabs(float(row) - y));
                for (int i = 0; i < 4; i++) canvas[row * CANVAS + first + i] += weight * along[i];
            }
        }
    }
}

// One pass of Guo and Hall's thinning, on 64 pixels at a time. Rows are padded by a word on either side.
using Bitmap = uint64_t[CANVAS][WORDS + 2];
inline void peel(const Bitmap& from, Bitmap& to, bool odd) {
    for (int y = 1; y < CANVAS - 1; y++)
        for (int w = 1; w <= WORDS; w++) {
            auto west = [&](int row) { return from[row][w] << 1 | from[row][w - 1] >> 63; };
            auto east = [&](int row) { return from[row][w] >> 1 | from[row][w + 1] << 63; };
            const uint64_t ring[9] = {from[y - 1][w], east(y - 1), east(y),     east(y + 1),   from[y + 1][w],
                                      west(y + 1),    west(y),     west(y - 1), from[y - 1][w]};
            // at_least[s][n]: where n + 1 or more of the four terms of sum s hold.
            uint64_t at_least[3][4] = {};
            for (int i = 0; i < 8; i += 2) {
                const uint64_t terms[3] = {~ring[i] & (ring[i + 1] | ring[i + 2]), ring[i] | ring[i + 1], ring[i + 1] | ring[i + 2]};
                for (int s = 0; s < 3; s++)
                    for (int n = 3; n >= 0; n--) at_least[s][n] |= terms[s] & (n ? at_least[s][n - 1] : ~uint64_t(0));
            }
            uint64_t simple = at_least[0][0] & ~at_least[0][1];
            uint64_t edge = at_least[1][1] & at_least[2][1] & ~(at_least[1][3] & at_least[2][3]);
            uint64_t spared = odd ? (ring[0] | ring[1] | ~ring[3]) & ring[2] : (ring[4] | ring[5] | ~ring[7]) & ring[6];
            to[y][w] = from[y][w] & ~(simple & edge & ~spared);
        }
}

// If strokes are too wide, draws their middle lines instead, fitted afresh so that the pen's width does
// not shrink the drawing. A stroke's width is twice its area over its outline.
inline void thin(float* canvas) {
    float sums[16], squares[16];
    Floats held[2][16 / LANES] = {};
    for (const float* at = canvas; at < canvas + CANVAS * CANVAS; at += 16) {
        SBSR_UNROLL
        for (int i = 0; i < 16 / LANES; i++) {
            const Floats ink = load(at + i * LANES);
            held[0][i] = add(held[0][i], ink), held[1][i] = mul_add(ink, ink, held[1][i]);
        }
    }
    for (int i = 0; i < 16 / LANES; i++) store(sums + i * LANES, held[0][i]), store(squares + i * LANES, held[1][i]);
    const float typical = std::accumulate(squares, squares + 16, 0.f) / std::accumulate(sums, sums + 16, 0.f);
    uint8_t* inked = scratch<uint8_t>(0, CANVAS * CANVAS);
    for (int i = 0; i < CANVAS * CANVAS; i++) inked[i] = canvas[i] > 0.55f * typical;
    int area = 0, outline = 0;
    for (int y = 0; y < CANVAS - 1; y++) {
        uint16_t filled = 0, sides = 0;
        for (const uint8_t* at = inked + y * CANVAS; at < inked + (y + 1) * CANVAS; at++) {
            filled += at[0];
            sides += (at[0] ^ at[1]) + (at[0] ^ at[CANVAS]);
        }
        area += filled;
        outline += sides;
    }
    float width = 2.5f * area / std::max(outline, 1);  // pixel sides overstate an outline by about a quarter
    if (width <= WIDEST) return;

    Bitmap bits = {}, half = {};
    for (int i = 0; i < CANVAS * CANVAS; i++) bits[i / CANVAS][i % CANVAS / 64 + 1] |= uint64_t(inked[i]) << i % 64;
    for (int round = 0; round < std::min(int(width / 2 + 0.5f), 12); round++) {
        peel(bits, half, false);
        peel(half, bits, true);
    }
    float *points = scratch<float>(0, 4 * size_t(area + CANVAS)), *next = points;
    for (int y = 0; y < CANVAS; y++)
        for (int x = 0; x < CANVAS; x += 32)
            for (auto mask = uint32_t(bits[y][x / 64 + 1] >> x % 64); mask; mask &= mask - 1) {
                const float point[4] = {float(x + lowest_bit(mask)), float(y), 1, 1};
                next = std::copy_n(point, 4, next);
            }
    const float same[4] = {1, 0, 0, 1};
    draw_ink(points, (next - points) / 4, same, canvas);
}

// Writes the darkest ink of each row and column, and returns how many pixels have `least` or more.
inline int profile_ink(const uint8_t* SBSR_RESTRICT pixels, int height, int width, uint8_t least, uint8_t* SBSR_RESTRICT rows,
                uint8_t* SBSR_RESTRICT columns) {
    int count = 0;
    std::fill_n(columns, width, uint8_t(0));
    for (int y = 0; y < height; y++, pixels += width) {
        uint8_t peak = 0;
        for (int x = 0; x < width; x++) {
            const uint8_t ink = ~pixels[x];
            peak = ink > peak ? ink : peak;
            columns[x] = ink > columns[x] ? ink : columns[x];
            count += ink >= least;
        }
        rows[y] = peak;
    }
    return count;
}

// Writes a point for each pixel that is not white, and returns their number.
inline int find_ink(const uint8_t* pixels, int height, int width, float* points) {
    int count = 0;
    for (int y = 0; y < height; y++, pixels += width)
        for (int first = 0; first < width; first += 8) {
            if (first + 8 <= width && !~read<uint64_t>(pixels + first)) continue;
            for (int x = first; x < std::min(first + 8, width); x++) {
                const float point[4] = {float(x), float(y), (255 - pixels[x]) * (1 / 255.f), 0};
                std::copy_n(point, 4, points + 4 * count);  // a branch here would be unpredictable
                count += pixels[x] != 255;
            }
        }
    return count;
}

// Applies a 2 x 2 matrix to points that lie about one unit apart, then crops, centres and scales them to
// fill the canvas inside its margin. The centre is pixel 127, about which the responses are symmetric.
inline void draw_ink(const float* points, size_t count, const float* matrix, float* canvas) {
    std::fill_n(canvas, CANVAS * CANVAS, 0.f);
    float darkest = 0;
    for (size_t i = 0; i < count; i++) darkest = std::max(darkest, points[4 * i + 2]);
    float* firm = scratch<float>(1, 2 * count + 2);  // listed first, since a branch on darkness would be unpredictable
    float *end = firm, low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (const float* point = points; point < points + 4 * count; point += 4) {
        std::memcpy(end, point, 2 * sizeof(float));
        end += 2 * (point[2] > FIRM * darkest);
    }
    for (const float* point = firm; point < end; point += 2)
        for (int axis = 0; axis < 2; axis++) {
            float place = matrix[2 * axis] * point[0] + matrix[2 * axis + 1] * point[1];
            low[axis] = std::min(low[axis], place);
            high[axis] = std::max(high[axis], place);
        }
    if (!(low[0] <= high[0])) return;
    const float scale = std::min(LARGEST, (CANVAS - 2 * MARGIN - 2) / std::max(high[0] - low[0], high[1] - low[1]));
    const float middle = CANVAS / 2 - 1, radius = std::max(1.f, scale);
    const float map[6] = {scale * matrix[0], scale * matrix[1], middle - scale * (low[0] + high[0]) / 2,
                          scale * matrix[2], scale * matrix[3], middle - scale * (low[1] + high[1]) / 2};
    splat(points, count, map, radius, scale * scale / (radius * radius * radius * radius), canvas);
    if (points[3] == 0) thin(canvas);  // traced lines, of kinds above 0, have no width
}
