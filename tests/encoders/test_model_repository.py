import shutil
import stat
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner
from google.protobuf import text_format

from support.tools import ROOT
from support.triton import twin_model
from yeonri.cli import main
from yeonri.encoders.triton.model_repository import config_text, write_repository
from yeonri.model import Model


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def parsed_config(repository):
    schema = pytest.importorskip("tritonclient.grpc").model_config_pb2
    return text_format.Parse((repository / "yeonri" / "config.pbtxt").read_text(), schema.ModelConfig())


@pytest.fixture
def twin(tmp_path):
    return twin_model(tmp_path / "twin")


def test_committed_repository_is_fresh(tmp_path):
    assert export(tmp_path).exit_code == 0
    assert set(contents(tmp_path)) == {"yeonri/config.pbtxt", "yeonri/1/model.py"}
    assert contents(ROOT / "model_repository") == contents(tmp_path), "run: yeonri export model_repository --overwrite"


def test_config_does_not_depend_on_the_weights():
    manifest = Model.open().manifest
    assert config_text(replace(manifest, content_hash="0" * 64)) == config_text(manifest)


@pytest.mark.parametrize(
    ("arguments", "kind", "count"),
    [((), "KIND_CPU", 2), (("--device", "cuda"), "KIND_GPU", 4), (("--instances", 7), "KIND_CPU", 7)],
)
def test_config_follows_the_manifest_and_the_device(tmp_path, arguments, kind, count):
    assert export(tmp_path, *arguments).exit_code == 0
    config, manifest = parsed_config(tmp_path), Model.open().manifest
    [group] = config.instance_group
    assert (group.Kind.Name(group.kind), group.count) == (kind, count)
    assert config.HasField("dynamic_batching") and all(tensor.allow_ragged_batch for tensor in config.input)
    assert {tensor.name: tensor.dims[-1] for tensor in config.input}.items() >= manifest.inputs.items()
    columns = {name: output.columns for name, output in manifest.outputs.items()}
    assert {tensor.name: tensor.dims[-1] for tensor in config.output}.items() >= columns.items()


def test_own_model_is_copied_for_any_user_to_read(tmp_path, twin):
    for path in twin.iterdir():
        path.chmod(0o600)
    twin.chmod(0o700)
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain" / "file").touch()
    assert export(tmp_path / "a" / "b", "--model", twin).exit_code == 0
    weights = tmp_path / "a" / "b" / "yeonri" / "1" / "weights"
    assert contents(weights) == contents(twin)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "a").rglob("*")}
    assert modes == {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("plain", "plain/file")}


def test_overwriting_is_asked_for_and_spares_other_models(tmp_path, twin):
    repository = tmp_path / "repository"
    (repository / "other").mkdir(parents=True)
    (repository / "other" / "config.pbtxt").write_text("theirs")
    assert export(repository, "--model", twin).exit_code == 0
    before = contents(repository)
    refused = export(repository)
    assert refused.exit_code == 1 and "--overwrite" in refused.output and contents(repository) == before
    assert export(repository, "--overwrite").exit_code == 0
    assert set(contents(repository)) == {"other/config.pbtxt", "yeonri/config.pbtxt", "yeonri/1/model.py"}


def test_a_folder_that_is_no_triton_model_is_never_replaced(tmp_path):
    (tmp_path / "yeonri").mkdir()
    (tmp_path / "yeonri" / "work.txt").write_text("mine")
    result = export(tmp_path, "--overwrite")
    assert result.exit_code == 1 and "not a Triton model" in result.output
    assert contents(tmp_path) == {"yeonri/work.txt": b"mine"}


@pytest.mark.parametrize("error", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", ["copy", "rename"])
def test_a_failed_export_changes_nothing(tmp_path, twin, monkeypatch, error, step):
    write_repository(Model.open(), tmp_path / "old")
    before, rename = contents(tmp_path / "old"), Path.rename

    def fail(*_, **__):
        raise error

    if step == "copy":
        monkeypatch.setattr(shutil, "copyfile", fail)
    else:
        monkeypatch.setattr(Path, "rename", lambda path, to: fail() if path.name == "new" else rename(path, to))
    for name in ("old", "fresh"):
        result = export(tmp_path / name, "--model", twin, "--overwrite")
        assert result.exit_code == 1 and ("No space left" in result.output or "Aborted" in result.output)
    assert contents(tmp_path / "old") == before and [path.name for path in (tmp_path / "old").iterdir()] == ["yeonri"]
    assert not (tmp_path / "fresh").exists()


def test_bad_folders_are_named(tmp_path, twin):
    assert "is not a model folder" in export(tmp_path / "repository", "--model", tmp_path / "absent").output
    assert "inside the model folder" in export(twin / "repository", "--model", twin).output
    assert [path.name for path in tmp_path.iterdir()] == ["twin"] and not (twin / "repository").exists()


def test_a_numbered_gpu_is_that_gpu_and_an_unknown_device_is_not_the_cpu(tmp_path):
    assert export(tmp_path / "one", "--device", "cuda:1").exit_code == 0
    assert "{ kind: KIND_GPU count: 4 gpus: [1] }" in (tmp_path / "one" / "yeonri" / "config.pbtxt").read_text()
    refused = export(tmp_path / "other", "--device", "gpu")
    assert refused.exit_code == 1 and "unknown device" in refused.output and not (tmp_path / "other").exists()
