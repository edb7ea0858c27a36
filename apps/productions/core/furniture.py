"""A text without its signatures and disclaimers, which innocent mail shares with privileged mail.

They are known by what they say. Neither their place nor how often they recur is enough, since advice too can follow a
ruled line, begin "Privileged and confidential", and be pasted into many messages.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

SIGNATURE_LINES, SIGNATURE_WORDS = 12, 14

_SENTENCES = re.compile(r"(?<=[.?!])[\"”')]?\s+|(?<=[。！？])").split
# What a disclaimer is about: the message itself, or a reader who should not have it.
_ADDRESSED = re.compile(
    r"\b(?:th(?:is|e) (?:\w+ ){0,2}(?:e-?mail|message|communication|transmission|transmittal|fax|facsimile)|"
    r"(?:intended|named|designated) (?:recipient|addressee)|addressee|unauthori[sz]ed|the sender|in error|"
    r"strictly prohibited|(?:diese[rn]?|dieser) (?:e-?mail|nachricht)|unbefugte|(?:ce|le présent) (?:message|courriel)|"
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
_LABEL = re.compile(r"of|and|the|for|at|de|du|von|van|ph|phone|tel|fax|cell|mobile|direct|office|main|e?-?mail|ext")
_PLAIN_WORDS = re.compile(r"(?<![\w@./:-])[^\W\d_]+(?![\w@/]|[.-]\w)").findall
_RULED = re.compile(r"--$|[-_*=]{10}").match
_MONEY = re.compile(r"[$€£¥%]").search


def body_and_tail(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """The sentences of one writer's lines of a message: before the signature or a ruled line, and after."""
    kept = list(_unsigned(lines))
    for at, line in enumerate(kept):
        if _RULED(line) and (body := sentences_of(kept[:at])):
            return body, sentences_of(kept[at:])
    return sentences_of(kept), []


def sentences_of(lines: Sequence[str]) -> list[str]:
    paragraphs = (" ".join(run) for filled, run in groupby(lines, bool) if filled)
    return [sentence for paragraph in paragraphs for sentence in _SENTENCES(paragraph) if not _disclaims(sentence)]


def _disclaims(sentence: str) -> bool:
    return bool(_ADDRESSED(sentence)) and len({each.lower() for each in _FORMULAS(sentence)}) > 1


def _unsigned(lines: Sequence[str]) -> Iterator[str]:
    """A signature is a few lines of names, titles and numbers, with a way to reach the writer or after a closing."""
    for like_a_card, group in groupby(lines, _is_like_a_card):
        run = list(group)
        marks = [at for at, line in enumerate(run) if _REACHABLE(line) or _CLOSING(line)] if like_a_card else []
        if not marks or sum(map(bool, run)) > SIGNATURE_LINES:
            yield from run
            continue
        # What stands above it in a paragraph of its own, such as a list in capitals, is the message's.
        start = marks[0]
        while start and run[start - 1] and not _CLOSING(run[start]):
            start -= 1
        yield from (*run[:start], "", "--", "")


def _is_like_a_card(line: str) -> bool:
    if _CLOSING(line):
        return True
    if line.count(" ") >= SIGNATURE_WORDS or _MONEY(line):
        return False
    words = _PLAIN_WORDS(line)
    if len(words) > 5 and line.isupper():
        return False
    return all(word[0].isupper() or len(word) == 1 or _LABEL.fullmatch(word) for word in words)
