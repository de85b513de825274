// One sentence's card: the server's drawing, and the same facts as a table.
import { count, make } from "./dom.js";

const percent = (share) => `${Math.round(share * 100)}%`;
const label = (kind, name) => name && make("button", { type: "button", class: "tag", "data-kind": kind, "data-label": name }, name);

/** The drawing of each sentence in an SVG file from the server. */
export function drawingsIn(svg) {
  return [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("svg.sentence")];
}

export function card(sentence, drawing) {
  const heading = make("header", {}, make("p", { lang: "ko", class: "source" }, make("bdi", {}, sentence.text)));
  if (sentence.error) {
    return make("li", { class: "card" }, heading, make("p", { class: "notice" }, `Not parsed: ${sentence.error}`));
  }
  const frame = framed(sentence, drawing);
  const fit = make("button", { type: "button", class: "fit", "aria-pressed": "false" }, "Fit to width");
  fit.addEventListener("click", () => fit.setAttribute("aria-pressed", frame.classList.toggle("fitted")));
  new ResizeObserver(() => {
    fit.hidden = frame.scrollWidth <= frame.clientWidth && !frame.classList.contains("fitted");
  }).observe(frame);
  heading.append(make("div", { class: "aside" }, verdict(sentence), fit));

  const details = make("details", {}, make("summary", {}, "Word by word"));
  details.addEventListener("toggle", () => details.append(table(sentence)), { once: true });
  return make("li", { class: "card" }, heading, frame, details);
}

function verdict({ words, rounds, converged }) {
  if (!words.some((word) => "agreed" in word)) return null;
  const disputed = words.filter((word) => !word.agreed).length;
  if (!disputed) return make("span", { class: "verdict" }, "Both parsers agreed");
  const ending = converged ? `settled in ${count(rounds, "round")}` : `unsettled after ${count(rounds, "round")}`;
  return make("span", { class: "verdict disputed" }, `Disagreed on ${count(disputed, "head")}, ${ending}`);
}

function framed({ words }, drawing) {
  const attributes = { class: "drawing", lang: "ko", tabindex: "0", role: "img", "aria-label": "Dependency tree" };
  const frame = make("div", attributes, drawing);
  frame.style.setProperty("--natural", `${drawing.getAttribute("width")}px`);
  for (const arc of drawing.querySelectorAll(".arc")) {
    const word = words[arc.dataset.word - 1];
    arc.querySelector("[data-kind]").dataset.note = [
      `${word.form} → ${word.head ? words[word.head - 1].form : "root"}`,
      "confidence" in word && `${percent(word.confidence)} confident`,
      word.agreed === false && "the two parsers first disagreed",
    ]
      .filter(Boolean)
      .join(" · ");
  }
  drawing.addEventListener("pointerover", ({ target }) => spotlight(drawing, target.closest("[data-word]")));
  drawing.addEventListener("pointerleave", () => spotlight(drawing, null));
  return frame;
}

/** Fade all but the arc that is pointed at, or the arcs of the word that is. */
function spotlight(drawing, target) {
  const id = target?.dataset.word;
  for (const arc of drawing.querySelectorAll(".arc")) {
    const lit = !target || arc.dataset.word === id || (target.matches(".word") && arc.dataset.head === id);
    arc.classList.toggle("faded", !lit);
  }
}

function table({ words, entities }) {
  const within = (word) => entities.filter(({ start, end }) => start < word.end && word.start < end);
  const columns = {
    Word: (word, place) => [make("small", {}, place + 1), make("bdi", {}, word.form)],
    Relation: (word) => label("relation", word.deprel),
    Head: ({ head }) => (head ? [make("small", {}, head), make("bdi", {}, words[head - 1].form)] : head === 0 && "root"),
    Confidence: (word) => "confidence" in word && percent(word.confidence) + (word.agreed === false ? ", disputed" : ""),
    UPOS: (word) => label("upos", word.upos),
    Entity: (word) => within(word).map((entity) => label("entity", entity.label)),
    Morphemes: (word) => (word.morphemes ?? []).flatMap(({ form, tag }) => [make("bdi", {}, form), label("morpheme", tag)]),
  };
  const filled = Object.entries(columns)
    .map(([title, cell]) => [title, words.map((word, place) => make("td", {}, cell(word, place)))])
    .filter(([, cells]) => cells.some((cell) => cell.hasChildNodes()));
  const rows = words.map((word, place) =>
    make("tr", word.agreed === false ? { class: "disputed" } : {}, filled.map(([, cells]) => cells[place])),
  );
  const head = make("thead", {}, make("tr", {}, filled.map(([title]) => make("th", { scope: "col" }, title))));
  return make("div", { class: "table" }, make("table", {}, head, make("tbody", { lang: "ko" }, rows)));
}
