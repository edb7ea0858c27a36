"""The few keys that a restore changes: of the matter and so of its documents, of people, and of `keys.LOCAL` tables.

Every foreign key is checked on the way, so that no row of an archive can attach itself to another matter.
"""

from collections.abc import Callable, Mapping
from typing import Any

from apps.documents.models import NUMBER_BITS, Document, document_key
from apps.matters import keys
from apps.matters.models import Matter, User
from apps.workspace.core.archive_file import BadArchive, is_plain_name
from apps.workspace.keeping.contents import FILE_NAMES, Table, label_of, references
from apps.workspace.keeping.tables import Row

ROOM = keys.HIGHEST - 10 * keys.GAPS.stop
MOST_SPAN = 1 << 40


class Rekeying:
    def __init__(self, tables: list[Table], entries: Mapping[str, Any], matter: Matter, people: dict[int, int]) -> None:
        self.people, was = people, entries[label_of(Matter)]["first"]
        first, moved = document_key(was, 0), document_key(matter.pk, 0) - document_key(was, 0)
        self._new: dict[Table, Callable[[Any], Any]] = {
            User: people.__getitem__,
            Matter: {was: matter.pk}.__getitem__,
            Document: _shifting(range(first, first + (1 << NUMBER_BITS)), moved),
        }
        self._seen: dict[Table, dict[Any, Any]] = {}
        targets = {field.related_model for table in tables for field in references(table)}
        for table in tables:
            entry = entries[label_of(table)]
            if table in self._new:
                continue
            if label_of(table) in keys.LOCAL:
                span = range(entry["first"], entry["last"] + 1) if entry["rows"] else range(0)
                if len(span) > MOST_SPAN:
                    raise ValueError(f"the keys of {label_of(table)}")
                self._new[table] = _shifting(span, keys.reserve(table, len(span)) - span.start if span else 0)
            elif table in targets:
                self._seen[table] = {}
                self._new[table] = self._seen[table].__getitem__
        self._entries = entries

    def apply(self, table: Table, rows: list[Row]) -> None:
        key = table._meta.pk
        if keys.keeps_keys(table) and max(row[key.attname] for row in rows) > self._entries[label_of(table)]["last"]:
            raise ValueError(f"the keys of {label_of(table)}")
        if table in self._seen:
            self._seen[table].update((row[key.attname],) * 2 for row in rows)
        changing = {field.attname: field.related_model for field in references(table)}
        if not key.is_relation and table in self._new and table not in self._seen:
            changing[key.attname] = table
        for name, target in changing.items():
            new = self._new[target]
            try:
                for row in rows:
                    if row[name] is not None:
                        row[name] = new(row[name])
            except KeyError:
                raise BadArchive(f"is damaged: {label_of(table)}.{name} names a row that it does not hold.") from None
        if label_of(table) == "validation.Recheck":  # The one place where text holds a person's key.
            for row in rows:
                if row["of"].startswith("reviewer:"):
                    row["of"] = f"reviewer:{self.people.get(int(row['of'].partition(':')[2]), 0)}"


def make_room(tables: list[Table], entries: Mapping[str, Any]) -> None:
    """Keys issued from now on must be higher than those that come in."""
    lasts = {table: entries[label_of(table)].get("last", 0) for table in tables if keys.keeps_keys(table)}
    if max(lasts.values()) > ROOM:
        raise BadArchive("has keys too high to count on from.")
    if any(last > keys.last_issued(table) for table, last in lasts.items() if last):
        keys.start_afresh(max(lasts.values()))


def check_file_names(table: Table, rows: list[Row]) -> None:
    for name in FILE_NAMES.get(label_of(table), ()):
        for row in rows:
            if row[name] and (not is_plain_name(row[name]) or row[name].startswith("..")):
                raise BadArchive(f"names the file {row[name][:200]!r}, which leads out of its folder.")


def _shifting(span: range, by: int) -> Callable[[int], int]:
    def shifted(key: int) -> int:
        if not span.start <= key < span.stop:
            raise KeyError(key)
        return key + by

    return shifted
