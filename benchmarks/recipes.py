"""The runs of docs/recipes.md: train each with `yeonri train`, then score it once on its test file.

    python benchmarks/recipes.py DATA OUT [NAME...] [--device cuda] [--dry-run]

DATA holds the corpora under the names in `FILES`. A model that OUT already has is not trained again. Some
runs take the vocabulary of an earlier one: `lstm-dual-kaist`, `crf-full-0` or `krongbert`.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import yeonri
from yeonri.formats.corpora import read_corpus
from yeonri.training.evaluation import raw_spans

FILES = (
    *(f"ud-kaist-{part}.conllu" for part in ("train", "dev", "test")),
    *("klue-dp-train.tsv", "klue-dp-test.tsv", "contest-2016-ner-train.txt", "contest-2016-ner-dev.txt"),
    "wikipedia.txt",
)
HELD_OUT = {
    "klue-dp-train.tsv": ("klue.tsv", 10),
    "contest-2016-ner-train.txt": ("contest.txt", 7),
    "wikipedia.txt": ("wikipedia.txt", 50),
}
"""These have no dev file, so every nth sentence or article becomes one."""


class Run(NamedTuple):
    arguments: str
    settings: str
    test: str = ""
    on_gpu: bool = True
    scaled_down: str = ""
    """Further settings for a CPU."""

    def command(self, name: str, device: str) -> list[str]:
        changes = f"{self.settings} {self.scaled_down if device == 'cpu' else ''}".split()
        values = dict(change.split("=") for change in changes)
        settings = [part for key, value in values.items() for part in ("--set", f"{key}={value}")]
        return [
            "train",
            *self.arguments.split(),
            *settings,
            "--device",
            device if self.on_gpu else "cpu",
            "--out",
            name,
        ]


KAIST, KAIST_TEST = "--train ud-kaist-train.conllu --dev ud-kaist-dev.conllu", "ud-kaist-test.conllu"
KLUE, KLUE_TEST = "--train train-klue.tsv --dev dev-klue.tsv", "klue-dp-test.tsv"
CONTEST, CONTEST_TEST = "--train train-contest.txt --dev dev-contest.txt", "contest-2016-ner-dev.txt"
TEXT, VECTORS = "--text wikipedia.txt --set featuriser.vector_epochs=10", "--vocabulary lstm-dual-kaist"
PRETRAINING = "krongbert --train train-wikipedia.txt --dev dev-wikipedia.txt"
SMALL = "network.width=256 network.layers=4 network.heads=4 network.feed_forward=1024 training.learning_rate=1.5e-3"
ENCODER_ONLY = (
    "network.morpheme_width=0 network.tag_width=0 network.layers=1 network.width=256 network.arc=256 "
    "training.encoder_learning_rate=3e-4 training.batch_words=800 training.epochs=20 export.steps=[] "
    "export.paper_steps=[]"
)
SMALL_LSTM = (
    "network.width=128 network.layers=2 network.composer_width=64 network.arc=128 network.relation=64 "
    "training.batch_words=600 training.learning_rate=4e-3"
)
SHORT_BERT = (
    "network.dropout=0.2 training.learning_rate=1.5e-3 training.encoder_learning_rate=5e-5 training.cpu_bfloat16=true "
    "training.checkpoint_seconds=1800"
)
TINY = (
    "network.width=96 network.layers=2 network.feed_forward=384 network.dropout=0 training.batch_words=2000 "
    "training.learning_rate=2e-3 training.cpu_bfloat16=true"
)
TINY_PARSER = (
    "network.width=96 network.arc=96 training.epochs=12 training.learning_rate=4e-3 training.encoder_learning_rate=1e-3"
)
NO_SYLLABLES = "network.syllable_vectors=none network.distribution=false"
ABLATION = {
    "full": "",
    "random": f"network.morpheme_vectors=random network.tag_vectors=none {NO_SYLLABLES}",
    "pretrain": f"network.tag_vectors=none {NO_SYLLABLES}",
    "one-hot": f"network.tag_vectors=one-hot {NO_SYLLABLES}",
    "pos": NO_SYLLABLES,
    "syllables-random": "network.syllable_vectors=random network.distribution=false",
    "syllables-pretrain": "network.distribution=false",
    "distribution": "network.syllable_vectors=none",
}
SEEDS = (0, 1)


def _entity_run(variant: str, seed: int) -> Run:
    vocabulary = "" if variant == "random" else TEXT if (variant, seed) == ("full", 0) else "--vocabulary crf-full-0"
    return Run(f"lstm-crf {CONTEST} {vocabulary}", f"{ABLATION[variant]} training.seed={seed}", CONTEST_TEST, False)


def _pretraining_run(options: str, settings: str, scaled_down: str = "training.epochs=3.5") -> Run:
    return Run(f"{PRETRAINING} {options}", f"{SMALL} {settings}", scaled_down=f"{TINY} {scaled_down}")


RUNS = {
    "lstm-dual-kaist": Run(
        f"lstm-dual {KAIST} {TEXT}", "training.epochs=30", KAIST_TEST, scaled_down=f"{SMALL_LSTM} training.epochs=24"
    ),
    "bert-dual-kaist": Run(
        f"bert-dual {KAIST} {TEXT}", "", KAIST_TEST, scaled_down=f"{SHORT_BERT} training.epochs=3.5"
    ),
    "lstm-dual-klue": Run(
        f"lstm-dual {KLUE} {VECTORS}",
        "training.batch_words=1000",
        KLUE_TEST,
        scaled_down=f"{SMALL_LSTM} network.width=256 network.layers=3 training.epochs=80",
    ),
    "bert-dual-klue": Run(
        f"bert-dual {KLUE} {VECTORS}",
        "training.batch_words=800 training.epochs=30",
        KLUE_TEST,
        scaled_down=f"{SHORT_BERT} training.batch_words=600 training.epochs=7",
    ),
    "arc-standard-kaist": Run(f"arc-standard {KAIST} {TEXT}", "", KAIST_TEST, False),
    **{f"crf-{variant}-{seed}": _entity_run(variant, seed) for seed in SEEDS for variant in ABLATION},
    "krongbert": _pretraining_run("", "training.epochs=10"),
    "krongbert-plain": _pretraining_run(
        "--vocabulary krongbert", "training.epochs=10 network.morpheme_embedding=false"
    ),
    "krongbert-untrained": _pretraining_run("--vocabulary krongbert", "training.sentences=1", ""),  # at a rate of 0
    **{
        f"{encoder}-klue": Run(
            f"bert-dual {KLUE}",
            f"featuriser.encoder={encoder} {ENCODER_ONLY}",
            KLUE_TEST,
            scaled_down=TINY_PARSER,
        )
        for encoder in ("krongbert", "krongbert-plain", "krongbert-untrained")
    },
}


def lay_out(data: Path, out: Path) -> None:
    """Copy the corpora into `out`, and divide those that have no dev file."""
    out.mkdir(parents=True, exist_ok=True)
    for name in (name for name in FILES if (data / name).exists() and not (out / name).exists()):
        if name in HELD_OUT:
            divided, every = HELD_OUT[name]
            blocks = re.split(r"\n\n+", (data / name).read_text(encoding="utf-8-sig").strip())
            for part in ("train", "dev"):
                chosen = (block for at, block in enumerate(blocks, 1) if (at % every == 0) == (part == "dev"))
                (out / f"{part}-{divided}").write_text("\n\n".join(chosen) + "\n\n", encoding="utf-8")
        shutil.copyfile(data / name, out / name)


def speed(model: Path, corpus: Path) -> dict[str, int]:
    """Sentences a CPU second on one core, from raw sentences: in all, and after featurising, which runs Kiwi."""
    parser = yeonri.load(model, morphemes=False, threads=1)
    pipeline, spans = parser.pipeline, raw_spans(read_corpus(corpus))
    parser.parse_batch(spans[:100], parser.options)
    preparing = parsing = 0.0
    for first in range(100, len(spans), 500):
        started = time.process_time()
        prepared = pipeline.prepare(spans[first : first + 500], parser.options)
        halfway = time.process_time()
        pipeline.decode(prepared, parser.encoder.encode(prepared.batches))
        preparing, parsing = preparing + halfway - started, parsing + time.process_time() - halfway
    return {"in_all": round(len(spans[100:]) / (preparing + parsing)), "after_kiwi": round(len(spans[100:]) / parsing)}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("data", type=Path)
    arguments.add_argument("out", type=Path)
    arguments.add_argument("names", nargs="*", help="The starts of the runs' names. The default is all of them.")
    arguments.add_argument("--device", default="cpu")
    arguments.add_argument("--dry-run", action="store_true", help="Only print the training commands.")
    options = arguments.parse_args()
    program = [sys.executable, "-m", "yeonri"]
    for name, run in RUNS.items():
        if not name.startswith(tuple(options.names or [""])):
            continue
        command = run.command(name, options.device)
        print("$ yeonri", shlex.join(command), flush=True)
        if options.dry_run:
            continue
        lay_out(options.data, options.out)
        if not (options.out / name).exists():
            before = os.times()
            subprocess.run([*program, *command], cwd=options.out, check=True)
            after = os.times()
            spent = after.children_user + after.children_system - before.children_user - before.children_system
            print(json.dumps({"run": name, "cpu_minutes": round(spent / 60, 1)}), flush=True)
        if run.test:
            dual = "-dual" in command[1]
            decoders = [f"--decoder={kind}" for kind in ("graph", "transition", "dual", "dual-paper") if dual]
            scoring = [*program, "evaluate", run.test, "--model", name, *decoders, "--json"]
            result = subprocess.run(scoring, cwd=options.out, check=True, stdout=subprocess.PIPE)
            rates = speed(options.out / name, options.out / run.test)
            print(json.dumps({"run": name, **json.loads(result.stdout), "speed": rates}), flush=True)


if __name__ == "__main__":
    main()
