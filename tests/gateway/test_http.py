import json
import socket
from xml.etree import ElementTree

import pytest

from support.gateway import sentences
from yeonri.formats import conllu, jsonl

TEXT = "김철수가 <b>서울</b>에 갔다. 비가 왔다."


def post(gateway, body):
    response = gateway.http("/v1/parse", body)
    return response.status, json.loads(response.body)


def test_text_gives_the_librarys_records(gateway, parser):
    expected = [jsonl.record(sentence) for sentence in parser.parse(TEXT, scheme="ud", decoder="graph")]
    assert post(gateway, {"text": TEXT, "scheme": "ud", "decoder": "graph"}) == (200, {"sentences": expected})


def test_texts_keep_their_places_across_batches(gateway, parser):
    texts = ["", "\n".join(sentences(1500)), " ", TEXT, "가" * 5000, ""]
    status, answer = post(gateway, {"texts": texts, "split": "lines", "layers": ["trees"]})
    documents = parser.parse_many(texts, split="lines", entities=False, morphemes=False)
    assert status == 200
    assert answer == {"documents": [{"sentences": [jsonl.record(each) for each in document]} for document in documents]}
    assert "limit" in answer["documents"][4]["sentences"][0]["error"]


@pytest.mark.parametrize("texts", [[], [""], ["", ""], ["비가 온다."], ["", "", "비가 온다. 춥다.", "", "", "춥다."]])
def test_blank_texts_keep_their_places(gateway, parser, texts):
    expected = [{"sentences": [each.to_dict() for each in document]} for document in parser.parse_many(texts)]
    assert post(gateway, {"texts": texts}) == (200, {"documents": expected})
    assert [post(gateway, {"text": text})[1] for text in texts] == expected


def test_predicates_and_noun_phrases_bring_what_they_need(gateway, parser):
    body = {"texts": [TEXT, "가" * 5000], "split": "lines", "layers": ["predicates", "noun_phrases"]}
    (parsed,), (refused,) = (document["sentences"] for document in post(gateway, body)[1]["documents"])
    (sentence,) = parser.parse(TEXT, split="lines", entities=False)
    derived = {name: [each.to_dict() for each in getattr(sentence, name)] for name in body["layers"]}
    assert all(derived.values()) and parsed == sentence.to_dict() | derived
    assert refused["predicates"] == refused["noun_phrases"] == [] and refused["error"]
    assert gateway.http("/v1/parse", body | {"format": "svg"}).status == 200


def test_conllu(gateway, parser):
    response = gateway.http("/v1/parse", {"text": TEXT, "format": "conllu"})
    assert response.body.decode() == "".join(map(conllu.render, parser.parse(TEXT)))
    lines = gateway.http("/v1/parse", {"texts": [TEXT, TEXT], "format": "conllu"}).body.decode().splitlines()
    assert len({line for line in lines if line.startswith("# sent_id")}) == 4


def test_an_overlong_line_need_not_block_the_rest_of_a_conllu_file(gateway, parser):
    text = f"비가 온다.\n{'가' * 5000}\n눈이 온다."
    response = gateway.http("/v1/parse", {"text": text, "split": "lines", "format": "conllu", "skip_refused": True})
    kept = [sentence for sentence in parser.parse(text, split="lines") if not sentence.error]
    assert len(kept) == 2 and response.body.decode() == "".join(map(conllu.render, kept))
    assert response.getheader("Yeonri-Refused") == "1"


def test_svg_is_one_file_in_which_markup_stays_text(gateway):
    response = gateway.http("/v1/parse", {"text": TEXT, "format": "svg"})
    drawing = ElementTree.fromstring(response.body)
    assert response.getheader("Content-Type").startswith("image/svg+xml")
    assert len(drawing.findall("{*}svg")) == 2 and "<b>서울</b>" in "".join(drawing.itertext())
    assert ElementTree.fromstring(gateway.http("/v1/parse", {"text": "", "format": "svg"}).body).tag.endswith("svg")


def test_a_body_saved_with_a_byte_order_mark_is_read(gateway):
    assert post(gateway, json.dumps({"text": TEXT}).encode("utf-8-sig")) == post(gateway, {"text": TEXT})


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"", "not JSON"),
        ('{"text": "한글"}'.encode("cp949"), "UTF-8"),
        (b"[" * 5000, "not JSON"),
        ([], "JSON object"),
        ({"text": "가", "texts": []}, "either"),
        ({"text": None}, "must be a string"),
        ({"texts": "가"}, "list of strings"),
        ({"texts": ["가", 1]}, "list of strings"),
        ({"text": "가", "shceme": "ud"}, "unknown field 'shceme'"),
        ({"text": "가", "scheme": "penn"}, "unknown scheme"),
        ({"text": "가", "spacing": "mend"}, "unknown spacing"),
        ({"text": "가", "skip_refused": "yes"}, "true or false"),
        ({"text": "가", "decoder": 3}, "must be a string"),
        ({"text": "가", "layers": "trees"}, "layers"),
        ({"text": "가", "layers": [{}]}, "layers"),
        ({"text": "가", "format": "xml"}, "unknown format"),
        ({"text": "가 " * 20_000, "format": "svg"}, "20,000"),
        ({"text": "가" * 5000, "split": "none", "format": "conllu"}, "4,096"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_says_why(gateway, body, message):
    status, answer = post(gateway, body)
    assert status == 400 and message in answer["error"]


def test_a_body_over_the_limit_is_refused(gateway):
    status, answer = post(gateway, {"text": "가" * 200_000})
    assert status == 413 and "524,288" in answer["error"]


def test_the_page_is_served_under_a_strict_policy(gateway):
    page = gateway.http("/")
    assert page.status == 200 and page.getheader("Content-Type").startswith("text/html")
    policy = page.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert "javascript" in gateway.http("/static/page.js").getheader("Content-Type")


@pytest.mark.parametrize(("path", "status"), [("/nope", 404), ("/static/..%2Fhttp.py", 404), ("/v1/parse", 405)])
def test_other_paths_get_json_errors(gateway, path, status):
    response = gateway.http(path)
    assert response.status == status and json.loads(response.body)["error"]


def test_model_and_health(gateway):
    model = json.loads(gateway.http("/v1/model").body)
    assert model["schemes"] == ["sejong", "ud"] and model["decoders"][0] == "dual"
    assert model["limits"]["sentence_words"] == 512 and model["limits"]["drawing_characters"] == 20_000
    assert model["derived_layers"] == ["predicates", "noun_phrases"]
    assert model["analyser"] == "kiwi" and model["spacings"] == ["repair", "keep"]
    assert gateway.http("/healthz").status == gateway.http("/readyz").status == 200


def test_the_log_is_json_and_holds_no_text(gateway):
    gateway.http("/v1/parse?text=SECRET", b'{"text": SECRET')
    gateway.http("/v1/parse", {"text": "SECRET", "scheme": "SECRET"})
    assert gateway.http("/v1/parse", b"SECRET", {"Content-Encoding": "gzip"}).status == 400
    with socket.create_connection(("127.0.0.1", gateway.http_port)) as raw:
        raw.sendall(b"POST /v1/parse HTTP/1.1\r\nSECRET SECRET\r\n\r\n")
        assert b"400" in raw.recv(100)
    assert "SECRET" not in gateway.log
    assert all(json.loads(line)["level"] for line in gateway.log.splitlines())
