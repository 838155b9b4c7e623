// Lines from a depth map. They are found in the image, so they do not depend on how faces are wound,
// joined or subdivided. The loops are branch-free, for the compiler to vectorise.

constexpr uint8_t CREASE = 1, CONTOUR = 2, SILHOUETTE = 4;

// Marks jumps in depth between each pixel and the one `gap` on. Across a fold or a curve, the slope there
// lies between the slopes on either side; across a jump it does not.
inline void mark_contours(const float* SBSR_RESTRICT depth, int gap, int begin, int end, float step,
                          uint8_t* SBSR_RESTRICT marks) {
    for (int i = begin; i < end; i++) {
        float before = depth[i] - depth[i - gap], slope = depth[i + gap] - depth[i];
        float after = depth[i + 2 * gap] - depth[i + gap];
        float low = before < after ? before : after, high = before < after ? after : before;
        bool jump = (slope > high + step) | (slope < low - step);
        bool far = depth[i] >= 1, next_far = depth[i + gap] >= 1;
        marks[i] = uint8_t(far ? (next_far ? 0 : SILHOUETTE) : next_far ? SILHOUETTE : jump ? CONTOUR : 0);
    }
}

// Unit normals from central differences. They are NaN beside a contour, so that no crease doubles it.
inline void find_normals(const float* SBSR_RESTRICT depth, const uint8_t* SBSR_RESTRICT across,
                         const uint8_t* SBSR_RESTRICT down, int side, int begin, int end, float range,
                         float* SBSR_RESTRICT x, float* SBSR_RESTRICT y, float* SBSR_RESTRICT z) {
    for (int i = begin; i < end; i++) {
        float dx = (depth[i + 1] - depth[i - 1]) * range / 2, dy = (depth[i + side] - depth[i - side]) * range / 2;
        float scale = ((across[i] | across[i - 1] | down[i] | down[i - side]) ? NAN : 1.f) / std::sqrt(1 + dx * dx + dy * dy);
        x[i] = dx * scale;
        y[i] = dy * scale;
        z[i] = scale;
    }
}

// Marks where the normal turns fastest, if it turns by more than the crease angle over three pixels.
inline void mark_creases(const float* SBSR_RESTRICT x, const float* SBSR_RESTRICT y, const float* SBSR_RESTRICT z,
                         int gap, int begin, int end, float crease, uint8_t* SBSR_RESTRICT marks) {
    for (int i = begin; i < end; i++) {
        int a = i - gap, b = i + gap, c = i + 2 * gap;
        float before = x[a] * x[i] + y[a] * y[i] + z[a] * z[i], here = x[i] * x[b] + y[i] * y[b] + z[i] * z[b];
        float after = x[b] * x[c] + y[b] * y[c] + z[b] * z[c], wide = x[a] * x[c] + y[a] * y[c] + z[a] * z[c];
        marks[i] |= uint8_t((wide < crease) & (here < before) & (here <= after));
    }
}

// depth (side, side) is 1 where nothing is drawn, as in its four outer rows and columns; one unit of it
// is `range` pixels. `step` is the least jump in pixels, and `crease` the cosine of the least fold.
// Writes (x, y, length, kind) for each square of four pixels that a line crosses, and returns their number.
inline int trace(const float* depth, int side, float range, float step, float crease, float* points) {
    const int area = side * side;
    int begin = 4 * side, end = area - 4 * side;
    while (begin < end && std::count(depth + begin, depth + begin + side, 1.f) == side) begin += side;
    while (begin < end && std::count(depth + end - side, depth + end, 1.f) == side) end -= side;

    uint8_t *across = scratch<uint8_t>(0, 2 * size_t(area)), *down = across + area;
    std::memset(across, 0, 2 * size_t(area));
    mark_contours(depth, 1, begin, end, step / range, across);
    mark_contours(depth, side, begin - side, end, step / range, down);
    if (crease > -1) {
        float *x = scratch<float>(0, 3 * size_t(area + 16)), *y = x + area + 16, *z = y + area + 16;
        find_normals(depth, across, down, side, begin - side, end + 2 * side, range, x, y, z);
        mark_creases(x, y, z, 1, begin, end, crease, across);
        mark_creases(x, y, z, side, begin, end, crease, down);
    }

    int count = 0;
    for (int first = begin - side; first < end; first += 8) {
        if (!(read<uint64_t>(across + first) | read<uint64_t>(across + first + side) | read<uint64_t>(down + first) |
              read<uint64_t>(down + first + 1)))
            continue;
        for (int i = first; i < first + 8; i++) {
            int kinds = across[i] | across[i + side] | down[i] | down[i + 1];
            if (!kinds) continue;
            int top = across[i] > 0, bottom = across[i + side] > 0, left = down[i] > 0, right = down[i + 1] > 0;
            int crossings = top + bottom + left + right;
            float* point = points + 4 * count++;
            point[0] = i % side + 0.5f + 0.5f * (right - left) / crossings;
            point[1] = i / side + 0.5f + 0.5f * (bottom - top) / crossings;
            point[2] = crossings == 1 ? 0.5f : crossings > 2 ? 1.2f : top == bottom ? 1.f : 0.65f;
            point[3] = kinds & SILHOUETTE ? SILHOUETTE : kinds & CONTOUR ? CONTOUR : CREASE;
        }
    }
    return count;
}
