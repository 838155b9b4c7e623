// Files that are searched with. Each is read once and held, so a later change on the disk cannot spoil the search.

const FILES_KEPT = 5; // Each may be as large as the upload limit.

const held = new Map();

export const heldFile = (key) => held.get(key);

export function hold(file) {
  const key = Math.random().toString(36).slice(2);
  held.set(key, file);
  if (held.size > FILES_KEPT) held.delete(held.keys().next().value);
  return key;
}

const unreadable = (file) => new Error(`${file.name} has changed or cannot be read. Choose it again.`);

export function dataUrl(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(unreadable(file));
    reader.readAsDataURL(file);
  });
}

/** A copy of a file in memory. A glTF file takes in those of the `others` that are its buffers. */
export async function selfContained(file, others) {
  const bytes = await file.arrayBuffer().catch(() => Promise.reject(unreadable(file)));
  const scene = /\.gltf$/i.test(file.name) && (await new Response(bytes).json().catch(() => null));
  const external = Array.isArray(scene?.buffers)
    ? scene.buffers.filter((buffer) => /^(?!data:)./.test(buffer?.uri ?? ""))
    : [];
  for (const buffer of external) {
    const name = baseName(String(buffer.uri));
    const companion = others.find((other) => other.name.normalize() === name.normalize());
    if (!companion) throw new Error(`${file.name} keeps its shape in ${name}. Drop or choose both files at once.`);
    buffer.uri = await dataUrl(companion);
  }
  return new File([external.length ? JSON.stringify(scene) : bytes], file.name);
}

function baseName(uri) {
  const name = uri.split(/[\\/]/).at(-1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name; // Some exporters leave a % unescaped.
  }
}
