"""The gateway's figures, from real processes on loopback, as a Markdown table.

    python benchmarks/service.py SENTENCES.txt [CHECK...] [--spacy-python PYTHON]

SENTENCES.txt has one sentence a line: give it 20,000 or more that differ. It needs the `dev` extra, and the checks
with Triton need `make triton` to have installed it. All the checks together take about five minutes.
"""

import argparse
import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))  # the tests' helpers start the servers

import service_floods
import service_speed
import service_stress
from tables import publish

CHECKS = {
    "latency": service_speed.latency,
    "throughput": service_speed.throughput,
    "gateway-cpu": service_speed.gateway_cpu,
    "fairness": service_stress.fairness,
    "faults": service_stress.faults,
    "overload": service_stress.overload,
    "beside-documents": service_floods.beside_documents,
    "large-messages": service_floods.large_messages,
    "burst": service_floods.burst,
    "streams": service_stress.many_streams,
    "soak": service_stress.soak,
}


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    command.add_argument("file", type=Path)
    command.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(CHECKS)}; all by default")
    command.add_argument("--spacy-python", help="a Python that has ko_core_news_lg, to time spaCy in the same run")
    command.add_argument("--seconds", type=float, default=10, help="of overload, and of 1,000 streams")
    command.add_argument("--soak-sentences", type=int, default=200_000)
    settings = command.parse_args()
    if unknown := set(settings.checks) - set(CHECKS):
        command.error(f"unknown check: {', '.join(unknown)}")
    lines = settings.file.read_text(encoding="utf-8-sig").splitlines()
    sentences = list(dict.fromkeys(text for line in lines if (text := line.strip())))
    rows = (row for name in settings.checks or CHECKS for row in CHECKS[name](sentences, settings))
    # Only a whole run may replace the table in the docs.
    if settings.checks:
        os.environ.pop("YEONRI_PUBLISH", None)
    publish("service", ["Check", "Result"], rows)


if __name__ == "__main__":
    main()
