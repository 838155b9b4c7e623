// Lines from a depth map. They are found in the image, so they do not depend on how faces are wound,
// joined or subdivided. The map is read as one long row, in runs of 16 pixels with a bit for each pixel's marks.
// Most runs are background, and only the others are looked at closely.

constexpr int CREASE = 1, CONTOUR = 2, SILHOUETTE = 4;
constexpr int RUN = 16;

// The bits of the run that starts `gap` pixels after run g, or before it.
SBSR_INLINE uint16_t shifted(const uint16_t* bits, int g, int gap) {
    const uint16_t* at = bits + g + (gap >> 4);
    return uint16_t(at[0] >> (gap & 15) | at[1] << (RUN - (gap & 15)));
}

// Jumps in depth between each pixel of a run and the one `gap` on. Across a fold or a curve, the slope there
// lies between the slopes on either side; across a jump it does not.
SBSR_INLINE uint16_t find_jumps(const float* depth, int gap, Floats step) {
    unsigned bits = 0;
    SBSR_UNROLL
    for (int i = 0; i < RUN; i += LANES) {
        const Floats here = load(depth + i), next = load(depth + i + gap), slope = sub(next, here);
        const Floats before = sub(here, load(depth + i - gap)), after = sub(load(depth + i + 2 * gap), next);
        bits |= below(step, larger(sub(slope, larger(before, after)), sub(smaller(before, after), slope))) << i;
    }
    return uint16_t(bits);
}

// Unit normals from central differences, as planes of x, y and z that are `plane` apart.
SBSR_INLINE void find_normals(const float* depth, int side, Floats half_range, size_t plane, float* normals) {
    SBSR_UNROLL
    for (int i = 0; i < RUN; i += LANES) {
        const Floats dx = mul(sub(load(depth + i + 1), load(depth + i - 1)), half_range);
        const Floats dy = mul(sub(load(depth + i + side), load(depth + i - side)), half_range);
        const Floats z = divide(floats(1), root(mul_add(dx, dx, mul_add(dy, dy, floats(1)))));
        store(normals + i, mul(dx, z));
        store(normals + plane + i, mul(dy, z));
        store(normals + 2 * plane + i, z);
    }
}

// Where the normal turns fastest, if it turns by more than the crease angle over three pixels.
SBSR_INLINE uint16_t find_creases(const float* normals, size_t plane, int gap, Floats crease) {
    unsigned bits = 0;
    SBSR_UNROLL
    for (int i = 0; i < RUN; i += LANES) {
        Floats before = floats(0), here = before, after = before, wide = before;
        SBSR_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float* at = normals + axis * plane + i;
            const Floats a = load(at - gap), b = load(at), c = load(at + gap), d = load(at + 2 * gap);
            before = mul_add(a, b, before), here = mul_add(b, c, here), after = mul_add(c, d, after), wide = mul_add(a, d, wide);
        }
        bits |= (below(wide, crease) & below(here, before) & ~below(after, here)) << i;
    }
    return uint16_t(bits);
}

// Lists the runs in which a bit is set, and returns the end of the list.
inline int32_t* list_runs(const uint16_t* bits, int begin, int end, int32_t* list) {
    for (int g = begin; g < end; g++) {
        *list = g;
        list += bits[g] != 0;
    }
    return list;
}

// depth (side, side) is 1 where nothing is drawn, as in its four outer rows and columns; one unit of it
// is `range` pixels. `step` is the least jump in pixels, and `crease` the cosine of the least fold.
// Writes (x, y, length, kind) for each square of four pixels that a line crosses, and returns their number.
inline int trace(const float* depth, int side, float range, float step, float crease, float* points) {
    const int area = side * side, runs = area / RUN + 4, gaps[2] = {1, side};
    const int begin = 4 * side / RUN, end = (area - 4 * side) / RUN, first = begin - side / RUN - 1;
    uint16_t* solid = scratch<uint16_t>(0, 7 * size_t(runs));
    std::fill_n(solid, 7 * size_t(runs), uint16_t(0));
    // By direction, across or down: the jumps between a pixel and the next, and the lines of any kind there.
    uint16_t *jumps[2] = {solid + runs, solid + 2 * runs}, *lines[2] = {solid + 3 * runs, solid + 4 * runs};
    uint16_t *smooth = solid + 5 * runs, *crossed = solid + 6 * runs;
    int32_t* const list = scratch<int32_t>(0, runs);

    for (int g = begin; g < end; g++) {
        unsigned bits = 0;
        SBSR_UNROLL
        for (int i = 0; i < RUN; i += LANES) bits |= below(load(depth + g * RUN + i), floats(1)) << i;
        solid[g] = uint16_t(bits);
    }
    for (const int32_t *g = list, *stop = list_runs(solid, begin, end, list); g < stop; g++)
        for (int d = 0; d < 2; d++) jumps[d][*g] = find_jumps(depth + *g * RUN, gaps[d], floats(step / range));
    for (int d = 0; d < 2; d++)
        for (int g = first; g < end; g++) lines[d][g] = (solid[g] ^ shifted(solid, g, gaps[d])) | (jumps[d][g] & solid[g]);

    if (crease > -1) {
        // Pixels beside a contour have no normal, so that no crease doubles it.
        for (int g = begin; g < end; g++)
            smooth[g] = solid[g] & ~(lines[0][g] | shifted(lines[0], g, -1) | lines[1][g] | shifted(lines[1], g, -side));
        const size_t plane = area + RUN;
        float* normals = scratch<float>(0, 3 * plane);
        for (const int32_t *g = list, *stop = list_runs(smooth, begin, end, list); g < stop; g++)
            find_normals(depth + *g * RUN, side, floats(range / 2), plane, normals + *g * RUN);
        for (int d = 0; d < 2; d++) {
            const int gap = gaps[d];
            for (int g = begin; g < end; g++)
                crossed[g] = shifted(smooth, g, -gap) & smooth[g] & shifted(smooth, g, gap) & shifted(smooth, g, 2 * gap);
            for (const int32_t *g = list, *stop = list_runs(crossed, begin, end, list); g < stop; g++)
                lines[d][*g] |= crossed[*g] & find_creases(normals + *g * RUN, plane, gap, floats(crease));
        }
    }

    float shapes[16][4];  // by the sides of a square that are crossed
    for (int sides = 1; sides < 16; sides++) {
        const int top = sides & 1, bottom = sides >> 1 & 1, left = sides >> 2 & 1, right = sides >> 3, count = top + bottom + left + right;
        shapes[sides][0] = 0.5f + 0.5f * (right - left) / count;
        shapes[sides][1] = 0.5f + 0.5f * (bottom - top) / count;
        shapes[sides][2] = count == 1 ? 0.5f : count > 2 ? 1.2f : top == bottom ? 1.f : 0.65f;
    }
    for (int g = first; g < end; g++) crossed[g] = lines[0][g] | shifted(lines[0], g, side) | lines[1][g] | shifted(lines[1], g, 1);
    float* point = points;
    for (const int32_t *run = list, *stop = list_runs(crossed, first, end, list); run < stop; run++) {
        const int g = *run, row = g * RUN / side, column = g * RUN - row * side;
        const unsigned top = lines[0][g], bottom = shifted(lines[0], g, side), left = lines[1][g], right = shifted(lines[1], g, 1);
        const unsigned inside = solid[g] & shifted(solid, g, 1) & shifted(solid, g, side) & shifted(solid, g, side + 1);
        const unsigned jump = jumps[0][g] | shifted(jumps[0], g, side) | jumps[1][g] | shifted(jumps[1], g, 1);
        for (unsigned bits = crossed[g]; bits; bits &= bits - 1, point += 4) {
            static const float kinds[4] = {SILHOUETTE, SILHOUETTE, CREASE, CONTOUR};
            const int i = lowest_bit(bits), wraps = column + i >= side;
            const float* shape = shapes[(top >> i & 1) | (bottom >> i & 1) << 1 | (left >> i & 1) << 2 | (right >> i & 1) << 3];
            point[0] = float(column + i - wraps * side) + shape[0];
            point[1] = float(row + wraps) + shape[1];
            point[2] = shape[2];
            point[3] = kinds[(inside >> i & 1) << 1 | (jump >> i & 1)];
        }
    }
    return int((point - points) / 4);
}
