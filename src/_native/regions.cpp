// Connected regions of a mask, by joining each run of pixels to the runs that it touches in the row above.
#include <algorithm>
#include <vector>

#include "kernels.hpp"

namespace sbsr {

// Numbers the regions from 1 in the order of their first pixels, with 0 outside them. If `diagonal`, pixels
// that share only a corner touch too.
void find_regions(const uint8_t* mask, int height, int width, bool diagonal, int32_t* labels) {
    struct Run { int row, first, end; size_t parent; };
    std::vector<Run> runs;
    auto root = [&](size_t run) {
        while (runs[run].parent != run) run = runs[run].parent = runs[runs[run].parent].parent;
        return run;
    };
    size_t above = 0;
    for (int y = 0; y < height; y++, mask += width) {
        const size_t row_start = runs.size();
        const uint8_t *row_end = mask + width, *at = mask;
        while ((at = std::find_if(at, row_end, [](uint8_t set) { return set; })) < row_end) {
            const int first = int(at - mask), end = int((at = std::find(at, row_end, 0)) - mask);
            runs.push_back({y, first, end, runs.size()});
            while (above < row_start && runs[above].end + diagonal <= first) above++;
            for (size_t other = above; other < row_start && runs[other].first < end + diagonal; other++) {
                const size_t a = root(other), b = root(runs.size() - 1);
                runs[std::max(a, b)].parent = std::min(a, b);
            }
        }
        above = row_start;
    }
    auto start = [&](size_t run) { return labels + size_t(runs[run].row) * width + runs[run].first; };
    std::fill_n(labels, size_t(height) * width, 0);
    int32_t count = 0;
    for (size_t run = 0; run < runs.size(); run++)
        std::fill_n(start(run), runs[run].end - runs[run].first, root(run) == run ? ++count : *start(root(run)));
}

}  // namespace sbsr
