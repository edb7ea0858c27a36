"""One day of a Slack conversation, as a transcript."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import orjson

from apps.documents.core.content import Content
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.reading import Reading
from apps.ingest.core.slack import WRAPPED, person_of

Message = dict[str, Any]
INDENT = "    "
_BARE = re.compile(rb'\s*\[\s*\{(?=.*?"type": ?"message")(?=.*?"ts": ?"\d{9,10}\.\d{6}")', re.DOTALL)
_MARKUP = re.compile(r"<([@#!]?)([^<>|]*)(?:\|([^<>]*))?>")
# Where blocks and unfurled links keep their words.
_WORDY = ("author_name", "pretext", "title", "text", "value", "alt_text", "footer", "url", "title_link", "from_url")


def is_chat(blob: Blob) -> bool:
    head = blob.head()
    return head.startswith(WRAPPED + b'{"day":') or bool(_BARE.match(head))


def read_chat(blob: Blob, aids: Aids) -> Reading:
    try:
        read = orjson.loads(blob.read())
        day = _Day(read, {}) if isinstance(read, list) else _Day(read["messages"], read["slack"])
        content = day.content()
    except (ValueError, TypeError, AttributeError, LookupError, OverflowError, OSError) as error:
        raise Unreadable(Reason.CORRUPT, f"this day of a Slack export is damaged or cut short ({error})") from error
    conversation = content.metadata.get("Conversation id", "")
    return Reading(content, essence=[conversation, content.subject, content.sender, content.to, content.text])


class _Day:
    def __init__(self, messages: list[Message], context: dict[str, Any]) -> None:
        self.messages = sorted(messages, key=lambda message: float(message.get("ts") or 0))
        self.conversation, self.channels = context.get("conversation", {}), context.get("channels", {})
        # Guests from another workspace are named only beside their messages.
        guests = {each["user"]: person_of(each["user_profile"]) for each in messages if _is_introduced(each)}
        self.people = guests | context.get("people", {})
        self.start = next(filter(None, (_time(message.get("ts")) for message in self.messages)), None)
        self.day = context.get("day") or f"{self.start:%Y-%m-%d}"

    def content(self) -> Content:
        writers = list(dict.fromkeys(self._address(self._author(message)) for message in self.messages))
        members = [self._address(member) for member in self.conversation.get("members", [])]
        name, kind = self.conversation.get("name", ""), self.conversation.get("kind", "")
        if kind.endswith("messages"):
            title = f"{kind.capitalize()}: {', '.join(map(self._name, self.conversation['members'])) or name}"
        else:
            title = f"#{name}" if name else "Slack"
        metadata = {
            "Conversation": title,
            "Conversation id": self.conversation.get("id", ""),
            "Conversation type": kind,
            "Members": str(self.conversation.get("size") or ""),
            "Messages": str(len(self.messages)),
        }
        return Content(
            "chat",
            subject=f"{title}, {self.day}",
            sender=", ".join(writers),
            to=", ".join(member for member in members if [member] != writers),
            date=self.start,
            text="\n\n".join(self._transcript()),
            metadata={label: value for label, value in metadata.items() if value},
        )

    def _transcript(self) -> Iterator[str]:
        """Replies follow the message that they answer, if it is of the same day."""
        threads = defaultdict(list)
        for message in self.messages:
            threads[message.get("thread_ts") or message.get("ts")].append(message)
        for start, thread in threads.items():
            if thread[0].get("ts") != start:
                yield f"In the thread begun {_written(start)}:"
            for message in thread:
                lines = "\n".join(self._lines(message))
                yield lines if message.get("ts") == start else INDENT + lines.replace("\n", "\n" + INDENT)

    def _lines(self, event: Message) -> Iterator[str]:
        # An export with full history has an event for each edit and deletion, which holds the earlier words.
        message = {**event, **(event.get("message") or {})}
        before = event.get("previous_message") or event.get("original") or event.get("previous") or {}
        notes = {"message_changed": " (edit)", "message_deleted": " (deletion)"}.get(event.get("subtype", ""), "")
        if edited := message.get("edited"):
            notes += f" (edited {_written(edited.get('ts'))})"
        yield f"[{_written(event.get('ts'))}] {self._name(self._author(event))}{notes}:"
        text = self._plain(message.get("text") or "")
        if text:
            yield text
        blocks = [block for block in message.get("blocks") or [] if not text or block.get("type") != "rich_text"]
        yield from (words for words in self._words(blocks) if words not in text)
        if before.get("text"):
            yield f"Before: {self._plain(before['text'])}"
        for attachment in message.get("attachments") or []:
            words = list(self._words(attachment)) or [self._plain(attachment.get("fallback") or "")]
            yield from (f"> {line}" for line in "\n".join(dict.fromkeys(words)).splitlines())
        for file in message.get("files") or filter(None, [message.get("file")]):
            names = dict.fromkeys(filter(None, (file.get("name"), file.get("title"))))
            yield f"Shared file: {', '.join(names) or 'deleted or withheld by Slack'}"
            if words := file.get("plain_text") or file.get("preview"):
                yield from (f"> {line}" for line in words.splitlines())
        for reaction in message.get("reactions") or []:
            yield f"Reaction :{reaction.get('name')}: from {', '.join(map(self._name, reaction.get('users') or []))}"
        if count := message.get("reply_count"):
            yield f"Replies: {count}"

    def _words(self, part: Any) -> Iterator[str]:
        if isinstance(part, list):
            for each in part:
                yield from self._words(each)
        elif isinstance(part, dict):
            if part.get("type") == "user":
                yield f"@{self._name(part.get('user_id', ''))}"
            yield from (self._plain(part[key]) for key in _WORDY if part.get(key) and isinstance(part[key], str))
            yield from self._words(list(part.values()))

    def _plain(self, text: str) -> str:
        return _MARKUP.sub(self._resolved, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")

    def _resolved(self, markup: re.Match[str]) -> str:
        sign, target, label = markup.groups()
        if sign == "@":
            return f"@{self._name(target) if target in self.people else label or target}"
        if sign == "#":
            return f"#{self.channels.get(target) or label or target}"
        if sign == "!":
            return label or f"@{target}"
        return f"{label} ({target})" if label and label not in target else target.removeprefix("mailto:")

    def _author(self, event: Message) -> str:
        for each in (event, *(event.get(key) or {} for key in ("message", "previous_message", "original", "comment"))):
            bot = each.get("username") or (each.get("bot_profile") or {}).get("name")
            if author := each["user"] if each.get("user") in self.people else bot or each.get("user"):
                return str(author)
        return str(event.get("bot_id") or "unknown")

    def _name(self, person: str) -> str:
        return self.people.get(person, {}).get("name") or ("Slackbot" if person == "USLACKBOT" else person)

    def _address(self, person: str) -> str:
        email = self.people.get(person, {}).get("email")
        return f"{self._name(person)} <{email}>" if email else self._name(person)


def _is_introduced(message: Message) -> bool:
    return bool(message.get("user") and message.get("user_profile"))


def _time(stamp: Any) -> datetime | None:
    return datetime.fromtimestamp(int(float(stamp)), UTC) if stamp and float(stamp) else None


def _written(stamp: Any) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC" if (time := _time(stamp)) else "at an unknown time"
