"""Each open release's sieve, so that a guest need not wait while all its text is compared with a new claim."""

from contextlib import suppress

from pyroaring import BitMap

from apps.documents.core.disk import draft_for
from apps.matters.progress import Progress, silent
from apps.productions.checks.carriers import revised_since, sieve_of
from apps.productions.core.sieve import Sieve
from apps.productions.models import Release


def sieve_for(release: Release, numbers: BitMap, progress: Progress = silent) -> Sieve:
    """It is made again when it is missed."""
    path = release.sieve_path
    if sieve := Sieve.load(path):
        return sieve
    sieve = sieve_of(release.matter, numbers, progress)
    # A full disk must not stop a guest from reading.
    with suppress(OSError), draft_for(path) as draft, draft.open("wb") as file:
        sieve.save(file)
    if numbers.intersect(revised_since(release.matter, sieve.as_of)):  # One may have been withdrawn meanwhile.
        path.unlink(missing_ok=True)
    return sieve
