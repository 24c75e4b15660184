import json
import os
import shutil
from collections import Counter

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from pipelines.report import main
from tests.invented import event, invent
from tests.jobs import ROOT
from tests.shard_files import without_summary, write_dataset
from transforms.report.charts import histogram, ticks

MARKUP = "</script><img src=x onerror=\"document.title='hit'\"> &amp; {{ 7*7 }} '><b>😀"
OLD_SHARDS = ROOT / "tests/data/release_0_2_0/dataset"
OPEN = "article:not([hidden])"
SIZES = [(1366, 650), (1000, 420), (720, 650), (380, 700)]

ROLES = {"ARG0": "Police", "ARGM-MOD": "may", "ARGM-NEG": "not", "ARG1": "the guard"}
ROLES |= {"ARG2": "with theft", "ARGM-MNR": "quietly"}
SURE = {"confidence": 0.97, "frame_confidence": 0.81, "child_confidences": [0.64]}
LONG = invent(
    "Police may not charge the guard with theft quietly, the mayor\u2019s office warned.\n\n"
    + "".join(f"On day {day} the crew searched another street.\n\n" for day in range(60))
    + "At last the café reopened, and its owner thanked the neighbours.",
    event("charge", None, ROLES, modal="may", frame="Notification", children=[62], **SURE),
    event("warned", "warn"),
    *[event("searched", "search")] * 60,
    event("reopened", "reopen", {"ARG1": "the café"}),
    doc_id="a/b & c#1=é%20",
    summary=["Police may not charge the guard, and its owner thanked the neighbours"],
    date="2026-03-01",
    source="week9/city.jsonl",
    metadata=json.dumps({"desk": "Metro", "topics": ["crime", 7], "editor": None}),
)
FAIR = invent("The event opened.", event("opened"), doc_id="fair", summary=["A zeppelin lands"])
STORM = invent("A storm hit the street.", event("hit"), doc_id="storm")


@pytest.fixture(scope="module")
def chrome():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver) and not os.environ.get("NEWSMILL_REQUIRE_BROWSER"):
        pytest.skip("needs chromium and chromedriver on the path")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1400,1000"]
    flags += ["disable-smooth-scrolling", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in flags + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


class Page:
    """What a user does to a report, and sees of it."""

    def __init__(self, browser):
        self.browser = browser

    def open(self, address, size=SIZES[0]):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.browser.get("about:blank")
        self.browser.get(address)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def click(self, selector, number=0):
        self.all(selector)[number].click()

    def point(self, selector):
        ActionChains(self.browser, 0).move_to_element(self.all(selector)[0]).perform()

    def press(self, *keys):
        ActionChains(self.browser, 0).send_keys(*keys).perform()

    def search(self, words):
        self.press("/", words) if not self.all("input:focus") else self._retype(words)
        return [text.rpartition(" · ")[2] for text in self.texts(".index a:not([hidden]) small")]

    def _retype(self, words):
        self.browser.execute_script("document.activeElement.select()")
        self.press(words)

    def sees(self, selector):
        """Whether the top and the bottom of an element are in the window, with nothing on them."""
        script = """const e = document.querySelector(arguments[0]), box = e.getClientRects()[0];
            return [box.top + 2, box.bottom - 2].every(
                y => e.contains(document.elementFromPoint(box.left + box.width / 2, y)))"""
        return self.browser.execute_script(script, selector)

    @property
    def chosen(self):
        return [int(e.get_attribute("data-event")) for e in self.all(f"{OPEN} [data-kin=self]")]

    @property
    def card(self):
        names, values = (self.texts(f"{OPEN} .inspector {tag}") for tag in ("dt", "dd"))
        return dict(zip(names, values, strict=True))

    @property
    def place(self):
        return self.all(f"{OPEN} .story")[0].get_property("scrollTop")


@pytest.fixture
def page(chrome):
    yield Page(chrome)
    assert chrome.get_log("browser") == []


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("report") / "shards", [LONG, FAIR, STORM])


@pytest.fixture(scope="module")
def address(shards):
    write_predictions(shards.parent, LONG, "Officials hesitate")
    assert (
        report(shards, shards.parent, "--ids", LONG.doc_id, "fair", "storm", "--run", shards.parent)
        == 0
    )
    return (shards.parent / "r.html").as_uri()


def report(shards, folder, *flags):
    return main(["--shards", str(shards), "--output", str(folder / "r.html"), *map(str, flags)])


def write_predictions(folder, document, text):
    events = [
        {"index": i, "lemma": e.lemma, "score": i / 100} for i, e in enumerate(document.events)
    ]
    sentence = {"text": text, "edus": [1], "sources": [document.span_text(document.edus[1])]}
    records = [{"events": events}, {"system": text, "sentences": [sentence]}]
    lines = (json.dumps(record | {"doc_id": document.doc_id}) + "\n" for record in records)
    (folder / "predictions.jsonl").write_text("".join(lines))


def test_the_overview_counts_the_whole_corpus(page, sample_output, documents, tmp_path):
    assert report(sample_output, tmp_path, "--sample", 4) == 0
    page.open((tmp_path / "r.html").as_uri() + "#corpus")
    events = [event for document in documents for event in document.events]
    assert page.texts(".totals b")[::2] == ["20", str(len(events)), "0"] and page.sees(".totals b")
    script = """return [...document.querySelectorAll('.columns')].map(plot =>
        [...plot.children].reduce((sum, bar) => sum + Number(bar.title.split(' ').at(-1)), 0))"""
    groups = sum(len(document.summary) for document in documents)
    assert page.browser.execute_script(script)[:6] == [20, 20, 20, len(events), groups, groups]
    assert len(page.all("[data-figure]")) == len(page.all(".columns"))
    places = [event.sentence_location for event in events if event.salient]
    assert page.texts(".features b")[0] == f"{sum(places) / len(places):.2f}"
    assert len(page.all("article")) == 4 and not page.all("article")[0].is_displayed()
    assert page.browser.execute_script("return performance.getEntriesByType('resource')") == []


@pytest.mark.parametrize("tallest", range(20))
def test_the_tallest_bar_has_a_label_with_room_around_it(tallest):
    labelled = ticks(histogram(Counter(range(20)) + Counter({tallest: 5})))
    assert labelled[0] == tallest and len(labelled) >= 6
    assert all(abs(a - b) >= 3 for a in labelled for b in labelled if a != b)


def test_the_card_shows_every_role_negation_modal_and_confidence(page, address):
    page.open(address + "#documents")
    assert page.texts(f"{OPEN} .edu") == list(map(LONG.span_text, LONG.edus))
    metadata = ["2026-03-01", "week9/city.jsonl", "Metro", '["crime", 7]']
    assert page.texts(f"{OPEN} .metadata dd") == metadata
    page.point("[data-event].negated.modal")
    assert page.card == {
        "frame": "Notification 0.81",
        "subject ARG0": "Police",
        "modal ARGM-MOD": "may",
        "negation ARGM-NEG": "not",
        "object ARG1": "the guard",
        "argument 2 ARG2": "with theft",
        "manner ARGM-MNR": "quietly",
        "children": "reopened 0.64",
    }
    assert page.texts(".badge") == ["negated", "modal: may"]
    assert "score 0.00 · confidence 0.97" in page.texts(".inspector")[0]
    assert page.texts("[data-role=numbered]") == ["with theft"]
    assert page.texts("[data-kin=child]") == ["reopened"]
    assert "Confidence in parent links mean 64%" in page.texts("#corpus h2")


def test_format_1_shards_show_the_slots_and_no_null(page, tmp_path):
    assert report(OLD_SHARDS, tmp_path) == 0
    page.open((tmp_path / "r.html").as_uri() + "#document-1")
    assert page.all(OPEN) == page.all("article")[1:2]
    page.click(f"{OPEN} [data-event]", 1)
    assert "object ARG1" in page.card and not page.all(".badge, .confidence, .metadata")
    assert "null" not in page.texts(f"{OPEN} .inspector")[0]
    assert not [title for title in page.texts("#corpus h2") if "onfidence" in title]


def test_search_finds_what_is_written_and_marks_it(page, address):
    page.open(address)
    assert page.search("EVENT") == ["fair"]  # Every line of facts has the word too.
    assert page.texts(f"{OPEN} mark") == ["event"] and page.texts(".found") == ["1 of 3 documents"]
    assert page.search("zeppelin") == ["fair"]
    for typed, marked in {
        "mayor's  office warn": "mayor\u2019s office warn",
        "cafe reo": "café reo",
        "officials": "Officials",
        "metro": "Metro",
    }.items():
        assert page.search(typed) == [LONG.doc_id]
        assert "".join(page.texts(f"{OPEN} mark")) == marked and page.sees("mark.current")
    assert page.search("(.*") == [] and page.texts(".found") == ["No match in 3 documents"]
    assert page.texts(f"{OPEN} .edu") == list(map(LONG.span_text, LONG.edus))
    assert page.search("the") == [LONG.doc_id, "fair", "storm"]
    assert page.search("he street") == ["storm"]
    assert page.search(Keys.BACKSPACE) == [LONG.doc_id, "fair", "storm"] and not page.all("mark")


def test_enter_steps_through_the_hits_of_every_document(page, address):
    page.open(address + "#document=storm")
    assert page.search("street") == [LONG.doc_id, "storm"]
    page.press(Keys.ENTER * 41)
    assert page.all(f"{OPEN} mark").index(page.all(f"{OPEN} .current")[0]) == 40
    assert page.sees(f"{OPEN} .current")


def test_a_click_keeps_an_event(page, address):
    page.open(address + "#documents")
    page.click("[data-event='0']")
    ActionChains(page.browser, 0).double_click(page.all(".inspector dd")[1]).perform()
    page.point("[data-event='1']")
    assert page.chosen == [1]
    page.point(".facts")
    assert page.chosen == [0] and page.card["subject ARG0"] == "Police"
    page.click("[data-event='1']")
    script = (
        "return getComputedStyle(document.querySelector('[data-kin=self]'), arguments[0]).color"
    )
    assert page.browser.execute_script(script, "::after") == page.browser.execute_script(script, "")
    page.press(Keys.ESCAPE)
    assert page.chosen == [] and page.card == {}


def test_a_click_keeps_a_sentence_and_each_of_its_edus_can_be_reached(page, address):
    page.open(address + "#documents")
    edus = LONG.oracle_groups[0].edus
    outlined = [LONG.span_text(LONG.edus[edu]) for edu in edus]
    assert page.texts(f"{OPEN} .edu.colour-0") == outlined and edus[-1] > 60
    page.click(".sentence span")
    page.point(".generated .sentence")
    assert page.texts(".lit") == [LONG.span_text(LONG.edus[1])]
    page.point("h1")
    assert page.texts(".lit") == outlined
    for edu in reversed(edus):
        page.click(f"[data-jump='{edu}']")
        assert page.sees(f"[data-edu='{edu}']")


def test_the_keyboard_reaches_a_late_event_and_the_cards_links(page, address):
    page.open(address + "#documents")
    page.press("/", Keys.TAB, Keys.TAB)
    assert page.chosen == [0]
    page.press(Keys.RIGHT, Keys.DOWN, Keys.DOWN, Keys.LEFT)
    assert page.chosen == [2]
    page.press(Keys.PAGE_DOWN)
    assert page.chosen[0] > 8
    page.press(Keys.END)
    assert page.chosen == [62] and page.sees("[data-kin=self]")
    page.press(Keys.TAB, Keys.ENTER)
    assert page.chosen == [0] and page.sees("[data-kin=self]:focus")
    page.press(Keys.TAB, Keys.ESCAPE, Keys.RIGHT)
    assert page.chosen == [1]
    page.press("/", Keys.DOWN, Keys.DOWN)
    assert page.texts(f"{OPEN} code") == ["fair"]


def test_an_address_names_a_document_and_an_event_in_any_report(page, address, shards, tmp_path):
    page.open(address + "#documents")
    page.click("[data-go='62']")
    fragment = page.browser.current_url.removeprefix(address)
    assert report(shards, tmp_path, "--ids", "storm", LONG.doc_id) == 0
    page.open((tmp_path / "r.html").as_uri() + fragment)
    assert page.texts(f"{OPEN} code") == [LONG.doc_id]
    assert page.chosen == [62] and page.sees("[data-kin=self]")
    page.open(address + "#document=gone&event=900")
    assert "no document with the id “gone”" in page.all(".missing")[0].text and not page.all(OPEN)


def test_tabs_and_back_keep_the_place(page, address):
    page.open(address + "#documents")
    page.click("[data-event='62']")
    page.press(Keys.UP * 3)
    place = page.place
    page.click("header a", 0)
    page.click("header a", 1)
    assert place > 1000 and (page.place, page.chosen) == (place, [59])
    page.click("[data-event='62']")
    page.click(".parents a")
    assert (page.place, page.chosen) == (0, [0])
    page.click(".index a", 1)
    page.browser.back()
    page.browser.back()
    assert (page.place, page.chosen) == (place, [62])


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_nothing_hides_an_event_or_its_card(page, address, size):
    page.open(address + "#documents", size)
    assert page.sees(".facts code") and page.sees(".index input")
    page.click(".generated .sentence span")
    page.click("[data-event='0']")
    for keys in (Keys.END, Keys.PAGE_UP, Keys.UP * 9, Keys.HOME):
        page.press(keys)
        assert page.sees("[data-kin=self]") and page.sees(".inspector b")
    script = "const e = document.documentElement; return [e.scrollWidth, e.scrollHeight]"
    assert page.browser.execute_script(script) == list(size)
    page.click("header a")
    assert page.sees(".totals b")


def test_markup_stays_text_wherever_it_comes_from(page, tmp_path):
    text = f"Police arrested {MARKUP} today.\n\nThe man {MARKUP} fled."
    marked = event("arrested", None, {"ARG1": "</script><img src=x"}, frame=MARKUP, modal=MARKUP)
    fields = {"title": MARKUP, "source": MARKUP, "metadata": json.dumps({MARKUP: MARKUP})}
    document = invent(text, marked, doc_id=MARKUP, summary=[MARKUP], **fields)
    shards = write_dataset(tmp_path / "<b>shards", [document, FAIR])
    write_predictions(tmp_path, document, MARKUP)
    assert report(shards, tmp_path, "--predictions", tmp_path / "predictions.jsonl") == 0
    page.open((tmp_path / "r.html").as_uri() + "#documents")
    page.click("[data-event]")
    assert page.card == {"frame": MARKUP, "object ARG1": "</script><img src=x"}
    assert page.search("<IMG SRC") == [MARKUP]
    assert "\n\n".join(page.texts(f"{OPEN} .text p")) == text
    assert page.texts(f"{OPEN} :is(h2, code, .metadata dd, .sentence span)") == [MARKUP] * 6
    assert not page.all("img") and len(page.all("script")) == 1
    assert page.browser.title.startswith("<b>shards")


def test_shards_without_summaries_or_rows_still_get_a_page(page, tmp_path):
    for name, rows in (("bare", [without_summary(LONG)]), ("empty", [])):
        assert report(write_dataset(tmp_path / name, rows), tmp_path) == 0
        assert "no event has a label" in (tmp_path / "r.html").read_text()
    page.open((tmp_path / "r.html").as_uri())
    assert page.search("x" + Keys.ENTER + Keys.DOWN) == []
    assert page.all(".missing")[0].text == "There is no document to show."


def test_only_a_report_is_replaced(shards, tmp_path, capsys):
    assert report(shards, tmp_path) == report(shards, tmp_path, "--sample", 0) == 0
    mine = "<!doctype html>\n<title>My notes on newsmill</title>\n"
    (tmp_path / "r.html").write_text(mine)
    assert report(shards, tmp_path) == 1 and "is no report" in capsys.readouterr().err
    assert (tmp_path / "r.html").read_text() == mine


def test_wrong_ids_and_predictions_are_named(shards, tmp_path, capsys):
    def fails(cause, *flags):
        assert report(shards, tmp_path, *flags) == 1
        assert cause in capsys.readouterr().err and not (tmp_path / "r.html").exists()

    path = tmp_path / "predictions.jsonl"
    scored = '{"doc_id": "storm", "events": [{"index": 0, "lemma": "hit", "score": %s}]}'
    fails("has no document with the id nothing", "--ids", "storm", "nothing")
    fails(f"Cannot read {path}", "--run", tmp_path)
    for content, cause in {
        "{": f"{path}:1 is not a line",
        "[" * 100_000: f"{path}:1 is not a line",
        '{"doc_id": "other", "events": []}': "no prediction for any document",
        '{"doc_id": "storm", "events": []}': "the document has other events",
        scored % "NaN": "a score is not a number",
        scored % ("9" * 400): f"{path}:1 does not fit",
    }.items():
        path.write_text(content)
        fails(cause, "--run", tmp_path)
