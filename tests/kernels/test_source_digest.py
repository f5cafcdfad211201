"""The kernel cache's key changes whenever source that a kernel can use changes."""

import pytest

from mtprep.kernels import source_digest

SOURCES = {
    "kernel.py": (
        "from mtprep.plain import A\n"
        "from mtprep.eager import (\n    B,\n    submodule,\n)\n"
        "from mtprep.lazy import C\n"
        "import mtprep.whole\n"
    ),
    "plain.py": "from mtprep.indirect import A\n",
    "indirect.py": "from mtprep.plain import A\n",
    "whole.py": "",
    "eager/__init__.py": "from mtprep.eager.absolute import A\nfrom .relative import B\n",
    "eager/absolute.py": "",
    "eager/relative.py": "",
    "eager/submodule.py": "",
    "eager/unused.py": "",
    "lazy/__init__.py": "",
    "lazy/__init__.pyi": "from .used import C as C\nfrom .unused import D as D\n",
    "lazy/used.py": "",
    "lazy/unused.py": "",
}


def clear_caches():
    for value in vars(source_digest).values():
        if hasattr(value, "cache_clear"):
            value.cache_clear()


@pytest.fixture
def package(tmp_path, monkeypatch):
    for name, text in SOURCES.items():
        path = tmp_path / "mtprep" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    monkeypatch.setattr(source_digest, "_SOURCE_ROOT", tmp_path)
    clear_caches()
    yield tmp_path / "mtprep"
    clear_caches()


@pytest.mark.parametrize("name", [name for name in SOURCES if name.endswith(".py")])
def test_digest_changes_with_exactly_the_imported_modules(package, name):
    before = source_digest.compute_source_digest("mtprep.kernel")
    (package / name).write_text(SOURCES[name] + "EDITED = 1\n")
    clear_caches()
    is_changed = source_digest.compute_source_digest("mtprep.kernel") != before
    assert is_changed == ("unused" not in name)
