from itertools import pairwise

import numpy as np
import pytest

from yeonri.encoders.padding import WIDTHS, grid_of

torch = pytest.importorskip("torch")


def grid(offsets, width):
    from yeonri.nn.layers import Grid

    return Grid.of({name: torch.tensor(array) for name, array in grid_of(np.array(offsets), width).items()})


@pytest.mark.parametrize("exporting", [False, True])
@pytest.mark.parametrize("farthest", [1, 16, 40])
def test_each_pair_of_cells_gets_the_row_for_its_distance(monkeypatch, exporting, farthest):
    monkeypatch.setattr(torch.onnx, "is_in_onnx_export", lambda: exporting)
    table = torch.arange(2 * farthest + 1.0)[:, None] * torch.tensor([1, -1])
    for width in (2, 31, 33, *WIDTHS[::5]):
        left, right = np.indices((width, width))
        rows = (right - left).clip(-farthest, farthest) + farthest
        assert np.array_equal(grid([0, width], width).by_distance(table), [rows, -rows])


def test_attention_is_that_of_each_sentence_alone():
    from yeonri.nn.layers import HeadGrid, TransformerLayer

    torch.manual_seed(0)
    layer = TransformerLayer(width=12, heads=3, feed_forward=8, farthest=2, dropout=0)
    offsets, states = [0, 2, 9, 13], torch.randn(13, 12)
    together = layer(states, grid(offsets, 8), HeadGrid.of(grid(offsets, 8), 3, states.dtype))
    for first, stop in pairwise(offsets):
        own, bias = states[first:stop], grid([0, stop - first], stop - first).by_distance(layer.position_bias)
        qkv = layer.qkv(layer.attention_norm(own)).unflatten(1, (3, 3, 4)).permute(1, 2, 0, 3)
        own = own + layer.output(
            torch.nn.functional.scaled_dot_product_attention(*qkv, bias).transpose(0, 1).flatten(1)
        )
        alone = own + layer.contract(layer.expand(layer.feed_forward_norm(own)).relu())
        assert torch.allclose(together[first:stop], alone, atol=1e-5)
