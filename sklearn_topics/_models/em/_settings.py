"""From the parameters of ARTMTransformer to its regularizers and background topics."""

from typing import TYPE_CHECKING, Any

import numpy as np

from ..._core._dask import AnyCorpus
from ..._core._modalities import Modalities
from ..._core._seed_words import Seeds, seed_columns
from ..._core._validation import check_integer, is_auto
from ...regularizers import DecorrelatePhi, SeedWords, SmoothSparsePhi, SmoothSparseTheta
from ...regularizers._base import CorpusScale, Regularizer, check_tau

if TYPE_CHECKING:
    from ._artm import ARTMTransformer

SHORTHANDS = {
    "tau_phi": SmoothSparsePhi,
    "tau_theta": SmoothSparseTheta,
    "tau_decorrelation": DecorrelatePhi,
}
_STOP_WORD_SHARE = 0.15


def resolve_regularizers(
    model: ARTMTransformer, corpus: AnyCorpus, modalities: Modalities
) -> dict[str, Regularizer]:
    """Checked copies with numeric τ, by the name of the parameter that sets each."""
    regularizers: dict[str, Regularizer] = {}
    for name, kind in SHORTHANDS.items():
        tau = getattr(model, name)
        if is_auto(tau) or check_tau(tau, name):
            regularizers[name] = kind(tau)
    if len(model.background_topics_):
        regularizers |= _background_regularizers(is_auto(model.tau_phi))
    if model.seed_words is not None:
        regularizers["seed_words"] = SeedWords(model.seed_words)
    regularizers |= _check_pairs(model.regularizers, {*model.get_params(deep=False), *regularizers})
    seeds_of(regularizers, modalities, model.n_components - len(model.background_topics_))

    n_entries = max(corpus.n_entries, 1)
    scale = CorpusScale(
        float(corpus.word_totals.sum()) / n_entries, n_entries / (corpus.n_filled or 1)
    )
    return {name: item._resolved(name, scale) for name, item in regularizers.items()}


def _background_regularizers(push_general_words: bool) -> dict[str, Regularizer]:
    regularizers: dict[str, Regularizer] = {
        "background phi": SmoothSparsePhi(
            0.1, distribution="unigram", relative=True, topics="background"
        ),
        "background theta": SmoothSparseTheta(0.1, relative=True, topics="background"),
    }
    if push_general_words:
        regularizers["subject phi"] = SmoothSparsePhi(-0.1, distribution="unigram", relative=True)
    return regularizers


def _check_pairs(pairs: Any, taken: set[str]) -> dict[str, Regularizer]:
    regularizers: dict[str, Regularizer] = {}
    if not isinstance(pairs, list | tuple | None):
        pairs = [pairs]
    for pair in pairs or ():
        match pair:
            case (str(name), Regularizer() as regularizer):
                if "__" in name or name in taken or name in regularizers:
                    raise ValueError(
                        f"A regularizer cannot be named {name!r}: names must differ from one "
                        "another and from the model's parameters, and hold no '__'."
                    )
                regularizers[name] = regularizer
            case (str(), None):
                pass  # switched off, as a search may do
            case _:
                raise TypeError(
                    "regularizers must be a list of (name, regularizer) pairs, such as "
                    f"[('coherence', ImproveCoherence())], but it holds {pair!r}."
                )
    return regularizers


def seeds_of(
    regularizers: dict[str, Regularizer], modalities: Modalities, n_subjects: int
) -> Seeds:
    """The seeds of all regularizers, with each topic once."""
    seeds: dict[int, np.ndarray] = {}
    for regularizer in regularizers.values():
        if isinstance(regularizer, SeedWords):
            seeds.update(seed_columns(regularizer.seed_words, modalities.feature_names, n_subjects))
    return list(seeds.items())


def count_background_topics(model: ARTMTransformer, corpus: AnyCorpus) -> int:
    if not is_auto(model.n_background_topics):
        most = model.n_components - 1
        return check_integer(model.n_background_topics, "n_background_topics", 0, most)
    all_auto = all(is_auto(getattr(model, name)) for name in SHORTHANDS)
    # Seeds may claim every topic, and given topics have their places already.
    is_seeded = any(isinstance(item, SeedWords) for item in model._members().values())
    is_free = model.seed_words is None and not is_seeded and isinstance(model.init, str)
    return int(all_auto and is_free and model.n_components >= 5 and _has_stop_words(corpus))


def _has_stop_words(corpus: AnyCorpus) -> bool:
    """Whether a few words hold many of the tokens and, unlike a subject's, are spread evenly."""
    totals, frequencies = corpus.word_totals, corpus.document_frequencies
    common = np.flatnonzero(frequencies > 0.3 * corpus.n_filled)
    shares = totals[common] / (totals.sum() or 1)
    if shares.sum() <= _STOP_WORD_SHARE:
        return False
    lengths = corpus.sample(0, np.random.default_rng(0)).document_totals
    lengths = np.quantile(lengths[lengths > 0], np.linspace(0.005, 0.995, 100))
    if_even = -np.expm1(-np.outer(shares, lengths)).mean(axis=1) * corpus.n_filled
    even = shares[frequencies[common] > 0.8 * if_even]
    return bool(len(even) <= 0.03 * np.count_nonzero(totals) and even.sum() > _STOP_WORD_SHARE)
