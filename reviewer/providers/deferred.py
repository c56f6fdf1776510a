"""Imports an SDK without the hundreds of classes that its packages of types list and we never use."""

import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def defer(*packages: str) -> None:
    """Each package's `__init__` runs only once a name is asked of it. Its modules can be imported without that.

    Name a package before those inside it. It does nothing for an SDK that is imported already, or is laid out anew.
    """
    for name in packages:
        sdk, *folders = name.split(".")
        found = None if sdk in sys.modules else importlib.util.find_spec(sdk)
        file = Path(found.origin).parent.joinpath(*folders, "__init__.py") if found and found.origin else None
        if file and file.is_file() and name not in sys.modules:
            sys.modules[name] = _waiting_package(name, file)
            if parent := sys.modules.get(name.rpartition(".")[0]):
                setattr(parent, folders[-1], sys.modules[name])


def _waiting_package(name: str, file: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def load(attribute: str) -> Any:
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load
    return package
