"""Training is seeded, survives interruption, and never leaves a partial model."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from support.toys import KAIST, KLUE_NER, command, refusal, succeed, toy_arguments
from yeonri.errors import InputError
from yeonri.model import NETWORK
from yeonri.training.export.destination import replacing

SHORT = "--set=training.epochs=4", "--set=network.dropout=0.2"


@pytest.fixture
def without_onnx(monkeypatch):
    """Only the weights are written, which is all that these tests compare."""
    from yeonri.training.export.folder import save_weights

    def export(network, manifest, vocabulary, samples, card, destination, int8):
        destination.mkdir()
        save_weights(network, destination)

    monkeypatch.setattr("yeonri.training.run.export", export)


def at_step(monkeypatch, number, action):
    """Do something once, in the middle of a step."""
    from yeonri.training import loop

    step, steps = loop._step, iter(range(1, 10**6))

    def counted(*arguments):
        if next(steps) == number:
            action()
        return step(*arguments)

    monkeypatch.setattr(loop, "_step", counted)


def crash():
    raise MemoryError


@pytest.mark.parametrize("recipe", ["compact", "lstm-dual", "arc-standard", "lstm-crf"])
def test_a_run_that_was_stopped_and_crashed_ends_as_an_unbroken_one(recipe, tmp_path, monkeypatch, without_onnx):
    succeed(*toy_arguments(recipe, tmp_path / "unbroken", *SHORT))
    arguments = toy_arguments(recipe, tmp_path / "broken", *SHORT)
    at_step(monkeypatch, 3, lambda: os.kill(os.getpid(), signal.SIGTERM))
    stopped = command(*arguments)
    assert stopped.exit_code == 1 and "repeat the command" in stopped.output
    at_step(monkeypatch, 2, crash)
    with pytest.raises(MemoryError):
        command(*arguments)
    assert not (tmp_path / "broken").exists()
    assert "Resuming after" in succeed(*arguments)
    assert (tmp_path / "broken" / NETWORK).read_bytes() == (tmp_path / "unbroken" / NETWORK).read_bytes()
    assert not (tmp_path / "broken.work").exists()


def test_another_seed_gives_other_weights(tmp_path, without_onnx):
    for seed in "01":
        succeed(*toy_arguments("lstm-crf", tmp_path / seed, "--set=training.epochs=1", f"--set=training.seed={seed}"))
    assert (tmp_path / "0" / NETWORK).read_bytes() != (tmp_path / "1" / NETWORK).read_bytes()


def test_another_runs_checkpoint_is_neither_continued_nor_lost(tmp_path, monkeypatch):
    at_step(monkeypatch, 1, lambda: os.kill(os.getpid(), signal.SIGINT))
    command(*toy_arguments("lstm-crf", tmp_path / "model"))
    assert "holds other work" in refusal(*toy_arguments("lstm-crf", tmp_path / "model", "--set=training.seed=1"))
    assert (tmp_path / "model.work" / "checkpoint.pt").exists()


def test_a_failed_export_keeps_the_old_model_and_the_training(toy, tmp_path, monkeypatch):
    out = Path(shutil.copytree(toy("lstm-crf"), tmp_path / "model"))
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    monkeypatch.setattr("yeonri.training.export.folder.trace", lambda *_: crash())
    with pytest.raises(MemoryError):
        command(*toy_arguments("lstm-crf", out, "--set=training.epochs=1"))
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.work"]


def test_a_diverged_run_writes_no_model(tmp_path):
    rate = "--set=training.learning_rate=1e30", "--set=training.epochs=2"
    assert "diverged" in refusal(*toy_arguments("arc-standard", tmp_path / "model", *rate, corpora=[KAIST]))
    assert not (tmp_path / "model").exists()


def test_the_old_folder_returns_if_the_new_one_cannot_be_moved_in(tmp_path, monkeypatch):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "encoder.onnx").write_text("old")
    rename = Path.rename
    monkeypatch.setattr(Path, "rename", lambda self, to: crash() if self.name == "new" else rename(self, to))
    with pytest.raises(MemoryError), replacing(tmp_path / "model") as folder:
        (folder / "README.md").write_text("new")
    assert (tmp_path / "model" / "encoder.onnx").read_text() == "old"


@pytest.mark.parametrize("names", [["manifest.json"], ["encoder.onnx", "notes.txt"]])
def test_a_folder_with_the_users_files_is_not_replaced(tmp_path, names):
    for name in names:
        (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="choose another place"), replacing(tmp_path):
        pass
    assert sorted(path.name for path in tmp_path.iterdir()) == names


def test_large_corpora_are_prepared_side_by_side_with_the_same_result(tmp_path, monkeypatch, without_onnx):
    succeed(*toy_arguments("compact", tmp_path / "serial", "--set=training.epochs=1", corpora=[KAIST, KLUE_NER]))
    monkeypatch.setattr("yeonri.training.data.prepare.PARALLEL_BYTES", 0)
    succeed(*toy_arguments("compact", tmp_path / "parallel", "--set=training.epochs=1", corpora=[KAIST, KLUE_NER]))
    assert (tmp_path / "serial" / NETWORK).read_bytes() == (tmp_path / "parallel" / NETWORK).read_bytes()
