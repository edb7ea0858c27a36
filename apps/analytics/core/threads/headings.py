"""What mail clients write above a quoted message, and what that says of its sender, time and subject."""

import re
from typing import NamedTuple

LABELS = {
    "from": "from|von|de|da|van|från|fra|od|от|发件人|差出人",
    "date": "sent|date|gesendet|datum|envoyé|enviado|enviado el|enviada em|fecha|data|inviato|verzonden|skickat|sendt|"
    "wysłano|отправлено|发送时间|送信日時",
    "to": "to|an|à|a|para|pour|aan|till|til|do|кому|收件人|宛先",
    "cc": "cc|bcc|kopie|copia|kopia|копия|抄送",
    "subject": "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|тема|主题|件名",
    "delegate": "sent by",
    "other": "importance|sensitivity|attachments|reply-to|when|where|wichtigkeit|anlagen",
}
LONGEST_LINE = 300  # Of an attribution or a rule. Patterns are tried on no more, so that none is slow.
MOST_LINES = 400  # Of a list of recipients.

_FIELD = re.compile(rf"\*?(?:{'|'.join(f'(?P<{k}>{v})' for k, v in LABELS.items())}) ?[:：]\*?", re.I).match
_RULE = re.compile(
    r"-{2,} ?(?:original|forwarded|ursprüngliche|weitergeleitete|message (?:d'origine|transféré|original)|mensa[jg]e|"
    r"messaggio|oorspronkelijk|doorgestuurd|ursprungligt|исходное|原始邮件)[^-]{0,30}-{2,}$|"
    r"(?:begin forwarded message|anfang der weitergeleiteten nachricht|début du message réexpédié) ?:$",
    re.I,
).match
_FORWARDED_BY = re.compile(r"-{3,} ?Forwarded by ").match
_WROTE = re.compile(
    r"\b(?:wrote|writes|says|said|a écrit|escribió|escreveu|ha scritto|(?:schrieb|schreef|skrev)\b[^:]{0,120}) ?:$"
).search
_OPENS = re.compile(r"(?:-+ )?(?:On|Am|Le|El|Il|Em|Op|Den|At|In article|In a message) ").match
_CLOCK = re.compile(r"(?<![\d:])(\d\d?):(\d\d)(?::\d\d)?(?:\s?([AaPp])\.?[Mm]\b)?").search
_NOTES_DATE = re.compile(r"\d\d?[/.]\d\d?[/.]\d{2,4} +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{2,3}\d?)?").search
_ONE_LINE = re.compile(r"\sTo:.*?\sSubject:").search
_NUMERIC_DATE = re.compile(r"(?<!\d)(\d{1,4})([/.-])(\d\d?)\2(\d{1,4})(?!\d)").search
_DAY = re.compile(r"(?<![\w:])(\d\d?)(?:st|nd|rd|th|er)?(?![\w:])").search
_NOT_NAME = re.compile(r"@[\w.-]+|/[\w/ &=-]+|\[mailto:IMCEA.*|in article <[^>]*>", re.I)
_NAME = re.compile(r"[^\W\d_][^\W_]+").findall
_SMALL_WORDS = frozenset(
    re.findall(
        r"\w+",
        "on at am pm in by from sent mailto behalf of wrote writes says said schrieb schreef skrev écrit escribió "
        "escreveu ha scritto uhr gmt utc est edt cst cdt pst pdt cet cest",
    )
)
_PREFIX = re.compile(
    r"\s*(?:(re|aw|antw|antwort|sv|vs|rif|r|res|odp|ynt|ответ|回复|答复|回覆|返信)|fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|转发|転送)"
    r"\s?(?:[\[(^]\d+[\])]?)?\s?[:：]|\s*\[(?=fwd?:)|\s*\[[\w .-]{1,30}\](?=\s*\w{1,4}:)|\s*\[external\]",
    re.I,
).match
_SUFFIX = re.compile(r"(?: -reply| -forwarded| \(fwd\))+$")


class Heading(NamedTuple):
    start: int  # Its lines.
    stop: int
    sender: str = ""
    sent: str = ""
    subject: str | None = None
    announced: bool = True  # A rule or an attribution says that a quotation follows.


def base_subject(subject: str) -> tuple[str, bool]:
    """Without the prefixes of replies and forwards, and whether the first of those marks a reply."""
    at, reply = 0, None
    while found := _PREFIX(subject, at):
        at = found.end()
        if reply is None and found[0].endswith((":", "：")):
            reply = bool(found[1])
    rest = " ".join(subject[at:].casefold().split())
    if "[fw" in subject[: at + 2].lower():
        rest = rest.rstrip("]")
    return _SUFFIX.sub("", rest) if len(rest) < LONGEST_LINE else rest, bool(reply)


def names_in(sender: str) -> list[str]:
    """The words of a name and of an address before its @, as clients write one person in many ways."""
    words = _NAME(_NOT_NAME.sub(" ", sender[:LONGEST_LINE]).casefold())
    return [word for word in dict.fromkeys(words) if word not in _SMALL_WORDS]


def time_in(sent: str) -> tuple[int, int, int]:
    """The day of the month, its other reading (as in 3/4/2001), and the minute of the day. -1 for what is not said."""
    minute, sent = -1, sent[:LONGEST_LINE]
    if clock := _CLOCK(sent):
        hour = int(clock[1]) % 12 + 12 * (clock[3] in "Pp") if clock[3] else int(clock[1])
        minute, sent = hour * 60 + int(clock[2]), sent[: clock.start()]
    if date := _NUMERIC_DATE(sent):
        first, second, third = int(date[1]), int(date[3]), int(date[4])
        if first > 31:
            return third, third, minute
        return (first, first, minute) if first > 12 or date[2] == "." else (second, first, minute)
    day = int(found[1]) if (found := _DAY(sent)) else -1
    return day, day, minute


def heading_at(lines: list[str], depths: list[int], at: int, floor: int) -> Heading | None:
    """The heading that this line is part of. It may begin earlier, but not before `floor`."""
    line = lines[at]
    if _FIELD(line):
        return _fields(lines, at, floor)
    if line[0] == "-" and _FORWARDED_BY(line):
        return _after_forwarding(lines, depths, at)
    if "Subject:" in line and (date := _NOTES_DATE(line, 0, 120)) and (rest := _ONE_LINE(line, date.end() - 1, 5000)):
        return Heading(at, at + 1, line[: date.start()], date[0], line[rest.end() :])
    if len(line) > LONGEST_LINE:
        return None
    if _RULE(line):
        first = _next_text(lines, at + 1)
        fields = first < len(lines) and _FIELD(lines[first]) and _fields(lines, first, first, announced=True)
        return fields._replace(start=at) if fields else Heading(at, at + 1)
    if line.startswith(">>>") and (date := _NOTES_DATE(line)):  # GroupWise.
        return Heading(at, at + 1, line[: date.start()], date[0])
    return _attribution(lines, depths, at, floor) if line[-1] == ":" else None


def _next_text(lines: list[str], at: int) -> int:
    while at < len(lines) and not lines[at]:
        at += 1
    return at


def _attribution(lines: list[str], depths: list[int], at: int, floor: int) -> Heading | None:
    start = at
    if not _OPENS(lines[at]):
        for earlier in range(at - 1, max(at - 3, floor - 1), -1):
            if not 0 < len(lines[earlier]) < LONGEST_LINE:
                break
            if _OPENS(lines[earlier]) and any(map(str.isdigit, lines[earlier])):
                start = earlier
                break
    said = " ".join(lines[start : at + 1])
    if not _WROTE(said):
        return None
    following, clock = _next_text(lines, at + 1), _CLOCK(said)
    dated = _OPENS(said) and (clock or _NUMERIC_DATE(said))
    if not dated and (following == len(lines) or depths[following] <= depths[at]):
        return None
    if clock:
        return Heading(start, at + 1, said[clock.end() :], said[: clock.end()])
    if said.startswith("On ") and (year := re.search(r"\b\d{4}\b|/\d\d,", said)):
        return Heading(start, at + 1, said[year.end() :], said[: year.end()])
    return Heading(start, at + 1, said)


def _after_forwarding(lines: list[str], depths: list[int], at: int) -> Heading:
    """Notes names whoever forwards, and then heads the message in its usual way."""
    stop = at + 1
    if not lines[at].endswith("--") and stop < len(lines) and lines[stop].endswith("--"):
        stop += 1
    first = _next_text(lines, stop)
    for place in range(first, min(first + 12, len(lines))):
        if "To:" in lines[place] or lines[place].startswith("From:"):
            found = None if _FORWARDED_BY(lines[place]) else heading_at(lines, depths, place, first)
            # A line between the two is a letterhead. More than that is somebody's words.
            if found and sum(map(bool, lines[first : found.start])) <= (not lines[first].endswith(("!", "?"))):
                return found._replace(start=at, announced=True)
            break
    return Heading(at, stop)


def _fields(lines: list[str], at: int, floor: int, *, announced: bool = False) -> Heading | None:
    values: dict[str, str] = {}
    stop, last = at, ""
    for place in range(at, min(at + MOST_LINES, len(lines))):
        line = lines[place]
        if not line:
            if "subject" in values or place - stop > 2:
                break
            continue
        if field := _FIELD(line):
            last = field.lastgroup or ""
            if last in values and last not in ("cc", "other"):
                break
            values[last] = line[field.end() :].strip()
        elif place == stop and _goes_on(lines, place, last, "subject" in values):
            values[last] += f" {line}" if len(values[last]) < LONGEST_LINE else ""
        else:
            break
        stop = place + 1
    sender, sent, start = values.get("from", ""), values.get("date", ""), at
    if not sent and (date := _NOTES_DATE(sender)):
        sender, sent = sender[: date.start()], date[0]
    if not sender and not announced and "to" in values:
        start, sender, sent = _notes_sender(lines, at, floor)
    if not announced and not (sender and len(values.keys() & {"to", "cc", "subject", "date"}) >= 2 - bool(sent)):
        return None
    if start > floor and lines[start - 1].startswith("_" * 10):
        start, announced = start - 1, True
    elif start > floor + 1 and not lines[start - 1] and lines[start - 2] == "_" * 32:
        start, announced = start - 2, True
    sender = f"{values.get('delegate', '')} {sender}".strip()
    return Heading(start, stop, sender, sent, values.get("subject"), announced)


def _goes_on(lines: list[str], place: int, field: str, has_subject: bool) -> bool:
    """The line is the wrapped end of a field."""
    if not has_subject:
        return field in ("to", "cc") or any(map(_FIELD, lines[place + 1 : place + 3]))
    after = lines[place + 1] if place + 1 < len(lines) else "."
    full = len(lines[place - 1]) + len(lines[place].partition(" ")[0]) > 64
    return full and (not after or bool(_FIELD(after)) or (field != "subject" and "@" in lines[place]))


def _notes_sender(lines: list[str], at: int, floor: int) -> tuple[int, str, str]:
    """Above its To: line, Notes puts a name and a time with no labels."""
    for place in range(at - 1, max(at - 7, floor - 1), -1):
        line = lines[place]
        if len(line) < LONGEST_LINE and (date := _NOTES_DATE(line)) and date.end() == len(line):
            name, start = line[: date.start()].strip(), place
            if name in ("", "on"):
                start -= 1 + (start - 2 >= floor and lines[start - 1].startswith("Sent by:"))
                if start < floor or not lines[start]:
                    break
                name = " ".join(reversed(lines[start:place]))
            return start, name, date[0]
        if line and "respond to" not in f"{lines[place - 1]} {line}" and not line.startswith("Sent by"):
            break
    return at, "", ""
