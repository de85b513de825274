"""Run the GPU benchmark from a folder that gpu_pack.py wrote, with no network. Other options go to gpu.py.

Run it with the Python that has torch. What that Python lacks goes into a temporary environment, so it is not changed.
"""

import argparse
import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    command.add_argument("--supplies", type=Path, default=ROOT / "supplies", help="the pack's, to run other code")
    settings, options = command.parse_known_args()
    supplies, version = settings.supplies.resolve(), sysconfig.get_python_version()
    if not (supplies / "python.txt").is_file():
        sys.exit(f"{supplies} is not from gpu_pack.py")
    if (packed_for := (supplies / "python.txt").read_text()) != version:
        sys.exit(f"This is Python {version}, and the wheels are for {packed_for}: pack again with --python {version}")
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(scratch, symlinks=True)
        # The host's packages come after those installed here, and this code before both.
        lent = Path(scratch, "lib", f"python{version}", "site-packages", "host.pth")
        lent.write_text("".join(f"{folder}\n" for folder in sys.path[1:]))
        variables = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "server"), str(ROOT / "clients")])}
        python, wheels = Path(scratch, "bin", "python"), supplies / "wheels"
        install = [python, next(wheels.glob("pip-*.whl")) / "pip", "--isolated", "install", "--quiet", "--no-index"]
        install += ["--no-compile", "--no-warn-conflicts", "--find-links", wheels, "-r", supplies / "requirements.txt"]
        if subprocess.run(install, stdout=sys.stderr).returncode:
            sys.exit("The pack lacks a package: pack again without --host-has, or with this Python's `pip freeze`")
        measure = [python, ROOT / "benchmarks" / "gpu.py", supplies / "sentences.txt", supplies / "treebank.conllu"]
        sys.exit(subprocess.run([*measure, "--wheels", supplies / "triton", *options], env=variables).returncode)


if __name__ == "__main__":
    main()
