"""How much of what the starting model knew a fine-tuned one has kept."""

from collections.abc import Sequence
from pathlib import Path

from yeonri.model import Manifest, Model
from yeonri.nn.network import Network
from yeonri.training.data.rehearsal import completed, held_out_sentences
from yeonri.training.dev import DevSet, Encoded, Scores


def retention(base: Model, network: Network, manifest: Manifest, folder: Path, new_mentions: Sequence[str]) -> Scores:
    """Each old layer's scores, with the starting model's answers as gold. A type that was dropped scores 0."""
    rows: Scores = {}
    entities: Scores = {}
    for scheme in base.manifest.schemes:
        types = [] if entities else base.manifest.entity_labels
        sentences = held_out_sentences(new_mentions)
        examples = list(completed(base, sentences, scheme.name, trees=bool(scheme.relations), types=types))
        if not examples:
            break
        scores = Encoded(DevSet(scheme.name, scheme.name, examples), network, manifest, folder).report("graph").scores
        if "las" in scores:
            rows[f"{scheme.name} trees"] = {name: scores[name] for name in ("uas", "las")}
        if "entity_types" in scores:
            entities["entity F1"] = {"all": scores["entity_micro_f1"], **scores["entity_types"]}
    return rows | entities
