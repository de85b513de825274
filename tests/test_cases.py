"""Text as people bring it, through the library, the command line and gRPC.

A case has an `input`, after `repeat: [unit, times]` if given. It may name the `sentences` that it splits into, a clean
spelling that it must parse `like`, and `entities` that must be found.
"""

import json
import unicodedata
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from support.gateway import Gateway
from support.texts import assert_sound, long_texts, texts
from yeonri.cli import main
from yeonri.formats.jsonl import record
from yeonri.options import DECODERS
from yeonri_client import Client

CASES = [json.loads(line) for line in (Path(__file__).parent / "fixtures/cases.jsonl").read_bytes().splitlines()]
schemes = st.sampled_from(["sejong", "ud"])


@pytest.fixture(scope="module")
def gateway():
    with Gateway(morphemes=True) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def client(gateway):
    with Client(gateway.address) as client:
        yield client


def through(parser, text, **options):
    return [record(sentence) for sentence in parser.parse(text, **options)]


def command_line(*flags, text, scheme):
    result = CliRunner().invoke(main, ["parse", "--format", "jsonl", "--scheme", scheme, *flags], text.encode())
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(params=["library", "command line", "grpc", "command line and grpc"])
def parse(request, parser):
    if request.param == "library":
        return partial(through, parser)
    if request.param == "grpc":
        return partial(through, request.getfixturevalue("client"))
    server = ["--server", request.getfixturevalue("gateway").address] if "grpc" in request.param else []
    return partial(command_line, "--threads", "1", *(server or ["--no-morphemes"]))


def analysis(records):
    return [
        ([(word["head"], word["deprel"]) for word in each["words"]], [entity["label"] for entity in each["entities"]])
        for each in records
    ]


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(parser, parse, case, scheme):
    unit, times = case.get("repeat", ("", 0))
    text = unit * times + case["input"]
    records = parse(text=text, scheme=scheme)
    assert_sound(text, records)
    morphemes = any("morphemes" in word for each in records for word in each["words"])
    assert records == through(parser, text, scheme=scheme, morphemes=morphemes)
    if "sentences" in case:
        assert [each["text"] for each in records] == case["sentences"]
    if "like" in case:
        assert analysis(records) == analysis(parse(text=case["like"], scheme=scheme))
    found = [[entity["text"], entity["label"]] for each in records for entity in each["entities"]]
    assert [entity for entity in case.get("entities", []) if entity not in found] == []


@settings(max_examples=300)
@given(st.one_of(texts, st.text(), st.text(st.characters(exclude_categories=()))), schemes, st.sampled_from(DECODERS))
def test_any_text_is_parsed_soundly(parser, text, scheme, decoder):
    assert_sound(text, through(parser, text, scheme=scheme, decoder=decoder))


@settings(max_examples=15)
@given(long_texts, schemes)
def test_so_is_any_long_text(parser, text, scheme):
    assert_sound(text, through(parser, text, scheme=scheme, decoder="graph"))


@given(st.lists(st.sampled_from([case["input"] for case in CASES if "sentences" in case]), max_size=4), schemes)
def test_spelling_does_not_change_the_parse(parser, parts, scheme):
    clean = " ".join(parts)
    odd = unicodedata.normalize("NFD", clean).replace(" ", "\xa0").replace("?", "？").replace("\u1105", "\u200b\u1105")
    assert analysis(through(parser, odd, scheme=scheme)) == analysis(through(parser, clean, scheme=scheme))


@settings(max_examples=50)
@given(texts, schemes)
def test_grpc_gives_the_same_for_any_text(parser, client, text, scheme):
    assert through(client, text, scheme=scheme) == through(parser, text, scheme=scheme)


def test_the_command_line_sends_ready_made_words(gateway):
    block = "1\t서울" + "\t_" * 7 + "\tSpaceAfter=No\n2\t에" + "\t_" * 8 + "\n3\t산다" + "\t_" * 8
    parse = partial(command_line, "--input-format", "conllu", "--no-morphemes", text=block, scheme="ud")
    assert parse("--server", gateway.address) == parse()
    assert [word["form"] for word in parse()[0]["words"]] == ["서울", "에", "산다"]
