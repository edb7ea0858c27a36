"""`sandbox.py FOLDER PROGRAM ARGUMENT...` becomes that program, with no network and none of our files but the folder's.

A document can link to an address or to another client's file. Its program is told not to follow links, and the kernel
makes sure: see seccomp(2) and landlock(7), neither of which needs any privilege.
"""

import ctypes
import errno
import os
import socket
import struct
import sys
from pathlib import Path

O_PATH = 0o10000000  # A portable Python, such as conda's, has no name for it.
# The kernel's name for the architecture, and its number for the call `socket`.
MACHINES = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
LOAD, IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES
SET_SECCOMP, FILTER, SET_NO_NEW_PRIVILEGES = 22, 2, 38
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
READ_FILE, BENEATH = 4, 1
SYSTEM = (
    *("/usr", "/bin", "/lib", "/lib64", "/proc", "/sys", "/dev/null", "/dev/urandom", "/dev/random"),
    *("/etc/ld.so.cache", "/etc/passwd", "/etc/nsswitch.conf", "/etc/fonts", "/etc/libreoffice"),
    *("/var/cache/fontconfig", "/var/lib/libreoffice", "/var/spool/libreoffice"),
)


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


def forbid_reading(*, but: list[str]) -> bool:
    """Where the kernel can, as since Linux 5.13."""
    call = ctypes.CDLL(None, use_errno=True).syscall
    rules = call(CREATE_RULESET, struct.pack("Q", READ_FILE), ctypes.c_size_t(8), 0)
    if rules < 0:
        return False
    for path in filter(os.path.exists, but):
        call(ADD_RULE, rules, BENEATH, struct.pack("=Qi", READ_FILE, os.open(path, O_PATH)), 0)
    if call(RESTRICT_SELF, rules, 0):
        raise OSError(ctypes.get_errno(), "our files cannot be closed to it")
    return True


if __name__ == "__main__":
    folder, program = sys.argv[1:3]
    forbid_network()
    if forbid_reading(but=[*SYSTEM, folder, str(Path(program).resolve().parents[1])]):
        os.environ["IMAGING_CONFINED"] = "yes"
    os.execv(program, sys.argv[2:])
