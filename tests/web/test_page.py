"""The web page in Chromium, against a real gateway."""

import json
from random import Random
from xml.etree import ElementTree

import pytest

import yeonri
from support.gateway import Gateway, sentences

TEXT = "김민수는 어제 서울에서 책을 샀다. 오늘은 비가 온다."
LONG = "그는 " + "바람이 부는 언덕에서 오래된 책을 읽고 " * 12 + "집으로 돌아갔다."


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def page(visit, gateway, expect):
    page = visit(gateway)
    expect(page.locator(".drawing")).to_have_count(1)
    return page


def enter(page, text):
    page.fill("#text", text)
    page.press("#text", "Control+Enter")
    page.wait_for_selector("#results[aria-busy=false]", state="attached")


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_typing_draws_what_the_api_returns(page, gateway, expect):
    page.fill("#text", TEXT)
    expect(page.locator(".drawing")).to_have_count(2)
    parsed = json.loads(gateway.http("/v1/parse", {"text": TEXT}).body)["sentences"]
    words = [word for sentence in parsed for word in sentence["words"]]
    assert texts(page, ".form") == [word["form"] for word in words]
    assert texts(page, ".arc") == [word["deprel"] for word in words]
    assert texts(page, ".entity") == [entity["label"] for each in parsed for entity in each["entities"]] != []
    assert texts(page, ".morpheme") == [f"{m['form']} {m['tag']}" for word in words for m in word["morphemes"]]
    page.get_by_text("Word by word").first.click()
    expect(page.locator("tbody tr")).to_have_count(len(parsed[0]["words"]))


def test_switching_scheme_and_decoder(page, expect):
    expect(page.locator(".verdict")).to_have_count(1)
    page.get_by_label("UD", exact=True).check()
    expect(page.locator(".arc [data-label=root]")).to_have_count(1)
    with page.expect_request(lambda request: "graph" in (request.post_data or "")):
        page.get_by_label("Graph").check()
    expect(page.locator(".verdict")).to_have_count(0)


def test_shows_where_the_parsers_disagreed(page, gateway):
    jumble = LONG.split()[:-1]  # no model is sure about words in a random order
    text = "\n\n".join(" ".join(Random(seed).sample(jumble, 40)) for seed in range(3))
    enter(page, text)
    parsed = json.loads(gateway.http("/v1/parse", {"text": text}).body)["sentences"]
    disputed = [word["deprel"] for sentence in parsed[:20] for word in sentence["words"] if not word["agreed"]]
    assert texts(page, ".arc.disputed") == disputed != []
    assert "Disagreed on" in texts(page, ".verdict.disputed")[0]


def test_labels_are_explained_by_pointer_keyboard_and_search(page, expect):
    enter(page, TEXT)
    meaning = yeonri.explain("NP_AJT")
    page.locator(".arc [data-label=NP_AJT]").first.hover()
    expect(page.locator("#tip")).to_contain_text(meaning.korean + meaning.english)
    page.get_by_text("Word by word").first.click()
    page.locator("button[data-label=JKO]").first.focus()
    expect(page.locator("#tip")).to_contain_text(yeonri.explain("JKO").korean)
    expect(page.locator("#labels")).to_contain_text(meaning.english)
    page.fill("#search", "호격")
    expect(page.locator("#labels dt")).to_have_text(["JKV"])


def test_downloads(page):
    enter(page, TEXT)
    files = {}
    for name in ("SVG", "CoNLL-U"):
        with page.expect_download() as started:
            page.get_by_role("button", name=f"Download {name}").click()
        files[started.value.suggested_filename] = started.value.path().read_text(encoding="utf-8")
    assert "서울에서" in ElementTree.fromstring(files["yeonri.svg"]).itertext()
    assert "# text = 오늘은 비가 온다.\n" in files["yeonri.conllu"]


def test_pasted_markup_stays_text(page, expect):
    markup = '<img src=x onerror="alert(1)"></text></svg><script>alert(2)</script> &lt;b&gt; 😀 책을 샀다'
    page.get_by_label("One a line").check()
    enter(page, markup)
    page.get_by_text("Word by word").click()
    expect(page.locator("tbody tr")).to_have_count(len(markup.split()))
    assert " ".join(texts(page, ".form")) == texts(page, ".source")[0] == markup
    assert page.locator("main img, main script, main b").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_long_sentence_on_a_phone_scrolls_inside_its_card(visit, gateway, expect, scheme):
    page = visit(gateway, viewport={"width": 340, "height": 700}, color_scheme=scheme)
    expect(page.locator(".drawing")).to_have_count(1)
    enter(page, LONG)
    page.get_by_text("Word by word").click()
    expect(page.locator("table")).to_be_visible()
    overflow = "element => element.scrollWidth - element.clientWidth"
    assert page.locator("html").evaluate(overflow) == 0
    assert page.locator(".drawing").evaluate(overflow) > 1000
    ink = page.locator(".form").first.evaluate("element => getComputedStyle(element).fill")
    assert ink == page.locator("body").evaluate("element => getComputedStyle(element).color")
    page.get_by_text("Fit to width").click()
    assert page.locator(".drawing").evaluate(overflow) == 0


def test_many_sentences_come_a_page_at_a_time(page, expect):
    enter(page, " ".join(sentences(25)))
    expect(page.locator("#summary")).to_contain_text("25 sentences")
    page.get_by_text("Show more (5 left)").click()
    expect(page.locator(".drawing")).to_have_count(25)
    enter(page, " ")
    expect(page.locator("#results")).to_be_hidden()


def test_a_refused_sentence_leaves_the_others(page, expect):
    page.get_by_label("One a line").check()
    enter(page, "말 " * 600 + "\n비가 온다.")
    expect(page.locator("#sentences .notice")).to_contain_text("512")
    assert texts(page, ".form") == ["비가", "온다."]


def test_asks_for_a_key_and_reports_a_server_that_is_gone(visit, expect, tmp_path):
    (tmp_path / "keys").write_text("correct-horse-battery\n")
    with Gateway("--api-key-file", tmp_path / "keys") as gateway:
        page = visit(gateway)
        for key, selector, shown in (
            ("wrong", "#error", "refused"),
            ("correct-horse-battery", "#summary", "1 sentence"),
        ):
            page.fill("#key", key)
            page.press("#key", "Enter")
            expect(page.locator(selector)).to_contain_text(shown)
        expect(page.locator("#key-form")).to_be_hidden()
        assert page.locator(".morpheme").count() == 0 < page.locator(".arc").count()
    enter(page, TEXT)
    expect(page.locator("#error")).to_contain_text("did not answer")
    expect(page.locator("#text")).to_have_value(TEXT)
