"""The Triton encoder for an event loop, until the gateway opens it with `open_encoder`."""

import asyncio
from collections.abc import Sequence
from typing import Any

from yeonri.encoders import EncoderUnavailable as TritonUnavailable
from yeonri.encoders import open_encoder
from yeonri.encoders.triton import TritonSettings, TritonTls
from yeonri.model import Model
from yeonri.model.ragged import Ragged

__all__ = ["TritonEncoder", "TritonTls", "TritonUnavailable"]


class TritonEncoder:
    def __init__(self, model: Model, targets: Sequence[str], **settings: Any) -> None:
        self._model, self._settings = model, TritonSettings(targets, **settings)

    @property
    def ready(self) -> bool:
        return self._encoder.ready

    async def start(self) -> None:
        self._encoder = await asyncio.to_thread(open_encoder, self._model, self._settings)

    async def encode(self, features: Ragged, deadline: float) -> Ragged:
        return (await asyncio.to_thread(self._encoder.encode, [features], deadline))[0]

    async def close(self) -> None:
        self._encoder.close()
