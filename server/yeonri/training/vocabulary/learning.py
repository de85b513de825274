"""A new model's vocabulary: learnt from its corpora and unlabelled text, or taken from another folder."""

import random
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from yeonri.errors import InputError
from yeonri.text.featurisers.windows import TOKENIZER
from yeonri.training.data.survey import Survey
from yeonri.training.data.texts import sample_text
from yeonri.training.request import Request
from yeonri.training.vocabulary import jamo as jamo_vocabulary
from yeonri.training.vocabulary import lexicon


class Sizes(NamedTuple):
    """The settings that follow from a vocabulary."""

    featuriser: dict[str, Any]
    network: dict[str, Any]


def write_vocabulary(request: Request, surveys: Sequence[Survey], folder: Path) -> Sizes:
    settings = request.recipe.featuriser
    folder.mkdir()
    sizes = _add_encoder(settings["encoder"], settings["window"], folder) if settings.get("encoder") else Sizes({}, {})
    learner = jamo_vocabulary if settings["kind"] == "jamo" else lexicon
    if request.vocabulary:
        copy_vocabulary(request.vocabulary, learner.FILES, folder)
    else:
        share = settings["sample"] / sum(found.sentences for found in surveys)
        wanted = ((found.sample, min(len(found.sample), int(share * found.sentences) + 1)) for found in surveys)
        texts = [text for sample, count in wanted for text in random.Random(0).sample(sample, count)]
        learner.learn(
            list(dict.fromkeys(texts + sample_text(request.texts, settings["sample"]))), request.recipe, folder
        )
    return Sizes(sizes.featuriser, sizes.network | learner.sizes(folder))


def copy_vocabulary(source: Path, names: Sequence[str], folder: Path) -> None:
    for name in names:
        if not (source / name).is_file():
            raise InputError(f"{source} has no {name}: --vocabulary takes a folder written by a recipe like this one")
        shutil.copyfile(source / name, folder / name)


def _add_encoder(name: str, window: int, folder: Path) -> Sizes:
    """Keep a Hugging Face encoder's tokenizer and configuration, so that the model needs neither it nor the Hub."""
    from transformers import AutoConfig, AutoTokenizer

    try:
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"cannot open the encoder {name!r}, as a folder or on the Hub: {reason}") from None
    if config.is_encoder_decoder or not getattr(tokenizer, "is_fast", False):
        raise InputError(f"{name!r} is not a plain encoder with a tokenizer that the `tokenizers` library can run")
    tokenizer.backend_tokenizer.save(str(folder / TOKENIZER), pretty=False)
    positions = getattr(config, "max_position_embeddings", window + 2) - 2  # RoBERTa's kin count from 2
    return Sizes({"window": min(window, positions, tokenizer.model_max_length)}, {"encoder": config.to_diff_dict()})
