from yeonri.columns import Span
from yeonri.formats.corpora import Example
from yeonri.training.data.mentions import with_other_mentions


def test_only_the_new_types_get_other_texts_which_are_marked_if_they_end_as_mentions_do():
    example = Example(
        1, "", Span("2020년에 민법이 국회에서 바뀌었다"), [4, 4, 4, 0], entities=[(0, 5, "DT"), (7, 9, "LAW")]
    )
    laws = {"LAW": ["도로교통법", "민법", "식품위생법", "개인정보 보호법"]}
    copies = list(with_other_mentions([example._replace(entities=None), *[example] * 100], laws, 0))
    names = [copy.span.text.removeprefix("2020년에 ").removesuffix("이 국회에서 바뀌었다") for copy in copies]
    assert len(copies) == 100 and len({*names}) > 10 and all(" " not in name for name in names)
    assert any(name.startswith("국회") for name in names) and any(name.endswith("국회") for name in names)
    for copy, name in zip(copies, names, strict=True):
        assert copy.heads is None
        assert copy.entities == [(0, 5, "DT")] + [(7, 7 + len(name), "LAW")] * name.endswith("법")
