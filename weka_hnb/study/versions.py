"""The versions of all that a study's figures rest on."""

import platform
from importlib.metadata import version

from weka_hnb._version import __version__
from weka_hnb.bridge import classic, jvm
from weka_hnb.study.adapters.stock import Stock
from weka_hnb.study.contenders import Contender

_PACKAGES = ("python-weka-wrapper3", "numpy", "numba", "scipy", "scikit-learn")


def versions(contenders: list[Contender]) -> dict[str, str]:
    uses_classic = any(
        (isinstance(c.method, Stock) and c.method.weka_version == classic.VERSION)
        or (c.selection is not None and c.selection.ranker == "cs")
        for c in contenders
    )
    return {
        "weka_hnb": __version__,
        "Weka": jvm.weka_version(jvm.weka_jars()[0]),
        **({"classic Weka": classic.VERSION} if uses_classic else {}),
        "Java": jvm.java_version(),
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        "system": f"{platform.system()} {platform.machine()}",
    }
