"""How ``ARTMTransformer`` answers the fitted-model protocol."""

from numbers import Integral

import numpy as np

from ...regularizers import SeedWords, SmoothSparseTheta
from .._family import ProbabilisticFamily
from .._regrouping import Regrouping


class ARTMFamily(ProbabilisticFamily):
    @property
    def fewest_topics(self) -> int:
        n_background = self.model.n_background_topics
        return super().fewest_topics + (
            int(n_background) if isinstance(n_background, Integral) else 0
        )

    def regroup(self, edit: Regrouping) -> None:
        """Regularizers follow their topics, in ``transform`` and in further fitting."""
        model, n_before, n_after = self.model, len(edit.sizes), len(edit.groups)
        was_background = np.isin(np.arange(n_before), model.background_topics_)
        super().regroup(edit)
        model.background_topics_ = edit.made_of(model.background_topics_)
        is_background = np.isin(np.arange(n_after), model.background_topics_)
        if isinstance(model.n_background_topics, Integral):
            model.n_background_topics = len(model.background_topics_)

        named = [*model._members().items(), *model.regularizers_.items()]
        # One object may stand under several names.
        for regularizer, name in {regularizer: name for name, regularizer in named}.items():
            old = regularizer._chosen_topics(was_background, name)
            if not isinstance(regularizer.topics, str):
                is_chosen = np.bincount(old, minlength=n_before)
                regularizer.topics = np.flatnonzero(edit.sums(is_chosen, added=0)).tolist()
            if isinstance(regularizer, SmoothSparseTheta) and regularizer.distribution is not None:
                by_topic = np.bincount(old, regularizer.distribution, n_before)
                weights = edit.sums(by_topic, added=np.mean(regularizer.distribution))
                regularizer.distribution = weights[regularizer._chosen_topics(is_background, name)]
            if isinstance(regularizer, SeedWords):
                regularizer.seed_words = edit.seeds(regularizer.seed_words)
        model._store_theta_coefficients()
