"""Draw the README's picture with the bundled model: python scripts/readme_picture.py"""

from pathlib import Path

import yeonri
from yeonri.formats import svg

TEXT = "세종은 1443년에 훈민정음을 만들어 조선의 백성들에게 널리 알렸다."
PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "parse.svg"

if __name__ == "__main__":
    PICTURE.write_text(svg.render(yeonri.load().parse(TEXT)[0]), encoding="utf-8")
