"""The process that Java starts. It answers requests on its standard streams until they close."""

import os
import signal
import sys
import threading
import traceback
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from weka_hnb.core.files import take_pipes
from weka_hnb.plugin import wire
from weka_hnb.plugin.fitting import answer

_PIPE_BYTES = 1 << 20


def main() -> NoReturn:
    # Ctrl-C in Weka's terminal comes here too. Whether to stop is for Weka to decide.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    incoming, outgoing = take_pipes()
    if sys.platform == "linux":
        import fcntl

        # Large tables cross a wider pipe in fewer turns. The system may refuse, to no harm.
        with suppress(OSError):
            for pipe in (incoming, outgoing):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    try:
        wire.greet(outgoing)
        while True:
            wire.write(outgoing, answer(requests.get()))
            outgoing.flush()
    except BaseException:
        _crash()


def _listen(incoming: IO[bytes], requests: SimpleQueue[dict[str, Any]]) -> NoReturn:
    """Reading goes on during a fit, so that the worker ends as soon as Weka does."""
    try:
        while True:
            requests.put(wire.read(incoming))
    except EOFError:
        os._exit(0)
    except BaseException:
        _crash()


def _crash() -> NoReturn:
    """End from either thread, without waiting for the other. Java shows the last lines."""
    try:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
