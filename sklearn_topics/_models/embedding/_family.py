"""How embedding models answer the fitted-model protocol."""

from .._family import Family
from .._regrouping import Regrouping


class EmbeddingFamily(Family):
    has_embeddings = True

    def regroup(self, edit: Regrouping) -> None:
        super().regroup(edit)
        self.model.topic_embeddings_ = edit.directions(self.model.topic_embeddings_, norm=2)
