"""The two Wekas that share the JVM, and the choice between them."""

from functools import cache
from typing import Any

from weka_hnb.bridge import classic
from weka_hnb.bridge.jvm import java_class


@cache
def modern() -> Any:
    return java_class("wekahnb.bridge.Edition").modern()


@cache
def _classic() -> Any:
    return java_class("wekahnb.bridge.Edition").classic(str(classic.find_jar()))


def edition_with(*class_names: str) -> Any:
    """The bundled Weka if it has all these classes, or else Weka 3.6.14."""
    return modern() if all(modern().has(name) for name in class_names) else _classic()
