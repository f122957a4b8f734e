"""Reaching a Dask cluster, for a study or for counting a large file."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from weka_hnb._version import __version__
from weka_hnb.core.errors import InputError
from weka_hnb.core.notices import argument

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 30


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A ``distributed.Client`` of a cluster that has workers, all with this version of weka_hnb."""
    try:
        import distributed
    except ImportError:
        raise InputError(f"{argument('scheduler')} needs Dask; install weka_hnb[cluster]") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}; start one with `dask scheduler` "
            "and give the address that it prints"
        ) from None
    with client:
        with while_connected(client):
            try:
                client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
            except TimeoutError:
                message = f"{address} has no workers; start some with `dask worker`"
                raise InputError(message) from None
            _check_versions(client)
        yield client


@contextmanager
def while_connected(client: Any, remedy: str = "check it, and run again") -> Iterator[None]:
    """Around calls to the client alone, since a broken connection is an OSError like a file's.

    A call can fail before the client's status shows that the scheduler is gone.
    """
    try:
        yield
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError | OSError):
            raise
        raise InputError(f"the scheduler was lost; {remedy}") from None


def submit(client: Any, work: Callable[..., Any], *arguments: object) -> Any:
    """The future of a task that carries its own data, which Dask would warn of."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(work, *arguments, pure=False)


def _check_versions(client: Any) -> None:
    def installed() -> str:  # nested, so that it travels whole to where weka_hnb is missing
        import importlib

        try:
            return str(importlib.import_module("weka_hnb").__version__)
        except ImportError:
            return "not installed"

    versions = {f"worker {place}": found for place, found in client.run(installed).items()}
    for place, found in {"the scheduler": client.run_on_scheduler(installed), **versions}.items():
        if found != __version__:
            raise InputError(f"on {place}, weka_hnb is {found}; install {__version__}, as here")
