import { KeyNeeded, describeModel, parse, useKey } from "./api.js";
import { byId, count, make } from "./dom.js";
import { listLabels } from "./glossary.js";
import { card, drawingsIn } from "./sentence.js";

const PAGE = 20;
const TYPING_PAUSE_MS = 300;
const CHOICES = {
  sejong: ["Sejong", "One word between spaces, with its head to the right"],
  ud: ["UD", "Universal Dependencies, with the Kaist treebank's conventions"],
  dual: ["Dual", "Both parsers, reconciled by dual decomposition"],
  graph: ["Graph", "The graph parser alone"],
  transition: ["Transition", "The transition parser alone"],
  "dual-paper": ["Paper's rule", "Dual decomposition with the paper's own update"],
  auto: ["Find", "Find where sentences end"],
  lines: ["One a line", "Take each line as one sentence"],
};

const composer = byId("composer");
let model = null;
let shown = null; // the request on display, and its results
let running = new AbortController();
let timer = 0;

function offer(name, values) {
  const segments = values.map((value, place) => {
    const [text, title] = Object.hasOwn(CHOICES, value) ? CHOICES[value] : [value, ""];
    const input = make("input", { type: "radio", name, value, ...(place === 0 && { checked: "" }) });
    return make("label", { title }, input, make("span", {}, text));
  });
  byId(name).replaceChildren(...segments);
}

function report(error) {
  byId("error").textContent = error?.message ?? "";
  byId("error").hidden = !error?.message;
  byId("key-form").hidden = !(error instanceof KeyNeeded);
  if (error instanceof KeyNeeded) byId("key").select();
}

/** Parse what is in the box. A newer call cancels an older one, so a slow answer never replaces a newer one. */
async function refresh() {
  clearTimeout(timer);
  running.abort();
  const { signal } = (running = new AbortController());
  byId("results").ariaBusy = "true";
  try {
    const results = await fetchResults(signal);
    if (signal.aborted) return;
    show(results);
    report(null);
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    report(error);
  }
  byId("results").ariaBusy = "false";
}

async function fetchResults(signal) {
  if (!model) {
    model = await describeModel();
    offer("scheme", model.schemes);
    offer("decoder", model.decoders);
    offer("split", ["auto", "lines"]);
  }
  const request = { ...Object.fromEntries(new FormData(composer)), text: byId("text").value, layers: model.layers };
  if (!request.text.trim()) return null;
  const { sentences } = await (await parse(request, "json", signal)).json();
  const svg = await (await parse(request, "svg", signal)).text();
  return { request, sentences, svg, drawings: drawingsIn(svg) };
}

function show(results) {
  shown = results;
  const sentences = results?.sentences ?? [];
  const total = (field) => sentences.reduce((sum, sentence) => sum + sentence[field].length, 0);
  byId("results").hidden = !results;
  byId("tip").hidden = true;
  byId("summary").textContent = [
    count(sentences.length, "sentence"),
    count(total("words"), "word"),
    count(total("entities"), "entity", "entities"),
  ].join(" · ");
  byId("sentences").replaceChildren();
  listLabels(sentences);
  if (results) showMore();
}

function showMore() {
  const list = byId("sentences");
  const first = list.children.length;
  list.append(...shown.sentences.slice(first, first + PAGE).map((each, at) => card(each, shown.drawings[first + at])));
  const left = shown.sentences.length - list.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `Show more (${left.toLocaleString("en")} left)`;
}

async function download(format) {
  try {
    const file = format === "svg" ? shown.svg : await (await parse(shown.request, format)).blob();
    const href = URL.createObjectURL(new Blob([file], { type: "application/octet-stream" }));
    make("a", { href, download: `yeonri.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    report(error);
  }
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  refresh();
});
composer.addEventListener("input", ({ target }) => {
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
byId("more").addEventListener("click", showMore);
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    byId("text").value = button.dataset.example;
    refresh();
  });
}
for (const button of document.querySelectorAll("[data-format]")) {
  button.addEventListener("click", () => download(button.dataset.format));
}
refresh();
