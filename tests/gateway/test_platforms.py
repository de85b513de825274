"""Starting where ports behave otherwise than on Linux."""

import errno
import socket
import sys
from contextlib import ExitStack

import pytest

from yeonri import YeonriError
from yeonri.gateway import launch
from yeonri.gateway.config import Config


def test_windows_gets_a_plain_message(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(YeonriError, match="does not run on Windows: use WSL"):
        launch.launch(Config())


def test_several_workers_need_linux(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(YeonriError, match="--workers needs Linux"):
        launch.launch(Config(workers=2))


def test_on_macos_no_port_is_held_against_the_binds_that_follow(monkeypatch):
    bound = []

    class AsInXnu(socket.socket):
        """An address that is bound, even without listening, is taken unless both sockets have SO_REUSEPORT."""

        def bind(self, address):
            for other in bound:
                clash = other.fileno() >= 0 and other.getsockname() == address
                if clash and not all(each.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT) for each in (self, other)):
                    raise OSError(errno.EADDRINUSE, "Address already in use")
            super().bind(address)
            bound.append(self)

    def start():
        with ExitStack() as stack:
            config = launch._reserve(Config(port=0, http_port=0), stack)
            launch._check_free(config)
            return config

    monkeypatch.setattr(socket, "socket", AsInXnu)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert start().port > 0
    monkeypatch.setattr(sys, "platform", "linux")
    with pytest.raises(YeonriError, match="already in use"):
        start()
