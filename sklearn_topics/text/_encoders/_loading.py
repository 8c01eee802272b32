"""Choosing an encoder for some texts, and loading it."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..._core._warnings import warn
from . import _sources
from ._modules import Modules, read_json
from ._onnx import OnnxEncoder, import_runtime
from ._sources import DEFAULT_MODEL, MULTILINGUAL_MODEL, ONNX_FILES, SAFETENSORS_FILE, UNVERSIONED
from ._static import StaticEncoder
from ._tokenizer import Tokenizer, main_script

# Fewer texts in other scripts are strays, not worth a model that is 20 times as large and slower.
_MULTILINGUAL_SHARE = 0.01


def resolve_encoder(encoder: Any, texts: Sequence[str]) -> Any:
    """A name or an absolute path with its revision, or else the user's object, once checked."""
    if encoder is None:
        scripts = _count_scripts(texts)
        is_latin = scripts["LATIN"] >= (1 - _MULTILINGUAL_SHARE) * scripts.total()
        return _sources.pin(DEFAULT_MODEL if is_latin else MULTILINGUAL_MODEL)
    if isinstance(encoder, str | os.PathLike):
        name = os.fspath(encoder)
        source = _sources.split_revision(name)[0]
        folder = Path(source).expanduser()
        if folder.is_dir() or not isinstance(encoder, str):
            name = f"{folder.absolute()}{name.removeprefix(source)}"
        # With ready embeddings it may never be needed. If it is, loading reports the error.
        with suppress(OSError, ValueError, ImportError):
            return _sources.pin(name)
        return name
    if hasattr(encoder, "encode") or callable(encoder):
        return encoder
    raise TypeError(
        "encoder must be a model's name, a folder, an object with an encode method or a function "
        f"from a list of texts to their embeddings, got {encoder!r}."
    )


def migrate_encoder(encoder: Any) -> Any:
    """In format 1 a suffix on the name made an encoder skip words of long texts."""
    return encoder.removesuffix(":condensed") if isinstance(encoder, str) else encoder


def migrate_used_encoder(encoder: Any) -> Any:
    """An encoder that made embeddings in format 1 must go on making them as it did."""
    return f"{migrate_encoder(encoder)}@{UNVERSIONED}" if isinstance(encoder, str) else encoder


def check_scripts(texts: Sequence[str], encoder: Any, *, strict: bool) -> None:
    """Warn of texts in scripts that a named encoder cannot read. If strict, refuse a majority."""
    scripts = _count_scripts(texts) if isinstance(encoder, str) else Counter()
    if scripts.keys() <= {"LATIN"}:
        return
    unknown = sorted(scripts.keys() - load_encoder(encoder).tokenizer.scripts)
    if n_unread := sum(scripts[script] for script in unknown):
        message = (
            f"{n_unread:,} of {scripts.total():,} texts are in a script that the encoder "
            f"{encoder!r} cannot read ({', '.join(unknown)}), so their embeddings mean nothing. "
            f"Use an encoder that can: {MULTILINGUAL_MODEL!r} reads some fifty languages."
        )
        if strict and 2 * n_unread > scripts.total():
            raise ValueError(message)
        warn(message)


def _count_scripts(texts: Sequence[str]) -> Counter[str]:
    return Counter(main_script(text) for text in texts if text.strip())


@lru_cache(maxsize=2)
def load_encoder(name: str) -> OnnxEncoder | StaticEncoder:
    """The model of a resolved name, which is kept here so that estimators hold none."""
    try:
        folder = _sources.find_folder(name)
        is_bare = _sources.split_revision(name)[1] == UNVERSIONED
        modules = Modules.bare(folder) if is_bare else Modules.read(folder)
        inner = modules.model_folder
        settings = {} if is_bare else read_json(inner / "sentence_bert_config.json")
        if not (inner / "tokenizer.json").is_file():
            raise FileNotFoundError("found no tokenizer.json")
        tokenizer = Tokenizer(inner / "tokenizer.json", settings.get("do_lower_case", False))
        if modules.is_static:
            weights = _sources.find_weights(name, folder, [inner / SAFETENSORS_FILE])
            return StaticEncoder(weights, tokenizer, modules)
        import_runtime()  # Before a large download.
        choices = [inner / file for file in (*ONNX_FILES, SAFETENSORS_FILE)]
        weights = _sources.find_weights(name, folder, choices)
        return OnnxEncoder(weights, tokenizer, modules, settings.get("max_seq_length"))
    except ImportError:
        raise
    except Exception as error:  # The libraries' errors have no other base in common.
        raise OSError(
            f"Cannot load the encoder {name!r}: {error}\nAn encoder is a folder, or the name of a "
            "model on Hugging Face, with tokenizer.json and ONNX, BERT or Model2Vec weights. The "
            "first use of a name needs the network. For any other model, pass "
            "encoder=sentence_transformers.SentenceTransformer(name)."
        ) from error
