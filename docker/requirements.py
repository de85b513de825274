"""Print what the package requires: `python requirements.py PYPROJECT [EXTRA...]`."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["project"]
extras = [line for extra in sys.argv[2:] for line in project["optional-dependencies"][extra]]
print(*project["dependencies"], *extras, sep="\n")
