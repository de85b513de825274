"""A Hugging Face encoder over windows of subwords: see `text.featurisers.windows`."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, logging

from yeonri.errors import InputError
from yeonri.nn.layers import Tensors, rows_of
from yeonri.nn.recurrent import Runs, by_length
from yeonri.text.featurisers.layout import ITEM, WINDOWED

WIDTH_STEP = 16
"""Windows are padded to whole SIMD registers, so that sums run in the same order beside any neighbours."""


class PretrainedEncoder(nn.Module):
    """Built from its configuration alone, so a trained model needs no download."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.model = AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32)
        if hasattr(self.model, "pooler"):
            self.model.pooler = None
        self.width: int = self.model.config.hidden_size

    def load(self, name: str) -> None:
        """Take the weights of a model on the Hub or in a folder."""
        logging.set_verbosity_error()  # it would list the heads that we leave behind
        logging.disable_progress_bar()
        try:
            model, report = AutoModel.from_pretrained(name, use_safetensors=True, output_loading_info=True)
        except OSError as error:
            raise InputError(f"cannot load the encoder {name!r}: {error}") from None
        weights, wanted = model.state_dict(), self.model.state_dict().keys()
        if missing := wanted & set(report["missing_keys"]):
            raise InputError(f"the encoder {name!r} lacks {len(missing)} of its weights, such as {min(missing)}")
        self.model.load_state_dict({key: weights[key] for key in wanted})

    def forward(self, inputs: Tensors) -> Tensor:
        """The state of each row of `subwords`."""
        subwords = inputs["subwords"].long()
        windows = Runs.of(inputs["windows"][:, ITEM], subwords, WIDTH_STEP)
        width = windows.rows.shape[1]
        if torch.onnx.is_in_onnx_export() and (most := getattr(self.model.config, "max_position_embeddings", 0)):
            torch._check(width <= most)  # older releases of torch cannot otherwise cut the model's table of positions
        # Looked up once for all groups, since each lookup has a gradient as large as the vocabulary.
        vectors = rows_of(self.model.get_input_embeddings()(subwords[:, WINDOWED.token]), windows.rows)

        def encode(group: Tensor, lengths: Tensor) -> Tensor:
            used = torch.arange(group.shape[1], device=group.device) < lengths[:, None]
            output = self.model(inputs_embeds=group, attention_mask=used.long())
            return nn.functional.pad(output.last_hidden_state, (0, 0, 0, width - group.shape[1]))

        states = by_length(encode, vectors, windows.lengths, 2) if self.training else encode(vectors, windows.lengths)
        window = subwords[:, WINDOWED.starts_window].cumsum(0) - 1
        cell = torch.arange(subwords.shape[0], device=subwords.device) - windows.starts.index_select(0, window)
        return rows_of(states.reshape(-1, self.width), window * width + cell.clamp(max=width - 1))
