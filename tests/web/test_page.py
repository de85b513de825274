"""The web page in Chromium, against a real gateway."""

import json
import os
import signal
from random import Random
from xml.etree import ElementTree

import pytest

import yeonri
from support.gateway import Gateway, sentences
from yeonri.formats.saved import read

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
    for entity in parsed[0]["entities"]:
        expect(page.locator("tbody")).to_contain_text(entity["text"] + entity["label"])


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
    for query, label in (("호격", "JKV"), ("주격조사", "JKS"), ("vnp  ajt", "VNP_AJT"), ("청유", "proposal")):
        page.fill("#search", query)
        expect(page.locator("#labels dt")).to_have_text([label])


def test_a_tip_points_the_way_its_arc_does(page, expect):
    page.get_by_label("UD", exact=True).check()
    enter(page, "동생이 책을 읽었다.")
    for label, arrows in (("obj", ["책을 ← 읽었다", "책을 ← 읽는다"]), ("punct", ["읽었다 → ."])):
        page.locator(f".arc [data-label={label}]").hover()
        for arrow in arrows:
            expect(page.locator("#tip")).to_contain_text(arrow)
        head = page.locator(f".arc:has([data-label={label}]) > path").nth(1).bounding_box()
        word = page.locator(".form", has_text="책을" if label == "obj" else ".").bounding_box()
        assert head["x"] + head["width"] / 2 == pytest.approx(word["x"] + word["width"] / 2, abs=3)


def test_predicates_and_noun_phrases_are_shown_and_explained(page, gateway, expect):
    text = "동생은 어제 새 책을 읽지 않았다. 내일 비가 오면 집에서 쉬자."
    enter(page, text)
    parsed = json.loads(gateway.http("/v1/parse", {"text": text, "layers": ["predicates", "noun_phrases"]}).body)
    found, nouns = ([x for each in parsed["sentences"] for x in each[name]] for name in ("predicates", "noun_phrases"))
    assert texts(page, ".nouns li") == [phrase["text"] for phrase in nouns] != []
    assert texts(page, ".verb") == [
        verb["lemma"] + verb["mood"] + "not " * (not verb["asserted"]) + "asserted" + "negated" * verb["negated"]
        for verb in found
    ]
    assert found[0]["negated"] and not found[1]["asserted"]
    expect(page.locator(".predicates li").first).to_contain_text("object" + found[0]["object"]["text"])
    page.locator("[data-kind=mood]").last.hover()
    expect(page.locator("#tip")).to_contain_text(yeonri.explain(found[-1]["mood"]).english)


def test_the_spacing_switch(page, gateway, expect):
    text = "가격이싸고 품질이좋아요"
    enter(page, text)
    for label, spacing in (("As typed", "keep"), ("Repair", "repair")):
        with page.expect_request(
            lambda request, spacing=spacing: f'"spacing":"{spacing}"' in (request.post_data or "")
        ):
            page.get_by_label(label).check()
        (parsed,) = json.loads(gateway.http("/v1/parse", {"text": text, "spacing": spacing}).body)["sentences"]
        expect(page.locator(".form")).to_have_text([word["form"] for word in parsed["words"]])
        expect(page.locator(".unspaced")).to_have_count(len(parsed["words"]) - 2)


def test_an_example_can_be_undone_and_a_reload_keeps_the_text(page, expect):
    page.fill("#text", "")
    page.keyboard.type("내가 쓴 글")
    page.get_by_role("button", name="News").click()
    expect(page.locator("#summary")).to_contain_text("2 sentences")
    page.keyboard.press("Control+z")
    expect(page.locator("#text")).to_have_value("내가 쓴 글")
    for name in ("Chat", "Long", "Back to my text"):
        page.get_by_role("button", name=name).click()
    page.reload()
    expect(page.locator(".source")).to_have_text("내가 쓴 글")


def test_too_long_a_text_is_refused_before_it_is_sent(page, expect):
    before, sent = texts(page, ".form"), []
    page.on("request", lambda request: request.post_data and sent.append(request))
    enter(page, "비가 온다😀 " * 3000)
    expect(page.locator("#error")).to_contain_text("up to 20,000 characters, and the text has 21,000")
    assert (sent, texts(page, ".form")) == ([], before)
    enter(page, "😀" * 20_000)
    expect(page.locator("#error")).to_be_hidden()


def test_downloads(page):
    enter(page, TEXT)
    files = {}
    for name in ("SVG", "CoNLL-U"):
        with page.expect_download() as started:
            page.get_by_role("button", name=f"Download {name}").click()
        files[started.value.suggested_filename] = started.value.path().read_text(encoding="utf-8")
    assert "서울에서" in "".join(ElementTree.fromstring(files["yeonri.svg"]).itertext())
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
    assert page.locator(".source").evaluate("element => element.scrollHeight - element.clientHeight") == 0
    signs = page.locator(".signs button:visible")
    expect(signs).to_have_text(["More →", "More →"])  # the drawing's and the table's
    signs.first.click()
    expect(signs).to_have_text(["← More", "More →", "More →"])
    page.get_by_text("Fit to width").click()
    assert page.locator(".drawing").evaluate(overflow) == 0
    expect(signs).to_have_count(1)


def test_many_sentences_come_a_page_at_a_time(page, expect):
    enter(page, " ".join(sentences(25)))
    expect(page.locator("#summary")).to_contain_text("25 sentences")
    page.get_by_text("Show more (5 left)").press("Enter")
    expect(page.locator(".drawing")).to_have_count(25)
    expect(page.locator("#sentences > li").nth(20)).to_be_focused()
    enter(page, " ")
    expect(page.locator("#results")).to_be_hidden()


def test_a_refused_sentence_leaves_the_others(page, expect):
    page.get_by_label("One a line").check()
    enter(page, "말 " * 600 + "\n비가 온다.")
    expect(page.locator("#sentences .notice")).to_contain_text("512")
    assert texts(page, ".form") == ["비가", "온다."]
    with page.expect_download() as started:
        page.get_by_role("button", name="Download CoNLL-U").click()
    assert [each.text for each in read(started.value.path())] == ["비가 온다."]
    expect(page.locator("#note")).to_have_text("The file leaves out 1 sentence that could not be parsed.")


def test_a_stalled_server_is_reported_and_its_old_results_cannot_be_saved(page, gateway, expect):
    before = texts(page, ".arc")
    page.clock.install()
    os.killpg(gateway.process.pid, signal.SIGSTOP)
    try:
        page.get_by_label("UD", exact=True).check()
        expect(page.locator("#note")).to_contain_text("slow to answer")
        expect(page.locator(".downloads button:enabled")).to_have_count(0)
        page.clock.fast_forward(30_000)
        expect(page.locator("#error")).to_contain_text("did not answer within 30 seconds")
        expect(page.locator("#stale")).to_be_visible()
        assert texts(page, ".arc") == before
    finally:
        os.killpg(gateway.process.pid, signal.SIGCONT)
    page.get_by_role("button", name="Parse").click()
    expect(page.locator(".arc [data-label=root]")).to_have_count(1)
    expect(page.locator(".downloads button:enabled")).to_have_count(2)
    expect(page.locator("#stale:visible, #note:visible, #error:visible")).to_have_count(0)


def test_a_restart_with_fewer_layers_needs_no_reload(visit, expect):
    with Gateway("--analyser", "fast", morphemes=True) as gateway:
        page = visit(gateway)
        page.get_by_label("UD", exact=True).check()
        enter(page, TEXT)
        assert page.locator(".morpheme").count() > 0
        gateway.kill()
        gateway.arguments = ["--no-morphemes"]
        gateway.start()
        enter(page, TEXT)
        assert (page.locator(".morpheme, .phrases").count(), page.locator("[data-label=root]").count()) == (0, 2)


def test_asks_for_a_key_and_reports_a_server_that_is_gone(visit, expect, tmp_path):
    (tmp_path / "keys").write_text("correct-horse-battery\n")
    with Gateway("--api-key-file", tmp_path / "keys") as gateway:
        page = visit(gateway)
        expect(page.locator("#key")).to_be_focused()
        with page.expect_response(lambda response: response.status == 401):  # after a pause in typing
            page.fill("#text", "비가")
        page.wait_for_selector("#results[aria-busy=false]", state="attached")
        page.keyboard.type(" 온다")
        expect(page.locator("#text")).to_have_value("비가 온다")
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
    assert texts(page, ".form") == ["비가", "온다"]
