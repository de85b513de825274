// The gateway's HTTP API. The key lives in this variable alone, so it is gone when the tab closes.
let key = "";

const PATIENCE_SECONDS = 30;
const REFUSALS = {
  413: "The text is longer than this server takes. Shorten it.",
  429: "The server is busy. Try again in a moment.",
  503: "The server is not ready. Try again in a moment.",
  504: "The server ran out of time. Try again, or shorten the text.",
};

export class KeyNeeded extends Error {}

export function useKey(value) {
  key = value.trim();
}

/** The whole answer as text. Any failure becomes an error whose message is for the person at the page. */
async function call(path, { signal, ...options }) {
  if (/[^ -~]/.test(key)) throw new KeyNeeded("An API key holds only ASCII characters.");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), PATIENCE_SECONDS * 1000);
  let response, body;
  try {
    response = await fetch(path, { ...options, headers, signal: AbortSignal.any([patience.signal, signal].filter(Boolean)) });
    body = await response.text();
  } catch {
    const how = patience.signal.aborted ? ` within ${PATIENCE_SECONDS} seconds` : "";
    throw new Error(`The server did not answer${how}. Check that it is running, then try again.`);
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return body;
  if (response.status === 401) throw new KeyNeeded(key ? "The server refused that key." : "");
  throw new Error(REFUSALS[response.status] ?? `The server refused: ${reason(body) ?? `status ${response.status}`}.`);
}

function reason(body) {
  try {
    return JSON.parse(body).error;
  } catch {
    return null; // a proxy's own page
  }
}

export const describeModel = async (signal) => JSON.parse(await call("v1/model", { signal }));

export const parse = (request, signal) =>
  call("v1/parse", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  });
