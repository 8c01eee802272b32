"""How LSI and NMF answer the fitted-model protocol."""

import numpy as np

from .._family import MatrixFamily, SVDFamily
from .._regrouping import Regrouping


class LSIFamily(SVDFamily, MatrixFamily):
    pass


class NMFFamily(MatrixFamily):
    prefers_weights = True

    def regroup(self, edit: Regrouping) -> None:
        """Of the statistics for ``partial_fit``, only each topic's strength outlasts an edit."""
        model, totals = self.model, self.model.topic_totals_
        super().regroup(edit)
        if model._weight_overlaps is not None:
            rates = model._weight_overlaps.diagonal() / np.where(totals > 0, totals, np.inf)
            model._weight_overlaps = np.diag(edit.means(rates) * model.topic_totals_)
        model._word_products = None
