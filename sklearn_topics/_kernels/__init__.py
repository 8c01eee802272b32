"""Native code. Kernels see only arrays and scalars, and release the GIL.

A kernel that uses ``vector.pxd`` is built once per instruction set. Reach it at the time of the
call, as ``_kernels.products.multiply(...)``, to get the build that ``instruction_set`` names.
"""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

try:
    from .cpu import runnable_instruction_sets
except ModuleNotFoundError as error:
    raise ImportError(
        f"Python found the source of sklearn_topics in {Path(__file__).parents[2]}, where it is "
        "not compiled. If you have installed it with `pip install .`, start Python in another "
        "folder. To use it from this one, run `pip install -e .` in it."
    ) from error

if TYPE_CHECKING:
    from . import em as em
    from . import gibbs as gibbs
    from . import gibbs_importance as gibbs_importance
    from . import m_step as m_step
    from . import mixture as mixture
    from . import nmf as nmf
    from . import products as products

_VECTORIZED = ("em", "gibbs", "gibbs_importance", "m_step", "mixture", "nmf", "products")

instruction_set = os.environ.get("SKLEARN_TOPICS_ISA") or runnable_instruction_sets()[-1]
if instruction_set not in runnable_instruction_sets():
    raise ImportError(
        f"SKLEARN_TOPICS_ISA is {instruction_set!r}, but this processor runs only "
        f"{', '.join(runnable_instruction_sets())}."
    )


@cache
def _load(name: str, instruction_set: str) -> ModuleType:
    return import_module(f"{__name__}.{name}_{instruction_set}")


def __getattr__(name: str) -> ModuleType:
    if name not in _VECTORIZED:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _load(name, instruction_set)
