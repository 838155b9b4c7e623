// The Fourier transform's constants, which all instruction sets share.

namespace sbsr {

static const struct Twiddles {
    float re[CANVAS], im[CANVAS];  // exp(-2 pi i k / CANVAS)
    uint8_t reversed[CANVAS];      // k with its eight bits in reverse order
    Twiddles() {
        for (int k = 0; k < CANVAS; k++) {
            double angle = -2 * std::acos(-1.0) * k / CANVAS;
            re[k] = float(std::cos(angle));
            im[k] = float(std::sin(angle));
            reversed[k] = k ? uint8_t(reversed[k / 2] / 2 + k % 2 * 128) : 0;
        }
    }
} TWIDDLES;

}  // namespace sbsr
