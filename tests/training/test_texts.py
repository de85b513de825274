import io
import time

import pytest

from yeonri.training.data.texts import Sample, counted, read_text


def test_text_is_read_as_documents_of_sentences(tmp_path):
    (tmp_path / "text.txt").write_bytes("\ufeff비가 온다. 눈도  온다.\r\n춥다.\r\n\r\n봄이 왔다.".encode())
    assert list(read_text(tmp_path / "text.txt")) == [
        (0, "비가 온다."),
        (0, "눈도 온다."),
        (0, "춥다."),
        (1, "봄이 왔다."),
    ]


def test_a_sample_is_drawn_from_the_whole_stream():
    sample = Sample(200)
    for number in range(10_000):
        sample.add(number)
    assert len(set(sample.texts)) == 200 and 4000 < sum(sample.texts) / 200 < 6000


@pytest.mark.parametrize("terminal", [True, False])
def test_slow_reading_shows_its_progress_on_a_terminal(monkeypatch, terminal):
    def slowly():
        yield "가"
        time.sleep(1.1)
        yield from "나다"

    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr("sys.stderr", stream)
    assert list(counted(slowly(), "checking big.conllu")) == list("가나다")
    assert ("checking big.conllu: 3.00 sentences" in stream.getvalue()) == terminal
