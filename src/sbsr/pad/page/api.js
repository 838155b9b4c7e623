// Calls to the server. Addresses are relative, so that the pad works wherever it is mounted.

export function outage() {
  return Object.assign(new Error("The server does not answer. Is “sbsr serve” still running?"), { outage: true });
}

/** The body of an answer, as "json", "blob" or "arrayBuffer". Any failure is an Error that can be shown. */
export async function call(url, as, options) {
  const lost = () => Promise.reject(outage());
  const response = await fetch(url, options).catch(lost);
  if (response.ok) return response[as]().catch(lost);
  const { detail } = await response.json().catch(() => ({}));
  if (!detail && response.status > 501) throw outage(); // A proxy answers for the server.
  throw new Error(detail ?? `The server answered ${response.status} ${response.statusText}.`);
}

const address = (route, parameters) => `api/${route}${parameters ? `?${new URLSearchParams(parameters)}` : ""}`;

export const get = (route, parameters) => call(address(route, parameters), "json");

export function post(route, body) {
  const headers = { "Content-Type": "application/json" };
  return call(address(route), "json", { method: "POST", headers, body: JSON.stringify(body) });
}

export function postFile(file, { k, ...options }) {
  const url = address("search/file", { name: file.name, k, options: JSON.stringify(options) });
  return call(url, "json", { method: "POST", body: file });
}
