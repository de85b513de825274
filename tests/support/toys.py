"""Each recipe at toy size, on the fixtures."""

import json
from pathlib import Path

from click.testing import CliRunner

from yeonri.cli import main
from yeonri.formats.corpora import read_corpus

FIXTURES = Path(__file__).parents[1] / "fixtures"
KAIST, KLUE_DP, KLUE_NER = (FIXTURES / name for name in ("kaist.conllu", "klue-dp.tsv", "klue-ner.tsv"))

_DUAL = (
    "network.width=32 network.layers=2 network.composer_width=16 network.morpheme_width=32 network.tag_width=8 "
    "network.arc=48 network.relation=48 network.transition=32 network.entity_width=32 network.morpheme_dropout=0 "
    "training.learning_rate=1e-2 export.steps=[0.25,1] export.paper_steps=[0.002,0.009]"
)
SETTINGS = {
    "compact": "featuriser.subwords=900 network.width=64 network.layers=1 network.heads=4 network.feed_forward=64 "
    "network.subword_width=32 network.syllable_width=16 network.entity_width=32 training.learning_rate=6e-3",
    "bert-dual": _DUAL,
    "lstm-dual": _DUAL,
    "arc-standard": "network.hidden=64 network.morpheme_dropout=0 training.learning_rate=4e-3",
    "lstm-crf": "network.width=32 network.speller_width=8 network.morpheme_dropout=0 training.learning_rate=1e-2",
    "krongbert": "featuriser.subwords=900 featuriser.least_affix_count=3 featuriser.window=32 network.width=64 "
    "network.layers=1 network.heads=4 network.feed_forward=128 training.learning_rate=5e-3 training.batch_words=400",
}
CORPORA = {
    "compact": [KLUE_DP, KAIST, KLUE_NER],
    "bert-dual": [KAIST, KLUE_NER],
    "lstm-dual": [KLUE_DP, KAIST],
    "arc-standard": [KLUE_DP, KAIST],
    "lstm-crf": [KLUE_NER],
}


def command(*arguments):
    """The result of a `yeonri` command run in this process, which saves importing torch again."""
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def succeed(*arguments):
    result = command(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def refusal(*arguments):
    result = command(*arguments)
    assert result.exit_code == 1, result.output
    return result.stderr


def settings(text):
    return [f"--set={setting}" for setting in text.split()]


def toy_arguments(recipe, out, *more, corpora=None):
    common = "featuriser.least_count=1 network.dropout=0 training.epochs=30 training.batch_words=150"
    sources = [f"--train={path}" for path in corpora or CORPORA[recipe]]
    return ["train", recipe, *sources, f"--out={out}", *settings(f"{common} {SETTINGS[recipe]}"), *map(str, more)]


def scores(model, corpus, *arguments):
    return json.loads(succeed("evaluate", corpus, "--model", model, "--json", *arguments))["decoders"]["dual"]


def texts(*corpora):
    return [example.span.text for path in corpora for example in read_corpus(path)]


def random_encoder(folder, positions=34):
    """A tiny untrained XLM-R, whose window most of the fixtures' sentences overflow."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import PreTrainedTokenizerFast, XLMRobertaConfig, XLMRobertaModel

    tokenizer = Tokenizer(models.BPE(unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    specials = ["<s>", "<pad>", "</s>", "<unk>"]
    trainer = trainers.BpeTrainer(vocab_size=500, special_tokens=specials, show_progress=False)
    tokenizer.train_from_iterator(texts(KAIST, KLUE_NER), trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    config = XLMRobertaConfig(vocab_size=tokenizer.get_vocab_size(), max_position_embeddings=positions, **sizes)
    XLMRobertaModel(config).save_pretrained(folder)
    return folder
