// A bounding-volume hierarchy of triangles.
#pragma once
#include <numeric>

#include "integrals.hpp"

// The point of a triangle that is nearest to p. `normal` is its unit normal, or 0 if it has none.
inline Point nearest_point(const Triangle& t, Point normal, Point p) {
    Point best = p - normal * dot(p - t[0], normal);
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        const Point along = t[(i + 1) % 3] - t[i], arm = p - t[i];
        if (dot(cross(along, arm), normal) > 0) continue;  // p is on the inner side of this edge
        const Point q = t[i] + along * std::clamp(dot(arm, along) / dot(along, along), 0., 1.);
        if (dot(p - q, p - q) < least) least = dot(p - q, p - q), best = q;
    }
    return best;
}

class Tree {
    static constexpr int32_t LEAF = 4;
    using Corner = std::array<float, 3>;
    struct Box {
        Corner low{INFINITY, INFINITY, INFINITY}, high{-INFINITY, -INFINITY, -INFINITY};

        void add(Corner from, Corner to) {
            for (int i = 0; i < 3; i++) low[i] = std::min(low[i], from[i]), high[i] = std::max(high[i], to[i]);
        }
        float squared_distance(Corner p) const {
            float sum = 0;
            for (int i = 0; i < 3; i++) {
                const float gap = std::max(std::max(low[i] - p[i], p[i] - high[i]), 0.f);
                sum += gap * gap;
            }
            return sum;
        }
    };
    struct Item { Box box; int32_t face; };
    struct Node { Box box; int32_t first, count; };  // `count` items from `first`; if 0, children `first` and `first + 1`
    std::vector<Item> items;
    std::vector<Node> nodes;

    static Corner narrow(Point p) { return {float(p[0]), float(p[1]), float(p[2])}; }

    // Splits on whichever of the boxes' six bounds varies most, so that large faces part from small ones.
    void split(size_t node, int depth) {
        const auto begin = items.begin() + nodes[node].first, end = begin + nodes[node].count;
        Box ranges[2];
        for (auto item = begin; item < end; item++) ranges[0].add(item->box.low, item->box.low), ranges[1].add(item->box.high, item->box.high);
        nodes[node].box = {ranges[0].low, ranges[1].high};
        if (end - begin <= LEAF) return;
        auto range = [&](int k) { return ranges[k / 3].high[k % 3] - ranges[k / 3].low[k % 3]; };
        int k = 0;
        for (int other = 1; other < 6; other++)
            if (range(other) > range(k)) k = other;
        auto bound = [k](const Item& item) { return (k < 3 ? item.box.low : item.box.high)[k % 3]; };
        const float half = ranges[k / 3].low[k % 3] + range(k) / 2;
        auto middle = std::partition(begin, end, [&](const Item& item) { return bound(item) < half; });
        if (middle == begin || middle == end || depth > 40) {  // Halving the count bounds the depth.
            middle = begin + (end - begin) / 2;
            std::nth_element(begin, middle, end, [&](const Item& a, const Item& b) { return bound(a) < bound(b); });
        }
        const size_t child = nodes.size();
        nodes.push_back({{}, int32_t(begin - items.begin()), int32_t(middle - begin)});
        nodes.push_back({{}, int32_t(middle - items.begin()), int32_t(end - middle)});
        nodes[node].first = int32_t(child), nodes[node].count = 0;
        split(child, depth + 1), split(child + 1, depth + 1);
    }

public:
    Tree(const std::vector<Point>& points, const std::vector<Face>& faces) : items(faces.size()) {
        for (size_t i = 0; i < faces.size(); i++) {
            items[i].face = int32_t(i);
            for (int32_t corner : faces[i]) items[i].box.add(narrow(points[corner]), narrow(points[corner]));
        }
        nodes.reserve(faces.size());
        nodes.push_back({{}, 0, int32_t(faces.size())});
        split(0, 0);
    }

    // Calls visit(face) for the faces that may be within `reach` of p, the nearer boxes first. It returns the
    // reach from then on, which is negative to stop.
    template <class Visit>
    void search(Point point, double reach, Visit visit) const {
        const Corner p = narrow(point);
        struct Entry { int32_t node; float squared; } stack[96];
        stack[0] = {0, 0};
        for (int top = 1; top;) {
            const Entry entry = stack[--top];
            if (entry.squared > reach * reach) continue;
            const Node& node = nodes[entry.node];
            for (int32_t i = node.first; i < node.first + node.count; i++)
                if (items[i].box.squared_distance(p) <= reach * reach && (reach = visit(items[i].face)) < 0) return;
            if (node.count) continue;
            const Entry a{node.first, nodes[node.first].box.squared_distance(p)}, b{node.first + 1, nodes[node.first + 1].box.squared_distance(p)};
            stack[top++] = a.squared < b.squared ? b : a;
            stack[top++] = a.squared < b.squared ? a : b;
        }
    }
};
