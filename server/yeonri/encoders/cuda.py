"""The encoder on a GPU: float16, a few padded shapes, and a CUDA graph with pinned buffers for each."""

import threading
from dataclasses import dataclass

import torch
from torch import Tensor

from yeonri.encoders.eager import MOST_CELLS, WIDTHS, EagerEncoder
from yeonri.encoders.padding import Arrays, grid_of
from yeonri.errors import InputError
from yeonri.model import Manifest, Model
from yeonri.model.ragged import Ragged
from yeonri.nn.network import Network, load_network

WORD_ROWS = tuple(1 << power for power in range(8, MOST_CELLS.bit_length()))
ROWS_A_WORD = 4
"""The room in every other table. Korean has about three syllables and two subwords a word."""


@dataclass
class Bucket:
    """One padded shape, which holds any sentences that leave a row of padding in each table."""

    staging: dict[str, Tensor]
    graph: torch.cuda.CUDAGraph | None = None
    outputs: dict[str, Tensor] | None = None

    def holds(self, features: Ragged) -> bool:
        tables = features.tables.items()
        return len(features) <= len(self.staging["grid"]) and all(len(t) < len(self.staging[n]) for n, t in tables)

    def fill(self, features: Ragged) -> None:
        inputs = {**features.tables, **grid_of(features.offsets["words"], self.staging["grid"].shape[1])}
        for name, array in inputs.items():
            buffer = self.staging[name].numpy()
            buffer[: len(array)], buffer[len(array) :] = array, 0


class CudaEncoder(EagerEncoder):
    """On a CPU it pads in the same way but captures nothing, which is how its buckets are tested."""

    def __init__(self, network: Network, manifest: Manifest) -> None:
        super().__init__(network, manifest)
        self._on_gpu = self.device.type == "cuda"
        self._lock = threading.Lock()
        self._buckets = {width: [self._bucket(width, rows) for rows in WORD_ROWS if rows >= width] for width in WIDTHS}
        if self._on_gpu:
            self._capture_all()

    def _capture_all(self) -> None:
        # Left to itself, torch captures every graph of a process on one stream, which is the first GPU's.
        pool, stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream(self.device)
        with torch.cuda.device(self.device):
            for width in reversed(WIDTHS):  # largest first, so that the rest fit in its memory
                for bucket in reversed(self._buckets[width]):
                    self._capture(bucket, pool, stream)

    def _bucket(self, width: int, rows: int) -> Bucket:
        grid = min(4 * rows, MOST_CELLS) // width, width
        shapes = {name: (rows * (1 if name == "words" else ROWS_A_WORD), n) for name, n in self.manifest.inputs.items()}
        return Bucket(
            {
                name: torch.zeros(shape, dtype=torch.bool if name == "valid" else torch.int32, pin_memory=self._on_gpu)
                for name, shape in {**shapes, "grid": grid, "valid": grid, "places": (rows,)}.items()
            }
        )

    def _compute_staged(self, bucket: Bucket) -> dict[str, Tensor]:
        return self._compute(
            {name: tensor.to(self.device, non_blocking=True) for name, tensor in bucket.staging.items()}
        )

    @torch.inference_mode()
    def _capture(self, bucket: Bucket, pool: "torch.cuda._POOL_HANDLE", stream: torch.cuda.Stream) -> None:
        self._compute_staged(bucket)  # libraries choose their kernels on a first call, which cannot be captured
        bucket.graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(bucket.graph, pool, stream=stream, capture_error_mode="thread_local"):
            bucket.outputs = self._compute_staged(bucket)

    @torch.inference_mode()
    def _run(self, features: Ragged, width: int) -> Arrays:
        bucket = next((bucket for bucket in self._buckets[width] if bucket.holds(features)), None)
        with self._lock:  # the graphs share their memory
            if bucket is None:  # extraordinarily long words
                return super()._run(features, width)
            bucket.fill(features)
            if bucket.graph:
                with torch.cuda.device(self.device):
                    bucket.graph.replay()
            outputs = bucket.outputs or self._compute_staged(bucket)
            # A copy that does not block lands in pinned memory from torch's pool, which the arrays then own.
            copies = {
                name: outputs[name][:rows].to("cpu", non_blocking=True) for name, rows in self._rows(features).items()
            }
            if self._on_gpu:
                torch.cuda.current_stream(self.device).synchronize()
        return {name: copy.numpy() for name, copy in copies.items()}


def open_cuda(model: Model, device: str) -> EagerEncoder:
    if not torch.cuda.is_available():
        raise InputError("torch sees no CUDA device: use the device `cpu`, or install a CUDA build of torch")
    if (index := torch.device(device).index or 0) >= (count := torch.cuda.device_count()):
        raise InputError(f"there is no cuda:{index}: torch sees cuda:0 to cuda:{count - 1}")
    network = load_network(model).to(device, torch.float16)
    return (CudaEncoder if network.capturable else EagerEncoder)(network, model.manifest)
