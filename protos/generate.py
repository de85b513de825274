"""Write the Python code for the wire contract: `python protos/generate.py [FOLDER]`, into server/ by default.

Generated code refuses a gRPC or protobuf older than its generator's. So the generator is the release at our floors,
which the first run installs into an environment of its own.
"""

import subprocess
import sys
import venv
from pathlib import Path

GENERATOR = "grpcio-tools==1.67.1"
PROTOS = Path(__file__).resolve().parent
HOME = PROTOS.parent / ".tools" / GENERATOR.replace("==", "-")

if __name__ == "__main__":
    python, installed = HOME / "bin" / "python", HOME / ".installed"
    if not installed.exists():
        venv.create(HOME, clear=True, with_pip=True)
        subprocess.run([python, "-I", "-m", "pip", "install", "--quiet", GENERATOR], check=True)
        installed.touch()
    folder = sys.argv[1] if len(sys.argv) > 1 else PROTOS.parent / "server"
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    protoc = [str(python), "-I", "-m", "grpc_tools.protoc", f"--proto_path={PROTOS}"]
    sys.exit(subprocess.run([*protoc, *outputs, "yeonri/v1/parser.proto"]).returncode)
