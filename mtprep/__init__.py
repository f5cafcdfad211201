"""Myanmar text for machine translation. docs/api.md describes the names of __init__.pyi."""

import lazy_loader

__version__ = "0.1.0"

# Importing everything takes a second, so each name is imported when it is first used.
_load_attribute, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    globals()[name] = _load_attribute(name)
    return globals()[name]
