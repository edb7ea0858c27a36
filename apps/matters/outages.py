"""Telling a failure that passes by itself from a bug, and saying so to whoever met it."""

import errno
import logging
import sqlite3
import sys
import tempfile
from pathlib import Path
from typing import TypeVar

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views.defaults import server_error

from apps.matters.errors import Damaged, Unavailable

logger = logging.getLogger(__name__)

NO_DATABASE = "The database is not answering at the moment. Nothing that was confirmed is lost."
BUSY = "The database is too busy at the moment. Nothing that was confirmed is lost."
NO_ROOM = "The server's disk is full or cannot be written to. Nothing that was confirmed is lost. Tell your admin."
STALE = "A file in the shared folder was replaced while it was read. Nothing that was confirmed is lost."
MENDING = "A file that the site works out from the documents was damaged, and is being made again."

Answer = TypeVar("Answer", bound=HttpResponse)

RETRY_SECONDS = 5
PROBE_BYTES = 1 << 20
FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
SQLITE = {
    sqlite3.SQLITE_FULL: NO_ROOM,
    sqlite3.SQLITE_IOERR: NO_ROOM,
    sqlite3.SQLITE_BUSY: BUSY,
    sqlite3.SQLITE_CANTOPEN: NO_DATABASE,
}
# By the start of the SQLSTATE: a full disk, other resources, a deadlock, a lock, the connection, a shutdown.
POSTGRESQL = {"53100": NO_ROOM, "53": BUSY, "40P01": BUSY, "55P03": BUSY, "08": NO_DATABASE, "57P0": NO_DATABASE}


def outage_behind(error: BaseException | None) -> str:
    """A sentence for people, if an outage caused the error. Otherwise it is empty."""
    while error is not None:
        if sentence := _outage(error):
            return sentence
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return ""


def has_room(folder: Path) -> bool:
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(PROBE_BYTES))
    except OSError:
        return False
    return True


def log_failure(what: str, error: BaseException) -> None:
    """An outage is met again and again, so it gets one line. Anything else gets its traceback."""
    if sentence := outage_behind(error):
        logger.warning("%s: %s (%s)", what, sentence, type(error).__name__)
    else:
        logger.error("%s failed", what, exc_info=error)


def explain_failure(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, which also gets what fails in a middleware. It must not touch the database."""
    error = sys.exception()
    if error is None or not (sentence := outage_behind(error)):
        return server_error(request)
    log_failure("A request", error)
    response: HttpResponse
    if request.path.startswith("/api/") or "HX-Request" in request.headers:
        response = JsonResponse({"detail": sentence})
    else:
        reloads = request.method == "GET"
        context = {"sentence": sentence, "reload_seconds": reloads and RETRY_SECONDS}
        response = HttpResponse(render_to_string("503.html", context))
    response["Cache-Control"] = "private, no-store"
    return as_unavailable(response)


def as_unavailable(response: Answer) -> Answer:
    response.status_code, response["Retry-After"] = 503, str(RETRY_SECONDS)
    vars(response)["_has_been_logged"] = True  # Or Django adds a traceback for each request.
    return response


def _outage(error: BaseException) -> str:
    if isinstance(error, Unavailable):
        return str(error)
    if isinstance(error, Damaged):
        return MENDING
    if isinstance(error, OSError):
        return NO_ROOM if error.errno in FULL else STALE if error.errno == errno.ESTALE else ""
    if isinstance(error, sqlite3.OperationalError):
        return SQLITE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
    if (driver := sys.modules.get("psycopg2")) and isinstance(error, driver.Error):
        if code := error.pgcode:
            return next((sentence for start, sentence in POSTGRESQL.items() if code.startswith(start)), "")
        if type(error) in (driver.OperationalError, driver.InterfaceError, driver.DatabaseError):
            return NO_DATABASE  # With no code, it did not come from the server.
    return ""
