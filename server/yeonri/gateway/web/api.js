// The gateway's HTTP API. The key lives in this variable alone, so it is gone when the tab closes.
let key = "";

export class KeyNeeded extends Error {}

export function useKey(value) {
  key = value.trim();
}

async function call(path, options = {}) {
  if (/[^ -~]/.test(key)) throw new KeyNeeded("An API key holds only ASCII characters.");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server did not answer. Check that it is running, then parse again.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new KeyNeeded(key ? "The server refused that key." : "");
  const body = await response.json().catch(() => ({}));
  throw new Error(body.error ?? `The server answered ${response.status} ${response.statusText}.`);
}

export const describeModel = async () => (await call("v1/model")).json();

export const parse = (request, format, signal) =>
  call("v1/parse", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ ...request, format }),
    signal,
  });
