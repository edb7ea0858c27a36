"""A text without its signatures and disclaimers, which innocent mail shares with privileged mail.

They are known by what they say. Neither their place nor how often they recur is enough, since advice too can follow a
ruled line, begin "Privileged and confidential", and be pasted into many messages.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

SIGNATURE_LINES, LONGEST_LINE = 12, 160

_PARAGRAPHS = re.compile(r"(?<=[^a-z\n])\n\n|\n\n(?=[^a-z\n])").split  # Bad wrapping leaves gaps inside sentences.
_SENTENCES = re.compile(r"(?<=[.?!])[\"”')]?\s+|(?<=[。！？])").split
# What a disclaimer is about: the message itself, or a reader who should not have it.
_ADDRESSED = re.compile(
    r"\b(?:th(?:is|e) (?:\w+ ){0,2}(?:e-?mail|message|communication|transmission|transmittal|fax|facsimile)|"
    r"(?:intended|named|designated) (?:recipient|addressee)|addressee|unauthori[sz]ed|the sender|in error|"
    r"information (?:transmitted|contained)|strictly prohibited|"
    r"(?:diese[rn]?|dieser) (?:e-?mail|nachricht)|unbefugte|(?:ce|le présent) (?:message|courriel)|"
    r"(?:este|el presente) (?:mensaje|correo)|questo messaggio|esta mensagem|dit (?:e-?mail)?bericht)",
    re.IGNORECASE,
).search
_FORMULAS = re.compile(
    r"confiden[tcz]i|privileg|intended|recipient|addressee|in error|by mistake|prohibited|unauthori|notify|sender|"
    r"delete|destroy|disseminat|distribut|disclos|copying|virus|unlawful|solely|sole use|binding|enforceable|"
    r"estoppel|relied on|liabilit|property of|vertraulich|geschützt|irrtümlich|adressat|absender|vernichten|kopieren|"
    r"weitergabe|destinata|erreur|expéditeur|interdit|por error|remitente|prohibid|errore|mittente|vertrouwelijk",
    re.IGNORECASE,
).findall
_REACHABLE = re.compile(r"\d{3}\W{0,2}\d{3}\W\d{4}\b|\+\d[\d ()./-]{7}|\w@[\w-]+\.\w|www\.|https?:").search
_CLOSING = re.compile(r"--$|(?:(?:best|kind|warm) )?(?:regards|wishes)\W*$|(?:sincerely|thanks|best)\W*$", re.I).match
_POST = re.compile(
    r"\b(?:President|Chairman|Director|Officer|Manager|Counsel|Attorney|Partner|Assistant|Suite|Street|St|Inc|LLP)\b"
).search
_LETTERHEAD = re.compile(r"(?:\S+ ){1,4}(?:Corp|Corporation|Inc|Ltd|LLC|LLP|GmbH)\.?$").match
_LABEL = re.compile(
    r"of|and|the|for|at|to|de|du|von|van|ph|phone|tel|fax|cell|mobile|direct|office|home|voice|main|e?mail|ext|suite"
)
_TAGLINE = re.compile(
    r"[\W_]*(?:Sent (?:from|via) my|Get Outlook for|Do You Yahoo|"
    r"(?:Get|Send|Join|Chat)\b.{0,80}\b(?:Hotmail|MSN)\b).{0,120}$"
).match
_LINK = re.compile(r"(?:https?://|www\.)\S+")
_PLAIN_WORDS = re.compile(r"(?<![\w@./:-])[^\W\d_]+(?![\w@/]|[.-]\w)").findall
_RULED = re.compile(r"--$|[-_*=]{10}").match
_PROSE = re.compile(r" [a-z]{7,} [a-z]").search  # A quick way out for most lines.
_MONEY = re.compile(r"[$€£¥%]").search


def body_and_tail(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sentences of one writer's lines of a message: before the signature or a ruled line, and after."""
    paragraphs = (list(run) for _, run in groupby(lines, bool))
    kept = list(_unsigned([line for run in paragraphs if not _TAGLINE(" ".join(run)) for line in run]))
    for at, line in enumerate(kept):
        if _RULED(line) and (body := sentences_of(kept[:at])):
            return body, sentences_of(kept[at:])
    return sentences_of(kept), []


def sentences_of(lines: Sequence[str]) -> list[str]:
    kept = []
    for paragraph in (each.replace("\n", " ").strip() for each in _PARAGRAPHS("\n".join(lines))):
        if not paragraph:
            continue
        sentences = _SENTENCES(paragraph)
        others = [sentence for sentence in sentences if not _disclaims(sentence)]
        # In what is plainly a disclaimer, one of its words is enough. Advice in the same paragraph stays.
        is_notice = len(sentences) - len(others) > 1
        kept += [_LINK.sub(" ", each) for each in others if not (is_notice and _FORMULAS(each))]
    return kept


def _disclaims(sentence: str) -> bool:
    return bool(_ADDRESSED(sentence)) and len({each.lower() for each in _FORMULAS(sentence)}) > 1


def _unsigned(lines: Sequence[str]) -> Iterator[str]:
    """A signature is a few lines of names, titles and numbers, with a post, a way to reach someone or a closing."""
    for like_a_card, group in groupby(lines, _is_like_a_card):
        run = list(group)
        filled = sum(map(bool, run)) if like_a_card else 0
        if not 0 < filled <= SIGNATURE_LINES or not (marks := _marks(run, filled)):
            yield from run
            continue
        # What stands above it in a paragraph of its own, such as a list in capitals, is the message's.
        start = marks[0]
        while start and run[start - 1] and not _CLOSING(run[start]):
            start -= 1
        yield from (*run[:start], "", "--", "")


def _marks(run: Sequence[str], filled: int) -> list[int]:
    signs = (_REACHABLE, _CLOSING, _LETTERHEAD, *([_POST] if filled > 1 else []))
    return [at for at, line in enumerate(run) if any(sign(line) for sign in signs)]


def _is_like_a_card(line: str) -> bool:
    if not line or _CLOSING(line):
        return True
    if len(line) > LONGEST_LINE or _MONEY(line) or _PROSE(line):
        return False
    words = _PLAIN_WORDS(line)
    if len(words) > 5 and line.isupper():
        return False
    return all(word[0].isupper() or len(word) == 1 or _LABEL.fullmatch(word) for word in words)
