// Numbers, sizes and searches in words.

// Making a format takes far longer than using one, and a list shows a hundred numbers.
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const DIGITS = [1, 2, 3, 4].map((digits) => new Intl.NumberFormat("en", { maximumSignificantDigits: digits }));

export const grouped = (count) => WHOLE.format(count);

/** To some significant digits, but never coarser than a whole number. */
const rounded = (value, digits = 4) => (value < 10 ** digits ? DIGITS[digits - 1] : WHOLE).format(value);

export const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;

/** The server's messages are clauses. One that opens with a file's name keeps its case. */
export const sentence = (text) => (/^[^:]*\.\w+: /.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

export function dimensions({ size, unit }, digits) {
  if (!size) return "";
  const metres = unit === "mm" && Math.max(...size) >= 1000;
  const sides = size.map((side) => rounded(metres ? side / 1000 : side, digits)).join(" × ");
  return unit ? `${sides} ${metres ? "m" : unit}` : sides;
}

export function sizeLimits({ size, fits }) {
  const [low, high] = (size ?? []).map((end) => end && rounded(end));
  const longest = low && high ? `${low}–${high} mm` : low ? `≥ ${low} mm` : high && `≤ ${high} mm`;
  return [longest, fits && `fits ${fits.map((side) => rounded(side)).join(" × ")} mm`].filter(Boolean);
}

/** A heading, followed by the filters that the place has. */
export const filtered = (heading, place) =>
  [heading, ...sizeLimits(place), place.folder && `in ${place.folder}`].filter(Boolean).join(", ");
