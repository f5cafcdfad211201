"""A checksum of all the source that a module's kernels can depend on, for the kernel cache."""

import re
import zlib
from functools import cache
from pathlib import Path

import mtprep

_SOURCE_ROOT = Path(mtprep.__file__).parent.parent
# Only top-level imports count: a kernel cannot use a name that is imported inside a function.
# A literal line feed is searched for faster than `^`.
_FROM_IMPORT = re.compile(rb"\nfrom (mtprep[\w.]*|\.[\w.]*) import (\([^)]*|.*)")
_PLAIN_IMPORT = re.compile(rb"\nimport (mtprep[\w.]*)")


@cache
def _read_source(module: str, suffix: str = ".py") -> bytes:
    """Return the source of a module or of a package's `__init__`, or b"" if there is neither."""
    base = _SOURCE_ROOT.joinpath(*module.split("."))
    for path in (base / f"__init__{suffix}", base.with_suffix(suffix)):
        if path.is_file():
            return path.read_bytes()
    return b""


def _parse_imports(source: bytes, package: str) -> list[tuple[str, str]]:
    """Return (module, name) for each import in `source`. Relative ones start from `package`."""
    return [
        (package + module.decode().rstrip(".") if module[:1] == b"." else module.decode(), name)
        for module, names in _FROM_IMPORT.findall(b"\n" + source)
        for name in re.findall(r"\w+", names.decode())
    ]


@cache
def _find_imported_modules(module: str) -> frozenset[str]:
    source = _read_source(module)
    modules = {name.decode() for name in _PLAIN_IMPORT.findall(b"\n" + source)}
    for parent, name in _parse_imports(source, module):
        modules.add(parent)
        if _is_package(parent):
            modules.add(f"{parent}.{name}")  # The name may be a submodule.
            # A lazy package lists its exports in a stub.
            exports = _parse_imports(_read_source(parent, ".pyi"), parent)
            modules.update(origin for origin, exported in exports if exported == name)
    return frozenset(modules)


@cache
def _is_package(module: str) -> bool:
    return _SOURCE_ROOT.joinpath(*module.split(".")).is_dir()


@cache
def compute_source_digest(module: str) -> int:
    """Return the CRC-32 of `module` and of every mtprep module that it imports, at any depth."""
    visited, pending = {module}, [module]
    while pending:
        unvisited = _find_imported_modules(pending.pop()) - visited
        visited |= unvisited
        pending += unvisited
    digest = 0
    for name in sorted(visited):
        digest = zlib.crc32(_read_source(name), digest)
    return digest
