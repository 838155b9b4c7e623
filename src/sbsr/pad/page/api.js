// Calls to the server. Addresses are relative, so that the pad works wherever it is mounted.

export const address = (route, parameters = {}) => `api/${route}?${new URLSearchParams(parameters)}`;

/** Fetch, turning every failure into an Error whose message can be shown. */
export async function call(url, options) {
  let response;
  try {
    response = await fetch(url, options);
  } catch {
    throw new Error("The server does not answer. Is “sbsr serve” still running?");
  }
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `The server answered ${response.status} ${response.statusText}.`);
}

export const get = async (route) => (await call(address(route))).json();

export async function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(address(route), { method: "POST", headers, body: JSON.stringify(body) })).json();
}

export async function searchFile(file, k) {
  return (await call(address("search/file", { name: file.name, k }), { method: "POST", body: file })).json();
}
