"""Ending a child process together with every process that its learner has started."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any

# For Popen. Ctrl-C is for the parent, which then stops its children.
if sys.platform == "win32":
    OWN_GROUP: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    OWN_GROUP: dict[str, Any] = {"process_group": 0}

_SET_CHILD_SUBREAPER = 36
_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000


def hold_descendants() -> None:
    """Called by the child, so that not even a process whose own parent has ended gets away."""
    import ctypes

    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    elif sys.platform == "win32":
        # A job that ends its members when its only handle closes, as it does when we end.
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        limits = (ctypes.c_uint32 * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, in 64 bits
        limits[4] = _KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))


def kill(leader: int) -> None:
    """End the descendants of a process that was started with OWN_GROUP; the caller then ends it.

    The leader may be this process, or a child that has not been waited for.
    """
    if sys.platform == "win32":
        return  # the job does it, once the caller has ended the leader
    import psutil

    stopped: set[psutil.Process] = set()
    with suppress(psutil.Error):
        root = psutil.Process(leader)
        if leader != os.getpid():
            root.suspend()
        # All stop before any is killed, so that none can start another unseen.
        while running := set(root.children(recursive=True)) - stopped:
            stopped |= running
            for process in running:
                with suppress(psutil.Error):
                    process.suspend()
    for process in stopped:
        with suppress(psutil.Error):
            process.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
