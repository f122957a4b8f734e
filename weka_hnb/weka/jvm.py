"""Starting the JVM, once, and calling into it safely."""

import atexit
import os
import re
import subprocess
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from weka_hnb.core.errors import InputError
from weka_hnb.core.files import cache_folder
from weka_hnb.core.notices import argument
from weka_hnb.weka import java_home
from weka_hnb.weka.jars import weka_jars

Returned = TypeVar("Returned")

_SETTING = "WEKA_HNB_JAVA_OPTIONS"
_JAVAS_OWN_SETTINGS = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
_PATIENCE_SECONDS = 120
_WRAPPERS = ("InvocationTargetException", "ExceptionInInitializerError")
_starting = threading.Lock()
_started = threading.Event()
_tuning: list[str] = []


class WekaError(RuntimeError):
    """What Java threw, as text. ``kind`` is the simple name of its class."""

    def __init__(self, message: str, kind: str = "", missing_class: str = "") -> None:
        super().__init__(message)
        self.kind, self.missing_class = kind, missing_class


def _home() -> Path:
    try:
        return java_home.find_home()
    except java_home.NoJava as error:
        raise InputError(str(error)) from None


def java_command() -> str:
    return str(java_home.program_in(_home(), "java"))


def java_options() -> list[str]:
    """What every Weka of ours starts with, and then the user's options."""
    return [
        "--add-opens=java.base/java.lang=ALL-UNNAMED",  # for Weka's package loader
        "-Dweka.packageManager.offline=true",
        *_users_options(),
    ]


def _users_options() -> list[str]:
    """Tried on a Java of their own first, since a JVM that refuses one may end our process."""
    settings = [name for name in (_SETTING, *_JAVAS_OWN_SETTINGS) if os.environ.get(name)]
    if not settings:
        return []
    # Double quotes keep a space, and a backslash is part of a path.
    words = re.findall(r'(?:"[^"]*"|\S)+', os.environ.get(_SETTING, ""))
    options = [word.replace('"', "") for word in words]
    tried = run_program(
        [java_command(), *options, "-cp", os.pathsep.join(map(str, weka_jars())), "-version"]
    )
    if tried.returncode:
        noise = ("Picked up", "Error: Could not create", "Error: A fatal", "Error occurred during")
        lines = (tried.stdout + tried.stderr).splitlines()
        said = " ".join([line for line in lines if line and not line.startswith(noise)][:2])
        raise InputError(f"Java refuses {' or '.join(settings)} ({said}); correct it, as in -Xmx8g")
    return options


def run_program(command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env={**os.environ, **variables},
            timeout=_PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(
            f"{command[0]} did not answer within {_PATIENCE_SECONDS} seconds; check that it runs"
        ) from error


def own_weka_home() -> Path:
    """Not the user's, whose settings could change a figure or send Weka online."""
    return cache_folder() / "weka-home"


def expect_brief_work() -> None:
    """For a process whose JVM will only load, filter and split: it compiles less, and sooner."""
    _tuning.append("-XX:TieredStopAtLevel=1")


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
    home, common = _home(), java_options()
    given = " ".join([*common, *(os.environ.get(name, "") for name in _JAVAS_OWN_SETTINGS)])
    options = [
        # One thread, since studies run a JVM for each core. Java refuses two collectors.
        *([] if re.search(r"-XX:\+Use\w+GC\b", given) else ["-XX:+UseSerialGC"]),
        "-XX:-UsePerfData",
        "-Xss16m",
        "-Xrs",  # signals stay Python's; JPype's own handler crashes on SIGTERM
        "-Djava.awt.headless=true",
        "-Duser.timezone=UTC",
        "-Dweka.packageManager.loadPackages=false",
        f"-DWEKA_HOME={own_weka_home()}",
        "--enable-native-access=ALL-UNNAMED",
        *_tuning,
        *common,
    ]
    # Destroying the JVM at exit would wait for a fit that Ctrl-C left running.
    jpype.config.destroy_jvm = False
    try:
        jpype.startJVM(
            *options,
            jvmpath=str(java_home.library_in(home)),
            classpath=[str(jar) for jar in (*weka_jars(), helper)],
            convertStrings=True,
            ignoreUnrecognized=True,
            interrupt=False,
        )
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"the Java in {home} could not be started ({error}); "
            "name one for the same processor as Python's in JAVA_HOME"
        ) from error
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


def java_property(name: str) -> str:
    return str(java_class("java.lang.System").getProperty(name))


@contextmanager
def translated() -> Iterator[None]:
    """Turn what Java throws into a WekaError, or a MemoryError."""
    start()
    import jpype

    try:
        yield
    except jpype.JException as thrown:
        cause: Any = thrown
        while cause.getClass().getSimpleName() in _WRAPPERS and cause.getCause() is not None:
            cause = cause.getCause()
        if isinstance(cause, java_class("java.lang.OutOfMemoryError")):
            raise MemoryError(f"give Java more, as in {_SETTING}=-Xmx8g") from None
        message = " ".join(str(cause.getMessage() or cause.getClass().getName()).split())
        kind = str(cause.getClass().getSimpleName())
        if kind in ("NoClassDefFoundError", "ClassNotFoundException") and " " not in message:
            name = message.replace("/", ".")
            message = f"it needs the class {name}; name its jar with {argument('classpath')}"
            raise WekaError(message, kind, name) from None
        raise WekaError(message, kind) from None


def interruptible(work: Callable[[], Returned]) -> Returned:
    """Run ``work`` on a daemon thread, because Ctrl-C cannot reach a thread that is in Java."""
    start()
    outcome: Future[Returned] = Future()

    def run() -> None:
        try:
            with translated():
                outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], 0.1).done:
        pass  # on Windows, only a wait with a timeout sees Ctrl-C
    return outcome.result()
