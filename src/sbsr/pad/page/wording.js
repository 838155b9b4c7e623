// Numbers, sizes and searches in words.

const number = (value) => value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** The server's messages are clauses. One that opens with a file's name keeps its case. */
export const sentence = (text) => (/^[^:]*\.\w+: /.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

export function dimensions({ size, unit }) {
  if (!size) return "";
  const metres = unit === "mm" && Math.max(...size) >= 1000;
  const sides = size.map((side) => number(metres ? side / 1000 : side)).join(" × ");
  return unit ? `${sides} ${metres ? "m" : unit}` : sides;
}

export function sizeLimits({ size, fits }) {
  const [low, high] = (size ?? []).map((end) => end && number(end));
  const longest = low && high ? `${low}–${high} mm` : low ? `≥ ${low} mm` : high && `≤ ${high} mm`;
  return [longest, fits && `fits ${fits.map(number).join(" × ")} mm`].filter(Boolean);
}

/** A heading, followed by the filters that the place has. */
export const filtered = (heading, place) => [heading, ...sizeLimits(place), place.folder && `in ${place.folder}`].filter(Boolean).join(", ");
