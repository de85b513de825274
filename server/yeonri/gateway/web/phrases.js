// A sentence's predicates, each with what belongs to it, and its noun phrases.
import { make, tag } from "./dom.js";

const ROLES = ["topic", "subject", "object", "complement", "adverbials", "modifies"];

const written = ({ text }) => make("bdi", { lang: "ko" }, text);

function predicate(found) {
  const verb = make(
    "span",
    { class: "verb" },
    make("strong", { lang: "ko", title: found.text }, found.lemma),
    tag("mood", found.mood),
    found.asserted ? tag("predicate", "asserted", "asserted", "asserted") : tag("predicate", "asserted", "not asserted", "doubted"),
    found.negated && tag("predicate", "negated", "negated", "negated"),
  );
  const roles = ROLES.map((role) =>
    [found[role] ?? []].flat().map((phrase) => {
      const name = tag("predicate", role, role === "adverbials" ? "adverbial" : role, `role ${role}`);
      // Only an adverbial needs its particle to be understood: 서울에서 is not 서울로.
      const particle = role === "adverbials" && phrase.particle && make("small", { lang: "ko" }, phrase.particle);
      return make("span", {}, name, written(phrase), particle);
    }),
  );
  return make("li", {}, verb, roles);
}

/** Nothing if the sentence has none, or the server has no morphemes to find them with. */
export function phrases({ predicates = [], noun_phrases: nouns = [] }) {
  const list = (title, look, items) => items.length > 0 && [make("h3", {}, title), make("ul", { class: look }, items)];
  const lists = [
    list("Predicates", "predicates", predicates.map(predicate)),
    list("Noun phrases", "nouns", nouns.map((phrase) => make("li", {}, written(phrase)))),
  ];
  return lists.some(Boolean) && make("div", { class: "phrases" }, lists);
}
