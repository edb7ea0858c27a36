"""Which documents a person may reach. Every way to a document asks `within_reach`.

A confined reviewer reaches what their queues gave them, its families, the threads of those, and what is attached in
those threads. To them, any other document does not exist.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence

from django.db import connection
from django.http import Http404
from django.utils.module_loading import import_string
from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.documents.models import Document, Given, document_key
from apps.matters.access import Access
from apps.matters.models import Matter, Membership, Role, User
from apps.matters.writes import Write

AT_ONCE = 900
# Up to so many documents are traced back to what was given. For more, it is quicker to work out the whole reach.
FEW = 8
# For more than so many, a matter's attachments are read from their index, which is so much quicker a row than look-ups.
MANY, QUICKER = 200, 3

_threaders: list[str] = []


def register_threads(provider: str) -> None:
    """The dotted path of `function(matter, numbers)`, which returns the members of those documents' threads."""
    _threaders.append(provider)


def within_reach(access: Access, numbers: Iterable[int]) -> AbstractBitMap:
    """Those of `numbers` that this person may reach."""
    asked = numbers if isinstance(numbers, AbstractBitMap) else BitMap(numbers)
    if not access.is_confined or not asked:
        return asked
    if len(asked) > FEW:
        return asked & _with_kin(access.matter, _given(access))
    # Kinship is mutual. A decision on a document from a queue is settled by the first, indexed, look-up.
    given = _given(access, asked)
    return given | BitMap(n for n in asked - given if _given(access, _with_kin(access.matter, BitMap([n]))))


def give(matter: Matter, user: User, numbers: Sequence[int]) -> None:
    """With each lease, under the matter's lock. It fails for one who was removed while waiting for that lock."""
    if user.is_superuser or not numbers:
        return
    statement = f"""
        INSERT INTO {Given._meta.db_table} (matter_id, user_id, number)
        SELECT matter_id, user_id, handed.column1
        FROM {Membership._meta.db_table}, (VALUES {", ".join(["(%s)"] * len(set(numbers)))}) AS handed
        WHERE matter_id = %s AND user_id = %s AND role <> %s
        ON CONFLICT (matter_id, user_id, number) DO UPDATE SET number = excluded.number
    """
    with connection.cursor() as cursor:
        cursor.execute(statement, [*map(int, set(numbers)), matter.pk, user.pk, Role.GUEST.value])
        if not cursor.rowcount:
            raise Http404


def forget_given(write: Write, user: User) -> None:
    """One who is let in again starts with nothing."""
    Given.objects.filter(matter=write.matter, user=user).delete()


def _given(access: Access, among: AbstractBitMap | None = None) -> BitMap:
    select = f"SELECT number FROM {Given._meta.db_table} WHERE matter_id = %s AND user_id = %s"
    whose = [access.matter.pk, access.user.pk]
    if among is not None and len(among) <= AT_ONCE:
        return BitMap(_column(f"{select} AND number IN", whose, list(among)))
    with connection.cursor() as cursor:
        cursor.execute(select, whose)
        given = BitMap([number for (number,) in cursor.fetchall()])
    return given if among is None else given & among


def _with_kin(matter: Matter, numbers: BitMap) -> BitMap:
    families = _with_families(matter, numbers)
    threaders: list[Callable[..., BitMap]] = [import_string(provider) for provider in _threaders]
    mates = BitMap().union(*(threads(matter, families) for threads in threaders))
    return families | _with_families(matter, mates - families)


def _with_families(matter: Matter, numbers: BitMap) -> BitMap:
    table, first = Document._meta.db_table, document_key(matter.pk, 0)
    if len(numbers) > MANY and (attached := _attachments(matter, most=len(numbers) * QUICKER)) is not None:
        tops = (numbers - BitMap(attached)) | BitMap([head for number, head in attached.items() if number in numbers])
        return tops | BitMap([number for number, head in attached.items() if head in tops])
    heads = set(_column(f"SELECT COALESCE(head_id, id) FROM {table} WHERE id IN", [], [first + n for n in numbers]))
    below = _column(f"SELECT id FROM {table} WHERE head_id IN", [], sorted(heads))
    return BitMap([key - first for key in (*heads, *below)])


def _attachments(matter: Matter, *, most: int) -> dict[int, int] | None:
    """The number of each one's head, by its own; or None if the matter has too many."""
    first, end = document_key(matter.pk, 0), document_key(matter.pk + 1, 0)
    rows = f"{Document._meta.db_table} WHERE head_id >= {first:d} AND head_id < {end:d}"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT count(*) FROM (SELECT 1 FROM {rows} ORDER BY head_id LIMIT {most:d}) AS attached")
        if cursor.fetchone()[0] == most:
            return None
        cursor.execute(f"SELECT id - {first:d}, head_id - {first:d} FROM {rows}")
        return dict(cursor.fetchall())


def _column(select: str, parameters: list[int], listed: list[int]) -> Iterator[int]:
    """In plain SQL, as the ORM takes several times as long to prepare a list as the database does to answer."""
    with connection.cursor() as cursor:
        for some in chunked(listed, AT_ONCE):
            cursor.execute(f"{select} ({', '.join(['%s'] * len(some))})", [*parameters, *some])
            yield from (value for (value,) in cursor.fetchall())
