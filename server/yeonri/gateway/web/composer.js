// The text box, its examples and its switches.
import { byId, make } from "./dom.js";

const CHOICES = {
  sejong: ["Sejong", "Words with their particles and punctuation, each with its head to the right"],
  ud: ["UD", "Universal Dependencies, with the Kaist treebank's conventions"],
  dual: ["Dual", "Both parsers, reconciled by dual decomposition"],
  graph: ["Graph", "The graph parser alone"],
  transition: ["Transition", "The transition parser alone"],
  "dual-paper": ["Paper's rule", "Dual decomposition with the paper's own update"],
  auto: ["Find", "Find where sentences end"],
  lines: ["One a line", "Take each line as one sentence"],
  repair: ["Repair", "Parse words that are run together, as in 가격이싸고, as the words they are"],
  keep: ["As typed", "Cut words only where the text has spaces"],
};

const box = byId("text");
const examples = [...document.querySelectorAll("[data-example]")];
let typed = ""; // the last text that was not an example

/** What the form asks for now. */
export const wanted = () => ({ ...Object.fromEntries(new FormData(byId("composer"))), text: box.value.toWellFormed() });

/** Show the switches that this server has. One that is already right is left alone, and so keeps the focus. */
export function offer({ schemes, decoders, spacings }) {
  const chosen = wanted();
  for (const [name, values] of Object.entries({ scheme: schemes, decoder: decoders, split: ["auto", "lines"], spacing: spacings })) {
    if (JSON.stringify([...byId(name).querySelectorAll("input")].map(({ value }) => value)) === JSON.stringify(values)) continue;
    const checked = values.includes(chosen[name]) ? chosen[name] : values[0];
    const segments = values.map((value) => {
      const [text, title] = Object.hasOwn(CHOICES, value) ? CHOICES[value] : [value, ""];
      const input = make("input", { type: "radio", name, value, ...(value === checked && { checked: "" }) });
      return make("label", { title }, input, make("span", {}, text));
    });
    byId(name).replaceChildren(...segments);
  }
}

/** Replace the text as typing would, so that Ctrl+Z undoes it. Setting `value` would empty the browser's history. */
function replaceText(text) {
  box.focus();
  box.select();
  document.execCommand("insertText", false, text);
  if (matchMedia("(pointer: coarse)").matches) box.blur(); // or a keyboard would cover the results
}

/** This tab's own storage, which outlasts a reload but not the tab. A browser may refuse it. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

function remember() {
  const isExample = examples.some(({ dataset }) => dataset.example === box.value);
  if (!isExample) typed = box.value === box.defaultValue ? "" : box.value;
  byId("restore").hidden = !isExample || !typed.trim();
  withStorage((storage) => storage.setItem("text", box.value));
}

box.value = withStorage((storage) => storage.getItem("text")) ?? box.value;
remember();
box.addEventListener("input", remember);
byId("restore").addEventListener("click", () => replaceText(typed));
for (const button of examples) button.addEventListener("click", () => replaceText(button.dataset.example));
