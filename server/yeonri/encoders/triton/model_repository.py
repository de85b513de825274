"""Triton model repositories, generated from a model's manifest."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from yeonri.encoders import parse_device
from yeonri.encoders.triton.tensors import MODEL_NAME, WEIGHTS, Shapes, datatype, input_shapes, output_shapes
from yeonri.errors import InputError
from yeonri.model import BUNDLED, Manifest, Model
from yeonri.model.replacing import move_into_place

INSTANCES = {"cpu": 2, "cuda": 4}
"""Each is a process. On a CPU it uses one core; on a GPU, several let one compute while the others copy."""
CALLS_A_BATCH = 8

MODEL_PY = '''\
"""Triton's entry point. The yeonri package must be installed where Triton's Python backend finds it."""

from yeonri.encoders.triton_backend import TritonPythonModel

__all__ = ["TritonPythonModel"]
'''

_CONFIG = """\
# Written by `yeonri export` from the model's manifest.
name: "{name}"
backend: "python"

# A gateway pins the version that has its own content hash, so old and new ones can be served side by side.
version_policy {{ all {{}} }}

# This counts calls, each of many sentences. Calls that queue up run together, and none waits for company.
max_batch_size: {calls}
dynamic_batching {{}}

instance_group {{ kind: {kind} count: {instances}{gpus} }}

{inputs}
{outputs}"""


def config_text(manifest: Manifest, device: str = "cpu", instances: int | None = None) -> str:
    """config.pbtxt. It depends on the shapes of the model's tables and not on its weights."""
    kind, gpu = parse_device(device)
    return _CONFIG.format(
        name=MODEL_NAME,
        calls=CALLS_A_BATCH,
        kind="KIND_GPU" if kind == "cuda" else "KIND_CPU",
        instances=instances or INSTANCES[kind],
        gpus="" if gpu is None else f" gpus: [{gpu}]",
        inputs=_tensors("input", input_shapes(manifest), " allow_ragged_batch: true"),
        outputs=_tensors("output", output_shapes(manifest)),
    )


def _tensors(role: str, shapes: Shapes, extra: str = "") -> str:
    return "".join(
        f'{role} {{ name: "{name}" data_type: TYPE_{datatype(dtype)} dims: {list(shape)}{extra} }}\n'
        for name, (dtype, shape) in shapes.items()
    )


def write_repository(
    model: Model, repository: Path, *, device: str = "cpu", instances: int | None = None, overwrite: bool = False
) -> Path:
    """Write `repository`/yeonri whole or not at all, and leave the repository's other models alone.

    The bundled model is not copied, since it comes with the package that Triton imports.
    """
    target = repository / MODEL_NAME
    if target.exists():
        if not (target / "config.pbtxt").is_file():
            raise InputError(f"{target} exists and is not a Triton model: choose another folder")
        if not overwrite:
            raise InputError(f"{target} exists: pass --overwrite to replace it")
        if model.folder.resolve().is_relative_to(target.resolve()) and model.folder.name != WEIGHTS:
            raise InputError(f"replacing {target} would delete {model.folder}: choose another folder")
    if repository.resolve().is_relative_to(model.folder.resolve()):
        raise InputError(f"{repository} is inside the model folder: choose another folder")
    is_new = not repository.exists()
    try:
        repository.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=repository) as scratch:
            draft = Path(scratch, "new")
            _write(model, draft, config_text(model.manifest, device, instances))
            move_into_place(draft, target)
    except OSError as error:
        raise InputError(f"cannot write {repository}: {error.strerror or error}") from error
    finally:
        if is_new and not target.exists():
            with contextlib.suppress(OSError):
                repository.rmdir()
    return target


def _write(model: Model, folder: Path, config: str) -> None:
    version = folder / "1"
    version.mkdir(parents=True)
    (folder / "config.pbtxt").write_text(config, encoding="utf-8")
    (version / "model.py").write_text(MODEL_PY, encoding="utf-8")
    if model.folder != BUNDLED:
        # Contents only: Triton often runs as another user, who could not read a file saved with mode 0600.
        hidden = shutil.ignore_patterns(".*")
        shutil.copytree(model.folder, version / WEIGHTS, copy_function=shutil.copyfile, ignore=hidden)
        (version / WEIGHTS).chmod(version.stat().st_mode)
        Model.open(version / WEIGHTS)  # checks the copy against its hash
