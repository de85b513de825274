// What labels mean: a list under the results, and a tip on anything that has data-kind and data-label.
import { byId, make } from "./dom.js";

const KINDS = {
  relation: "Relations",
  entity: "Entities",
  mood: "Moods",
  predicate: "Predicates",
  upos: "Parts of speech",
  morpheme: "Morphemes",
};
const file = await (await fetch("static/glossary.json")).json();
const glossary = Object.entries(file).flatMap(([kind, entries]) =>
  Object.entries(entries).map(([label, [korean, english, example]]) => ({ kind, label, korean, english, example })),
);
let inResults = new Set();

const meaning = ({ korean, english, example }) => [
  make("span", { lang: "ko", class: "korean" }, korean),
  make("span", { class: "english" }, english),
  example && make("span", { lang: "ko", class: "example" }, example),
];

/** List the labels that these sentences use. */
export function listLabels(sentences) {
  const words = sentences.flatMap((sentence) => sentence.words);
  const predicates = sentences.flatMap((sentence) => sentence.predicates ?? []);
  inResults = new Set([
    ...predicates.flatMap(({ mood }) => [`mood ${mood}`, "predicate asserted", "predicate negated"]),
    ...words.flatMap((word) => [`relation ${word.deprel}`, `upos ${word.upos}`]),
    ...words.flatMap((word) => (word.morphemes ?? []).map(({ tag }) => `morpheme ${tag}`)),
    ...sentences.flatMap((sentence) => sentence.entities.map(({ label }) => `entity ${label}`)),
  ]);
  showList();
}

/** Without what people type in several ways: 주격조사 is 주격 조사, and "np sbj" is NP_SBJ. */
const plain = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s_-]/g, "");

function showList() {
  const query = plain(byId("search").value);
  const wanted = glossary.filter(({ kind, label, korean, english }) =>
    query ? [label, korean, english].some((text) => plain(text).includes(query)) : inResults.has(`${kind} ${label}`),
  );
  const groups = Object.entries(KINDS).map(([kind, title]) => {
    const rows = wanted
      .filter((entry) => entry.kind === kind)
      .map((entry) => make("div", {}, make("dt", {}, entry.label), make("dd", {}, meaning(entry))));
    return rows.length > 0 && make("section", {}, make("h3", {}, title), make("dl", {}, rows));
  });
  const empty = query ? "No label matches." : "The labels of a parse appear here.";
  byId("labels").replaceChildren(...(wanted.length ? groups.filter(Boolean) : [make("p", {}, empty)]));
}

function showTip({ target }) {
  const tip = byId("tip");
  const anchor = target.closest?.("[data-kind]");
  tip.hidden = !anchor;
  if (!anchor) return;
  const { kind, label, note } = anchor.dataset;
  const entry = glossary.find((each) => each.kind === kind && each.label === label);
  const lines = entry ? meaning(entry) : [make("span", {}, "A label from this server's own model or user dictionary")];
  tip.replaceChildren(make("div", {}, make("strong", {}, label), lines, note && make("span", { class: "note" }, note)));
  const box = anchor.getBoundingClientRect();
  const centred = box.left + box.width / 2 - tip.offsetWidth / 2;
  const above = box.top - tip.offsetHeight - 8;
  const left = Math.max(8, Math.min(centred, document.documentElement.clientWidth - tip.offsetWidth - 8));
  tip.style.translate = `${Math.round(left + scrollX)}px ${Math.round((above > 8 ? above : box.bottom + 8) + scrollY)}px`;
}

for (const event of ["pointerover", "focusin", "click"]) document.addEventListener(event, showTip);
document.addEventListener("keydown", ({ key }) => key === "Escape" && (byId("tip").hidden = true));
byId("search").addEventListener("input", showList);
showList();
