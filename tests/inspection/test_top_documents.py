import pandas as pd
import pytest
from numpy.testing import assert_allclose
from subjects import LABELS, TEXTS, fitted, topic_of, with_topics

from sklearn_topics.inspection import top_documents


def test_documents_are_of_their_topics_subject_and_keep_their_labels(model):
    texts = pd.Series(TEXTS, index=range(159, 99, -1))
    table = top_documents(model, texts, 4)
    assert table["text"].tolist() == texts[table["document"]].tolist()
    weights = model.transform(TEXTS)
    for subject, topic in topic_of(model).items():
        rows = table[table["topic"] == topic]
        assert rows["rank"].tolist() == [1, 2, 3, 4]
        assert set(LABELS[159 - rows["document"]]) == {subject}
        assert_allclose(rows["weight"], sorted(weights[:, topic], reverse=True)[:4], rtol=1e-5)


def test_empty_documents_are_never_listed(model):
    table = top_documents(model, (text for text in ["", "cat cat", " "]))
    assert set(table["document"]) == {1}
    assert top_documents(model, ["", " "]).empty


def test_very_short_documents_come_last():
    model = fitted("sklearn LDA")
    texts = ["cat " * 5, "cat " * 30 + "tea " * 10, "cat " * 20 + "tea " * 20]
    pets = topic_of(model)["pets"]
    assert top_documents(model, texts, topic=pets)["document"].tolist() == [1, 2, 0]
    assert top_documents(model, texts, topic=pets, min_length=0)["document"].tolist() == [0, 1, 2]


def test_a_matrix_needs_no_words_and_has_no_text():
    table = top_documents(with_topics([[1, 0], [0, 1]]), [[0, 2], [3, 0]], 1)
    assert table["document"].tolist() == [1, 0]
    assert "text" not in table


def test_a_data_frame_is_not_mistaken_for_texts():
    model, frame = fitted("sklearn NMF"), pd.DataFrame({"cat": TEXTS, "dog": LABELS})
    assert top_documents(model, frame[["cat"]]).equals(top_documents(model, TEXTS))
    with pytest.raises(ValueError, match="Pass that column"):
        top_documents(model, frame)


@pytest.mark.parametrize("topic", [3, -1, "sport", 1.5, True])
def test_an_unknown_topic_is_named(topic):
    with pytest.raises(ValueError, match=f"Unknown topic '?{topic}'?; .* 0 to 2"):
        top_documents(fitted("sklearn NMF"), TEXTS, topic=topic)


@pytest.mark.parametrize("n_copies", [3, 500])
def test_copies_take_one_place(n_copies):
    model = fitted("sklearn LDA")
    text = "cat dog hamster rabbit parrot " * 2
    copies = [text + "kitten" * (n % 2) for n in range(n_copies)]
    texts = ["cat dog " * 3 + "tea " * 3, *copies, "cat " * 8 + "tea"]
    table = top_documents(model, texts, 3, topic=topic_of(model)["pets"])
    assert table["document"].tolist() == [2, n_copies + 1, 0]


def test_half_an_emoji_is_replaced():
    table = top_documents(fitted("sklearn NMF"), ["cat dog \ud83d"], 1)
    assert set(table["text"]) == {"cat dog \ufffd"}
