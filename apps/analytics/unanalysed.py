"""The documents that an analysis has yet to read. A filter reads a few itself, rather than leave them out."""

from apps.analytics.analyses import Work, changed_since
from apps.analytics.core.editions import Edition
from apps.documents.numbers import numbers_issued
from apps.matters.models import Matter
from apps.matters.progress import silent

MOST = 3000


def unanalysed(matter: Matter, edition: Edition | None, subject: str) -> Work:
    """Raises ValueError, as a filter does, if there are too many."""
    changed = changed_since(matter, edition)
    work = Work(matter, edition, numbers_issued(matter), changed, silent)
    if (count := work.count - work.first + len(changed)) > MOST:
        raise ValueError(f"{count:,} documents have not been analysed for {subject} yet. Try again when that has run.")
    return work
