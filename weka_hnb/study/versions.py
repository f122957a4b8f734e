"""The versions of all that a study's figures rest on."""

import platform
from importlib.metadata import version

from weka_hnb._version import __version__
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.study.contenders import Contender
from weka_hnb.weka import jars, jvm
from weka_hnb.weka.schemes import Scheme

_PACKAGES = ("python-weka-wrapper3", "numpy", "numba", "scipy", "scikit-learn")


def schemes_of(contender: Contender) -> list[Scheme]:
    """The Java code that a contender runs: its classifiers, and the evaluators that select."""
    variants = contender.variants
    classifiers = [each.method.scheme for each in variants if isinstance(each.method, Stock)]
    return classifiers + [each.selection.evaluator for each in variants if each.selection]


def versions(contenders: list[Contender]) -> dict[str, str]:
    uses_classic = any(
        scheme.edition.is_classic for contender in contenders for scheme in schemes_of(contender)
    )
    return {
        "weka_hnb": __version__,
        "Weka": jars.bundled_version(),
        **({"classic Weka": jars.CLASSIC.version} if uses_classic else {}),
        "Java": jvm.java_property("java.version"),
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        "system": f"{platform.system()} {platform.machine()}",
    }
