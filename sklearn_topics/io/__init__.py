"""Readers of the corpus files that other topic modelling tools use."""

from ._coordinates import read_matrix_market, read_uci
from ._ldac import read_ldac
from ._vowpal_wabbit import read_vowpal_wabbit

__all__ = ["read_ldac", "read_matrix_market", "read_uci", "read_vowpal_wabbit"]
