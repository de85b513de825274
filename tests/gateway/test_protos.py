import subprocess
import sys

from support.tools import ROOT, tool
from yeonri.layers import COLUMNS
from yeonri.v1 import parser_pb2 as pb


def test_generated_code_is_fresh(tmp_path):
    subprocess.run([sys.executable, ROOT / "protos" / "generate.py", tmp_path], check=True)
    files = sorted(path.relative_to(tmp_path) for path in tmp_path.rglob("*.py*"))
    assert len(files) == 3
    for file in files:
        assert (ROOT / "server" / file).read_text() == (tmp_path / file).read_text(), "run protos/generate.py"


def test_buf_lint_passes():
    done = subprocess.run([tool("buf"), "lint"], cwd=ROOT / "protos", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_reply_has_every_column():
    assert set(COLUMNS) <= set(pb.ParseResponse.DESCRIPTOR.fields_by_name)
