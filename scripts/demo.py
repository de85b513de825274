"""Start a gateway, stream a few sentences through it, and draw their trees."""

import json
import subprocess
import sys

from yeonri.formats import terminal
from yeonri_client import Client

EXAMPLES = {
    "sejong": [
        "박지민이 어제 부산에서 친구를 만났다.",
        "한국은행은 지난 15일 물가가 안정됐다고 보고 기준금리를 0.25%포인트 내렸다.",
        "영화 진짜 재밌었어요 다음에 또 보러 갈게요",
    ],
    "ud": ["뿌리가 다른 두 나무가 자라서 하나가 되었다."],
}


def main() -> None:
    print("Starting a gateway. The first start compiles the decoders.", file=sys.stderr)
    command = [sys.executable, "-m", "yeonri", "serve", "--port=0", "--http-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as gateway:
        assert gateway.stderr
        try:
            log = []
            for line in gateway.stderr:
                log.append(line)
                if line.startswith("{") and (entry := json.loads(line))["message"] == "listening":
                    break
            else:
                sys.exit(f"The gateway did not start:\n{''.join(log)}")
            with Client(f"127.0.0.1:{entry['port']}") as client:
                for scheme, texts in EXAMPLES.items():
                    print(f"\nThe {scheme} scheme\n")
                    for document in client.parse_many(texts, scheme=scheme):
                        for sentence in document:
                            print(terminal.render(sentence, colour=sys.stdout.isatty()))
        finally:
            gateway.terminate()
    print("For the web page, run `.venv/bin/yeonri serve` and open http://localhost:8080", file=sys.stderr)


if __name__ == "__main__":
    main()
