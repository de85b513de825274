"""The one training loop."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import nn
from tqdm import tqdm

from yeonri.nn.network import Network
from yeonri.training.batches import Batches

CHECKPOINT = "checkpoint.pt"


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A recipe's `[training]` table. Training ends at `sentences`, `epochs` or `minutes`, whichever comes first."""

    sentences: float = float("inf")
    epochs: float = float("inf")
    minutes: float = float("inf")
    batch_words: int
    optimiser: str = "adamw"
    learning_rate: float
    embedding_rate: float = 1.0
    """Times `learning_rate`."""
    weight_decay: float = 0.0
    warm_up: float = 0.02
    decay: float = 0.7
    """The shares of the run over which the rate rises from zero, and falls to it."""
    loss_weights: Mapping[str, float] = field(default_factory=dict)
    checkpoint_seconds: float = 300
    loader_workers: int = 0
    seed: int = 0


@dataclass
class Progress:
    steps: int = 0
    sentences: int = 0
    seconds: float = 0.0


def fit(
    network: Network,
    batches: Batches,
    schedule: Schedule,
    work: Path,
    device: torch.device,
    on_checkpoint: Callable[[Progress], None],
) -> Progress:
    """Train to the end of the schedule, going on from the checkpoint in `work` if there is one."""
    network.to(device)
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
    with tqdm(total=1.0, initial=min(done(), 1), bar_format=bar_format, disable=None) as bar:
        while done() < 1:
            started = time.monotonic()
            batch = next(loader)
            progress.sentences += int(batch["valid"][:, 0].sum())
            rise = max(done() / schedule.warm_up, 0.01) if schedule.warm_up else 1
            rate = max(min(1, rise, (1 - done()) / schedule.decay), 0)
            batch = {name: tensor.to(device, non_blocking=True) for name, tensor in batch.items()}
            loss = _step(network, batch, optimisers, rate, schedule.loss_weights)
            progress.steps += 1
            progress.seconds += time.monotonic() - started
            if progress.seconds - shown > 1:
                shown = progress.seconds
                bar.set_postfix_str(f"{progress.sentences:,} sentences, loss {loss.item():.3f}", refresh=False)
                bar.update(min(done(), 1) - bar.n)
            if progress.seconds - saved > schedule.checkpoint_seconds or done() >= 1:
                saved = progress.seconds
                _save(work / CHECKPOINT, network, optimisers, progress)
                network.eval()
                on_checkpoint(progress)
    network.eval()
    return progress


def _step(
    network: Network,
    batch: Mapping[str, torch.Tensor],
    optimisers: list[torch.optim.Optimizer],
    rate: float,
    weights: Mapping[str, float],
) -> torch.Tensor:
    if not network.training:
        network.train()
    device = batch["valid"].device.type
    with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        loss = torch.stack([weights.get(name, 1.0) * part for name, part in network.losses(batch).items()]).sum()
    loss.backward()
    nn.utils.clip_grad_norm_([p for o in optimisers for group in o.param_groups for p in group["params"]], 1.0)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate
        optimiser.step()
        optimiser.zero_grad()
    return loss.detach()


def _optimisers(network: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """AdamW for everything, or Muon for the hidden matrices and AdamW for the rest."""
    embeddings = [module.weight for module in network.modules() if isinstance(module, nn.Embedding)]
    matrices = [m.weight for m in network.modules() if isinstance(m, nn.Linear) and min(m.weight.shape) >= 64]
    placed = {id(parameter) for parameter in embeddings + matrices}
    others = [parameter for parameter in network.parameters() if id(parameter) not in placed]
    rate, decay = schedule.learning_rate, schedule.weight_decay
    groups: list[dict[str, Any]] = [
        {"params": embeddings, "peak": rate * schedule.embedding_rate, "weight_decay": decay / schedule.embedding_rate},
        {"params": others, "peak": rate, "weight_decay": 0.0},
    ]
    hidden = {"params": matrices, "peak": rate, "weight_decay": decay}
    if schedule.optimiser == "muon":
        muon = torch.optim.Muon([hidden], adjust_lr_fn="match_rms_adamw")
        return [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True), muon]
    return [torch.optim.AdamW([*groups, hidden], betas=(0.9, 0.98), fused=True)]


def _save(path: Path, network: Network, optimisers: list[torch.optim.Optimizer], progress: Progress) -> None:
    state = {
        "network": network.state_dict(),
        "optimisers": [optimiser.state_dict() for optimiser in optimisers],
        "progress": vars(progress),
        "random": torch.get_rng_state(),
    }
    torch.save(state, path.with_suffix(".part"))
    path.with_suffix(".part").replace(path)


def _restore(path: Path, network: Network, optimisers: list[torch.optim.Optimizer]) -> Progress:
    if not path.exists():
        return Progress()
    state = torch.load(path, map_location="cpu", weights_only=True)
    network.load_state_dict(state["network"])
    for optimiser, own in zip(optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(own)
    torch.set_rng_state(state["random"])
    return Progress(**state["progress"])
