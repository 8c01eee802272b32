import html
import re

import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_topics import NMF
from sklearn_topics.inspection._excerpts import MAX_SEARCHED, OVERLAP, Excerpter
from sklearn_topics.inspection._masking import mask_private
from sklearn_topics.plot import TopicExplorer


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Write to j.o'neil+x@mail.example.co.uk.", "Write to [email]."),
        ("<zoë@bücher.example>, root@localhost", "<[email]>, [email]"),
        ("ann [at] example [dot] org, bob at example dot com", "[email], [email]"),
        ("ann @ example.org", "[email]"),
        ("请联系li@example.cn或13800138000谢谢", "请联系[email]或[number]谢谢"),
        (
            "(202) 555-0143, +44 20 7946 0958 or 555.0143",
            "[number], [number] or [number]",
        ),
        ("tel:０３－５５５５－０１４３", "tel:[number]"),
        ("Card 4111 1111 1111 1111, order A12345678", "Card [number], order A[number]"),
        ("Pay GB29 NWBK 6016 1331 9268 19 now", "Pay [account] now"),
        ("See https://example.com/u/ann?key=1, or ask @ann_b.", "See [link], or ask [handle]."),
        ("I live at 12 Old Mill Road, Leeds", "I live at [address], Leeds"),
        ("1999 2000 555 0143", "[number]"),
    ],
)
def test_contact_details_and_long_numbers_are_masked(text, masked):
    assert mask_private(text) == masked


@pytest.mark.parametrize(
    "text", ["$1,250,000 in 1914-1918", "3 @ $5 at noon. Python 3.14.2", "a 486DX2-66, 25.4 mm"]
)
def test_ordinary_figures_stay(text):
    assert mask_private(text) == text


def test_no_part_of_an_address_survives_the_cut_of_a_long_text():
    for end in MAX_SEARCHED, MAX_SEARCHED + OVERLAP:
        for overhang in range(1, 20):
            text = "cat secret.name@example.com".rjust(end + overhang, ",") + " x" * 400
            assert "secret" not in "".join(Excerpter(None).excerpts([text], ["cat"])[0])


@pytest.mark.parametrize("analyzer", ["word", str.split])
def test_only_a_request_saves_documents_and_nothing_saves_contact_details(tmp_path, analyzer):
    subjects = ["My invoice shows a double charge", "The parcel arrived late and damaged"]
    texts = pd.Series(
        [f"{subjects[i % 2]} - ann{i % 4}@example.com or 202-555-014{i % 4}" for i in range(20)],
        [f"bob{i}@example.com" for i in range(20)],
    )
    model = make_pipeline(CountVectorizer(analyzer=analyzer), NMF(2)).fit(texts)
    explorer = TopicExplorer.from_estimator(model, texts, groups=texts.index[[0, 1] * 10])
    assert explorer.data["breakdowns"]["groups"]["names"] == ["[email] 1", "[email] 2"]
    explorer.save(tmp_path / "bare.html")
    explorer.save(tmp_path / "full.html", documents=True)
    bare, full = ((tmp_path / name).read_text("utf-8") for name in ("bare.html", "full.html"))
    notebook = html.unescape(explorer._repr_html_())
    assert bare == explorer.to_html()
    assert ['"pieces":' in page for page in (bare, full, notebook)] == [False, True, True]
    for page in bare, full, notebook:
        assert re.findall(r"@example|555-014|bob\d", page) == []


def test_masking_can_be_turned_off_where_numbers_are_the_subject():
    texts = ["part 4006381333931 broke", "tea and milk"]
    model = make_pipeline(CountVectorizer(), NMF(2)).fit(texts)
    assert "4006381333931" not in TopicExplorer.from_estimator(model, texts).to_html()
    assert "4006381333931" in TopicExplorer.from_estimator(model, texts, mask=False).to_html()


def test_a_small_groups_words_are_not_listed(stories):
    groups = ["few"] * 4 + ["many"] * 96
    explorer = TopicExplorer.from_estimator(stories.model, stories.texts, groups=groups)
    commonest, distinctive = explorer.data["levels"][0]["breakdowns"]["groups"]["words"]
    assert {group for topic in commonest + distinctive for group in topic} == {1}
