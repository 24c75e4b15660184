import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from pipelines.report import main
from tests.shard_files import without_summary, write_dataset
from transforms.api import annotate_text

MARKUP = "</script><img src=x onerror=\"document.title='hit'\"> &amp; {{ 7*7 }} '><b>😀"


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver) and not os.environ.get("NEWSMILL_REQUIRE_BROWSER"):
        pytest.skip("needs chromium and chromedriver on the path")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1400,1000"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", *["no-sandbox"] * (os.geteuid() == 0)]
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


def report(shards, folder, *flags):
    return main(["--shards", str(shards), "--output", str(folder / "r.html"), *map(str, flags)])


def find(browser, selector):
    return browser.find_elements(By.CSS_SELECTOR, selector)


def texts(browser, selector):
    return [element.get_attribute("textContent") for element in find(browser, selector)]


def write_predictions(folder, document, text="Summary"):
    events = [
        {"index": i, "lemma": e.lemma, "score": i / 100} for i, e in enumerate(document.events)
    ]
    sentence = {"text": text, "edus": [1], "sources": [document.span_text(document.edus[1])]}
    records = [{"events": events}, {"system": text, "sentences": [sentence]}]
    lines = (json.dumps(record | {"doc_id": document.doc_id}) + "\n" for record in records)
    (folder / "predictions.jsonl").write_text("".join(lines))


def test_the_overview_counts_the_whole_corpus(browser, sample_output, documents, tmp_path):
    assert report(sample_output, tmp_path, "--sample", 4) == 0
    browser.get((tmp_path / "r.html").as_uri())
    events = [event for document in documents for event in document.events]
    assert texts(browser, ".totals b")[::2] == ["20", str(len(events)), "0"]
    totals = [
        sum(int(bar.get_attribute("title").split()[-1]) for bar in find(plot, "div"))
        for plot in find(browser, ".columns")
    ]
    groups = sum(len(document.summary) for document in documents)
    assert totals == [20, 20, 20, len(events), groups, groups]
    places = [event.sentence_location for event in events if event.salient]
    assert texts(browser, ".features b")[0] == f"{sum(places) / len(places):.2f}"
    assert len(find(browser, "article")) == 4 and not find(browser, "article")[0].is_displayed()
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.get_log("browser") == []


def test_a_document_answers_to_the_pointer_and_the_keyboard(
    browser, sample_output, documents, tmp_path
):
    document = next(d for d in documents if any(e.children and e.subject for e in d.events))
    index, event = next((i, e) for i, e in enumerate(document.events) if e.children and e.subject)
    write_predictions(tmp_path, document)
    assert report(sample_output, tmp_path, "--sample", 1, "--run", tmp_path) == 0
    browser.get((tmp_path / "r.html").as_uri())
    find(browser, "header a")[1].click()
    assert texts(browser, ".edu") == list(map(document.span_text, document.edus))
    for number, group in enumerate(document.oracle_groups):
        lit = find(browser, f".edu.colour-{number}")
        assert [int(edu.get_attribute("data-edu")) for edu in lit] == group.edus
        assert texts(browser, f".sentence .colour-{number}") == [document.summary[number].text]

    triggers = find(browser, "[data-event]")
    webdriver.ActionChains(browser, 0).move_to_element(triggers[index]).perform()
    subject = document.span_text(event.subject)
    assert texts(browser, ".inspector .subject") == [subject]
    assert "".join(texts(browser, "[data-role=subject]")).replace(" ", "") == subject.replace(
        " ", ""
    )
    assert texts(browser, ".inspector dd")[0] == (event.frame or "none")
    assert f"score {index / 100:.2f}" in texts(browser, ".inspector")[0]
    assert find(browser, "[data-kin=child]") == [triggers[child] for child in event.children]
    browser.execute_script("arguments[0].focus()", triggers[event.children[0]])
    assert triggers[index] in find(browser, "[data-kin=parent]")
    browser.switch_to.active_element.send_keys(webdriver.Keys.TAB)
    assert find(browser, "[data-kin=self]") == [triggers[event.children[0] + 1]]
    find(browser, ".generated .sentence")[0].click()
    assert texts(browser, ".edu.lit") == [document.span_text(document.edus[1])]


def test_markup_stays_text_wherever_it_comes_from(browser, documents, tmp_path):
    text = f"Police arrested {MARKUP} today.\n\nThe man {MARKUP} fled."
    document = annotate_text(text, [MARKUP], doc_id=MARKUP, clean=False)
    shards = write_dataset(tmp_path / "<b>shards", [document, documents[0]])
    write_predictions(tmp_path, document, MARKUP)
    ids = ["--ids", MARKUP, documents[0].doc_id]
    assert report(shards, tmp_path, *ids, "--predictions", tmp_path / "predictions.jsonl") == 0
    browser.get((tmp_path / "r.html").as_uri() + "#document-0")
    for trigger in find(browser, "#document-0 [data-event]"):
        trigger.click()
    assert "\n\n".join(texts(browser, "#document-0 .text p")) == text
    assert texts(browser, "#document-0 :is(code, .sentence span)") == [MARKUP] * 3
    assert not find(browser, "img") and len(find(browser, "script")) == 1
    assert browser.title.startswith("<b>shards") and browser.get_log("browser") == []
    find(browser, ".index input")[0].send_keys("ONERROR")
    assert [link.is_displayed() for link in find(browser, ".index a")] == [True, False]


def test_shards_without_summaries_or_rows_still_get_a_page(documents, tmp_path):
    for name, rows in (("bare", list(map(without_summary, documents))), ("empty", [])):
        assert report(write_dataset(tmp_path / name, rows), tmp_path) == 0
        assert "no event has a label" in (tmp_path / "r.html").read_text()


def test_wrong_ids_and_predictions_are_named(sample_output, documents, tmp_path, capsys):
    def fails(cause, *flags):
        assert report(sample_output, tmp_path, *flags) == 1
        assert cause in capsys.readouterr().err and not (tmp_path / "r.html").exists()

    path = tmp_path / "predictions.jsonl"
    fails("has no document with the id nothing", "--ids", "wildfire", "nothing")
    fails(f"Cannot read {path}", "--run", tmp_path)
    for content, cause in {
        "{": f"{path}:1 is not a line",
        '{"doc_id": "other", "events": []}': "no prediction for any document",
        '{"doc_id": "wildfire", "events": []}': "the document has other events",
    }.items():
        path.write_text(content)
        fails(cause, "--run", tmp_path)
