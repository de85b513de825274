import copy
import pickle
import subprocess
import sys

import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer

import yeonri

TEXT = "비가 와서 우산을 챙겼다. 내일은 맑겠다."


def run(program, tmp_path):
    (tmp_path / "program.py").write_text(f"import yeonri\nTEXT = {TEXT!r}\n{program}", encoding="utf-8")
    return subprocess.check_output([sys.executable, "program.py"], cwd=tmp_path, text=True, timeout=300).split()


def test_a_forked_child_parses_and_exits(tmp_path):
    program = """
import multiprocessing, os, sys
from yeonri import spacy_pipeline
parser = yeonri.load(threads=2)
expected = parser.parse(TEXT)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(parser.parse, [TEXT] * 4) == [expected] * 4, flush=True)
if not (child := os.fork()):
    same = parser.parse(TEXT) == expected
    del parser
    sys.exit(0 if same else 1)
print(os.waitpid(child, 0)[1], flush=True)
nlp = spacy_pipeline.load(threads=2)
lemmas = [token.lemma_ for token in nlp(TEXT)]
print([[token.lemma_ for token in doc] for doc in nlp.pipe([TEXT] * 4, n_process=2)] == [lemmas] * 4)
"""
    assert run(program, tmp_path) == ["True", "0", "True"]


def test_a_pickle_loads_once_in_another_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "words.tsv").write_text("우산\tentity=THING\n", encoding="utf-8")
    settings = {"scheme": "ud", "morphemes": False, "user_dictionary": "words.tsv"}
    data = pickle.dumps(yeonri.load(**settings))
    assert len(data) < 1000 and data == pickle.dumps(yeonri.load(**settings))
    program = f"""
import os, pickle
os.chdir("/")
one, two = pickle.loads({data!r}), pickle.loads({data!r})
print(one is two, one.parse(TEXT)[0].scheme, one.parse(TEXT).entities[0].label)
"""
    assert run(program, tmp_path) == ["True", "ud", "THING"]
    (tmp_path / "words.tsv").write_text("우산\tentity=TOOL\n", encoding="utf-8")
    assert data != pickle.dumps(yeonri.load(**settings))


def test_copies(parser):
    assert copy.deepcopy(parser).parse(TEXT) == parser.parse(TEXT)
    assert clone(CountVectorizer(analyzer=parser.tokenize)).fit_transform([TEXT]).sum() == len(parser.tokenize(TEXT))


@pytest.mark.parametrize("bad, shown", [(None, "None"), (float("nan"), "nan"), (b"text", "of type bytes")])
@pytest.mark.parametrize("method", ["parse_many", "tokenize_many"])
def test_an_item_that_is_no_text_is_named_after_those_before_it(parser, method, bad, shown):
    results = getattr(parser, method)(["하나", "", bad, "넷"])
    assert [len(next(results)), len(next(results))] == [1, 0]
    with pytest.raises(TypeError, match=rf"texts\[2\] is {shown}"):
        next(results)
