import numpy as np
import pytest
from tokenizers import Tokenizer, models, processors

from yeonri.text.featurisers.windows import Windower

LETTERS = [chr(0xAC00 + at) for at in range(60)]


@pytest.mark.parametrize("window", [5, 8, 13, 64])
def test_each_character_reads_its_own_subword_with_context_on_both_sides(tmp_path, window):
    tokenizer = Tokenizer(models.BPE({token: at for at, token in enumerate(["[CLS]", "[SEP]", *LETTERS])}, []))
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.enable_truncation(4)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    texts = ["".join(LETTERS[:length]) for length in range(1, 61)]
    tables, steps = Windower(tmp_path, window).lay_out(texts, [np.arange(len(text)) for text in texts])
    tokens, lengths = tables["subwords"][0][:, 0], tables["windows"][0][:, 0]
    assert lengths.max() <= window and lengths.sum() == len(tokens) == steps.sum() and steps.min() >= 0
    read = iter(steps.cumsum() - steps)
    for text, first in zip(texts, tables["subwords"][1], strict=False):
        assert next(read) == first
        for at in range(len(text)):
            row, margin = next(read), (window - 2) // 4
            before, after = min(margin, at), min(margin, len(text) - 1 - at)
            assert tokens[row - before : row + after + 1].tolist() == list(range(at + 2 - before, at + 3 + after))
