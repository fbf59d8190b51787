"""Lets libraries that import by name, such as `pickle` and `importlib.resources`, reach a plugin's neighbours."""

import contextlib
import importlib
import sys
from collections.abc import Callable, Iterator
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType

PrivateName = Callable[[str], str | None]


class _Aliases(Loader):
    """A finder and its loader. It comes last, so it answers only imports that would otherwise fail."""

    def __init__(self, private_name: PrivateName) -> None:
        self._private_name = private_name
        self.lent: list[str] = []

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        private = self._private_name(name)
        return None if private is None else ModuleSpec(name, self, loader_state=private)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)
        self.lent.append(module.__name__)


class _InnerAliases:
    """Comes first, or Python would run a file inside a package that is an alias by itself, and from its `.pyc`."""

    def __init__(self, outer: _Aliases) -> None:
        self._outer = outer

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return self._outer.find_spec(name) if name.partition(".")[0] in self._outer.lent else None


@contextlib.contextmanager
def aliases(private_name: PrivateName) -> Iterator[None]:
    """Within this, a neighbour can be imported by its plain name. Afterwards `sys.modules` has no trace of that."""
    outer = _Aliases(private_name)
    inner = _InnerAliases(outer)
    sys.meta_path[:] = [inner, *sys.meta_path, outer]
    try:
        yield
    finally:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in (inner, outer)]
        for name in outer.lent:
            sys.modules.pop(name, None)
