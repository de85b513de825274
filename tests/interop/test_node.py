"""The Node client, installed from its lock file beside nothing but the .proto."""

import json
import os
import shutil
import subprocess

import pytest

from support.gateway import Gateway, sentences
from support.tools import ROOT, tool

TEXTS = [
    "😀 비가 온다. 👨‍👩‍👧 가족이 서울에서 𠮷野 씨를 만났다.",
    "",
    "  이순신은 1598년 노량에서 전사했다.\r",
    "\u1107\u1175가 \u200b그쳤다\u2028정말 좋다.",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("node")
    shutil.copytree(ROOT / "protos", root / "protos")
    client = root / "clients" / "node"
    shutil.copytree(ROOT / "clients" / "node", client, ignore=shutil.ignore_patterns("node_modules"))
    subprocess.run([tool("npm"), "ci", "--no-audit", "--no-fund"], cwd=client, check=True, capture_output=True)
    return client


@pytest.fixture
def node(folder):
    def run(*arguments, text="", **variables):
        data = text if isinstance(text, bytes) else text.encode()
        command = [tool("node"), *arguments]
        done = subprocess.run(command, input=data, cwd=folder, capture_output=True, env=os.environ | variables)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run


def records(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


def expected(text, document):
    """The library's result in the client's shape, with offsets in UTF-16 units."""

    def fields(item, *names):
        span = {edge: len(text[: getattr(item, edge)].encode("utf-16-le")) // 2 for edge in ("start", "end")}
        return span | {name: getattr(item, name) for name in names if getattr(item, name) is not None}

    def word_of(word):
        morphemes = [fields(morpheme, "form", "tag") for morpheme in word.morphemes]
        return fields(word, "form", "head", "deprel", "upos") | {"morphemes": morphemes}

    def sentence_of(sentence):
        entities = [fields(entity, "text", "label") for entity in sentence.entities]
        return fields(sentence, "text") | {"words": list(map(word_of, sentence.words)), "entities": entities}

    return {"sentences": list(map(sentence_of, document.sentences))}


@pytest.mark.parametrize("scheme", ["sejong", "ud"])
def test_results_are_the_librarys_with_javascripts_offsets(node, interop_gateway, parser, scheme):
    status, output, _ = node("parse.js", interop_gateway.address, "--scheme", scheme, text="\ufeff" + "\n".join(TEXTS))
    assert status == 0
    assert records(output) == [expected(text, parser.parse(text, scheme=scheme)) for text in TEXTS]


def test_spacing_is_an_option(node, interop_gateway, parser):
    text = "가격이싸고 품질이좋아요"
    status, output, _ = node("parse.js", interop_gateway.address, "--spacing", "keep", text=text)
    assert (status, records(output)) == (0, [expected(text, parser.parse(text, spacing="keep"))])


def test_a_long_stream_keeps_its_order(node, interop_gateway):
    texts, before = sentences(4000), interop_gateway.metric("yeonri_requests_total", transport="stream")
    status, output, _ = node("parse.js", interop_gateway.address, text="\n".join(texts) + "\n")
    assert status == 0 and interop_gateway.metric("yeonri_requests_total", transport="stream") > before + 1
    assert [" ".join(sentence["text"] for sentence in record["sentences"]) for record in records(output)] == texts


def test_a_refusal_costs_only_its_own_text(node, interop_gateway):
    script = f"""
        import {{ parse }} from "./client.js";
        const batches = [["비가 온다.", "가".repeat(5000), "\\ud83d 눈이 온다."]];
        for await (const result of parse("{interop_gateway.address}", batches, {{ split: "none" }}))
            console.log(JSON.stringify(result));
    """
    results = [record["sentences"][0] for record in records(node("--input-type=module", text=script)[1])]
    assert [len(result["words"]) for result in results] == [2, 0, 3] and "over the limit" in results[1]["error"]
    assert results[2]["text"] == "\ud83d 눈이 온다."


def test_failures_are_one_line_and_a_status(node, interop_gateway):
    status, output, _ = node("parse.js", interop_gateway.address, "--scheme", "penn", text="가\n나\n")
    assert status == 1 and ["unknown scheme" in record["error"] for record in records(output)] == [True, True]
    status, _, error = node("parse.js", interop_gateway.address, text="비가 온다.".encode("cp949"))
    assert status == 1 and "utf-8" in error and error.count("\n") == 1


def test_api_keys_and_a_gateway_that_is_gone(node):
    with Gateway("--api-key", "sesame") as gateway:
        assert node("parse.js", gateway.address, text="비가 온다.", YEONRI_API_KEY="sesame")[0] == 0
        status, output, error = node("parse.js", gateway.address, text="비가 온다.")
        assert (status, output) == (1, "") and "UNAUTHENTICATED" in error
    status, output, error = node("parse.js", gateway.address, text="비가 온다.")
    assert (status, output) == (1, "") and "UNAVAILABLE" in error and error.count("\n") == 1


def test_the_pages_examples(node, examples):
    stream, offsets = (node("--input-type=module", text=code) for code in examples("js"))
    assert [line.split()[0] for line in stream[1].splitlines()] == ["비가", "온다.", "😀", "우산을", "챙겨라."]
    assert offsets == (0, "비가\n", "")


def test_the_lock_file_names_no_registry():
    packages = json.loads((ROOT / "clients" / "node" / "package-lock.json").read_text())["packages"]
    assert len(packages) > 2 and not [name for name, package in packages.items() if "resolved" in package]
