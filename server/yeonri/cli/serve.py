"""`yeonri serve`"""

import os
from pathlib import Path
from typing import Any

import click

from yeonri.gateway.access import keys_in_file, keys_listed
from yeonri.gateway.config import LIVENESS, THREADS, Config
from yeonri.options import ANALYSERS

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PORT = click.IntRange(0, 65535)
COUNT = click.IntRange(1)
SECONDS = click.FloatRange(0)


class Lines(click.types.StringParamType):
    """Text whose variable is cut at line ends and not at spaces, so that a comment stays whole."""

    envvar_list_splitter = "\n"


def flag(name: str, kind: Any, text: str, **settings: Any) -> Any:
    """An option that is also a YEONRI_* variable, and whose default is that of `Config`."""
    key = name.removeprefix("--").replace("-", "_")
    default = settings.pop("default", getattr(Config, key, None))
    return click.option(
        name, type=kind, help=text, default=default, envvar=f"YEONRI_{key.upper()}", show_envvar=True, **settings
    )


def switch(name: str, text: str) -> Any:
    """A `flag` without a value. It has no type, since click 8.2.0 ignores a switch that has one."""
    return flag(name, None, text, is_flag=True)


@click.command()
@flag("--host", str, "The address to listen on. 0.0.0.0 is every interface.")
@flag("--port", PORT, "The gRPC port. 0 picks a free one, which the log names.")
@flag("--http-port", PORT, "The port of the web page, POST /v1/parse, /metrics, /healthz and /readyz.")
@flag("--probe-port", PORT, f"A port for gRPC health alone, without TLS: service '' is readiness, and '{LIVENESS}'.")
@flag("--workers", COUNT, "Processes that share the ports.")
@flag(
    "--worker-timeout", click.FloatRange(1), "Seconds for which one of several workers may hang until it is replaced."
)
@flag("--threads", COUNT, "Batches that a worker runs at once from each queue: 2, or 1 on one core.", default=None)
@flag("--model", click.Path(path_type=Path), "A model folder, in place of the bundled model.")
@flag("--device", str, "Where the encoder runs without Triton: cpu or cuda.")
@switch("--no-morphemes", "Load no analyser, and refuse requests for morphemes.")
@flag("--analyser", click.Choice(ANALYSERS), "Where morphemes come from. fast never loads Kiwi.")
@flag("--user-dictionary", FILE, "A user dictionary.")
@flag("--triton", str, "Run the encoder in Triton. Repeat it, or use commas.", multiple=True, metavar="HOST:PORT")
@flag("--triton-timeout", click.FloatRange(0, min_open=True), "Seconds for which a failed batch is retried.")
@switch("--triton-tls", "Use TLS to Triton. The next three flags imply it.")
@flag("--triton-tls-ca", FILE, "The authority that signed Triton's certificate.")
@flag("--triton-tls-cert", FILE, "A client certificate to show Triton.")
@flag("--triton-tls-key", FILE, "That certificate's private key.")
@flag("--batch-characters", COUNT, "The text in one batch.")
@flag("--queue-characters", COUNT, "The work that each queue of each worker admits.")
@flag("--max-message-bytes", click.IntRange(1 << 17, 1 << 28), "The largest request.")
@flag("--buffer-bytes", COUNT, "A worker's room for messages and unsent replies: 320 MiB, or 80 messages if more.")
@flag("--max-streams", COUNT, "Open streams on each worker.")
@flag("--max-connection-age", SECONDS, "Seconds until a client is asked to reconnect, to spread load. 0 is never.")
@flag("--transfer-timeout", click.FloatRange(0.1, 86_400), "Seconds to send a call, or to read an HTTP answer.")
@flag("--tls-cert", FILE, "A PEM certificate chain: serve gRPC and HTTP over TLS.")
@flag("--tls-key", FILE, "Its private key.")
@flag("--tls-client-ca", FILE, "Accept only clients with a certificate from this authority.")
@flag("--api-key", Lines(), "Accept only requests with a key. Repeat it, or use commas.", multiple=True, metavar="KEY")
@flag("--api-key-file", FILE, "A file of such keys, one a line.")
@switch("--no-api-key", "Serve beyond loopback without keys, to anyone who can connect.")
@flag(
    "--allow-origin", str, "A site whose pages may call, or a proxy's name. Repeat it.", multiple=True, metavar="SITE"
)
@flag("--drain-delay", SECONDS, "After SIGTERM, seconds to go on serving while not ready.")
@flag("--drain-timeout", SECONDS, "After that, the most seconds to spend finishing accepted work.")
@flag("--log-level", click.Choice(["debug", "info", "warning", "error"]), "The least level that is logged.")
@flag("--otlp-endpoint", str, "Send OpenTelemetry traces to this collector.", metavar="URL")
def serve(api_key: tuple[str, ...], api_key_file: Path | None, threads: int | None, **settings: Any) -> None:
    """Serve the parser over gRPC and HTTP."""
    from yeonri.model.threads import usable_cores

    settings |= {name: _listed(settings[name]) for name in ("triton", "allow_origin")}
    if threads is None:  # a thread that waits for Triton or a GPU needs no core
        threads = THREADS if settings["triton"] or settings["device"] != "cpu" else min(THREADS, usable_cores())
    config = Config(threads=threads, api_keys=_keys(api_key, api_key_file), **settings)
    if config.buffer_limit < 8 * config.max_message_bytes:
        raise click.UsageError("--buffer-bytes must be at least eight times --max-message-bytes")
    if bool(config.tls_cert) != bool(config.tls_key) or (config.tls_client_ca and not config.tls_cert):
        raise click.UsageError("TLS needs both --tls-cert and --tls-key")
    if bool(config.triton_tls_cert) != bool(config.triton_tls_key):
        raise click.UsageError("--triton-tls-cert and --triton-tls-key go together")
    if config.triton and config.device != "cpu":
        raise click.UsageError("--device is for an encoder in this process: leave it out with --triton")
    if config.api_keys and config.no_api_key:
        raise click.UsageError("there are API keys, and also --no-api-key: choose one")

    from yeonri.gateway.launch import launch

    launch(config)


def _listed(values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(part for value in values for part in value.replace(",", " ").split())


def _keys(given: tuple[str, ...], file: Path | None) -> tuple[str, ...]:
    keys = keys_listed(given)
    if file:
        keys += keys_in_file(file.read_text(encoding="utf-8-sig", errors="replace"))
    if not all(key.isascii() and key.isprintable() for key in keys):
        raise click.UsageError("API keys must be printable ASCII, and a file of them must be saved as UTF-8")
    # An empty secret must not leave the gateway open.
    if not keys and (given or file or {"YEONRI_API_KEY", "YEONRI_API_KEY_FILE"} & os.environ.keys()):
        raise click.UsageError("API keys were asked for, but the key or the file of keys is empty")
    return tuple(keys)
