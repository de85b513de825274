import { KeyNeeded, describeModel, parse, useKey } from "./api.js";
import { offer, wanted } from "./composer.js";
import { byId, count, make } from "./dom.js";
import { listLabels } from "./glossary.js";
import { card, drawingsIn } from "./sentence.js";

const PAGE = 20;
const TYPING_PAUSE_MS = 300;
const SLOW_MS = 3000;
const SLOW = "The server is slow to answer. Still waiting…";

const composer = byId("composer");
const downloads = document.querySelectorAll("[data-format]");
let shown = null; // the request on display, and its results
let running = new AbortController();
let timer = 0;

function say(id, message = "") {
  byId(id).textContent = message;
  byId(id).hidden = !message;
}

/** The cursor goes to the key box only from nowhere, never from what someone is typing or pressing. */
function report(error) {
  say("error", error.message);
  if (!(error instanceof KeyNeeded)) return;
  byId("key-form").hidden = false;
  if (document.activeElement === document.body || byId("key-form").contains(document.activeElement)) byId("key").select();
}

/** Results may be saved only while they are what the form asks for. */
function checkCurrent() {
  const current = JSON.stringify(shown?.request) === JSON.stringify(wanted());
  for (const button of downloads) button.disabled = !current;
  return current;
}

/** Wait for the server, and say so if that takes long. */
async function waitFor(answer) {
  const slow = setTimeout(() => {
    say("note", SLOW);
    byId("stale").hidden = checkCurrent();
  }, SLOW_MS);
  try {
    return await answer;
  } finally {
    clearTimeout(slow);
  }
}

/** Parse what is in the box. A newer call cancels an older one, and a failure leaves the last results in place. */
async function refresh() {
  clearTimeout(timer);
  running.abort();
  const { signal } = (running = new AbortController());
  byId("results").ariaBusy = "true";
  try {
    const results = await waitFor(fetchResults(signal));
    if (signal.aborted) return;
    show(results);
    say("error");
  } catch (error) {
    if (signal.aborted) return;
    report(error);
  }
  say("note");
  byId("stale").hidden = checkCurrent();
  byId("results").ariaBusy = "false";
}

async function fetchResults(signal) {
  const model = await describeModel(signal); // each time, since the server may have restarted with other settings
  offer(model);
  const request = wanted();
  if (!request.text.trim()) return null;
  const [length, limit] = [[...request.text].length, model.limits.drawing_characters];
  if (length > limit) {
    throw new Error(
      `This page takes up to ${count(limit, "character")}, and the text has ${length.toLocaleString("en")}. ` +
        "Shorten it, or save it as a file for the command “yeonri parse”, which has no such limit.",
    );
  }
  const [json, svg] = await Promise.all([
    parse({ ...request, layers: [...model.layers, ...model.derived_layers] }, signal),
    parse({ ...request, format: "svg" }, signal),
  ]);
  return { request, sentences: JSON.parse(json).sentences, svg, drawings: drawingsIn(svg) };
}

function show(results) {
  shown = results;
  const sentences = results?.sentences ?? [];
  const total = (field) => sentences.reduce((sum, sentence) => sum + sentence[field].length, 0);
  const refused = sentences.filter(({ error }) => error).length;
  byId("results").hidden = !results;
  byId("tip").hidden = true;
  byId("summary").textContent = [
    count(sentences.length, "sentence") + (refused ? ` (${refused.toLocaleString("en")} not parsed)` : ""),
    count(total("words"), "word"),
    count(total("entities"), "entity", "entities"),
  ].join(" · ");
  byId("sentences").replaceChildren();
  listLabels(sentences);
  if (!results) return;
  showMore();
  if (byId("key-form").contains(document.activeElement)) byId("text").focus();
  byId("key-form").hidden = true;
}

/** Add the next cards, and return the first of them. */
function showMore() {
  const list = byId("sentences");
  const first = list.children.length;
  list.append(...shown.sentences.slice(first, first + PAGE).map((each, at) => card(each, shown.drawings[first + at])));
  const left = shown.sentences.length - list.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
  return list.children[first];
}

async function download(format) {
  const { request, sentences, svg } = shown;
  const refused = format === "svg" ? 0 : sentences.filter(({ error }) => error).length;
  try {
    const file = format === "svg" ? svg : await waitFor(parse({ ...request, format, skip_refused: true }));
    const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    make("a", { href, download: `yeonri.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    say("error");
    say("note", refused ? `The file leaves out ${count(refused, "sentence")} that could not be parsed.` : "");
  } catch (error) {
    say("note");
    report(error);
  }
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  refresh();
});
composer.addEventListener("input", ({ target }) => {
  checkCurrent();
  clearTimeout(timer);
  timer = setTimeout(refresh, target.type === "radio" ? 0 : TYPING_PAUSE_MS);
});
composer.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) refresh();
});
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key").value);
  refresh();
});
byId("more").addEventListener("click", () => showMore().focus());
for (const button of downloads) button.addEventListener("click", () => download(button.dataset.format));
refresh();
