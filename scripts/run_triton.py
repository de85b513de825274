"""Start Triton with only the APIs that gateways and probes use, and stop it if a model's process dies.

Options that this does not know go to tritonserver.

Without --server it installs Triton 2.51 into .tools/triton, from NVIDIA's `nvidia-pytriton` wheel, and the model uses
the packages of the Python that runs this. That Triton has known security faults, so it listens on loopback only.
It answers with empty tensors under NumPy 2, so the model runs in a small venv that has NumPy 1.26 and borrows the rest.
"""

import argparse
import contextlib
import ctypes.util
import ipaddress
import os
import secrets
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PYTHON = sysconfig.get_python_version()
HOME = ROOT / ".tools" / "triton" / f"python{PYTHON}"
SERVER = Path("wheel/pytriton/tritonserver")
PACKAGES = Path(f"venv/lib/python{PYTHON}/site-packages")
STUB = "triton_python_backend_stub"
WHEELS = ("nvidia-pytriton==0.7.0", "numpy==1.26.4")
UNUSED_APIS = "shared-memory,model-config,model-repository,statistics,trace,logging"
LOCKED = {"--grpc-restricted-protocol": UNUSED_APIS, "--http-restricted-api": f"{UNUSED_APIS},metadata,inference"}
"""What is locked with a key that nobody is told. HTTP is left with health alone."""


def unpack(wheels: Path, pattern: str, target: Path) -> None:
    found = sorted(wheels.glob(pattern))
    if not found:
        sys.exit(f"{wheels} has no {pattern}")
    with zipfile.ZipFile(found[-1]) as wheel:
        wheel.extractall(target)


def install(wheels: Path | None) -> None:
    """Build HOME beside its place and rename it, so that an interrupted run leaves nothing half made."""
    if sys.platform != "linux" or PYTHON not in ("3.11", "3.12"):
        sys.exit("Triton without Docker needs Linux and Python 3.11 or 3.12, the last that NumPy 1.26 supports")
    HOME.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=HOME.parent) as scratch:
        if wheels is None:
            wheels = Path(scratch)
            download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "-d", scratch]
            if subprocess.run([*download, *WHEELS]).returncode:
                sys.exit("pip could not download Triton's wheels: without a network, pass --wheels")
        home = Path(scratch, "home")
        venv.create(home / "venv", symlinks=True)
        unpack(wheels, f"numpy-1.26.*-cp{PYTHON.replace('.', '')}-*.whl", home / PACKAGES)
        unpack(wheels, "nvidia_pytriton-0.7.*.whl", home / "wheel")
        stub = home / SERVER / "backends" / "python" / STUB
        (home / SERVER / "python_backend_stubs" / PYTHON / STUB).rename(stub)
        for program in (stub, home / SERVER / "bin" / "tritonserver"):
            program.chmod(0o755)
        try:
            home.rename(HOME)
        except OSError:
            if not HOME.is_dir():  # otherwise another run finished first
                raise


def lend_packages() -> None:
    """Put this Python's packages on the venv's path, after its own NumPy. Triton ignores PYTHONPATH."""
    folders = [*sys.path[1:], str(ROOT / "server")]
    text, path = "".join(f"{os.path.abspath(folder)}\n" for folder in folders), HOME / PACKAGES / "lent.pth"
    if not path.exists() or path.read_text() != text:
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(path)


def environment() -> dict[str, str]:
    """The backend embeds Python: it takes the venv from PATH, and needs the shared library."""
    library = f"libpython{PYTHON}.so.1.0"
    candidates = (sysconfig.get_config_var("LIBDIR"), f"{sys.base_prefix}/lib")
    folders = [folder for folder in candidates if Path(folder, library).exists()]
    if not folders and not ctypes.util.find_library(f"python{PYTHON}"):
        sys.exit(f"Triton needs {library}, which this Python lacks (Debian and Ubuntu: apt install libpython{PYTHON})")
    return os.environ | {
        "PATH": os.pathsep.join([str(HOME / "venv" / "bin"), *os.get_exec_path()]),
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *folders[:1]])),
    }


def dead_models(server: int) -> set[str]:
    """The server's dead children that ran a model. As a container's first process, it also inherits strangers."""
    dead, name = set(), STUB[:15].encode()  # as much as Linux keeps
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (path / "stat").read_bytes().partition(b" ")[2].startswith(b"(%s) Z %d " % (name, server)):
                dead.add(path.name)
    return dead


def watch(server: int) -> None:
    """Stop Triton when a model's process dies. It never starts another, and goes on passing for live."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    dead: set[str] = set()
    while os.getppid() == server:
        before, dead = dead, dead_models(server)
        if before & dead:  # seen twice, so it is not a model being unloaded
            print("A model's process died: stopping Triton", file=sys.stderr, flush=True)
            os.kill(server, signal.SIGTERM)
            return
        time.sleep(1)


def is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host == "localhost"


def keep_to_loopback(host: str, others: list[str]) -> None:
    """tritonserver takes any unambiguous start of an option's name, and these options can open other addresses."""
    opening = ("--grpc-address", "--http-address", "--metrics-address", "--allow-sagemaker", "--allow-vertex-ai")
    names = [argument.partition("=")[0] for argument in others if argument.startswith("--")]
    if not is_loopback(host) or any(option.startswith(name) for option in opening for name in names):
        sys.exit(
            "This Triton is 2.51, in which anyone who can connect can run code, so it listens only on a loopback "
            "--host. To serve a network, build docker/triton.Dockerfile, or give --server a current Triton."
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("--repository", type=Path, default=ROOT / "model_repository", help="from `yeonri export`")
    parser.add_argument("--server", type=Path, help="an installed Triton, such as /opt/tritonserver, and not the wheel")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--grpc-port", type=int, default=8001, help="default: %(default)s")
    parser.add_argument("--http-port", type=int, default=8000, help="default: %(default)s")
    parser.add_argument("--metrics-port", type=int, default=8002, help="default: %(default)s")
    parser.add_argument("--wheels", type=Path, help="a folder with nvidia-pytriton 0.7 and NumPy 1.26: no download")
    parser.add_argument("--install-only", action="store_true", help="do not start it")
    options, others = parser.parse_known_args()

    if options.server is None:
        keep_to_loopback(options.host, others)
        others.append("--allow-vertex-ai=false")  # a variable in the environment could turn it on
        if not HOME.is_dir():
            install(options.wheels)
        lend_packages()
        if options.install_only:
            return
    folder, variables = (options.server, dict(os.environ)) if options.server else (HOME / SERVER, environment())
    program = str(folder / "bin" / "tritonserver")
    if not os.access(program, os.X_OK):
        sys.exit(f"{program} is not a program")
    command = [program, f"--model-repository={options.repository.resolve()}"]
    # The config is complete, and completing it would start the model's Python once more.
    command += [f"--backend-directory={folder.resolve() / 'backends'}", "--disable-auto-complete-config"]
    command += ["--exit-timeout-secs=10"]  # a stuck call then fails while its gateway still has time to retry
    for service in ("grpc", "http", "metrics"):
        command += [f"--{service}-address={options.host}", f"--{service}-port={getattr(options, f'{service}_port')}"]
    for option, apis in LOCKED.items():
        if not any(argument.startswith(option) for argument in others):
            command.append(f"{option}={apis}:key={secrets.token_hex()}")
    server = os.getpid()
    if os.fork() == 0:
        watch(server)
    else:
        os.execve(program, command + others, variables)


if __name__ == "__main__":
    main()
