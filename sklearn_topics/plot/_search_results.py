"""Reads the results of a fitted search, for the plots of its scores."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from ..metrics._scorers import coherence_scorer, perplexity_scorer
from ..model_selection._tradeoff import standard_error

if TYPE_CHECKING:
    import pandas as pd


class SearchResults:
    """Scores by name, with perplexity turned positive again, and parameters by name."""

    def __init__(self, search: Any) -> None:
        if not hasattr(search, "cv_results_"):
            if hasattr(search, "cv"):
                check_is_fitted(search)
            raise TypeError(
                f"Expected a fitted search such as GridSearchCV, got {type(search).__name__}."
            )
        results = search.cv_results_
        self.candidates: list[dict[str, Any]] = list(results["params"])
        self.winner: int | None = getattr(search, "best_index_", None)
        self.rounds = results.get("iter", np.zeros(len(self.candidates)))
        self.means: dict[str, np.ndarray] = {}
        self.errors: dict[str, np.ndarray] = {}
        scorers = search.scorer_ if isinstance(search.scorer_, dict) else {"score": search.scorer_}
        for key in results:
            if key.startswith("mean_test_"):
                key = key.removeprefix("mean_test_")
                name = _own_name(scorers.get(key)) if key == "score" else key
                means = results[f"mean_test_{key}"]
                self.means[name] = np.abs(means) if is_cost(name) else means
                deviations = results[f"std_test_{key}"]
                self.errors[name] = standard_error(deviations, search.n_splits_)

    @property
    def parameters(self) -> list[str]:
        return list({name: None for candidate in self.candidates for name in candidate})

    def parameter(self, name: str) -> str:
        """A parameter's full name, which may be given without the steps that lead to it."""
        found = [full for full in self.parameters if f"__{full}".endswith(f"__{name}")]
        if name not in found and len(found) != 1:
            raise ValueError(
                f"{name!r} must name one of the searched parameters, which are {self.parameters}."
            )
        return name if name in found else found[0]

    def levels(self, parameter: str) -> tuple[list[Any], np.ndarray]:
        """A parameter's values, numbers first and in order, and each candidate's index in them."""
        values = [candidate.get(parameter, "default") for candidate in self.candidates]
        values = [value if isinstance(value, Real) else str(value) for value in values]
        ordered = sorted(set(values), key=lambda value: (isinstance(value, str), value))
        return ordered, np.array([ordered.index(value) for value in values])

    def _representatives(self, cells: np.ndarray) -> dict[int, int]:
        """One candidate for each cell that has any, so that all its scores are of one model.

        In the winner's cell it is the winner. Elsewhere it is the one that shares the most settings
        with the winner, since perplexities compare only under one vocabulary; or else the best by
        the first score. In a halving search, only a candidate's last round counts.
        """
        name, means = next(iter(self.means.items()))
        merits = np.nan_to_num(-means if is_cost(name) else means, nan=-np.inf)
        winner = {} if self.winner is None else self.candidates[self.winner]

        def priority(index: int) -> tuple[Any, ...]:
            settings = self.candidates[index]
            n_shared = sum(str(settings.get(key)) == str(value) for key, value in winner.items())
            return index == self.winner, n_shared, self.rounds[index], merits[index]

        return {int(cells[index]): index for index in sorted(range(len(cells)), key=priority)}

    def scores_of(self, score: str, cells: np.ndarray, n_cells: int) -> pd.DataFrame:
        """The ``mean`` and ``error`` of each cell's representative; missing if it has none."""
        import pandas as pd

        shown = self._representatives(cells)
        table = pd.DataFrame({"mean": self.means[score], "error": self.errors[score]})
        return table.iloc[list(shown.values())].set_axis(list(shown)).reindex(range(n_cells))


def is_cost(score: str) -> bool:
    """Whether less is better."""
    return "perplexity" in score


def score_label(score: str) -> str:
    return score.replace("_", " ").capitalize() + " (lower is better)" * is_cost(score)


def _own_name(scorer: Any) -> str:
    """What a search's only scorer measures."""
    for name, known in ("coherence", coherence_scorer), ("perplexity", perplexity_scorer):
        if scorer is known:
            return name
    return "score"
