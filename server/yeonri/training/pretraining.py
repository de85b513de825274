"""Pretraining KRongBERT on plain text, into a folder that Hugging Face's classes and `bert-dual` can open.

Its one table, `words`, has a row for each token of [CLS] A [SEP] B [SEP]: the token, and 1 in sentence B.
"""

import json
import shutil
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast, logging

from yeonri.errors import InputError
from yeonri.model import CARD
from yeonri.model.ragged import Ragged, offsets_of
from yeonri.nn.krongbert import Pretrainer, Settings
from yeonri.text.featurisers.windows import TOKENIZER
from yeonri.training.data.batches import Batches
from yeonri.training.data.prepare import CHUNK, VOCABULARY
from yeonri.training.data.store import INDEX, open_store, write_store
from yeonri.training.data.texts import counted, read_text, sample_text
from yeonri.training.dev import Scores
from yeonri.training.export.card import model_card
from yeonri.training.export.destination import CLASSES, check_destination, replacing
from yeonri.training.request import Request
from yeonri.training.run import check_device, fit_and_score
from yeonri.training.vocabulary import krongbert_tokenizer
from yeonri.training.vocabulary.krongbert_tokenizer import CLS, MASK, MORPHEME_CLASSES, SEP, SPECIAL_TOKENS
from yeonri.training.vocabulary.learning import copy_vocabulary

DEV_BATCHES, DEV_TOKENS = 40, 4000


def pretrain(request: Request) -> None:
    """Like `run.train`, with plain text for corpora."""
    check_device(request.device)
    check_destination(request.out, CLASSES)
    work, settings = request.claim_work_folder(), request.recipe.featuriser
    vocabulary = _vocabulary(request, work)
    tokenizer = Tokenizer.from_file(str(vocabulary / TOKENIZER))
    tokenizer.encode_special_tokens = True

    def store(name: str, path: Path) -> Ragged:
        if not (work / name / INDEX).exists():
            write_store(work / name, _pairs(path, tokenizer, settings["window"]))
        return open_store(work / name)

    stores = [store(f"stores/{at}", corpus.path) for at, corpus in enumerate(request.corpora)]
    shutil.rmtree(work / "dev", ignore_errors=True)
    dev = {corpus.path.name: Batches([store(f"dev/{at}", corpus.path)], [1]) for at, corpus in enumerate(request.dev)}
    torch.manual_seed(request.recipe.training["seed"])
    classes = json.loads((vocabulary / CLASSES).read_bytes())["tokens"]
    sizes = {"classes": len(MORPHEME_CLASSES), "window": settings["window"], "mask": MASK}
    try:
        network = Pretrainer(Settings(**request.recipe.network, **sizes), classes)
    except ValueError as error:
        raise InputError(f"the [network] settings do not fit together: {error}") from error

    def dev_scores() -> Scores:
        return {name: _accuracy(network, batches, request.device) for name, batches in dev.items()}

    batches = Batches(stores, [corpus.repeats for corpus in request.corpora])
    progress, scores = fit_and_score(network, batches, request, work, dev_scores)
    logging.disable_progress_bar()
    with replacing(request.out, CLASSES) as folder:
        network.cpu().folded().save_pretrained(folder)
        roles = {f"{role}_token": token for role, token in SPECIAL_TOKENS.items()}
        wrapper = PreTrainedTokenizerFast(
            tokenizer_file=str(vocabulary / TOKENIZER), model_max_length=settings["window"], **roles
        )
        wrapper.save_pretrained(folder)
        shutil.copyfile(vocabulary / CLASSES, folder / CLASSES)
        (folder / CARD).write_text(model_card(request, progress, scores), encoding="utf-8")
    shutil.rmtree(work)


def _vocabulary(request: Request, work: Path) -> Path:
    if not (work / VOCABULARY).exists():
        draft = work / f"{VOCABULARY}.part"
        draft.mkdir(exist_ok=True)
        if request.vocabulary:
            copy_vocabulary(request.vocabulary, krongbert_tokenizer.FILES, draft)
        else:
            texts = sample_text(
                [*(corpus.path for corpus in request.corpora), *request.texts], request.recipe.featuriser["sample"]
            )
            krongbert_tokenizer.learn(texts, request.recipe.featuriser, draft)
        draft.rename(work / VOCABULARY)
    return work / VOCABULARY


def _pairs(path: Path, tokenizer: Tokenizer, window: int) -> Iterator[Ragged]:
    """Each sentence with the next of its document. A pair longer than the window loses the ends of its longer part."""
    sentences = counted(read_text(path), f"preparing {path.name}")
    encoded = ((document, tokenizer.encode(text, add_special_tokens=False).ids) for document, text in sentences)
    pairs = ((a, b) for (document, a), (other, b) in pairwise(encoded) if document == other)
    room, total = window - 3, 0
    while chunk := list(islice(pairs, CHUNK)):
        rows, counts = [], []
        for first, second in chunk:
            first = first[: max(room // 2, room - len(second))]
            second = second[: room - len(first)]
            rows += [(token, 0) for token in (CLS, *first, SEP)] + [(token, 1) for token in (*second, SEP)]
            counts.append(len(first) + len(second) + 3)
        total += len(chunk)
        yield Ragged({"words": np.array(rows, np.int32)}, {"words": offsets_of(counts)})
    if not total:
        raise InputError(f"{path} has no document of two sentences: a blank line must come only between documents")


@torch.no_grad()
def _accuracy(network: Pretrainer, batches: Batches, device: str) -> dict[str, float]:
    """On the same masks and swaps each time, and without disturbing the random numbers of training."""
    counts: dict[str, np.ndarray] = {}
    chance = torch.Generator(device).manual_seed(0)
    for sentences in islice(batches.plan(DEV_TOKENS, 0), DEV_BATCHES):
        batch = {name: tensor.to(device) for name, tensor in batches[sentences].items()}
        for task, (logits, targets) in network(batch, chance).items():
            right = logits.argmax(1) + 1 == targets
            counts[task] = counts.get(task, 0) + np.array([right.sum().item(), (targets > 0).sum().item()])
    return {f"{task}_accuracy": 100 * right / max(total, 1) for task, (right, total) in counts.items()}
