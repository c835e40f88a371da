"""Making the system keep a keeper's descendants together, so that `setsid` or a double fork loses none."""

import ctypes
import os
import signal
import subprocess
import sys

if sys.platform == "win32":
    from ctypes import wintypes

    _EXTENDED_LIMITS = 9
    _KILL_ON_CLOSE = 0x2000

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("processes", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("classes", wintypes.DWORD * 2),
            ("io", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    def hold_descendants() -> None:
        """Puts this process in a job that ends with it. The job's one handle stays open until then."""
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        kernel.GetCurrentProcess.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_CLOSE)
        if not kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)):
            raise ctypes.WinError(ctypes.get_last_error())
        if not kernel.AssignProcessToJobObject(job, wintypes.HANDLE(kernel.GetCurrentProcess())):
            raise ctypes.WinError(ctypes.get_last_error())

    def wait_for(process: subprocess.Popen[bytes]) -> None:
        process.wait()

    def may_have_descendants() -> bool:
        return False  # they end with the job

else:
    _SET_CHILD_SUBREAPER = 36

    def hold_descendants() -> None:
        """On Linux, an orphan becomes a child of this process."""
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, no exit code can be had
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))

    def wait_for(process: subprocess.Popen[bytes]) -> None:
        """Also collects orphans as they end, as init would."""
        while process.returncode is None:
            pid, status = os.wait()
            if pid == process.pid:
                process.returncode = os.waitstatus_to_exitcode(status)

    def may_have_descendants() -> bool:
        """Where orphans come to us, having no child spares the search through all processes."""
        try:
            while os.waitpid(-1, os.WNOHANG) != (0, 0):
                pass
        except ChildProcessError:
            return sys.platform != "linux"
        return True
