// Included once for each instruction set, inside its namespace and after its vector operations.

#include "tiles.hpp"

#include "convolution.hpp"
#include "dots.hpp"
#include "gabor.hpp"
#include "ink.hpp"
#include "lines.hpp"
#include "network.hpp"
#include "pooling.hpp"
#include "postings.hpp"
#include "quantise.hpp"
#include "raster.hpp"

constexpr Kernels KERNELS{NAME, profile_ink, find_ink, draw_ink, gabor, mirror, pool, quantise, embed, score, dots, blend, trace,
                          rasterise};

#undef SBSR_NARROW_SUMS
