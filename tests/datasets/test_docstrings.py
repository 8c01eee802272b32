import numpy as np

from sklearn_topics.datasets import _docstrings, load_docstrings


def test_thousands_of_distinct_documents_are_labelled_by_subpackage():
    docstrings = load_docstrings()
    assert len(set(docstrings.data)) == len(docstrings.data) > 2000
    for name, label in zip(docstrings.document_ids, docstrings.target, strict=True):
        assert name.startswith(docstrings.target_names[label] + ".")


def test_documents_are_shuffled():
    assert np.mean(np.diff(load_docstrings().target) == 0) < 0.15


def test_only_prose_sections_are_kept():
    docstrings = load_docstrings()
    text = docstrings.data[list(docstrings.document_ids).index("sklearn.cluster.KMeans")]
    assert "Parameters\n---" in text
    assert "Notes\n---" in text
    assert ">>>" not in text
    assert "See Also" not in text


def test_what_the_caller_did_before_changes_nothing():
    first = load_docstrings()
    expected = first.data.copy()
    first.data.clear()
    assert load_docstrings().data == expected

    from sklearn.experimental import enable_halving_search_cv  # noqa: F401

    _docstrings._documents.cache_clear()
    assert load_docstrings().data == expected
