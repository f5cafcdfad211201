"""Checking that optional dependencies are installed."""

from importlib.util import find_spec

from mtprep.errors import MtprepError

TRAINING_PACKAGES = ("torch", "transformers", "tokenizers")


def require_extra(
    feature: str, packages: tuple[str, ...] = TRAINING_PACKAGES, extra: str = "neural"
) -> None:
    """Raise MtprepError if any of `packages` is not installed. Call it before importing them.

    The message names the `feature` that needs them, and the `extra` that installs them.
    """
    if missing := [name for name in packages if find_spec(name) is None]:
        raise MtprepError(
            f"{feature} needs {', '.join(missing)}. Install mtprep's {extra} extra: "
            f'in its checkout, run pip install ".[{extra}]"'
        )
