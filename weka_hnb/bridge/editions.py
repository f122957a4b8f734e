"""The Wekas that share the JVM: the bundled one, 3.6.14, and either with the user's code added."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from weka_hnb.bridge import jars
from weka_hnb.bridge.jvm import java_class, own_weka_home
from weka_hnb.bridge.libraries import copy_of, weka_home


@dataclass(frozen=True)
class Edition:
    """Added jars go by their SHA-256, so an edition means the same code on every machine."""

    is_classic: bool = False
    before: tuple[str, ...] = ()  # on the class path, ahead of Weka's own jars
    after: tuple[str, ...] = ()
    packages: tuple[tuple[str, ...], ...] = ()

    @property
    def version(self) -> str:
        return jars.CLASSIC.version if self.is_classic else jars.bundled_version()

    @property
    def added_code(self) -> tuple[str, ...]:
        return (*self.before, *self.after, *(jar for own in self.packages for jar in own))

    def loaded(self) -> Any:
        """Its ``wekahnb.bridge.Edition``."""
        return _load(self)


BUNDLED, CLASSIC = Edition(), Edition(is_classic=True)


@cache
def _load(edition: Edition) -> Any:
    helper = java_class("wekahnb.bridge.Edition")
    if edition == BUNDLED:
        return helper.modern()
    from jpype import JArray, JString

    weka = [jars.CLASSIC.find()] if edition.is_classic else jars.weka_jars()
    groups = [[*map(copy_of, edition.before), *weka, *map(copy_of, edition.after)]]
    groups += [list(map(copy_of, own)) for own in edition.packages]
    loaded = helper.apart(JArray(JString, 2)([list(map(str, group)) for group in groups]))
    if not edition.is_classic:
        loaded.settleIn(str(weka_home() if weka_home().is_dir() else own_weka_home()))
    return loaded


def edition_with(*class_names: str) -> Any:
    return (BUNDLED if all(map(BUNDLED.loaded().has, class_names)) else CLASSIC).loaded()
