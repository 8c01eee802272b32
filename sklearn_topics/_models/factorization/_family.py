"""How LSI and NMF answer the fitted-model protocol."""

from .._family import MatrixFamily, SVDFamily


class LSIFamily(SVDFamily, MatrixFamily):
    pass


class NMFFamily(MatrixFamily):
    prefers_weights = True
