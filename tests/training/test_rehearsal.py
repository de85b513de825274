"""What fine-tuning shows beside the user's labels."""

import pytest

from support.toys import KAIST, KLUE_NER
from yeonri.columns import Span
from yeonri.formats.corpora import Example
from yeonri.model import Model
from yeonri.training.data.prepare import prepare
from yeonri.training.data.rehearsal import completed, held_out_sentences, rehearsable
from yeonri.training.data.store import open_store
from yeonri.training.data.survey import Corpus
from yeonri.training.recipe import read_recipe
from yeonri.training.request import Request

OLD_TYPES = ["DT", "LC", "OG", "PS", "QT", "TI"]


def corpus(path, entities):
    blank = "\t_" * 8
    rows = f"1\t민법이{blank}\n2\t2020년에{blank}\n"
    path.write_text(f"# text = 민법이 2020년에\n# entities = {entities}\n{rows}", encoding="utf-8")
    return path


def planned(tmp_path, *paths):
    recipe = read_recipe("compact", variant="init", changes=["training.epochs=2", "featuriser.unspaced=0"])
    request = Request(recipe=recipe, corpora=[*map(Corpus, paths)], out=tmp_path / "model", base=Model.open())
    _, plan, stores = prepare(request, request.claim_work_folder())
    return plan, [len(open_store(store)) for store in stores]


@pytest.mark.parametrize(
    ("entities", "filled"),
    [('[[0, 2, "LAW"]]', OLD_TYPES), ('[[0, 2, "LAW"], [4, 9, "DT"]]', OLD_TYPES[1:]), ("[]", [])],
)
def test_the_old_model_marks_only_the_types_that_the_user_did_not(entities, filled, tmp_path):
    plan, _ = planned(tmp_path, corpus(tmp_path / "mine.conllu", entities))
    parts = [(part.corpus, part.old_trees, part.old_types) for part in plan.parts if not part.variants]
    assert sum(part.variants for part in plan.parts) == (12 if "LAW" in entities else 0)
    assert parts == [(0, True, filled)] * 2 + [(None, True, OLD_TYPES)] * 2


def test_general_text_is_twice_the_users_and_never_teaches_a_scheme_that_they_do(tmp_path):
    plan, sizes = planned(tmp_path, KAIST, KLUE_NER, corpus(tmp_path / "mine.conllu", '[[0, 2, "LAW"]]'))
    parts = zip(plan.parts, sizes, strict=True)
    shown = [(part.corpus is None, size * part.repeats) for part, size in parts if not part.variants]
    assert plan.passes == 2
    assert sum(n for general, n in shown if general) == 2 * sum(n for general, n in shown if not general)
    assert {part.old_trees for part in plan.parts if part.scheme == 0} == {False}
    assert not any(part.old_types for part in plan.parts if part.corpus == 0)  # it may hold unmarked laws


def test_a_users_entity_wins_over_the_old_models():
    span = Span("2020년에 서울에서 열렸다.")
    examples = [Example(1, "", span, entities=[(7, 9, "HOST")]), Example(2, "", span)]
    marked, unlabelled = completed(Model.open(), examples, "ud", trees=True, types=OLD_TYPES, marked_only=True)
    assert marked.entities == [(0, 5, "DT"), (7, 9, "HOST")] and unlabelled.entities is None
    assert list(marked.heads) == [3, 3, 0, 3]


def test_general_text_that_mentions_a_new_type_is_left_out():
    everything, without = rehearsable([]), rehearsable(["서울", "(", "a+b"])
    assert any(" 서울" in text for text in everything) and not any(" 서울" in text for text in without)
    assert len(without) > 0.9 * len(everything) > 5000
    assert not {example.span.text for example in held_out_sentences([])} & set(everything)
