from itertools import pairwise, product

import pytest

torch = pytest.importorskip("torch")


def test_a_sequence_does_not_see_its_padding():
    from yeonri.nn.recurrent import BiLstm

    torch.manual_seed(0)
    lstm, padded, lengths = BiLstm(3, 4), torch.randn(5, 9, 3), torch.tensor([2, 8, 1, 5, 3])
    states, summaries = lstm(padded, lengths), lstm.summary(padded, lengths)
    for row, length in enumerate(lengths):
        own = padded[row, :length]
        alone = torch.cat([lstm.ahead(own)[0], lstm.back(own.flip(0))[0].flip(0)], dim=1)
        assert torch.allclose(states[row, :length], alone, atol=1e-6)
        assert torch.allclose(summaries[row], torch.cat([alone[-1, :4], alone[0, 4:]]), atol=1e-6)


def test_the_crf_loss_is_that_of_enumerating_every_legal_sequence():
    from yeonri.decoding.viterbi import bio_transitions
    from yeonri.nn.lstm_crf import Crf

    torch.manual_seed(0)
    crf, emissions, legal = Crf(1, 5), torch.randn(3, 5, 5), bio_transitions(2) == 0
    torch.nn.init.normal_(crf.transitions)
    tags = torch.tensor([[0, 1, 2, 0, 3], [0, 3, 4, 0, 0], [0, 0, 0, 0, 0]])
    used = torch.tensor([[0, 1, 1, 1, 1], [0, 1, 1, 0, 0], [0, 0, 0, 0, 0]], dtype=torch.bool)

    def total(row, path):
        return sum(emissions[row, at, b] + crf.transitions[b, a] for at, (a, b) in enumerate(pairwise([0, *path]), 1))

    expected = 0
    for row, length in enumerate((4, 2)):
        paths = [p for p in product(range(5), repeat=length) if all(legal[b, a] for a, b in pairwise([0, *p]))]
        expected += torch.stack([total(row, path) for path in paths]).logsumexp(0)
        expected -= total(row, tags[row, 1 : length + 1].tolist())
    assert torch.allclose(crf.loss(emissions, tags, used), expected / 6, atol=1e-5)
