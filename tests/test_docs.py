"""Each page's `python` and `sh` blocks run, and print what a `text` block after them shows. Its links work."""

import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import yeonri
from support.gateway import Gateway
from support.tools import ROOT, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def gateway():
    with Gateway(morphemes=True) as running:
        yield running


def on_our_ports(code, gateway):
    for port, ours in ((50051, gateway.port), (8080, gateway.http_port)):
        code = re.sub(rf"\b(localhost|127\.0\.0\.1):{port}\b", f"127.0.0.1:{ours}", code)
    return code


@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(python|sh)\n", p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, gateway, tmp_path):
    """A page's Python blocks share one namespace, as in a notebook."""
    found = re.findall(r"(?ms)^```(python|sh)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", page.read_text("utf-8"))
    blocks = [(language, code) for language, code, _ in found]
    folders = [Path(sys.executable).parent, *(Path(tool(name)).parent for name in ("grpcurl",) if name in str(blocks))]
    environment = os.environ | {
        "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
        "YEONRI_SOURCE": str(ROOT),
    }
    steps = [
        f"exec(compile({code!r}, 'block {number}', 'exec'))"
        if language == "python"
        else f"__import__('subprocess').run(['bash', '-eo', 'pipefail', '-c', {code!r}], check=True)"
        for number, (language, code) in enumerate(((kind, on_our_ports(code, gateway)) for kind, code in blocks), 1)
    ]
    (tmp_path / "page.py").write_text("\nprint(end='\\0', flush=True)\n".join(steps), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    for (_, _, shown), printed in zip(found, done.stdout.split("\0"), strict=True):
        assert not shown or [*map(str.split, printed.strip().splitlines())] == [*map(str.split, shown.splitlines())]


def test_the_public_names_import():
    section = (ROOT / "docs/library.md").read_text("utf-8").partition("## Public names")[2]
    rows = [re.findall("`(.*?)`", line) for line in section.splitlines() if line.startswith("| `")]
    assert {*rows[0][1:]} == {*yeonri.__all__}
    for module, *names in rows:
        assert [name for name in names if not hasattr(importlib.import_module(module), name)] == []


@each_page
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings], (
                anchor
            )


def test_the_demo_draws_trees():
    drawn = subprocess.run(
        [sys.executable, ROOT / "scripts/demo.py"], capture_output=True, text=True, check=True
    ).stdout
    assert all(part in drawn for part in ("박지민이", "NP_SBJ", "root"))
