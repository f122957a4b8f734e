"""A user's object on its way to another process, with a hash of the source behind it."""

import hashlib
import io
import pickle
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from weka_hnb.core.errors import InputError
from weka_hnb.core.imports import importing_from
from weka_hnb.study.adapters.sources import own_modules, source_hash

# cloudpickle gives a class from a script or a notebook a new random tag in each process.
_CLASS_TAG = re.compile(rb"\x8c [0-9a-f]{32}")
_checked_sources: set[str] = set()


@dataclass(frozen=True)
class Shipped:
    pickled: bytes
    modules: tuple[str, ...]  # those that the pickle names
    content_hash: str
    source_hash: str
    origin: str | None
    is_users: bool  # some of its code is in no installed package
    by_value: bool = False  # the pickle carries the user's own modules

    @classmethod
    def of(cls, item: Any, about: str) -> "Shipped":
        try:
            pickled, modules = _pickle(item)
        except Exception as error:
            raise InputError(f"{about} cannot be sent to another process: {error}") from error
        content = hashlib.sha256(_CLASS_TAG.sub(b"", pickled)).hexdigest()
        with importing_from(str(Path.cwd())):
            own, source = own_modules(modules), source_hash(modules)
        is_users = bool(own) or "__main__" in modules
        return cls(pickled, modules, content, source, _origin(type(item), own), is_users)

    @property
    def fingerprint(self) -> str:
        return repr((self.content_hash, self.source_hash))

    def open(self) -> Any:
        """A new copy of the object."""
        if not self.by_value and self.source_hash not in _checked_sources:
            if source_hash(self.modules) != self.source_hash:
                raise InputError("its source changed while the study ran; run the command again")
            _checked_sources.add(self.source_hash)
        return pickle.loads(self.pickled)

    def portable(self) -> "Shipped":
        """The same for a worker that cannot see the user's folder."""
        import cloudpickle

        with importing_from(str(Path.cwd())):
            own = [sys.modules[name] for name in own_modules(self.modules) if name in sys.modules]
            for module in own:
                cloudpickle.register_pickle_by_value(module)
            try:
                pickled = cloudpickle.dumps(pickle.loads(self.pickled))
            finally:
                for module in own:
                    cloudpickle.unregister_pickle_by_value(module)
        return replace(self, pickled=pickled, by_value=True)


def _pickle(item: Any) -> tuple[bytes, tuple[str, ...]]:
    import cloudpickle

    modules: set[str] = set()

    class Recorder(cloudpickle.Pickler):
        def reducer_override(self, part: Any) -> Any:
            if isinstance(part, type | FunctionType):
                modules.add(part.__module__ or "builtins")
            elif isinstance(part, ModuleType):
                modules.add(part.__name__)
            return super().reducer_override(part)

    stream = io.BytesIO()
    Recorder(stream).dump(item)
    return stream.getvalue(), tuple(sorted(modules))


def _origin(kind: type, own: dict[str, Path]) -> str | None:
    if kind.__module__ in own:
        return own[kind.__module__].name
    package = kind.__module__.partition(".")[0]
    version = getattr(sys.modules.get(package), "__version__", "")
    return None if package in ("__main__", "weka_hnb") else f"{package} {version}".strip()
