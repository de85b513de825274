import functools

import pytest

from support.toys import CORPORA, KAIST, random_encoder, succeed, texts, toy_arguments


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """Toy networks gain nothing from more, and threads that spin lose much on a busy machine."""
    pytest.importorskip("torch").set_num_threads(1)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The folder of a recipe's toy model, trained when first asked for.

    `krongbert-encoder` is a pretrained encoder, and `krongbert` is bert-dual over it.
    """
    root = tmp_path_factory.mktemp("toys")

    @functools.cache
    def trained(name):
        if name == "krongbert-encoder":
            text = root / "text.txt"
            text.write_text("\n".join(texts(KAIST)) + "\n", encoding="utf-8")
            arguments = "--dev", text, "--set=training.epochs=250"
            succeed(*toy_arguments("krongbert", root / name, *arguments, corpora=[text]))
        elif name == "krongbert":
            encoder = f"--set=featuriser.encoder={trained('krongbert-encoder')}"
            no_morphemes = "--set=network.morpheme_width=0", "--set=network.tag_width=0"
            rate = "--set=training.encoder_learning_rate=3e-3", "--set=training.epochs=50"
            succeed(*toy_arguments("bert-dual", root / name, encoder, *no_morphemes, *rate, corpora=[KAIST]))
        else:
            encoder = [f"--set=featuriser.encoder={random_encoder(root / 'random')}"] if name == "bert-dual" else []
            succeed(*toy_arguments(name, root / name, "--dev", CORPORA[name][0], *encoder))
        return root / name

    return trained
