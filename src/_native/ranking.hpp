// Comparing a query with the rows of several segments, and choosing the best. No row's score depends on
// how the rows are divided among segments.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "kernels.hpp"

namespace sbsr {

struct Place { int32_t segment, row; };

// One array of each segment. In a column of codes a row is (views, length) bytes in 0..127, and a number x
// is coded as zero + gain * x.
struct Column {
    struct Segment { const uint8_t* rows; size_t count; };
    std::vector<Segment> segments;
    int views, length;
    float zero, gain;

    void add(const void* rows, size_t bytes);
    const uint8_t* at(Place place) const;  // throws if there is no such row
};

// The fields of `Blend` and `Matching` in methods/fast/recipe.py, by name.
using Weights = std::map<std::string, float>;

struct Query {
    const float* category;     // (length of an embedding)
    const float* instances;    // (views, length of an embedding)
    const float* shares;       // (views)
    const float* words;        // (length of a bag)
    const float* proportions;  // (measures): the last of a model's
    int views, measures;
    bool either;  // whether the views are alternatives, with the likeliest first, and not sides of one thing
};

// products[i] = the product of the query, rounded to 8 bits, with the first view at places[i].
void cosines(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* query,
             float* products);

// Of the first `length` numbers at each place: lengths[i] = their norm, and peaks[q] = their largest product with a row
// of queries (asked, length), rounded to 8 bits.
void survey(const Kernels& kernels, const Column& codes, const Place* places, size_t count, const float* queries, size_t asked,
            int length, float* lengths, float* peaks);

// The positions of the k <= count highest scores, best first. Of equals the earliest leads, and NaN is last.
void choose(const float* scores, size_t count, size_t k, int64_t* positions);

// Where a model is seen from in the view closest to any of the queries: its direction, then its up, in the model's
// axes. Query t is a drawing after quarters[t] anticlockwise turns, which the up undoes.
// A row of poses is (views, 2), each of which selects from cameras (ups, directions, 3, 3); one of frames is (3, 3).
void viewpoints(const Kernels& kernels, const Column& instances, const Column& poses, const Column& frames,
                const double* cameras, int ups, int directions, const Place* places, size_t count, const float* queries,
                const int32_t* quarters, int turns, double* vectors);

// `fast`'s scores, on top of any prior ones, for places in rising order. The prior is scaled by the category's weight,
// if that is above 1. Any `preferred` places are shortlisted first.
// The pooled instance embedding has the weight `lookahead` in choosing the shortlist, if that is above its own.
// `likeness` is the cosine with the closest views, or 0 off the shortlist.
void score_models(const Kernels& kernels, const Column& summaries, const Column& instances, const Column& bags,
                  const Column& proportions, const Place* places, size_t count, const Query& query,
                  const Weights& weights, size_t shortlisted, float lookahead, const float* prior, const uint8_t* preferred,
                  float* scores, float* likeness);

}  // namespace sbsr
