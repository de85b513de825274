"""Draw the README's picture with the bundled model: python scripts/readme_picture.py"""

from pathlib import Path

import yeonri
from yeonri.formats import svg

TEXT = "한강은 2024년 12월 스톡홀름에서 아시아 여성 최초로 노벨 문학상을 받았다."
PICTURE = Path(__file__).resolve().parents[1] / "docs" / "images" / "parse.svg"

if __name__ == "__main__":
    PICTURE.write_text(svg.render(yeonri.load().parse(TEXT)[0]), encoding="utf-8")
