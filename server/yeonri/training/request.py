"""What a training run is asked to do, and the work folder in which it can be interrupted and resumed."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from yeonri.errors import InputError
from yeonri.model import Model
from yeonri.training.data.survey import Corpus
from yeonri.training.loop import CHECKPOINT
from yeonri.training.recipe import Recipe

RUN = "run.json"


@dataclass(frozen=True, kw_only=True)
class Request:
    recipe: Recipe
    corpora: Sequence[Corpus]
    out: Path
    dev: Sequence[Corpus] = ()
    texts: Sequence[Path] = ()
    """Unlabelled text for the vocabulary and its vectors."""
    vocabulary: Path | None = None
    """A folder whose vocabulary is taken instead of learning one."""
    base: Model | None = None
    """The model to fine-tune."""
    only_my_types: bool = False
    """Whether the corpora's entity types replace the base model's, rather than join them."""
    device: str = "cpu"

    def __post_init__(self) -> None:
        if self.base and self.base.manifest.recipe != self.recipe.name:
            name = self.base.manifest.recipe
            raise InputError(f"the --init model is of the recipe {name}: fine-tune it with `yeonri train {name}`")
        if self.only_my_types and not self.base:
            raise InputError("--only-my-types needs --init: a new model has only its corpora's types anyway")
        if sum(map(bool, (self.base, self.vocabulary, self.texts))) > 1:
            raise InputError("--init, --vocabulary and --text each decide the vocabulary: give only one of them")
        for path in (*(corpus.path for corpus in (*self.corpora, *self.dev)), *self.texts):
            if not path.is_file():
                reason = "it is not a regular file" if path.exists() else "there is no such file"
                raise InputError(f"cannot read {path}: {reason}")

    def claim_work_folder(self) -> Path:
        """The folder beside `out`. Another run's checkpoint is neither continued nor thrown away."""
        work = self.out.resolve().with_name(f"{self.out.resolve().name}.work")
        if self.vocabulary and self.vocabulary.resolve().is_relative_to(work):
            raise InputError(f"{self.vocabulary} lies in this run's own work folder: copy it elsewhere")
        corpora = [*self.corpora, *map(Corpus, self.texts)]
        files = [
            (s.path.resolve(), s.scheme, s.repeats, s.path.stat().st_size, s.path.stat().st_mtime) for s in corpora
        ]
        start = self.base.manifest.content_hash if self.base else self.vocabulary and self.vocabulary.resolve()
        run = json.dumps([asdict(self.recipe), files, start, self.only_my_types], default=str, sort_keys=True)
        if (work / RUN).exists() and (work / RUN).read_text() == run:
            return work
        if (work / CHECKPOINT).exists() or (work.exists() and not (work / RUN).exists()):
            raise InputError(f"{work} holds other work: repeat the command that made it, delete it, or change --out")
        shutil.rmtree(work, ignore_errors=True)
        try:
            work.mkdir(parents=True)
        except OSError as error:
            raise InputError(f"cannot write {work}: {error.strerror}") from None
        (work / RUN).write_text(run)
        return work
