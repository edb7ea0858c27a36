"""Each open release's sieve, so that a guest need not wait while all its text is compared with a new claim."""

from contextlib import suppress
from secrets import token_hex

from pyroaring import BitMap

from apps.matters.progress import Progress, silent
from apps.productions.checks.carriers import revised_since, sieve_of
from apps.productions.core.sieve import Sieve
from apps.productions.models import Release


def sieve_for(release: Release, numbers: BitMap, progress: Progress = silent) -> Sieve:
    """It is made again when it is missed."""
    path = release.sieve_path
    if sieve := Sieve.load(path):
        return sieve
    sieve, draft = sieve_of(release.matter, numbers, progress), path.with_suffix(f".{token_hex(4)}")
    with suppress(OSError):  # A full disk must not stop a guest from reading.
        path.parent.mkdir(exist_ok=True)
        try:
            with draft.open("wb") as file:
                sieve.save(file)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    if numbers.intersect(revised_since(release.matter, sieve.as_of)):  # One may have been withdrawn meanwhile.
        path.unlink(missing_ok=True)
    return sieve
