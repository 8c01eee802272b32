"""Build the kernels. Everything else is in pyproject.toml."""

import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("sklearn_topics/_kernels")
PACKAGE = "sklearn_topics._kernels"
# One copy of Cython's memoryview code serves every kernel.
SHARED_UTILITY = f"{PACKAGE}._cython_utility"
CHECK_BOUNDS = bool(os.environ.get("SKLEARN_TOPICS_CHECK_BOUNDS"))

if sys.platform == "win32":
    COMMON_FLAGS = ["/O2"]
    X86_FLAGS = {"avx2": ["/arch:AVX2"], "avx512": ["/arch:AVX512"]}
else:
    COMMON_FLAGS = ["-O3", "-g0", "-fno-math-errno"]
    X86_FLAGS = {
        "avx2": ["-mavx2", "-mfma"],
        "avx512": ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma"],
    }
if sys.platform == "darwin":
    # One command may compile for both Intel and Apple processors, and only Intel takes these.
    X86_FLAGS = {
        name: [word for flag in flags for word in ("-Xarch_x86_64", flag)]
        for name, flags in X86_FLAGS.items()
    }
IS_X86 = sysconfig.get_platform().endswith(("x86_64", "amd64", "universal2"))
INSTRUCTION_SETS = {"baseline": [], **(X86_FLAGS if IS_X86 else {})}

# For .ci/sanitize: the one instruction set to build, with checks of memory and arithmetic.
if sanitized := os.environ.get("SKLEARN_TOPICS_SANITIZE"):
    INSTRUCTION_SETS = {sanitized: INSTRUCTION_SETS[sanitized]}
    COMMON_FLAGS += ["-O1", "-g1", "-fno-wrapv", "-fno-sanitize-recover=all"]
    COMMON_FLAGS += ["-fsanitize=address,undefined,float-cast-overflow"]


def extension(name, source, flags=()):
    return Extension(
        name,
        [str(source)],
        include_dirs=[str(KERNELS)],
        depends=[str(KERNELS / "vector.h")],
        extra_compile_args=[*COMMON_FLAGS, *flags],
    )


def translate(extensions, folder):
    return cythonize(
        extensions,
        build_dir=f"build/{folder}",
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECK_BOUNDS,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            # Kernels share no state but a cache in which every writer stores the same value.
            "freethreading_compatible": True,
        },
    )


# A kernel that uses the vector primitives is built once per instruction set.
sources = sorted(KERNELS.glob("*.pyx"))
vectorized = [source for source in sources if "vector cimport" in source.read_text("utf-8")]
scalar = [extension(f"{PACKAGE}.{s.stem}", s) for s in sources if s not in vectorized]
modules = translate([*scalar, extension(SHARED_UTILITY, "build/_cython_utility.c")], "scalar")
for name, flags in INSTRUCTION_SETS.items():
    modules += translate(
        [extension(f"{PACKAGE}.{s.stem}_{name}", s, flags) for s in vectorized], name
    )

setup(ext_modules=modules, options={"build_ext": {"parallel": os.process_cpu_count()}})
