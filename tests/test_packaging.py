"""What pyproject.toml promises."""

import re
import tomllib

from packaging.requirements import Requirement

from support.tools import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = {name: lines for name, lines in PROJECT["optional-dependencies"].items() if name not in ("test", "dev")}


def floors(lines):
    requirements = [requirement for requirement in map(Requirement, lines) if requirement.name != "yeonri"]
    return {each.name: [part.version for part in each.specifier if part.operator == ">="] for each in requirements}


def test_every_dependency_has_a_floor_that_make_floors_installs():
    for lines in (PROJECT["dependencies"], *EXTRAS.values()):
        assert [name for name, versions in floors(lines).items() if len(versions) != 1] == []
    [tested] = re.findall(r"(?m)^EXTRAS := (.*)", (ROOT / "Makefile").read_text())
    assert {line for lines in EXTRAS.values() for line in lines} == {
        line for name in tested.split() for line in EXTRAS[name]
    }


def test_the_generated_code_asks_for_the_floors_and_no_more():
    code = "".join(path.read_text() for path in (ROOT / "server" / "yeonri" / "v1").glob("*.py"))
    ours = floors(PROJECT["dependencies"])
    assert re.findall(r"GRPC_GENERATED_VERSION = '(.*)'", code) == ours["grpcio"]
    assert re.findall(r"Protobuf Python Version: (.*)", code) == ours["protobuf"]


def test_the_metadata_names_the_licence_of_each_bundled_model():
    named = {path for pattern in PROJECT["license-files"] for path in ROOT.glob(pattern)}
    for folder in (path for path in (ROOT / "server" / "yeonri" / "models").iterdir() if path.is_dir()):
        assert folder / "README.md" in named
        licence = re.search(r"CC BY[\w-]* \d\.\d|Apache-2\.0", (folder / "README.md").read_text(encoding="utf-8"))
        assert licence[0].replace(" ", "-") in PROJECT["license"].split(" AND ")
