import pytest

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("kind", ["bert", "xlm-roberta", "electra"])
def test_each_window_gets_the_states_that_the_encoder_gives_it_alone(kind, training):
    from yeonri.nn.pretrained import PretrainedEncoder

    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}
    dropouts = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    encoder = PretrainedEncoder({"model_type": kind, "intermediate_size": 8, **sizes, **dropouts}).train(training)
    windows = [torch.randint(2, 50, (length,)) for length in (9, 3, 20, 10, 4)]
    subwords = torch.cat([torch.stack([own, torch.arange(len(own)) == 0], dim=1) for own in windows])
    states = encoder({"subwords": subwords, "windows": torch.tensor([[len(own)] for own in windows])})
    alone = torch.cat([encoder.model(input_ids=own[None]).last_hidden_state[0] for own in windows])
    assert torch.allclose(states, alone, atol=1e-5)
