"""Run as a program, it becomes the command in its arguments, which can then open no network connection.

A seccomp filter, which needs no privilege, refuses every socket but the local kind (see seccomp(2)).
"""

import ctypes
import errno
import os
import socket
import struct
import sys

# The kernel's name for the architecture, and its number for the call `socket`.
MACHINES = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
LOAD, IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES
SET_SECCOMP, FILTER, SET_NO_NEW_PRIVILEGES = 22, 2, 38


def forbid_network() -> None:
    architecture, call = MACHINES[os.uname().machine]
    steps = [
        (LOAD, 0, 0, 4),
        (IF_EQUAL, 0, 4, architecture),
        (LOAD, 0, 0, 0),
        (IF_EQUAL, 0, 3, call),
        (LOAD, 0, 0, 16),
        (IF_EQUAL, 1, 0, socket.AF_UNIX),
        (RETURN, 0, 0, REFUSE),
        (RETURN, 0, 0, ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    if prctl(SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0) or prctl(SET_SECCOMP, FILTER, ctypes.addressof(program), 0, 0):
        raise OSError(ctypes.get_errno(), "the network cannot be closed to it")


if __name__ == "__main__":
    forbid_network()
    os.execv(sys.argv[1], sys.argv[1:])
