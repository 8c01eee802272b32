"""Every public name has an example. pytest misses those whose ``__module__`` is the public path."""

import doctest
import inspect

import pytest

import sklearn_topics

TOP_LEVEL = [getattr(sklearn_topics, name) for name in sklearn_topics.__all__]
MODULES = [sklearn_topics, *filter(inspect.ismodule, TOP_LEVEL)]
PUBLIC = {
    f"{module.__name__}.{name}": item
    for module in MODULES
    for name in module.__all__
    if not inspect.ismodule(item := getattr(module, name))
}
# Classes, and the functions that a fitted search holds.
SAVED = [
    *(name for name, item in PUBLIC.items() if inspect.isclass(item)),
    "sklearn_topics.coherence_scorer",
    "sklearn_topics.perplexity_scorer",
    "sklearn_topics.model_selection.best_tradeoff",
]


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_name_has_an_example(name):
    assert doctest.DocTestParser().get_examples(PUBLIC[name].__doc__)


@pytest.mark.parametrize("name", SAVED)
def test_what_is_saved_has_its_public_path_and_working_examples(name):
    kind = PUBLIC[name]
    assert f"{kind.__module__}.{kind.__name__}" == name
    runner = doctest.DebugRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for test in doctest.DocTestFinder().find(kind, module=False, globs={kind.__name__: kind}):
        runner.run(test)
    assert runner.tries > 0


@pytest.mark.parametrize("name", PUBLIC)
def test_signatures_can_be_read_though_pandas_and_matplotlib_are_imported_on_use(name):
    methods = inspect.getmembers(PUBLIC[name], inspect.isroutine)
    ours = [m for key, m in methods if key[0] != "_" and "topics" in str(m.__module__)]
    for function in PUBLIC[name], *ours:
        assert isinstance(inspect.signature(function), inspect.Signature)
