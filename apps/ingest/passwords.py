"""Passwords to try on encrypted files. They lie in a file of their job's while it runs, and never in the database."""

import codecs
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import orjson

from apps.documents.core.disk import durable_file
from apps.matters.errors import Refusal
from apps.matters.models import Job

MAX_PASSWORDS = 1000
MAX_LENGTH = 1024


def password_lines(text: str) -> list[str]:
    """One a line. A pasted line may have stray spaces, or they may be part of it, so it is tried both ways."""
    lines = [line.removesuffix("\r") for line in text.split("\n")]
    check_passwords([line for line in lines if line])
    return [password for password in dict.fromkeys([*lines, *map(str.strip, lines)]) if password][:MAX_PASSWORDS]


def passwords_in(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            data = file.read(4 * MAX_PASSWORDS * MAX_LENGTH)
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except OSError as error:
        raise Refusal(f"The passwords in {path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise Refusal(f"Save {path} as UTF-8: a password in a guessed encoding would open nothing.") from None
    if not (passwords := password_lines(text)):
        raise Refusal(f"{path} holds no passwords.")
    return passwords


def check_passwords(passwords: Sequence[str]) -> None:
    if len(passwords) > MAX_PASSWORDS or any(len(password) > MAX_LENGTH for password in passwords):
        raise Refusal(f"Give up to {MAX_PASSWORDS:,} passwords, one a line, of up to {MAX_LENGTH:,} characters.")


def keep_passwords(job: Job, passwords: Sequence[str]) -> None:
    """In the transaction that makes the job or takes it up again, so that no worker starts without them."""
    check_passwords(passwords)
    if passwords:
        with durable_file(_path(job), 0o600) as file:
            file.write(orjson.dumps(list(passwords)))


def passwords_of(job: Job) -> list[str]:
    if not job.arguments.get("with_passwords"):
        return []
    try:
        return orjson.loads(_path(job).read_bytes())
    except FileNotFoundError:
        raise Refusal("Its passwords were wiped when it stopped. Start it again, and give them again.") from None


@contextmanager
def wiping_passwords(job: Job) -> Iterator[None]:
    """However the job ends. Only a crash leaves them, for the worker that goes on with it."""
    try:
        yield
    finally:
        wipe(_path(job))


def wipe(path: Path) -> None:
    try:
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
            file.flush()
            os.fsync(file.fileno())
        path.unlink()
    except FileNotFoundError:
        pass


def _path(job: Job) -> Path:
    return job.matter.folder / "passwords" / str(job.pk)
