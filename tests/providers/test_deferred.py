import sys

import pytest

from reviewer.providers.deferred import defer


@pytest.fixture
def sdk(tmp_path, monkeypatch):
    files = {
        "__init__.py": "from . import types\nfrom .types.inner.light import LIGHT\n",
        "types/__init__.py": "from .heavy import HEAVY\n",
        "types/heavy.py": "HEAVY = 1\n",
        "types/inner/__init__.py": "from ..heavy import HEAVY as ALSO\n",
        "types/inner/light.py": "LIGHT = 2\n",
    }
    for name, text in files.items():
        (tmp_path / "sdk" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "sdk" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "sdk"]:
        del sys.modules[name]


def test_a_package_runs_only_when_a_name_is_asked_of_it(sdk):
    defer("sdk.types", "sdk.types.inner")
    import sdk

    assert sdk.LIGHT == 2
    assert "sdk.types.heavy" not in sys.modules
    assert (sdk.types.inner.ALSO, sdk.types.HEAVY) == (1, 1)
    assert not hasattr(sdk.types, "ABSENT")


def test_an_absent_package_and_an_imported_sdk_are_left_alone(sdk):
    defer("sdk.moved")
    import sdk

    defer("sdk.types")
    assert "sdk.moved" not in sys.modules
    assert sys.modules["sdk.types"] is sdk.types
