"""Build the gateway's image, run it as locked down as its pod, and parse a sentence through it.

Options that this does not know go to the engine's `build`.
"""

import argparse
import contextlib
import http.client
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
ENGINES = ("docker", "podman", "buildah")
START_SECONDS = 600
TEXT, HEADS = "친구가 부산에 갔다.", [3, 3, 0]

Container = subprocess.Popen[bytes]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def build(engine: str, name: str, options: list[str]) -> str:
    image = f"yeonri-{name}:{VERSION}"
    cache = ["--layers"] if engine == "buildah" else []
    recipe = ROOT / "docker" / f"{name}.Dockerfile"
    subprocess.run([engine, "build", *cache, *options, f"--file={recipe}", f"--tag={image}", ROOT], check=True)
    return image


@contextlib.contextmanager
def under_engine(engine: str, image: str, port: int, key: str) -> Iterator[Container]:
    name = f"yeonri-check-{port}"
    command = [engine, "run", "--rm", f"--name={name}", "--read-only", "--tmpfs=/tmp", "--cap-drop=ALL"]
    command += [f"--publish=127.0.0.1:{port}:8080", "--env=YEONRI_API_KEY", image]
    with subprocess.Popen(command, env=os.environ | {"YEONRI_API_KEY": key}) as container:
        try:
            yield container
        finally:
            if container.poll() is None:
                output(engine, "stop", name)


@contextlib.contextmanager
def under_buildah(image: str, port: int, key: str) -> Iterator[Container]:
    """Buildah has no entry point, published ports or read-only root, so each is made up for."""
    config = json.loads(output("buildah", "inspect", "--type=image", image))["OCIv1"]["config"]
    with contextlib.ExitStack() as stack:
        name = output("buildah", "from", "--pull-never", image)
        stack.callback(output, "buildah", "rm", name)
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        os.chmod(scratch, 0o1777)
        command = ["buildah", "run", "--network=host", f"--volume={scratch}:/tmp"]
        command += [f"--volume={output('buildah', 'mount', name)}/opt/yeonri:/opt/yeonri:ro"]
        settings = {"HOST": "127.0.0.1", "PORT": 0, "HTTP_PORT": port, "API_KEY": key}
        command += [f"--env=YEONRI_{setting}={value}" for setting, value in settings.items()]
        command += [name, "--", *config["Entrypoint"], *config["Cmd"]]
        container = stack.enter_context(subprocess.Popen(command, stdin=subprocess.DEVNULL))
        stack.callback(container.terminate)
        yield container


def request(port: int, path: str, body: object = None, key: str = "") -> tuple[int, bytes]:
    """The status and body of a reply. The status is 0 while nothing answers."""
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {key}"} if key else {})
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        try:
            connection.request("POST" if body else "GET", path, json.dumps(body) if body else None, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()
        except (OSError, http.client.HTTPException):
            return 0, b""


def check(container: Container, port: int, key: str) -> None:
    deadline = time.monotonic() + START_SECONDS
    while request(port, "/readyz")[0] != 200:
        if container.poll() is not None or time.monotonic() > deadline:
            sys.exit("The gateway did not become ready")
        time.sleep(0.5)
    if (status := request(port, "/v1/parse", {"text": TEXT})[0]) != 401:
        sys.exit(f"A request without the key got {status}, and not 401")
    status, body = request(port, "/v1/parse", {"text": TEXT}, key)
    words = json.loads(body)["sentences"][0]["words"] if status == 200 else []
    if [word["head"] for word in words] != HEADS or not all(word["morphemes"] for word in words):
        sys.exit(f"The gateway answered {status}: {body.decode(errors='replace')}")
    if (status := request(port, "/")[0]) != 200:
        sys.exit(f"The web page got {status}")


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    command.add_argument("--engine", choices=ENGINES, help="default: the first that is installed")
    command.add_argument("--triton", action="store_true", help="also build Triton's image, on a base of about 10 GB")
    settings, options = command.parse_known_args()
    wanted = [settings.engine] if settings.engine else ENGINES
    engine = next(filter(shutil.which, wanted), None) or sys.exit(f"Install {' or '.join(wanted)}")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, key = free.getsockname()[1], secrets.token_hex()
    try:
        image = build(engine, "gateway", options)
        running = under_buildah(image, port, key) if engine == "buildah" else under_engine(engine, image, port, key)
        with running as container:
            check(container, port, key)
            print(
                "Stopping the container" + (", which Buildah reports as an error" if engine == "buildah" else ""),
                flush=True,
            )
        print(f"{image} is built, and it parsed a sentence")
        if settings.triton:
            print(f"{build(engine, 'triton', options)} is built")
    except subprocess.CalledProcessError as error:
        sys.exit(f"`{engine} {error.cmd[1]}` failed. --engine chooses among {', '.join(ENGINES)}.")


if __name__ == "__main__":
    main()
