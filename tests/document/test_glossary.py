from dataclasses import fields
from typing import get_args

import yeonri
from yeonri.document.results import Mood
from yeonri.morphology.tags import TAGS
from yeonri.morphology.tokens import WEB_TAGS


def test_every_mood_tag_and_field_of_a_predicate_is_explained():
    named = {field.name for field in fields(yeonri.Predicate)} - {"lemma", "text", "word", "mood"}
    for kind, labels in (("mood", get_args(Mood)), ("predicate", named), ("morpheme", TAGS + WEB_TAGS)):
        for label in labels:
            explanation = yeonri.explain(label, kind)
            assert explanation.korean and explanation.english


def test_an_example_points_from_the_head_as_an_arc_does():
    assert (yeonri.explain("NP_OBJ").example, yeonri.explain("aux").example) == ("책을 ← 읽는다", "먹고 → 있다")
