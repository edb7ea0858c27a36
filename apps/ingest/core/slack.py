"""Slack exports: lists of people and conversations, and a folder for each conversation with a JSON file a day.

A day's file names people only by id. So it is wrapped, unchanged, with the names it needs, and can be read alone.
"""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any

import orjson

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import MAX_FILE_BYTES, Unreadable

if TYPE_CHECKING:
    from apps.ingest.core.containers import File, Member

    Members = Callable[[Blob, str, Aids], Iterator[Member]]

WRAPPED = b'{"slack":'
PEOPLE = ("org_users.json", "users.json")
CONVERSATIONS = {
    "channels.json": "channel",
    "groups.json": "private channel",
    "dms.json": "direct messages",
    "mpims.json": "group messages",
}
MAX_MEMBERS = 200  # A larger channel is an audience, and naming it on every day would drown what was said.
MAX_DAY_BYTES = 64 << 20

_DAY = re.compile(r"(.*/)?([^/]+)/(\d{4}-\d\d-\d\d)\.json", re.DOTALL).fullmatch
_IDS = re.compile(rb"\b[A-Z][A-Z0-9]+\b").findall


class Exports:
    """The exports in one folder or archive. `read` gives the bytes at a path in it, or none."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self._directory = lru_cache(2)(self._read_directory)

    @classmethod
    def in_folder(cls, folder: Path) -> "Exports":
        def read(path: str) -> bytes:
            with suppress(OSError, Unreadable):
                if (folder / path).is_file() and not (folder / path).is_symlink():
                    return Blob.at(folder / path).read()
            return b""

        return cls(read)

    def named(self, file: "File") -> "File":
        if file.path.endswith(".json") and file.blob and file.blob.size <= MAX_DAY_BYTES and _DAY(file.path):
            return file._replace(blob=Blob.of(self.wrapped(file.path, file.blob.read())))
        return file

    def wrapped(self, path: str, data: bytes) -> bytes:
        day, messages = _DAY(path), data.removeprefix(codecs.BOM_UTF8)
        if not day or not messages.lstrip().startswith(b"[") or b'"ts"' not in messages:
            return data
        people, conversations = self._directory(day[1] or "")
        if not people and not conversations:
            return data
        folder = day[2].encode("utf-8", "replace").decode()
        conversation = conversations.get(folder, {"name": folder})
        members = conversation.get("members", [])
        listed = members if len(members) <= MAX_MEMBERS else []
        ids = sorted({*map(bytes.decode, _IDS(messages)), *listed})
        context = {
            "day": day[3],
            "conversation": {**conversation, "members": listed, "size": len(members)},
            "people": {each: people[each] for each in ids if each in people},
            "channels": {each: conversations[each]["name"] for each in ids if each in conversations},
        }
        return b'%s%s,"messages":%s}' % (WRAPPED, orjson.dumps(context), messages)

    def _read_directory(self, root: str) -> tuple[dict[str, Any], dict[str, Any]]:
        people = {each["id"]: person_of(each) for name in PEOPLE for each in self._list(root + name)}
        conversations = {}
        for name, kind in CONVERSATIONS.items():
            for each in self._list(root + name):
                members = each["members"] if isinstance(each.get("members"), list) else []
                found = {"id": each["id"], "name": str(each.get("name") or ""), "kind": kind}
                conversations[found["name"]] = conversations[each["id"]] = found | {"members": list(map(str, members))}
        return people, conversations

    def _list(self, path: str) -> list[dict[str, Any]]:
        try:
            listed = orjson.loads(self._read(path).removeprefix(codecs.BOM_UTF8))
            return [each for each in listed if isinstance(each, dict) and isinstance(each.get("id"), str)]
        except (ValueError, TypeError):
            return []


def person_of(user: dict[str, Any]) -> dict[str, str]:
    profile = user["profile"] if isinstance(user.get("profile"), dict) else user
    name = profile.get("real_name") or user.get("real_name") or profile.get("display_name") or user.get("name")
    return {"name": str(name or user.get("id", "")), "email": str(profile.get("email") or "")}


def with_names(members: "Members") -> "Members":
    """An archive's members, those that are days of a Slack export being wrapped."""

    def named_members(blob: Blob, name: str, aids: Aids) -> Iterator["Member"]:
        @cache
        def lists() -> dict[str, bytes]:
            found, left = {}, MAX_FILE_BYTES
            with suppress(Exception):  # Damage is reported when the load itself comes to it.
                for member in members(blob, name, aids):
                    aids.still_working()
                    if PurePosixPath(member.path).name in (*PEOPLE, *CONVERSATIONS):
                        with suppress(Exception), member.open() as stream:
                            found[member.path] = stream.read(min(member.size, left))
                            left -= len(found[member.path])
            return found

        def open_day(member: "Member") -> IO[bytes]:
            with member.open() as stream:
                return io.BytesIO(exports.wrapped(member.path, stream.read(member.size + 1)))

        exports = Exports(lambda path: lists().get(path, b""))
        for member in members(blob, name, aids):
            is_day = member.path.endswith(".json") and 0 < member.size <= MAX_DAY_BYTES and _DAY(member.path)
            yield replace(member, open=partial(open_day, member)) if is_day else member

    return named_members


def custodial_path(file: "File") -> str:
    """The path that tells whose the file is. A conversation's folder is nobody's name."""
    path = file.path.removeprefix("./")
    if path.endswith(".json") and file.blob and file.blob.head().startswith(WRAPPED):
        return str(PurePosixPath(path).parent)
    return path
