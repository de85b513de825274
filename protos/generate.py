"""Write the Python code for the wire contract: `python protos/generate.py [FOLDER]`, into server/ by default."""

import sys
from pathlib import Path

from grpc_tools import protoc

PROTOS = Path(__file__).resolve().parent

if __name__ == "__main__":
    folder = sys.argv[1] if len(sys.argv) > 1 else PROTOS.parent / "server"
    outputs = [f"--{kind}_out={folder}" for kind in ("python", "pyi", "grpc_python")]
    sys.exit(protoc.main(["protoc", f"--proto_path={PROTOS}", *outputs, "yeonri/v1/parser.proto"]))
