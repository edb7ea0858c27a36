"""Cutting a message's text into what its sender wrote and each earlier message that it quotes.

Every word lands in some passage, so a wrong cut can only make two texts differ: it cannot hide one.
"""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from unicodedata import normalize

from apps.analytics.core.threads.headings import Heading, heading_at

DEEPEST = 60
LEGALESE = ("confidential", "privileged", "intended", "addressee", "recipient", "prohibited", "virus", "disclos")
FULL_LINE = 66  # A line that, with the next word, would be longer than this may have been wrapped.

_MARKS = re.compile(r"(?:[ \t]{0,4}\|?>)+").match
_FIGURE = re.compile(r"[ =]*[-$€£.]?\d").match
_SOFT_BREAK = re.compile(r"=(?<=[^\n]{60}[^\n=]=)\n").search
_DEBRIS = re.compile(r"=20\n|=09|=3D|=C[23]=[89AB]|=E2=80").findall
_ESCAPES = re.compile(r"(?:=(?:20|09|3D|0A|0D|[89A-F][0-9A-F]))+")
_RULED = re.compile(r"--$|[-_*=]{10}|<<.*>>$|- .{1,100}\.[A-Za-z]{3,4}$|\(See attached file:").match
_NOTICE = re.compile(
    r"This (?:e-?mail|message|communication|transmission)|The information (?:contained|in this|transmitted)|"
    r"confidentiality not|disclaimer|privileged (?:and|&) conf|Sent from my ",
    re.I,
).match


@dataclass(slots=True)
class Passage:
    """One writer's part. Its texts are words with single spaces, so that wrapping makes no difference."""

    heading: Heading | None = None
    heading_text: str = ""
    # The body, then each signature, notice or list of files. Gateways add those to mail on its way.
    pieces: list[list[str]] = field(default_factory=lambda: [[]])
    runs: list[list[int]] = field(default_factory=list)  # The first and last line of each unbroken stretch.
    # Where it takes up again: how many words it had by then, and how many the passages that it quotes had.
    answers: list[tuple[int, int]] = field(default_factory=list)
    trailers_from: int = 0  # The line of the first, if it has any.
    words: int = 0
    quoted_words: int = 0

    @property
    def texts(self) -> list[str]:
        return [" ".join(piece) for piece in self.pieces]


def passages_of(text: str) -> list[Passage]:
    """The sender's own comes first, and then the quoted ones, latest first."""
    lines, depths = _unmarked(normalize("NFC", text).replace("\r\n", "\n"))
    own = Passage()
    passages, open_at, done = [own], [own], 0  # `open_at` has the passage that each depth of marks is in.
    latest: Passage | None = None
    has_notice = _sounds_legal(text)

    def reach(depth: int) -> None:
        while len(open_at) <= depth:
            open_at.append(Passage())
            passages.append(open_at[-1])

    for heading in [*_headings(lines, depths), None]:
        for at in range(done, heading.start if heading else len(lines)):
            if not (line := lines[at]):
                continue
            if (depth := depths[at]) >= len(open_at):
                reach(depth)
            passage, words = open_at[depth], line.split()
            trails = passage.words and (_RULED(line) or (not lines[at - 1] and _is_notice(lines, at, has_notice)))
            if passage is not latest:
                passage.runs.append([at, at])
                if passage.quoted_words and not trails:
                    passage.answers.append((passage.words, passage.quoted_words))
                    passage.quoted_words = 0
                latest = passage
            if trails:
                passage.pieces.append([])
                passage.trailers_from = passage.trailers_from or at
            passage.pieces[-1] += words
            passage.words += len(words)
            passage.runs[-1][1] = at
            for quoter in open_at[:depth] if depth else ():
                quoter.quoted_words += len(words)
        if heading:
            done = heading.stop
            following = next((at for at in range(done, len(lines)) if lines[at]), done - 1)
            depth = max(depths[heading.start], min(depths[following], depths[heading.start] + 1))
            reach(depth - 1)
            passages.append(Passage(heading, " ".join(" ".join(lines[heading.start : done]).split())))
            open_at[depth:] = passages[-1:]
    return [passage for passage in passages if passage is own or passage.heading or passage.words]


def lines_of(text: str) -> list[str]:
    """The lines that a passage's `runs` count, without their quotation marks."""
    return _unmarked(normalize("NFC", text).replace("\r\n", "\n"))[0]


def _is_notice(lines: list[str], at: int, likely: bool) -> bool:
    """Of the paragraph that begins here."""
    return bool(_NOTICE(lines[at])) or (likely and _sounds_legal(" ".join(takewhile(bool, lines[at : at + 20]))))


def _sounds_legal(text: str) -> bool:
    return len(text) > 80 and sum(map(text.lower().__contains__, LEGALESE)) > 1


def _headings(lines: list[str], depths: list[int]) -> list[Heading]:
    found, floor = [], 0
    for at in [at for at, line in enumerate(lines) if ":" in line or "--" in line or "：" in line]:
        if at >= floor and (heading := heading_at(lines, depths, at, floor)):
            found.append(heading)
            floor = heading.stop
    return found


def _unmarked(text: str) -> tuple[list[str], list[int]]:
    """Each line without its quotation marks and its debris, and how many marks it had."""
    raw = text.split("\n")
    lines, depths = [line.strip() for line in raw], [0] * len(raw)
    marked = [(at, marks) for at, line in enumerate(lines) if ">" in line[:2] and (marks := _MARKS(line))]
    # "> 5 million" is a comparison, unless something says that the message quotes.
    if any(not _FIGURE(lines[at], marks.end()) for at, marks in marked) or (marked and _is_led_in(lines, marked[0][0])):
        for at, marks in marked:
            if not (marks[0] == ">>>" and lines[at].endswith(" >>>")):
                lines[at], depths[at] = lines[at][marks.end() :].strip(), min(marks[0].count(">"), DEEPEST)
        _mend_wrapping(raw, lines, depths)
    if "=" in text and (_SOFT_BREAK(text) or len(_DEBRIS(text)) > 2):
        _clear_debris(raw, lines, depths)
    return lines, depths


def _is_led_in(lines: list[str], at: int) -> bool:
    above = next((place for place in range(at - 1, -1, -1) if lines[place]), None)
    if above is None:
        return False
    return lines[above].startswith("Subject:") or bool(heading_at(lines, [0] * at + [1] * len(lines), above, 0))


def _mend_wrapping(raw: list[str], lines: list[str], depths: list[int]) -> None:
    """A client that wraps after quoting leaves the end of a long line with too few marks."""
    for at in range(1, len(lines)):
        if depths[at] < depths[at - 1] and lines[at] and lines[at - 1]:
            goes_on = at + 1 < len(lines) and depths[at + 1] >= depths[at - 1]
            full = len(raw[at - 1]) + len(lines[at].partition(" ")[0]) > FULL_LINE and len(raw[at - 1]) <= 80
            # After a finished sentence, a capital more likely begins an answer.
            answers = lines[at - 1][-1] in ".?!" and lines[at][0].isupper()
            if full and len(lines[at]) < 30 and (lines[at][0].islower() or (goes_on and not answers)):
                depths[at] = depths[at - 1]


def _clear_debris(raw: list[str], lines: list[str], depths: list[int]) -> None:
    """Quoted-printable that was never decoded. A broken word moves down a line, so that lines keep their numbers."""
    for at, line in enumerate(lines):
        if line.endswith("=") and len(raw[at]) > 60 and at + 1 < len(lines):
            line, _, broken = line[:-1].rpartition(" ")
            if len(broken) > 200:
                line, broken = f"{line} {broken}", ""
            if not _MARKS(raw[at + 1]):
                depths[at + 1] = depths[at]
            lines[at + 1] = broken + " " * raw[at + 1].startswith((" ", "\t")) * (not depths[at]) + lines[at + 1]
        lines[at] = (_ESCAPES.sub(_unescaped, line) if "=" in line else line).strip()


def _unescaped(escapes: re.Match[str]) -> str:
    data = bytes.fromhex(escapes[0].replace("=", ""))
    try:
        return data.decode()
    except UnicodeDecodeError:
        return escapes[0] if len(data) == 1 and escapes[0][1:].isdigit() else data.decode("latin-1")
