"""Full and read-only disks, for a forked process to put itself on."""

import ctypes
import os
import resource


def fill_at(size):
    """No file of this process can grow past this size. Python ignores the signal, so the write fails."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def obey_permissions():
    """Root ignores a file's permissions until it gives up its capabilities, which only Linux has."""
    if os.geteuid() == 0:
        version_and_process = (ctypes.c_uint32 * 2)(0x20080522, 0)
        assert ctypes.CDLL(None).capset(version_and_process, (ctypes.c_uint32 * 6)()) == 0
