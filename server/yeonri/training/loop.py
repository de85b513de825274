"""The one training loop."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from yeonri.errors import InputError
from yeonri.nn.network import Trainable
from yeonri.training.data.batches import Batches
from yeonri.training.row_adagrad import RowAdagrad
from yeonri.training.settings import Schedule

CHECKPOINT = "checkpoint.pt"
PRETRAINED = "encoder."
"""The weights under this name learn at their own rate."""
ENTITY_HEAD = "entities."
SPARSE_RATE = 0.25
"""That of sparse tables, whose rows each slow down as they are met."""


@dataclass
class Progress:
    steps: int = 0
    sentences: int = 0
    seconds: float = 0.0


def fit(
    network: Trainable,
    batches: Batches,
    schedule: Schedule,
    work: Path,
    device: torch.device,
    on_checkpoint: Callable[[Progress], None],
) -> Progress:
    """Train to the end of the schedule, going on from the checkpoint in `work` if there is one."""
    network.to(device)
    torch.backends.cuda.enable_cudnn_sdp(False)  # it would compile a kernel for each new shape of batch
    for name, parameter in network.named_parameters():
        parameter.requires_grad &= name.startswith(schedule.only)
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError(f"training.only: no weight's name starts with {schedule.only!r}")
    optimisers = _optimisers(network, schedule)
    progress = _restore(work / CHECKPOINT, network, optimisers)
    sentences = min(schedule.sentences, schedule.epochs * batches.sentences_an_epoch)

    def done() -> float:
        return max(progress.sentences / sentences, progress.seconds / 60 / schedule.minutes)

    loader = batches.load(
        words=schedule.batch_words, seed=schedule.seed, skip=progress.steps, workers=schedule.loader_workers
    )
    saved = shown = progress.seconds
    bar_format = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
    if progress.steps:
        tqdm.write(f"Resuming after {progress.sentences:,} sentences")
    with tqdm(total=1.0, initial=min(done(), 1), bar_format=bar_format, disable=None) as bar, _stop_request() as stop:
        while done() < 1:
            started = time.monotonic()
            batch = next(loader)
            progress.sentences += int(batch["valid"][:, 0].sum())
            rise = max(done() / schedule.warm_up, 0.01) if schedule.warm_up else 1
            rate = max(min(1, rise, (1 - done()) / schedule.decay), 0)
            batch = {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}
            loss = _step(network, batch, optimisers, rate, schedule)
            progress.steps += 1
            progress.seconds += time.monotonic() - started
            if progress.seconds - shown > 1:
                shown = progress.seconds
                bar.set_postfix_str(f"{progress.sentences:,} sentences, loss {loss.item():.3f}", refresh=False)
                bar.update(min(done(), 1) - bar.n)
            if progress.seconds - saved > schedule.checkpoint_seconds or done() >= 1 or stop.is_set():
                saved = progress.seconds
                if not loss.isfinite():
                    raise InputError(f"training diverged: delete {work}, and lower training.learning_rate")
                _save(work / CHECKPOINT, network, optimisers, progress)
                if stop.is_set():
                    tqdm.write(f"Saved a checkpoint in {work}: repeat the command to go on")
                    raise KeyboardInterrupt
                network.eval()
                on_checkpoint(progress)
    network.eval()
    return progress


@contextmanager
def _stop_request() -> Iterator[threading.Event]:
    """Ctrl-C or SIGTERM waits for the end of the step, so that no work is lost. A second one does not wait."""
    stop = threading.Event()

    def request(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, request) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _step(
    network: Trainable,
    batch: Mapping[str, torch.Tensor],
    optimisers: list[torch.optim.Optimizer],
    rate: float,
    schedule: Schedule,
) -> torch.Tensor:
    if not network.training:
        network.train()
    device, weights = batch["valid"].device.type, schedule.loss_weights
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda" or schedule.cpu_bfloat16):
        loss = torch.stack([weights.get(name, 1.0) * part for name, part in network.losses(batch).items()]).sum()
    loss.backward()
    dense = (o for o in optimisers if not isinstance(o, RowAdagrad))
    nn.utils.clip_grad_norm_([p for o in dense for group in o.param_groups for p in group["params"]], 1.0)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate
        optimiser.step()
        optimiser.zero_grad()
    return loss.detach()


def _optimisers(network: Trainable, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """AdamW for everything, or Muon for the hidden matrices and AdamW for the rest. Sparse tables go apart."""
    pretrained = [parameter for name, parameter in network.named_parameters() if name.startswith(PRETRAINED)]
    modules = [module for name, module in network.named_modules() if not name.startswith(PRETRAINED)]
    embeddings = [module.weight for module in modules if isinstance(module, nn.Embedding) and not module.sparse]
    sparse = [module.weight for module in modules if isinstance(module, nn.Embedding) and module.sparse]
    matrices = [m.weight for m in modules if isinstance(m, nn.Linear) and min(m.weight.shape) >= 64]
    placed = {id(parameter) for parameter in pretrained + embeddings + sparse + matrices}
    others = [parameter for parameter in network.parameters() if id(parameter) not in placed]
    rate, decay = schedule.learning_rate, schedule.weight_decay
    groups: list[dict[str, Any]] = [
        {"params": embeddings, "peak": rate * schedule.embedding_rate, "weight_decay": decay / schedule.embedding_rate},
        {"params": others, "peak": rate, "weight_decay": 0.0},
    ]
    if pretrained:
        groups.append({"params": pretrained, "peak": schedule.encoder_learning_rate, "weight_decay": 0.0})
    hidden = {"params": matrices, "peak": rate, "weight_decay": decay}
    tables = [RowAdagrad([{"params": sparse, "peak": SPARSE_RATE}], {})] if sparse else []
    head = {id(parameter) for name, parameter in network.named_parameters() if name.startswith(ENTITY_HEAD)}
    groups, hiddens = (_quickened(some, head, schedule.entity_rate) for some in (groups, [hidden]))
    if schedule.optimiser == "muon" and matrices:
        muon = torch.optim.Muon(hiddens, adjust_lr_fn="match_rms_adamw")
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), muon, *tables]
    return [torch.optim.AdamW(groups + hiddens, betas=(0.9, 0.98), fused=True), *tables]


def _quickened(groups: list[dict[str, Any]], chosen: set[int], times: float) -> list[dict[str, Any]]:
    """The groups, with the parameters of the chosen ids set apart at a multiple of their rate."""
    if times == 1:
        return groups
    return [
        group | {"params": [p for p in group["params"] if (id(p) in chosen) == quick], "peak": group["peak"] * factor}
        for group in groups
        for quick, factor in ((False, 1), (True, times))
    ]


def _save(path: Path, network: Trainable, optimisers: list[torch.optim.Optimizer], progress: Progress) -> None:
    device = next(network.parameters()).device
    state = {
        "network": network.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in optimisers],
        "progress": vars(progress),
        "random": torch.get_rng_state(),
        "cuda_random": torch.cuda.get_rng_state(device) if device.type == "cuda" else None,
    }
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _restore(path: Path, network: Trainable, optimisers: list[torch.optim.Optimizer]) -> Progress:
    if not path.exists():
        return Progress()
    state = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(state["network"])
    for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    torch.set_rng_state(state["random"])
    if (device := next(network.parameters()).device).type == "cuda" and state.get("cuda_random") is not None:
        torch.cuda.set_rng_state(state["cuda_random"], device)
    return Progress(**state["progress"])
