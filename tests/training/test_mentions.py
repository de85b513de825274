from yeonri.columns import Span
from yeonri.formats.corpora import Example
from yeonri.training.data.mentions import with_other_mentions


def test_only_the_new_types_get_other_texts_which_end_as_mentions_do():
    example = Example(1, "", Span("2020년에 민법이 바뀌었다"), [3, 3, 0], entities=[(0, 5, "DT"), (7, 9, "LAW")])
    laws = {"LAW": ["도로교통법", "민법", "식품위생법", "개인정보 보호법"]}
    copies = list(with_other_mentions([example._replace(entities=None), *[example] * 100], laws, 0))
    names = {copy.span.text[7 : copy.entities[1][1]] for copy in copies}
    assert len(copies) == 100 and len(names) > 10 and all(name.endswith("법") and " " not in name for name in names)
    for copy in copies:
        date, (start, end, label) = copy.entities
        assert (date, label, copy.heads) == ((0, 5, "DT"), "LAW", None)
        assert copy.span.text[:start] + copy.span.text[end:] == "2020년에 이 바뀌었다"
