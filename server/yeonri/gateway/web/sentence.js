// One sentence's card: the server's drawing, its phrases, and each word's facts as a table.
import { count, make, tag } from "./dom.js";
import { phrases } from "./phrases.js";

const QUOTED_CHARACTERS = 120;
const percent = (share) => `${Math.round(share * 100)}%`;

/** The drawing of each sentence in an SVG file from the server. */
export function drawingsIn(svg) {
  return [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("svg.sentence")];
}

const source = (text) => make("header", {}, make("p", { lang: "ko", class: "source" }, make("bdi", {}, text)));

export function card(sentence, drawing) {
  const item = make("li", { class: "card", tabindex: "-1" });
  item.append(...(sentence.error ? refusal(sentence) : analysis(sentence, drawing)).filter(Boolean));
  return item;
}

function refusal({ text, error }) {
  const characters = [...text];
  const opening = characters.slice(0, QUOTED_CHARACTERS).join("") + (characters.length > QUOTED_CHARACTERS ? "…" : "");
  const advice = error.includes("limit") ? " Break it into shorter sentences or lines." : "";
  return [source(opening), make("p", { class: "notice" }, `Not parsed: ${error}.${advice}`)];
}

function analysis(sentence, drawing) {
  const frame = framed(sentence, drawing);
  const fit = make("button", { type: "button", class: "fit", "aria-pressed": "false" }, "Fit to width");
  fit.addEventListener("click", () => fit.setAttribute("aria-pressed", frame.classList.toggle("fitted")));
  new ResizeObserver(() => {
    fit.hidden = frame.scrollWidth <= frame.clientWidth && !frame.classList.contains("fitted");
  }).observe(frame);
  const heading = source(sentence.text);
  heading.append(make("div", { class: "aside" }, verdict(sentence), fit));

  const details = make("details", {}, make("summary", {}, "Word by word"));
  details.addEventListener("toggle", () => details.append(withSigns(table(sentence))), { once: true });
  return [heading, withSigns(frame), phrases(sentence), details];
}

/** A frame that scrolls sideways, under a button for each side that has more. Phones show no scroll bar. */
function withSigns(frame) {
  const sign = (way, text) => {
    const button = make("button", { type: "button", tabindex: "-1" }, text);
    button.addEventListener("click", () => frame.scrollBy({ left: way * 0.8 * frame.clientWidth, behavior: "smooth" }));
    return button;
  };
  const [back, on] = [sign(-1, "← More"), sign(1, "More →")];
  const signs = make("div", { class: "signs", hidden: "" }, back, on);
  const update = () => {
    back.hidden = frame.scrollLeft < 2;
    on.hidden = frame.scrollLeft + frame.clientWidth > frame.scrollWidth - 2;
    signs.hidden = back.hidden && on.hidden;
  };
  frame.addEventListener("scroll", update);
  new ResizeObserver(update).observe(frame);
  return make("div", {}, signs, frame);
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
      asDrawn(word, words),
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

/** The arc's two ends in the order of the text, with the arrow at the dependent. */
function asDrawn(word, words) {
  const head = words[word.head - 1];
  return head?.start > word.start ? `${word.form} ← ${head.form}` : `${head?.form ?? "root"} → ${word.form}`;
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
    Relation: (word) => tag("relation", word.deprel),
    Head: ({ head }) => (head ? [make("small", {}, head), make("bdi", {}, words[head - 1].form)] : head === 0 && "root"),
    Confidence: (word) => "confidence" in word && percent(word.confidence) + (word.agreed === false ? ", disputed" : ""),
    UPOS: (word) => tag("upos", word.upos),
    Entity: (word) => within(word).map((entity) => [make("bdi", {}, entity.text), tag("entity", entity.label)]),
    Morphemes: (word) => (word.morphemes ?? []).map((each) => [make("bdi", {}, each.form), tag("morpheme", each.tag)]),
  };
  const filled = Object.entries(columns)
    .map(([title, cell]) => [title, words.map((word, place) => make("td", {}, cell(word, place)))])
    .filter(([, cells]) => cells.some((cell) => cell.hasChildNodes()));
  const rows = words.map((word, place) =>
    make("tr", word.agreed === false ? { class: "disputed" } : {}, filled.map(([, cells]) => cells[place])),
  );
  const head = make("thead", {}, make("tr", {}, filled.map(([title]) => make("th", { scope: "col" }, title))));
  return make("div", { class: "table", tabindex: "0" }, make("table", {}, head, make("tbody", { lang: "ko" }, rows)));
}
