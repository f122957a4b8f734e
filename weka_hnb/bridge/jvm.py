"""Starting the JVM, once, and calling into it safely."""

import atexit
import importlib.util
import os
import shutil
import threading
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from weka_hnb.errors import InputError
from weka_hnb.files import cache_folder

Outcome = TypeVar("Outcome")

_INSTALL_JAVA = "install a JDK, version 11 or later, or set JAVA_HOME to one"
_starting = threading.Lock()
_started = threading.Event()
_tuning: list[str] = []


class WekaError(RuntimeError):
    """What Java threw, as text."""


def weka_jars() -> list[Path]:
    """The jars that python-weka-wrapper3 bundles, with Weka's first."""
    spec = importlib.util.find_spec("weka")
    folder = Path(spec.origin).with_name("lib") if spec and spec.origin else None
    if folder is None or not (folder / "weka.jar").is_file():
        raise InputError(
            "python-weka-wrapper3 is missing, or a module of yours named weka hides it"
        )
    jars = (jar for jar in folder.glob("*.jar") if not jar.stem.endswith("-src"))
    return sorted(jars, key=lambda jar: (jar.name != "weka.jar", jar.name))


def weka_version(jar: Path) -> str:
    with zipfile.ZipFile(jar) as archive:
        return archive.read("weka/core/version.txt").decode().strip().replace("-", ".")


def java_command() -> str:
    home = os.environ.get("JAVA_HOME")
    found = (home and shutil.which("java", path=Path(home, "bin"))) or shutil.which("java")
    if not found:
        raise InputError(f"Java was not found; {_INSTALL_JAVA}")
    return found


def expect_brief_work() -> None:
    """For a process whose JVM will only load, filter and split: it compiles less, and sooner."""
    _tuning.append("-XX:TieredStopAtLevel=1")


def fault() -> str | None:
    """Why no JVM could start here, as far as one can tell without starting it."""
    import jpype

    try:
        found = Path(jpype.getDefaultJVMPath()).exists()
    except (jpype.JVMNotFoundException, jpype.JVMNotSupportedException):
        found = False
    return None if found else f"Java was not found; {_INSTALL_JAVA}"


def start() -> None:
    with _starting:
        if not _started.is_set():
            _start()
            _started.set()


def _start() -> None:
    import jpype
    import jpype.config

    helper = Path(__file__).with_name("bridge.jar")
    if not helper.is_file():
        raise InputError(f"{helper} is missing; install weka_hnb again with pip")
    if jpype.isJVMStarted():  # by the user's own python-weka-wrapper3 code
        for jar in (*weka_jars(), helper):
            jpype.addClassPath(jar)
        return
    options = [
        "-XX:+UseSerialGC",  # one thread, since studies run a JVM for each core
        "-XX:-UsePerfData",
        "-Xss16m",
        "-Xrs",  # signals stay Python's; JPype's own handler crashes on SIGTERM
        "-Djava.awt.headless=true",
        "-Duser.timezone=UTC",
        "-Dweka.packageManager.loadPackages=false",
        "-Dweka.packageManager.offline=true",
        "--add-opens=java.base/java.lang=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
        *_tuning,
    ]
    if "WEKA_HOME" not in os.environ:  # or Weka would make a folder in the user's home
        options.append(f"-DWEKA_HOME={cache_folder() / 'weka-home'}")
    options += os.environ.get("WEKA_HNB_JAVA_OPTIONS", "").split()
    # Destroying the JVM at exit would wait for a fit that Ctrl-C left running.
    jpype.config.destroy_jvm = False
    try:
        jpype.startJVM(
            *options,
            classpath=[str(jar) for jar in (*weka_jars(), helper)],
            convertStrings=True,
            ignoreUnrecognized=True,
            interrupt=False,
        )
    except (jpype.JVMNotFoundException, OSError, RuntimeError) as error:
        raise InputError(f"Java could not be started; {_INSTALL_JAVA}") from error
    # Left running, this thread calls into Python as Python exits, which aborts the process.
    atexit.register(jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance().stop)
    system = jpype.JClass("java.lang.System")
    nowhere = jpype.JClass("java.io.OutputStream").nullOutputStream()
    for redirect in (system.setOut, system.setErr):
        redirect(jpype.JClass("java.io.PrintStream")(nowhere))


@cache
def java_class(name: str) -> Any:
    start()
    import jpype

    return jpype.JClass(name)


def java_version() -> str:
    return str(java_class("java.lang.System").getProperty("java.version"))


def java_home() -> str:
    return str(java_class("java.lang.System").getProperty("java.home"))


@contextmanager
def translated() -> Iterator[None]:
    """Turn what Java throws into a WekaError, or a MemoryError."""
    start()
    import jpype

    try:
        yield
    except jpype.JException as thrown:
        cause = thrown
        while isinstance(cause, java_class("java.lang.reflect.InvocationTargetException")):
            cause = cause.getCause()
        if isinstance(cause, java_class("java.lang.OutOfMemoryError")):
            raise MemoryError("give Java more, as in WEKA_HNB_JAVA_OPTIONS=-Xmx8g") from None
        message = str(cause.getMessage() or cause.getClass().getName())
        raise WekaError(" ".join(message.split())) from None


def interruptible(work: Callable[[], Outcome]) -> Outcome:
    """Run ``work`` on a daemon thread, because Ctrl-C cannot reach a thread that is in Java."""
    start()
    outcome: Future[Outcome] = Future()

    def run() -> None:
        try:
            with translated():
                outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive() and not outcome.done():
        thread.join(0.1)  # on Windows, only a wait with a timeout sees Ctrl-C
    return outcome.result()
