import shutil
import subprocess
import sys
from pathlib import Path

import sklearn_topics

# What scikit-learn itself loads, pandas perhaps among it, is not ours to avoid.
LIST_IMPORTS = """
import sys
import sklearn.base
before = set(sys.modules)
{statement}
print(*{{name.partition(".")[0] for name in set(sys.modules) - before}} - sys.stdlib_module_names)
"""


def run(code, folder=None):
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def packages_loaded_by(statement):
    result = run(LIST_IMPORTS.format(statement=statement))
    assert result.returncode == 0, result.stderr
    return set(result.stdout.split())


def test_importing_the_package_loads_only_its_list_of_names():
    assert packages_loaded_by("import sklearn_topics") == {"sklearn_topics", "lazy_loader"}


def test_no_public_name_loads_an_extra():
    loaded = packages_loaded_by(
        "from sklearn_topics import *\n"
        "from sklearn_topics.metrics import *\n"
        "from sklearn_topics.text import *"
    )
    assert "sklearn_topics" in loaded
    assert not loaded & {
        *("pandas", "matplotlib", "dask", "distributed"),
        *("hdbscan", "huggingface_hub", "numba", "onnx", "onnxruntime", "tokenizers", "umap"),
        *("icu4py", "py3langid", "rjieba", "simplemma", "snowballstemmer", "Stemmer"),
    }


def test_source_that_is_not_compiled_says_what_to_do(tmp_path):
    shutil.copytree(
        Path(sklearn_topics.__file__).parent,
        tmp_path / "sklearn_topics",
        ignore=shutil.ignore_patterns("*.so", "*.pyd"),
    )
    message = run("from sklearn_topics import PLSA", tmp_path).stderr.splitlines()[-1]
    assert tmp_path.name in message
    assert "pip install -e ." in message
