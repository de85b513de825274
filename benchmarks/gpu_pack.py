"""Pack the GPU benchmark for a host with no network: this code, its data, Triton, and the wheels that they need.

    python benchmarks/gpu_pack.py FOLDER SENTENCES.txt TREEBANK.conllu
    python3 FOLDER/benchmarks/gpu_run.py    # there

The host needs x86-64 Linux with glibc 2.35, Python 3.11 or 3.12 with its shared library, and a CUDA build of torch.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "scripts"))

from packaging.requirements import Requirement  # noqa: E402
from packaging.utils import canonicalize_name, parse_wheel_filename  # noqa: E402
from run_triton import WHEELS  # noqa: E402

CODE = (
    *("LICENSE", "server", "clients/yeonri_client", "scripts/run_triton.py", "tests/support"),
    *("benchmarks/gpu.py", "benchmarks/gpu_run.py"),
)
PLATFORMS = ("manylinux2014_x86_64", *(f"manylinux_2_{glibc}_x86_64" for glibc in range(17, 36)))


def requirements() -> list[Requirement]:
    """Kiwi is left out, since only trees and entities are measured. The tests' helpers need the last two."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = [*project["dependencies"], *project["optional-dependencies"]["triton"], "psutil", "pytest"]
    return [requirement for requirement in map(Requirement, lines) if requirement.name != "kiwipiepy"]


def usable_on_host(frozen: str, wanted: list[Requirement]) -> dict[str, str]:
    """The version of each package in the output of `pip freeze`, but for those that we need another release of."""
    versions: dict[str, str] = {
        canonicalize_name(name): pin for name, pin in re.findall(r"(?m)^([\w.-]+)==([\w.]+)\s*$", frozen)
    }
    for requirement in wanted:
        name = canonicalize_name(requirement.name)
        if name in versions and versions[name] not in requirement.specifier:
            del versions[name]
    return versions


def download(folder: Path, python: str, *arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:", f"--dest={folder}"]
    command += [f"--python-version={python}", *(f"--platform={name}" for name in PLATFORMS), *arguments]
    if subprocess.run(command).returncode:
        sys.exit("pip could not download the wheels. If it names a conflict, take that package out of --host-has.")


def shrink(wheel: Path, python: str) -> None:
    """Keep the server, its libraries and one Python's stub, under a stronger compression."""
    unused = re.compile(rf"python_backend_stubs/(?!{re.escape(python)}/)|libpython3-|/caches/")
    smaller = wheel.with_suffix(".part")
    with zipfile.ZipFile(wheel) as source, zipfile.ZipFile(smaller, "w", zipfile.ZIP_LZMA) as target:
        for name in source.namelist():
            if not unused.search(name):
                target.writestr(name, source.read(name))
    smaller.replace(wheel)


def pack(folder: Path, settings: argparse.Namespace) -> None:
    supplies, wanted = folder / "supplies", requirements()
    supplies.mkdir(parents=True)
    shutil.copyfile(settings.file, supplies / "sentences.txt")
    shutil.copyfile(settings.treebank, supplies / "treebank.conllu")
    for name in CODE:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copyfile(ROOT / name, folder / name)
    (supplies / "python.txt").write_text(settings.python)
    (supplies / "requirements.txt").write_text("".join(f"{requirement}\n" for requirement in wanted))

    on_host = usable_on_host(settings.host_has.read_text(encoding="utf-8-sig") if settings.host_has else "", wanted)
    on_host.pop("pip", None)  # ours is run from its wheel
    pins = supplies / "host.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in on_host.items()))
    download(supplies / "wheels", settings.python, "pip", *map(str, wanted), f"--constraint={pins}")
    for wheel in list((supplies / "wheels").iterdir()):
        if parse_wheel_filename(wheel.name)[0] in on_host:
            wheel.unlink()
    download(supplies / "triton", settings.python, "--no-deps", *WHEELS)
    if settings.shrink:
        shrink(next((supplies / "triton").glob("nvidia_pytriton-*")), settings.python)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("folder", type=Path)
    command.add_argument("file", type=Path)
    command.add_argument("treebank", type=Path)
    command.add_argument("--python", choices=("3.11", "3.12"), default="3.12", help="the host's; default: %(default)s")
    command.add_argument("--host-has", type=Path, metavar="FILE", help="its `pip freeze`: these are not packed")
    command.add_argument("--shrink", action="store_true", help="spend a few minutes on making Triton's wheel smaller")
    settings = command.parse_args()
    if settings.folder.exists():
        command.error(f"{settings.folder} exists")
    try:
        with tempfile.TemporaryDirectory(dir=settings.folder.parent) as scratch:
            pack(Path(scratch, "pack"), settings)
            Path(scratch, "pack").rename(settings.folder)
    except OSError as error:
        sys.exit(str(error))
    size = sum(path.stat().st_size for path in settings.folder.rglob("*") if path.is_file())
    print(f"Packed {size / 1e6:,.0f} MB. On the host, run: python3 {settings.folder.name}/benchmarks/gpu_run.py")


if __name__ == "__main__":
    main()
