"""The versions of all that a study's figures rest on."""

import platform
from importlib.metadata import version

from weka_hnb._version import __version__
from weka_hnb.weka import jars, jvm
from weka_hnb.weka.schemes import Scheme

_PACKAGES = ("python-weka-wrapper3", "numpy", "numba", "scipy", "scikit-learn")


def versions(schemes: list[Scheme]) -> dict[str, str]:
    uses_classic = any(scheme.edition.is_classic for scheme in schemes)
    return {
        "weka_hnb": __version__,
        "Weka": jars.bundled_version(),
        **({"classic Weka": jars.CLASSIC.version} if uses_classic else {}),
        "Java": jvm.java_property("java.version"),
        "Python": platform.python_version(),
        **{package: version(package) for package in _PACKAGES},
        "system": f"{platform.system()} {platform.machine()}",
    }
