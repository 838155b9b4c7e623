// Orthographic depth maps. Triangles are cut into spans and wires into pixels, a vector at a time, and those
// are listed and then drawn in one flat loop: most triangles cover a few pixels, so a loop for each would
// spend its time on mispredicted branches. Pixel centres are at whole coordinates, and the rules are OpenGL's.

constexpr float SUBPIXELS = 256;  // steps in a pixel to which vertices are rounded, as in Mesa and most GPUs
constexpr int BATCH = 512;        // spans or pixels that are listed before they are drawn

inline Floats lane_numbers() {
    static const float numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load(numbers);
}

// Calls visit(terms, step, mask) for the whole numbers from `step` up to `end` of each lane's shape. Lanes
// are shapes while many have steps left, and then the steps of one shape.
template <int TERMS, class Visitor>
SBSR_INLINE void sweep(const Floats (&terms)[TERMS], Floats step, Floats end, Visitor& visitor) {
    unsigned left = below(step, end);
    for (;; left = below(step = add(step, floats(1)), end)) {
        unsigned rest = left;
        for (int i = 0; i < LANES / 4; i++) rest &= rest - 1;
        if (!rest) break;
        visitor.visit(terms, step, left);
    }
    if (!left) return;
    float values[TERMS + 2][LANES];
    SBSR_UNROLL
    for (int i = 0; i < TERMS; i++) store(values[i], terms[i]);
    store(values[TERMS], step);
    store(values[TERMS + 1], end);
    for (; left; left &= left - 1) {
        const int lane = lowest_bit(left);
        Floats one[TERMS];
        SBSR_UNROLL
        for (int i = 0; i < TERMS; i++) one[i] = floats(values[i][lane]);
        for (float first = values[TERMS][lane], stop = values[TERMS + 1][lane]; first < stop; first += LANES) {
            const Floats steps = add(floats(first), lane_numbers());
            visitor.visit(one, steps, below(steps, floats(stop)));
        }
    }
}

struct Corners { Floats x, y, z; };

// One corner of each of the shapes from `first` on. Past the last shape, lanes repeat it.
template <int CORNERS>
SBSR_INLINE Corners load_corners(const float* points, const int32_t* shapes, size_t first, size_t count, int corner) {
    const float* from[LANES];
    const int32_t* ids = shapes + CORNERS * first + corner;
    if (first + LANES <= count) {
        SBSR_UNROLL
        for (int i = 0; i < LANES; i++) from[i] = points + 4 * size_t(ids[CORNERS * i]);
    } else {
        SBSR_UNROLL
        for (int i = 0; i < LANES; i++) from[i] = points + 4 * size_t(ids[CORNERS * std::min<size_t>(i, count - 1 - first)]);
    }
    Corners corners;
    load_points(from, corners.x, corners.y, corners.z);
    return corners;
}

SBSR_INLINE void order_by_y(Corners& a, Corners& b) {
    const Corners top{if_below(b.y, a.y, b.x, a.x), smaller(a.y, b.y), if_below(b.y, a.y, b.z, a.z)};
    b = {if_below(b.y, a.y, a.x, b.x), larger(a.y, b.y), if_below(b.y, a.y, a.z, b.z)};
    a = top;
}

// Runs of pixels in a row. Each starts in an aligned vector, so that a load can take its value from the last store.
struct Spans {
    enum { TOP_X, TOP_Y, TOP_Z, MIDDLE_X, MIDDLE_Y, LONG_SLOPE, UPPER_SLOPE, LOWER_SLOPE, Z_DOWN, Z_ACROSS, TERMS };

    float* depth;
    int side, count = 0;
    alignas(64) int32_t places[BATCH];
    alignas(64) float firsts[BATCH], lasts[BATCH], depths[BATCH], slopes[BATCH];  // from the vector's first pixel
    uint16_t all[BATCH + 4], wide[BATCH + 4], *all_end = all, *wide_end = wide;

    Spans(float* depth, int side) : depth(depth), side(side) {}

    // An edge is always followed down from its upper end, so triangles that share it leave no gap.
    SBSR_INLINE void visit(const Floats (&t)[TERMS], Floats y, unsigned mask) {
        const Floats down = sub(y, t[TOP_Y]), along = mul_add(down, t[LONG_SLOPE], t[TOP_X]);
        const Floats across = if_below(y, t[MIDDLE_Y], mul_add(down, t[UPPER_SLOPE], t[TOP_X]),
                                       mul_add(sub(y, t[MIDDLE_Y]), t[LOWER_SLOPE], t[MIDDLE_X]));
        const Floats first = ceiling(smaller(along, across)), end = ceiling(larger(along, across));
        const Floats start = mul(ceiling(mul_add(first, floats(1.f / LANES), floats(1.f / LANES - 1))), floats(LANES));
        const Floats offset = sub(first, start), last = sub(end, add(start, floats(1)));
        const Floats z = mul_add(sub(first, along), t[Z_ACROSS], mul_add(down, t[Z_DOWN], t[TOP_Z]));
        const Floats slope = if_below(offset, last, t[Z_ACROSS], floats(0));  // a sliver's is huge, and would round z away
        store(places + count, mul_add(to_ints(y), ints(side), to_ints(start)));
        store(firsts + count, offset);
        store(lasts + count, last);
        store(depths + count, sub(z, mul(offset, slope)));
        store(slopes + count, slope);
        mask &= below(first, end);
        all_end = list_lanes(mask, count, all_end);
        wide_end = list_lanes(mask & below(floats(LANES - 1), last), count, wide_end);
        if ((count += LANES) == BATCH) draw();
    }

    // A pixel outside a span is at least 1 away from it, which is the depth of the background.
    void draw() {
        const Floats lanes = lane_numbers();
        float* const map = depth;
        for (const uint16_t *span = all, *end = all_end; span < end; span++) {
            const int i = *span;
            const Floats outside = larger(sub(floats(firsts[i]), lanes), sub(lanes, floats(lasts[i])));
            float* at = map + places[i];
            store(at, smaller(load(at), larger(mul_add(lanes, floats(slopes[i]), floats(depths[i])), outside)));
        }
        for (const uint16_t *span = wide, *end = wide_end; span < end; span++) {
            const int i = *span;
            const Floats slope = floats(slopes[i]), z = floats(depths[i]), last = floats(lasts[i]);
            Floats x = lanes;
            for (float *at = map + places[i], *stop = at + int(lasts[i]); (at += LANES) <= stop;) {
                x = add(x, floats(LANES));
                store(at, smaller(load(at), larger(mul_add(x, slope, z), sub(x, last))));
            }
        }
        count = 0, all_end = all, wide_end = wide;
    }
};

inline void draw_faces(const float* points, const int32_t* faces, size_t count, int side, float* depth) {
    Spans spans(depth, side);
    for (size_t first = 0; first < count; first += LANES) {
        Corners a = load_corners<3>(points, faces, first, count, 0), b = load_corners<3>(points, faces, first, count, 1);
        Corners c = load_corners<3>(points, faces, first, count, 2);
        order_by_y(a, b);
        order_by_y(b, c);
        order_by_y(a, b);
        const Floats height = sub(c.y, a.y), upper = sub(b.y, a.y);
        const Floats slope = divide(sub(c.x, a.x), height), z_down = divide(sub(c.z, a.z), height);
        const Floats width = sub(b.x, mul_add(upper, slope, a.x)), rise = sub(b.z, mul_add(upper, z_down, a.z));
        // Under a thousandth of a pixel, the width is mostly rounding error.
        const Floats z_across = if_below(mul(width, width), floats(1e-6f), floats(0), divide(rise, width));
        const Floats terms[] = {a.x, a.y, a.z, b.x, b.y, slope, divide(sub(b.x, a.x), upper),
                                divide(sub(c.x, b.x), sub(c.y, b.y)), z_down, z_across};
        sweep(terms, ceiling(a.y), c.y, spans);
    }
    spans.draw();
}

// The pixels of lines: one for each step along a line's longer axis.
struct Pixels {
    enum { ALONG, ACROSS, Z, SLOPE, Z_SLOPE, ALONG_STRIDE, ACROSS_STRIDE, TERMS };

    float* depth;
    int count = 0;
    alignas(64) int32_t places[BATCH];
    alignas(64) float depths[BATCH];
    uint16_t all[BATCH + 4], *all_end = all;

    explicit Pixels(float* depth) : depth(depth) {}

    SBSR_INLINE void visit(const Floats (&t)[TERMS], Floats step, unsigned mask) {
        const Floats gone = sub(step, t[ALONG]), across = ceiling(mul_add(gone, t[SLOPE], t[ACROSS]));
        const Ints start = mul_add(to_ints(step), to_ints(t[ALONG_STRIDE]), ints(0));
        store(places + count, mul_add(to_ints(across), to_ints(t[ACROSS_STRIDE]), start));
        store(depths + count, mul_add(gone, t[Z_SLOPE], t[Z]));
        all_end = list_lanes(mask, count, all_end);
        if ((count += LANES) == BATCH) draw();
    }

    void draw() {
        for (const uint16_t* i = all; i < all_end; i++) depth[places[*i]] = std::min(depths[*i], depth[places[*i]]);
        count = 0, all_end = all;
    }
};

inline void draw_wires(const float* points, const int32_t* wires, size_t count, int side, float setback, float* depth) {
    Pixels pixels(depth);
    for (size_t first = 0; first < count; first += LANES) {
        Corners a = load_corners<2>(points, wires, first, count, 0), b = load_corners<2>(points, wires, first, count, 1);
        const Floats dx = sub(b.x, a.x), dy = sub(b.y, a.y), wide = mul(dx, dx), tall = mul(dy, dy);
        // From here on, y is the longer axis.
        a = {if_below(wide, tall, a.x, a.y), if_below(wide, tall, a.y, a.x), a.z};
        b = {if_below(wide, tall, b.x, b.y), if_below(wide, tall, b.y, b.x), b.z};
        order_by_y(a, b);
        const Floats length = sub(b.y, a.y), row = floats(float(side)), column = floats(1);
        const Floats terms[] = {a.y, sub(a.x, floats(0.5f)), add(a.z, floats(setback)), divide(sub(b.x, a.x), length),
                                divide(sub(b.z, a.z), length), if_below(wide, tall, row, column), if_below(wide, tall, column, row)};
        sweep(terms, ceiling(a.y), b.y, pixels);
    }
    pixels.draw();
}

// A coordinate rounded to a subpixel. Whatever is outside the picture, NaN included, is put just inside.
SBSR_INLINE Floats snapped(Floats place, int side) {
    const Floats low = floats(2), high = floats(float(side - 3));
    place = if_below(low, place, smaller(place, high), low);
    return mul(ceiling(mul_add(place, floats(SUBPIXELS), floats(-0.5f))), floats(1 / SUBPIXELS));
}

// Draws a mesh so that it fills depth (side, side) but for the border. A vertex v is seen at (x, y, z) =
// camera v, with y upwards, and has the depth 1/2 - z / span; the background has 1.
// Writes the pixels in one unit, and the x and y at the middle of the picture, to `fit`.
inline void rasterise(const Mesh& mesh, const float* camera, const Framing& framing, float* depth, float* fit) {
    const size_t count = mesh.vertices;
    float *seen = scratch<float>(0, 3 * count), *points = scratch<float>(1, 4 * count), low[2], high[2];
    for (int axis = 0; axis < 3; axis++) {
        const Floats x = floats(camera[3 * axis]), y = floats(camera[3 * axis + 1]), z = floats(camera[3 * axis + 2]);
        Floats least = floats(INFINITY), most = floats(-INFINITY);
        for (size_t i = 0; i < count; i += LANES) {
            const float* from = mesh.columns + i;
            const Floats place = mul_add(load(from), x, mul_add(load(from + count), y, mul(load(from + 2 * count), z)));
            store(seen + axis * count + i, place);
            least = smaller(least, place);
            most = larger(most, place);
        }
        if (axis < 2) low[axis] = -largest(sub(floats(0), least)), high[axis] = largest(most);
    }
    const int side = framing.side;
    const float scale = (side - 2 * framing.border) / std::max({high[0] - low[0], high[1] - low[1], framing.least});
    fit[0] = scale, fit[1] = (low[0] + high[0]) / 2, fit[2] = (low[1] + high[1]) / 2;
    const Floats middle = floats((side - 1) / 2.f), centre_x = floats(fit[1]), centre_y = floats(fit[2]);
    const Floats z_scale = floats(-1 / framing.span);
    for (size_t i = 0; i < count; i += LANES) {
        const Floats x = snapped(mul_add(sub(load(seen + i), centre_x), floats(scale), middle), side);
        const Floats y = snapped(mul_add(sub(centre_y, load(seen + count + i)), floats(scale), middle), side);
        const Floats z = mul_add(load(seen + 2 * count + i), z_scale, floats(0.5f));
        store_interleaved(points + 4 * i, x, y, z, z);
    }
    std::fill_n(depth, size_t(side) * side, 1.f);
    draw_faces(points, mesh.faces, mesh.face_count, side, depth);
    draw_wires(points, mesh.wires, mesh.wire_count, side, framing.setback / (scale * framing.span), depth);
}
