import io
import json
import pickle
import pickletools
from copy import deepcopy
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from saved_models.recipes import (
    DATA,
    N_DOCUMENTS,
    UNFITTED,
    data,
    encode,
    fitted,
    from_json,
    outputs,
)
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV

import sklearn_topics
from sklearn_topics import PLSA, TopicModel
from sklearn_topics._core import _saving
from sklearn_topics.inspection import DocumentIndex
from sklearn_topics.model_selection import best_tradeoff
from sklearn_topics.text import TopicVectorizer, embed

HERE = Path(__file__).parent
FILES = sorted(HERE.glob("format_*/*.pickle"))
every_model = pytest.mark.parametrize("name", UNFITTED)
every_file = pytest.mark.parametrize("path", FILES, ids=lambda p: f"{p.parent.name}/{p.stem}")
# scikit-learn warns of its own objects, such as a Pipeline, from any other version.
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def through_pickle(model, folder=None):
    return pickle.loads(pickle.dumps(model))


def through_joblib(model, folder):
    joblib.dump(model, folder / "model.joblib")
    return joblib.load(folder / "model.joblib", mmap_mode="r")


def through_skops(model, folder):
    saved = skops.io.dumps(model)
    types = skops.io.get_untrusted_types(data=saved)
    return skops.io.loads(saved, [t for t in types if t.startswith(("sklearn_topics.", "saved_"))])


every_way = pytest.mark.parametrize("reload", [through_pickle, through_joblib, through_skops])


def parts(value, path="model"):
    """Everything that is saved of an object, each with the way to it."""
    yield path, value
    if isinstance(value, BaseEstimator):
        children = vars(value).items()
    elif isinstance(value, dict):
        children = value.items()
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == "O"):
        children = enumerate(value)
    else:
        children = ()
    for key, child in children:
        yield from parts(child, f"{path}.{key}")


def named_modules(model):
    """The modules from which unpickling would import."""
    # Protocol 2 spells out each name where it is used.
    operations = pickletools.genops(io.BytesIO(pickle.dumps(model, 2)))
    return {argument.split()[0] for code, argument, _ in operations if code.name == "GLOBAL"}


def private_modules(model):
    return {name for name in named_modules(model) if "sklearn_topics" in name and "._" in name}


def test_every_estimator_and_regularizer_has_a_recipe():
    used = {type(part) for name in UNFITTED for _, part in parts(fitted(name))}
    modules = sklearn_topics, sklearn_topics.text, sklearn_topics.regularizers
    public = [getattr(module, name) for module in modules for name in module.__all__]
    kinds = {kind for kind in public if isinstance(kind, type) and issubclass(kind, BaseEstimator)}
    assert {kind.__name__ for kind in kinds - used} == {"PhiRegularizer", "ThetaRegularizer"}


@every_model
@every_way
def test_a_round_trip_is_exact(name, reload, tmp_path):
    model, X = fitted(name), data(name)[:20]
    loaded = reload(model, tmp_path)
    assert outputs(loaded, X) == outputs(model, X)
    for (path, old), (new_path, new) in zip(parts(model), parts(loaded), strict=True):
        assert new_path == path
        if isinstance(old, np.ndarray):
            assert_array_equal(np.asarray(new), old, path, strict=True)
    if isinstance(getattr(model, "components_", None), np.ndarray):
        assert loaded.components_.flags.f_contiguous == model.components_.flags.f_contiguous


@every_model
def test_only_small_plain_data_is_saved_under_public_names(name):
    model = fitted(name)
    assert not private_modules(model)
    packages = {module.partition(".")[0] for module in named_modules(model)}
    assert packages <= {
        *("sklearn_topics", "sklearn", "numpy", "saved_models", "_codecs", "__builtin__")
    }
    for path, part in parts(model):
        is_plain = type(part) in (dict, list, tuple, np.ndarray, str, int, float, bool, type(None))
        is_parameter = part is encode or path.endswith(".dtype")
        assert is_plain or is_parameter or isinstance(part, BaseEstimator | np.number), path
        if isinstance(part, np.ndarray):
            assert max(part.shape) < N_DOCUMENTS, path
        elif isinstance(part, dict | list | tuple | str):
            assert len(part) < N_DOCUMENTS, path


@every_file
def test_a_file_of_any_format_predicts_the_same_on_any_processor(path, instruction_set):
    record = json.loads(path.with_suffix(".json").read_text("utf-8"))
    found = outputs(pickle.loads(path.read_bytes()), from_json(record["X"]))
    assert found["names"] == record["outputs"].pop("names")
    for name, expected in record["outputs"].items():
        assert_allclose(found[name], expected, rtol=1e-4, atol=1e-4 * np.abs(expected).max())


@every_file
def test_a_file_of_any_format_opens_with_the_attributes_of_a_new_model(path):
    """If this fails, see make.py."""

    def attributes(model):
        ours = [(path, part) for path, part in parts(model) if hasattr(part, "__sklearn_tags__")]
        return {p: set(vars(part)) for p, part in ours if is_ours(part)}

    def is_ours(part):
        return "sklearn_topics" in part.__module__ and "named_decompositions" not in part.__module__

    assert attributes(pickle.loads(path.read_bytes())) == attributes(fitted(path.stem))


@every_file
def test_a_file_of_any_format_goes_on_learning(path):
    model = pickle.loads(path.read_bytes())
    X = from_json(json.loads(path.with_suffix(".json").read_text("utf-8"))["X"])
    assert clone(model).get_params().keys() == model.get_params().keys()
    if hasattr(model, "partial_fit"):
        before = model.components_.copy()
        assert np.isfinite(model.partial_fit(X).transform(X)).all()
        assert not np.array_equal(model.components_, before)


@every_way
@pytest.mark.parametrize("name", ["PLSA", "regularized", "GibbsLDA", "TopicModel", "edited"])
def test_a_warm_start_resumes_from_a_saved_model(name, reload, tmp_path):
    prefix = "estimator__" if isinstance(fitted(name), TopicModel) else ""
    settings = {f"{prefix}warm_start": True, f"{prefix}max_iter": 2}
    kept, loaded = deepcopy(fitted(name)), reload(fitted(name), tmp_path)
    for model in (kept, loaded):
        model.set_params(**settings).fit(data(name))
    assert_array_equal(loaded.components_, kept.components_)
    before, after = (getattr(model, "estimator_", model) for model in (fitted(name), loaded))
    assert after.n_iter_ == before.n_iter_ + 2


@every_way
def test_modalities_from_a_data_frame(reload, tmp_path):
    frame = pd.DataFrame({"text": DATA["texts"], "tag": [t.split()[0] for t in DATA["texts"]]})
    columns = ColumnTransformer([(name, TopicVectorizer(), name) for name in frame])
    model = TopicModel(vectorizer=columns, n_components=3, random_state=0).fit(frame)
    assert not private_modules(model)
    expected = model.predict_modality(frame, "tag")
    assert reload(model, tmp_path).predict_modality(frame, "tag").equals(expected)


def test_a_search_is_saved_under_public_names():
    scoring = {
        "coherence": sklearn_topics.coherence_scorer,
        "perplexity": sklearn_topics.perplexity_scorer,
        "umass": sklearn_topics.make_coherence_scorer("umass"),
    }
    grid = {"n_components": [2, 3]}
    search = GridSearchCV(PLSA(random_state=0), grid, scoring=scoring, refit=best_tradeoff, cv=2)
    X = DATA["counts"]
    assert not private_modules(search.fit(X))
    loaded = through_pickle(search)
    assert_array_equal(loaded.transform(X), search.transform(X))
    assert loaded.scoring["umass"](loaded, X) == scoring["umass"](search, X)


def test_an_index_is_saved_under_public_names():
    index = DocumentIndex(fitted("TopicModel"), DATA["texts"])
    assert not private_modules(index)
    assert through_pickle(index).query(["tea and milk"]).equals(index.query(["tea and milk"]))


def test_every_class_refuses_a_later_format(monkeypatch):
    objects = [part for name in UNFITTED for _, part in parts(fitted(name))]
    objects = [part for part in objects if type(part).__module__.startswith("sklearn_topics")]
    objects += [
        DocumentIndex(fitted("TopicModel"), DATA["texts"]),
        embed(DATA["texts"], encode, verbose=0),
        sklearn_topics.make_coherence_scorer(),
    ]
    later = _saving.FORMAT_VERSION + 1
    with monkeypatch.context() as patch:
        patch.setattr(_saving, "FORMAT_VERSION", later)
        files = [pickle.dumps(item) for item in objects]
    for file in files:
        with pytest.raises(ValueError, match=f"format {later} by a later release.*pip install"):
            pickle.loads(file)
