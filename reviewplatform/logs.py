"""Logs that hold no document's text, no query and no token, so that they can go where the documents may not.

Nothing is searched for and struck out. What could hold such words is never written: an exception's message, the
address of a request, and whatever a library puts into its own messages.
"""

import logging
import os
import re
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import TracebackType
from typing import Any

OURS = ("apps.", "reviewplatform.")
LEFT_OUT = "…"
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?[-+#0 ]*\d*(?:\.\d+)?([a-zA-Z%])")
_FRAME = re.compile(r'^  File "[^"\n]+\.py", line \d+, in [\w<>]+$', re.MULTILINE)

logger = logging.getLogger(__name__)


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {_message(record)}"]
        if record.exc_info and isinstance(error := record.exc_info[1], BaseException):
            lines += _trace(error)
        return "\n".join(lines)


class Handler(logging.StreamHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """The standard one prints the record's arguments."""


def described(error: BaseException) -> str:
    """Its class, and what the system or the database calls the fault."""
    kind = type(error)
    name = kind.__qualname__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__qualname__}"
    for each in filter(None, (error, error.__cause__)):
        if isinstance(each, OSError) and isinstance(each.errno, int) and each.errno > 0:
            return f"{name} ({os.strerror(each.errno)})"
        if code := getattr(each, "sqlite_errorname", None):
            return f"{name} ({code})"
        if code := getattr(each, "pgcode", None):
            return f"{name} (SQLSTATE {code})"
    return name


def log_uncaught() -> None:
    """In a server or a worker, where Python would print the exception itself, message and all."""

    def report(kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if error and not isinstance(error, SystemExit):
            logger.critical("An exception was not caught", exc_info=(kind, error, trace))

    sys.excepthook = report
    threading.excepthook = lambda each: report(each.exc_type, each.exc_value, each.exc_traceback)
    sys.unraisablehook = lambda each: report(each.exc_type, each.exc_value, each.exc_traceback)
    logging.captureWarnings(True)


@contextmanager
def ending_quietly() -> Iterator[None]:
    """Around all that a child process does: multiprocessing prints its exception without asking any hook."""
    try:
        yield
    except Exception:
        logger.exception("A process failed")
        sys.exit(1)


def _message(record: logging.LogRecord) -> str:
    where = f"at {record.pathname}:{record.lineno}"
    if hasattr(request := getattr(record, "request", None), "resolver_match"):
        match = getattr(request, "resolver_match", None)
        method = re.sub(r"[^A-Z]", "", str(getattr(request, "method", "")))[:7]
        return f"{getattr(record, 'status_code', '')} for {method} {f'/{match.route}' if match else '(no route)'}"
    if record.name == "_granian":  # It writes an exception into the message, below a line of its own.
        first, _, rest = str(record.msg).partition("\n")
        return "\n".join([first.partition(":")[0], *_FRAME.findall(rest)])
    if record.name == "py.warnings":
        found = re.match(r"\S+\.py:\d+: \w+", record.getMessage())
        return found[0] if found else where
    is_ours = record.name.startswith(OURS)
    if not isinstance(record.msg, str):
        return described(record.msg) if isinstance(record.msg, BaseException) else where
    if not record.args:
        return record.msg if is_ours else where  # A library may have put anything into it.
    named = record.args if isinstance(record.args, Mapping) else {}
    values = iter(record.args if isinstance(record.args, tuple) else ())

    def filled(match: re.Match[str]) -> str:
        if match[2] == "%":
            return "%"
        value = named.get(match[1]) if match[1] else next(values, None)
        return _harmless(value, is_ours or (record.name.startswith("celery.") and match[1] == "name"))

    return _PLACEHOLDER.sub(filled, record.msg).strip()


def _harmless(value: Any, is_trusted: bool) -> str:
    if isinstance(value, BaseException):
        return described(value)
    return str(value) if isinstance(value, int | float) or (is_trusted and isinstance(value, str)) else LEFT_OUT


def _trace(error: BaseException) -> list[str]:
    """Like Python's own, causes first, with each exception's class in place of its message."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    lines = []
    for each in reversed(chain):
        lines.append("Traceback (most recent call last):")
        for frame, line in traceback.walk_tb(each.__traceback__):
            lines.append(f'  File "{frame.f_code.co_filename}", line {line}, in {frame.f_code.co_name}')
        lines.append(described(each))
    return lines
