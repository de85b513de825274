export const byId = (id) => document.getElementById(id);

/** A new element. Children that are strings become text, never markup. */
export function make(name, attributes = {}, ...children) {
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const count = (number, noun, plural = `${noun}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

/** A label that the glossary explains when it is pointed at, tapped or focused. */
export const tag = (kind, label, text = label, look = "") =>
  label && make("button", { type: "button", class: `tag ${look}`, "data-kind": kind, "data-label": label }, text);
