"""`yeonri loadtest`"""

import importlib.util
import json
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import click

from yeonri.layers import LAYERS
from yeonri.options import CHOICES

FILE = click.Path(exists=True, dir_okay=False)
COUNT = click.IntRange(1)
SECONDS = click.FloatRange(0, min_open=True)
COUNTS = ("sent", "answered", "refused", "failed", "unsent")
SHOWN = ("p50", "p90", "p99", "max")
ASKED = [choice for choice in CHOICES if choice.name != "split"]
"""Each line is sent as a sentence, so there is nothing to split."""

Report = dict[str, Any]


def _rates(_context: click.Context, _option: click.Parameter, text: str | None) -> list[float | None]:
    try:
        rates = [float(part) for part in text.split(",")] if text else []
    except ValueError:
        rates = [0]
    if not all(0 < rate < math.inf for rate in rates):
        raise click.BadParameter("give a positive number, or several with commas")
    return [*rates] or [None]


def _request_options(command: Any) -> Any:
    for layer in reversed(LAYERS):
        command = click.option(f"--no-{layer.name}", is_flag=True, help=f"Do not ask for {layer.name}.")(command)
    for name, values, summary in reversed(ASKED):
        kind, default = (click.Choice(values), values[0]) if values else (None, None)
        command = click.option(f"--{name}", type=kind, default=default, help=summary)(command)
    return command


@click.command()
@click.argument("file", type=click.File(encoding="utf-8-sig"))
@click.option("--server", default="localhost:50051", metavar="HOST:PORT", help="The gateway, or several with commas.")
@click.option("--streams", type=COUNT, default=8, help="Streams, or callers with --unary.")
@click.option("--duration", type=SECONDS, default=10.0, help="Seconds of load, at each rate.")
@click.option("--rate", callback=_rates, metavar="R[,R...]", help="Sentences a second: an open loop. Several sweep.")
@click.option("--batch", type=COUNT, default=1, help="Sentences in each message.")
@click.option("--in-flight", type=COUNT, default=1, help="Without --rate: unanswered messages on each stream.")
@click.option("--unary", is_flag=True, help="Make unary calls, which an overloaded gateway refuses.")
@click.option("--processes", type=COUNT, default=1, help="Processes to share the streams among.")
@click.option("--timeout", type=SECONDS, default=30.0, help="Seconds to wait for answers at the end.")
@_request_options
@click.option("--api-key", envvar="YEONRI_API_KEY", show_envvar=True, help="The gateway's API key.")
@click.option("--tls", is_flag=True, help="Use TLS. The next three options imply it.")
@click.option("--tls-ca", type=FILE, help="The authority that signed the gateway's certificate.")
@click.option("--tls-cert", type=FILE, help="A client certificate.")
@click.option("--tls-key", type=FILE, help="Its private key.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the runs in a .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print only JSON: an object, or a list for a sweep.")
def loadtest(
    file: TextIO,
    server: str,
    rate: list[float | None],
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Send a gateway the sentences of FILE, one a line, over and over, and report throughput and latency."""
    from yeonri_client import Client, load

    if plot:
        _check_plot(plot)
    overrides: Any = {choice.name: options.pop(choice.name) for choice in ASKED}
    overrides |= {layer.name: False for layer in LAYERS if options.pop(f"no_{layer.name}")}
    settings: Any = {name: options.pop(name) for name in ("api_key", "tls", "tls_ca", "tls_cert", "tls_key")}
    plan = load.Plan(target=server, sentences=_sentences(file), overrides=overrides, settings=settings, **options)
    with Client(server, **settings) as client:
        client.parse("", **overrides)  # a wrong address, key or scheme is an error, and not a measurement

    if not as_json:
        click.echo(_row(["rate", *COUNTS, "sentences/s", *(f"{name} ms" for name in SHOWN)]))
    reports = []
    for each in rate:
        reports.append(report := load.run(replace(plan, rate=each)))
        if not as_json:
            click.echo(_line(report))
    if as_json:
        click.echo(json.dumps(reports if len(reports) > 1 else reports[0], indent=2))
    if plot:
        _draw(reports, plot)


def _sentences(file: TextIO) -> list[str]:
    try:
        sentences = [text for line in file if (text := line.strip())]
    except UnicodeDecodeError:
        raise click.ClickException(f"{file.name} is not UTF-8: save it again as UTF-8") from None
    if not sentences:
        raise click.ClickException(f"{file.name} has no sentences")
    return sentences


def _row(cells: list[str]) -> str:
    return " ".join(cell.rjust(11 if at == len(COUNTS) + 1 else 9) for at, cell in enumerate(cells))


def _line(report: Report) -> str:
    rate = f"{report['rate']:,g}" if report["rate"] else "closed"
    latencies = ["-" if (value := report["latency_ms"][name]) is None else f"{value:,.2f}" for name in SHOWN]
    errors = "".join(f"  {name}: {count:,}" for name, count in report["errors"].items())
    return _row([rate, *(f"{report[name]:,}" for name in COUNTS), f"{report['throughput']:,.0f}", *latencies]) + errors


def _check_plot(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise click.BadParameter("give a .png, .svg or .pdf file in a folder that exists", param_hint="--plot")
    if importlib.util.find_spec("matplotlib") is None:
        raise click.ClickException('--plot needs matplotlib: in the checkout, run pip install ".[plot]"')


def _draw(reports: list[Report], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4), layout="constrained")
    served, latency = figure.subplots(1, 2, sharex=True)
    offered = [report["rate"] or report["throughput"] for report in reports]
    served.plot(offered, offered, ":", color="grey", label="offered")
    served.plot(offered, [report["throughput"] for report in reports], "o-", label="answered")
    served.set(ylabel="sentences a second", ylim=(0, None))
    for name in SHOWN[:3]:
        latency.plot(offered, [report["latency_ms"][name] or math.nan for report in reports], "o-", label=name)
    latency.set(ylabel="latency (ms)", yscale="log")
    for axes in (served, latency):
        axes.set_xlabel("offered sentences a second")
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(path)
