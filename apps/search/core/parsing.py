"""Reading a query in the dtSearch style that lawyers write. docs/search.md describes the language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from apps.search.core import tokens
from apps.search.core.habits import check_run
from apps.search.core.nodes import (
    ANY_WORD,
    And,
    Choice,
    Filter,
    Near,
    Not,
    Or,
    Phrase,
    Query,
    QueryError,
    Span,
    Words,
)

MOST_CHARACTERS = 200_000
MOST_DEPTH = 50
LONGEST_DISTANCE = 100_000
# What is in quotes, or one of the marks that come unseen with pasted text and would hide an operator beside them.
_UNSEEN = re.compile(r'(["“”„](?:\\.|[^"“”„\\])*+["“”„]?)|[\u200b\u200e\u200f\u202a-\u202e\ufeff]', re.DOTALL)


class FieldMeaning(NamedTuple):
    name: str
    has_words: bool  # It is searched word by word. Otherwise it is a `Filter`.


# From a name as typed. It raises LookupError, with what to tell the person, if there is no such field.
Fields = Callable[[str], FieldMeaning]


def parse(text: str, fields: Fields) -> Query:
    if len(text) > MOST_CHARACTERS:
        raise QueryError(f"A query may have up to {MOST_CHARACTERS:,} characters.", MOST_CHARACTERS)
    text = _UNSEEN.sub(lambda found: found[1] or " ", text)
    if not text.strip():
        raise QueryError("Type something to search for.")
    try:
        tree = _parser().parse(text)
    except UnexpectedCharacters as error:
        raise QueryError("This quotation mark is never closed.", error.pos_in_stream or 0) from error
    except UnexpectedToken as error:
        raise _explained(text, error.token) from error
    _check_depth(tree)
    return _Reader(text, fields).query(tree, None)


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer="basic", propagate_positions=True)


@dataclass
class _Reader:
    text: str
    fields: Fields

    def query(self, tree: Tree[Token], field: FieldMeaning | None) -> Query:
        parts: list[Any] = tree.children
        match tree.data:
            case "either":
                return Or(tuple(self.query(part, field) for part in parts))
            case "both":
                return And(tuple(self.query(part, field) for part in parts))
            case "negated":
                return Not(self.query(parts[0], field))
            case "group":
                return self.query(parts[0], field)
            case "fielded":
                if field:
                    raise _at(parts[0], f"This field is inside the parentheses of {field.name}. Move it out.")
                return self.query(Tree("run", parts[1:], tree.meta), self._field(parts[0]))
            case "run" if len(parts) == 1 and isinstance(parts[0], Tree):
                return self.query(parts[0], field)
        if field and not field.has_words:
            if tree.data == "near" or any(isinstance(part, Tree) for part in parts):
                raise _at(tree, f"{field.name} takes values, joined by OR or AND.")
            value = " ".join(tokens.unquoted(part) if part.type == "QUOTED" else part for part in parts)
            return Filter(field.name, value, parts[0].start_pos, parts[-1].end_pos)
        return Words(self.span(tree, whole=True), field.name if field else "")

    def span(self, tree: Tree[Token], *, whole: bool = False) -> Span:
        parts: list[Any] = tree.children
        match tree.data:
            case "either":
                return Choice(tuple(map(self.span, parts)))
            case "group":
                return self.span(parts[0])
            case "near":
                span = self.span(parts[0])
                for operator, right in zip(parts[1::2], parts[2::2], strict=True):
                    span = _near(span, operator, self.span(right))
                return span
            case "run":
                return self._phrase(tree, whole)
            case "fielded":
                raise _at(tree, "A field goes outside: write it as subject:(gas w/5 price).")
        advice = "For both, write (a w/5 c) AND (b w/5 c)."
        raise _at(tree, f"Only words, phrases and groups joined by OR can be near or next to something. {advice}")

    def _phrase(self, tree: Tree[Token], whole: bool) -> Span:
        parts = [part for child in tree.children for part in self._parts(child)]
        check_run(self.text, tree.children, self._is_field)
        if whole and parts == [ANY_WORD]:
            return ANY_WORD
        # As in *@example.com, where the star stands for whatever comes before.
        while parts and ANY_WORD in (parts[0], parts[-1]):
            parts.pop(0 if parts[0] == ANY_WORD else -1)
        if not parts:
            raise _at(tree, "This has no letter or digit to search for. Punctuation is not indexed.")
        if len(parts) > 1 and any(map(_has_near, parts)):
            raise _at(tree, "A proximity cannot be part of a phrase. Put AND, OR or w/5 between them.")
        return Phrase(tuple(parts)) if len(parts) > 1 else parts[0]

    def _parts(self, child: Any) -> Iterator[Span]:
        if isinstance(child, Tree):
            span = self.span(child)
            yield from span.parts if isinstance(span, Phrase) else [span]
        elif child.type == "QUOTED":
            yield from tokens.quoted_words(child, child.start_pos)
        elif child.type == "REGEX":
            yield tokens.regex_word(child[1:-1], child.start_pos, child.end_pos)
        elif child.type == "RANGE":
            raise _at(child, "This field is searched by words, and has no ranges.")
        else:
            yield from tokens.bare_words(child, child.start_pos)

    def _is_field(self, name: str) -> bool:
        try:
            return bool(self.fields(name))
        except LookupError:
            return False

    def _field(self, token: Token) -> FieldMeaning:
        name = token[:-1]
        try:
            return self.fields(name if name[0].isalpha() else tokens.unquoted(name))
        except LookupError as error:
            raise _at(token, error.args[0]) from error


def _near(left: Span, operator: Token, right: Span) -> Near:
    written = operator.lower()
    # WITHIN and FBY count the words between, where w/N counts positions.
    distance = int(re.sub(r"\D", "", written)[:12]) + bool(re.search("within|fby", written))
    if not 0 < distance <= LONGEST_DISTANCE:
        raise _at(operator, f"A distance is from 1, for adjacent words, to {LONGEST_DISTANCE:,}.")
    return Near(left, right, distance, bool(re.search("pre|fby", written)), written.startswith("not"))


def _has_near(span: Span) -> bool:
    return isinstance(span, Near) or (isinstance(span, Choice) and any(map(_has_near, span.options)))


def _at(where: Any, message: str) -> QueryError:
    place = where.meta if isinstance(where, Tree) else where
    return QueryError(message, place.start_pos, place.end_pos)


def _check_depth(root: Tree[Token]) -> None:
    waiting = [(root, 0)]
    while waiting:
        tree, depth = waiting.pop()
        depth += len(tree.children) // 2 if tree.data == "near" else tree.data in ("group", "negated")
        if depth > MOST_DEPTH:
            raise _at(tree, f"A query may be nested up to {MOST_DEPTH} deep.")
        waiting += [(child, depth) for child in tree.children if isinstance(child, Tree)]


def _explained(text: str, token: Token) -> QueryError:
    before = list(_parser().lex(text if token.type == "$END" else text[: token.start_pos]))
    depths = list(accumulate((each.type == "_OPEN") - (each.type == "_CLOSE") for each in before))
    last = before[-1] if before else None
    if token.type == "_CLOSE" and not (depths and depths[-1]):
        return _at(token, "This parenthesis closes nothing.")
    if last and last.type not in ("WORD", "QUOTED", "REGEX", "RANGE", "_CLOSE"):
        return _at(last, f"Something to search for must follow {last}. To search for that word, put it in quotes.")
    if token.type == "$END":
        opened = [
            each for each, depth in zip(before, depths, strict=True) if (each.type, depth) == ("_OPEN", depths[-1])
        ]
        return _at(opened[-1], "This parenthesis is never closed.")
    if last is None:
        return _at(token, f"Something to search for must come before {token}. To search for it, put it in quotes.")
    advice = 'If this belongs to the field, write from:"ken lay" or subject:(gas w/5 price). If not, put AND before it.'
    return _at(token, f"A field takes one word, or what is in quotes or parentheses. {advice}")
