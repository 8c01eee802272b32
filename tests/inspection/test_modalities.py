import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_extraction.text import CountVectorizer
from subjects import LABELS, TEXTS, topic_of

from sklearn_topics import TopicModel, edit_topics, inspection

FRAME = pd.DataFrame({"tag": LABELS, "body": TEXTS}, index=range(100, 160))


@pytest.fixture(scope="module")
def model():
    parts = [("tags", CountVectorizer(), "tag"), ("text", CountVectorizer(), "body")]
    return TopicModel(None, ColumnTransformer(parts), n_components=3, random_state=0).fit(FRAME)


def test_tables_show_the_text_unless_asked_for_another_modality(model):
    space = topic_of(model)["space"]
    assert inspection.describe_topics(model, FRAME)["words"][space].startswith("moon, ")
    assert inspection.describe_topics(model, FRAME, 1, modality="tags")["words"][space] == "space"
    best = inspection.top_documents(model, FRAME, topic=space)
    assert best["text"].tolist() == FRAME.loc[best["document"], "body"].tolist()
    words = inspection.word_topics(model, FRAME[-1:])
    assert {"tags__space", "text__moon"} <= set(words["word"][words["topic"] == space])


def test_a_frame_is_searched_and_grouped_by_its_own_columns(model):
    found = inspection.DocumentIndex(model, FRAME).query(FRAME.loc[[155]])
    assert set(found["query"]) == {155}
    assert set(found["document"]) == set(range(150, 160))
    table = inspection.topic_prevalence(model, FRAME, "tag").query("prevalence > 0.9")
    assert dict(zip(table["group"], table["topic"], strict=True)) == topic_of(model)


def test_a_merged_topic_is_a_distribution_in_each_modality(model):
    tags = edit_topics(model, merge=[0, 1]).predict_modality(FRAME, "tags")
    assert tags.sum(axis=1).tolist() == pytest.approx([1] * 60)
