"""Loading Hugging Face models by name or directory, without running remote code."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import transformers

from mtprep.errors import MtprepError
from mtprep.files import compute_file_digest, list_directory_files

# These keys can name code to download, or a path on the machine that saved the model.
_UNSAFE_KEYS = ("auto_map", "quantization_config", "attn_implementation", "experts_implementation")


@contextmanager
def silence_transformers() -> Iterator[None]:
    """Suppress transformers' progress bars and warnings, such as those about unused weights."""
    verbosity = transformers.logging.get_verbosity()
    had_progress_bars = transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if had_progress_bars:
            transformers.logging.enable_progress_bar()


def open_pretrained(auto_class: Any, name: str, **options: Any) -> Any:
    """Return `auto_class.from_pretrained(name, **options)`, or raise MtprepError on any failure."""
    return open_with_loader(auto_class.from_pretrained, name, **options)


def open_with_loader(load_model: Callable[..., Any], name: str, **options: Any) -> Any:
    """Like `open_pretrained`, for a function `load_model` that takes `trust_remote_code`."""
    if os.path.isfile(name):  # noqa: PTH113 (Path raises if a name is too long)
        raise MtprepError(
            "is a file. Expected a model directory or a Hugging Face model name", name
        )
    try:
        with silence_transformers():
            return load_model(name, trust_remote_code=False, **options)
    except Exception as error:  # The hub, its HTTP client and the file formats share no base class.
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        message = f"cannot be opened as a Hugging Face model name or directory: {reason}"
        raise MtprepError(message, name) from error


def sanitize_config(config: Any) -> Any:
    """Return the JSON value `config` without private or unsafe keys, at any depth."""
    if not isinstance(config, dict):
        return config
    return {
        key: sanitize_config(value)
        for key, value in config.items()
        if not str(key).startswith("_") and key not in _UNSAFE_KEYS
    }


def open_config(name: str) -> Any:
    """Return the sanitised transformers configuration of the model `name`."""
    config = open_pretrained(transformers.AutoConfig, name)
    return type(config).from_dict(sanitize_config(config.to_dict()))


def compute_model_fingerprint(name: str) -> object:
    """Return the digests of the files in the directory `name`, or `name` itself for a hub model.

    Fine-tuning resumes from a checkpoint only if this value is unchanged.
    """
    return list(map(compute_file_digest, list_directory_files(name))) or name
