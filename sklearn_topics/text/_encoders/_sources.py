"""Where a named encoder's files are, and which revision of them a saved model means.

An encoder is named ``source@revision``. The source is a name on Hugging Face, whose revision is a
commit, or the absolute path of a folder, whose revision is a digest of the model's files.
"""

import hashlib
import re
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..._core._optional import import_optional

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The defaults never follow their publishers' changes.
_COMMITS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
# Format 1 saved no revision, and ran only a model and its pooling. This stands for doing just that.
UNVERSIONED = "format-1"
# In order of preference: 8-bit weights are about twice as fast on a CPU.
ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
SAFETENSORS_FILE = "model.safetensors"
# The tokenizer, the settings, and sentence-transformers' numbered modules.
_SMALL_FILES = ["tokenizer.json", "modules.json", "*config*.json", "[0-9]_*/*.json"]
_MODULE_WEIGHTS = f"[0-9]_*/{SAFETENSORS_FILE}"


def split_revision(name: str) -> tuple[str, str | None]:
    """The source and its revision, if it has one. A folder's own name may hold an @."""
    match = re.fullmatch(r"(.+)@([^/\\]+)", name)
    return (match[1], match[2]) if match and not Path(name).is_dir() else (name, None)


def pin(name: str) -> str:
    """The name with the revision that it stands for now."""
    source, revision = split_revision(name)
    if revision == UNVERSIONED or Path(source).is_absolute():
        return f"{source}@{revision or _digest(Path(source))}"
    revision = revision or _COMMITS.get(source, "main")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        hub = import_optional("huggingface_hub", "embeddings")
        # Once a model is in the cache, the network is left alone.
        file = hub.try_to_load_from_cache(source, "tokenizer.json", revision=revision)
        revision = (
            Path(file).parent.name if isinstance(file, str) else _fetch(source, revision).name
        )
    return f"{source}@{revision}"


def find_folder(name: str) -> Path:
    """The folder of that revision, with all that is needed except perhaps the main weights."""
    source, revision = split_revision(pin(name.removesuffix(f"@{UNVERSIONED}")))
    if not Path(source).is_absolute():
        return _fetch(source, revision)
    if _digest(Path(source)) != revision:
        raise ValueError(
            "its files have changed since that revision, so new embeddings would not match the "
            "earlier ones. Restore the files, or fit again"
        )
    return Path(source)


def find_weights(name: str, folder: Path, choices: list[Path]) -> Path:
    """The first of the files that the model has, which is downloaded if need be."""
    source = split_revision(name)[0]
    paths = {file.relative_to(folder).as_posix(): file for file in choices}
    if not Path(source).is_absolute():
        hub = import_optional("huggingface_hub", "embeddings")
        try:
            listed = {file.path for file in hub.get_cached_repo_tree(source, revision=folder.name)}
        except hub.errors.CachedRepoTreeNotFoundError:  # Offline, with a cache copied by hand.
            listed = set()
        best = next((path for path in paths if path in listed), None)
        if best and not paths[best].is_file():
            # Weights above 2 GB lie in a second file, whose name extends the model's.
            hub.snapshot_download(source, revision=folder.name, allow_patterns=f"{best}*")
    for file in choices:
        if file.is_file():
            return file
    raise FileNotFoundError(f"found none of {', '.join(paths)}")


def _fetch(source: str, revision: str | None) -> Path:
    hub = import_optional("huggingface_hub", "embeddings")
    patterns = [*_SMALL_FILES, _MODULE_WEIGHTS]
    return Path(
        hub.snapshot_download(source, revision=revision, allow_patterns=patterns, tqdm_class=_Quiet)
    )


class _Quiet(tqdm):
    def __init__(self, *arguments: Any, name: Any = None, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})


def _digest(folder: Path) -> str:
    if not folder.is_dir():
        raise FileNotFoundError("there is no such folder")
    weights = [f"{prefix}{file}*" for prefix in ("", "[0-9]_*/") for file in ONNX_FILES]
    patterns = [*_SMALL_FILES, *weights, SAFETENSORS_FILE, _MODULE_WEIGHTS]
    digest = hashlib.sha256()
    files = {file for pattern in patterns for file in folder.glob(pattern)}
    for path in sorted(files, key=Path.as_posix):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
