"""The model that Triton's Python backend runs. It works under NumPy 1.26 and imports neither Numba nor Kiwi."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as backend

from yeonri.encoders import open_encoder
from yeonri.encoders.triton.tensors import HASH, WEIGHTS, digest, from_tensors, no_sentences, output_shapes
from yeonri.model import Model
from yeonri.model.ragged import Ragged


class TritonPythonModel:
    def initialize(self, args: dict[str, str]) -> None:
        folder = Path(args["model_repository"], args["model_version"], WEIGHTS)
        model = Model.open(folder if folder.exists() else None)
        on_gpu = args["model_instance_kind"] == "GPU"
        self._manifest = model.manifest
        self._known_good: Ragged | None = None
        self._encoder = open_encoder(model, f"cuda:{args['model_instance_device_id']}" if on_gpu else "cpu")

    def execute(self, requests: list[Any]) -> list[Any]:
        """Answer the calls that the dynamic batcher gathered, with one run of the encoder."""
        responses: list[Any] = [None] * len(requests)
        batches = {}
        for place, request in enumerate(requests):
            try:
                features = from_tensors(self._manifest, {t.name(): t.as_numpy()[0] for t in request.inputs()})
            except ValueError as error:
                responses[place] = _failure(error, backend.TritonError.INVALID_ARG)
                continue
            if len(features):
                batches[place] = features
            else:  # a gateway is asking which model this is
                responses[place] = self._response(no_sentences(output_shapes(self._manifest)))
        if batches:
            for place, response in zip(batches, self._encode(list(batches.values())), strict=True):
                responses[place] = response
        return responses

    def _encode(self, batches: list[Ragged]) -> list[Any]:
        try:
            results = self._encoder.encode(batches)
            self._known_good = self._known_good or batches[0].take(np.array([0]))
            return [self._response(scores) for scores in results]
        except Exception as error:
            self._exit_if_broken()
            if len(batches) == 1:
                return [_failure(error, backend.TritonError.INTERNAL)]
        # One bad call must not fail those that it happened to be batched with.
        return [response for batch in batches for response in self._encode([batch])]

    def _exit_if_broken(self) -> None:
        """After some CUDA errors nothing works again in this process, so the server must be restarted."""
        try:
            if self._known_good:
                self._encoder.encode([self._known_good])
        except Exception as error:
            backend.Logger.log_error(f"the encoder now fails on a sentence that it had encoded: {error}")
            os._exit(1)

    def _response(self, scores: Ragged) -> Any:
        tensors = {**scores.tables, HASH: digest(self._manifest)}
        return backend.InferenceResponse([backend.Tensor(name, table[None]) for name, table in tensors.items()])


def _failure(error: Exception, code: Any) -> Any:
    return backend.InferenceResponse(error=backend.TritonError(str(error), code))
