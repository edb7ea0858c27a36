"""Reading the people in a header, as mail programs and load files really write them.

The standard library's parser is of no use here: it cuts `Lay, Kenneth </O=ENRON/CN=KLAY>` in two and drops the rest.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

LONGEST = 300
TITLES = frozenset({"mr", "mrs", "ms", "miss", "dr", "prof", "sir", "hon", "esq", "phd", "md", "cpa", "cfa"})
GENERATIONS = frozenset({"jr", "sr", "ii", "iii", "iv"})

_PIECE = re.compile(r"""(?:"(?:\\.|[^"\\]){0,300}"|<[^<>]{0,600}>|\([^()<>]{0,100}\)|[^,;\n])++[,;\n]?""")
# The name of a group that has members, as in "Legal: ann@x.com, bo@x.com;" (RFC 5322, 3.4).
_GROUP = re.compile(r'(?:^|(?<=[,;]))\s{0,20}+(?:"[^"]{0,100}"|[\w .&-]{1,100}+):(?=\s[^;:@]*+@[^;:]*+;)')
_SMTP = re.compile(r"(?<![\w.'&+=/%#$!-])[\w.'&+=/%#$!-]++@[\w-]+(?:\.[\w-]+)+")
_WELL_FORMED = re.compile(r"\w[\w.'&+=%#$!-]*@[\w-]+(?:\.[\w-]+)+")
_X500 = re.compile(r"/o=[^<>\"\]]*?/cn=[^<>\"\]]+", re.IGNORECASE)
_WRAPPED_X500 = re.compile(r"imceaex-([^@<>]+)@[\w.-]+", re.IGNORECASE)
_NOBODY = re.compile(r"undisclosed[- ]?recipients?|recipient list (?:suppressed|not shown)", re.IGNORECASE)
_ASIDE = re.compile(r"\([^()]*\)|\[[^][]*\]")
_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_GIVEN_NAME = re.compile(r"[^\W\d_]+(?: [^\W\d_]\.?)?")
_SURNAME = re.compile(r"(?:(?:van|von|de|del|della|der|den|di|da|du|la|le) )*[^ ]+(?i: (?:jr|sr|ii|iii)\.?)?")


class Party(NamedTuple):
    address: str  # In small letters: internet, or X.500. Empty if there is only a name.
    name: str
    alias: str = ""  # The X.500 address that the same message gives for the same person.


class Name(NamedTuple):
    first: str
    middle: str  # An initial, if any.
    last: str  # With Jr or the like, which tells a son from his father.


def parties_of(header: str, original: str = "") -> list[Party]:
    """`original` is the X- header in which mail converted from Notes or Exchange keeps its names."""
    parties = parties_in(header)
    if not original or original == header:
        return parties
    others = parties_in(original)
    if len(others) == len(parties):
        return list(map(_completed, parties, others))
    names = {other.address: other.name for other in others if other.address}
    return [Party(party.address, party.name or names.get(party.address, "")) for party in parties]


def parties_in(header: str) -> list[Party]:
    header = _GROUP.sub("", header) if ":" in header else header
    pieces = _PIECE.findall(header) if "," in header or ";" in header or "\n" in header else [header]
    parties, is_open = list[Party](), False  # Open: the last has no address yet, and a comma after it.
    for piece in pieces:
        party = _party(piece.rstrip(",;\n")[: 3 * LONGEST])
        if is_open and party.name.lower().strip(".") in GENERATIONS | TITLES:
            parties[-1] = Party(party.address, f"{parties[-1].name} {party.name}")
            is_open = piece.endswith(",") and not party.address
        elif is_open and party.name and _are_halves(parties[-1].name, party, piece):
            parties[-1], is_open = Party(party.address, f"{parties[-1].name}, {party.name}"), False
        elif party.address or party.name:
            parties.append(party)
            is_open = not party.address and piece.endswith(",") and '"' not in piece
    return parties


@lru_cache(maxsize=200_000)
def name_of(written: str) -> Name | None:
    """None unless it has a first name and a last."""
    before, _, after = _ASIDE.sub(" ", folded(written)).partition(",")
    words = [word for word in _WORD.findall(f"{after} {before}") if word not in TITLES]
    generation = "".join(word for word in words if word in GENERATIONS)
    words = [re.sub("['-]", "", word) for word in words if word not in GENERATIONS]
    if not 2 <= len(words) <= 4 or len(words[-1]) < 2 or re.search(r"[\d@&]", before + after):
        return None
    if len(words[0]) == 1:  # W. David Duran
        return Name(f"{words[0]} {words[1]}", "", words[-1] + generation) if len(words[1:-1]) == 1 else None
    return Name(words[0], words[1][0] if words[2:] else "", words[-1] + generation)


def name_in(address: str) -> Name | None:
    """That which an address such as ann.b.lee@ spells out."""
    local = address.partition("@")[0]
    spelt = "@" in address and ("." in local or "_" in local) and ".." not in local
    return name_of(local.replace(".", " ").replace("_", " ")) if spelt else None


def fits(written: str, address: str) -> bool:
    """Whether the address is made from the name, unlike that of a list or a service that sends in people's names."""
    name = name_of(written)
    return bool(name and name.last[:4] in folded(address.partition("@")[0]).replace("'", "").replace("-", ""))


def shown(written: str) -> str:
    """First name first."""
    if "," not in written:
        return written
    last, comma, first = " ".join(_ASIDE.sub(" ", written).split()).partition(",")
    turned = comma and first.strip(" .").lower() not in GENERATIONS | TITLES | {"inc", "llc", "llp", "ltd"}
    return f"{first.strip()} {last}".strip() if turned and name_of(written) else written


def folded(text: str) -> str:
    text = text.casefold()
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text.replace("’", "'")) if not unicodedata.combining(c))


def _are_halves(before: str, after: Party, piece: str) -> bool:
    """Whether the comma between them is that of "Last, First"."""
    if piece.lstrip().startswith('"'):
        return False
    is_given_name = _GIVEN_NAME.fullmatch(after.name) and (after.address or not piece.endswith(","))
    return bool(is_given_name or _SURNAME.fullmatch(before))


@lru_cache(maxsize=200_000)
def _party(piece: str) -> Party:
    piece = piece.strip()
    if _WELL_FORMED.fullmatch(piece) and "=" not in piece:
        return Party(piece.lower()[:LONGEST], "")
    if _NOBODY.search(piece):
        return Party("", "")
    piece = _WRAPPED_X500.sub(_unwrapped, piece)
    # The address in the first brackets, for a name may itself look like one, and gateways add their own after it.
    bracket = re.search(r'<(?![^"<>]*>[^"<>]*"\s*<)', piece)
    inside = piece[bracket.start() :].partition(">")[0] if bracket else piece
    found = _X500.search(inside) or _SMTP.search(inside) or _SMTP.search(piece)
    address = found[0].lower().strip("' ") if found else ""
    name = piece[: bracket.start()] if bracket else piece.replace(found[0], "") if found else piece
    name = re.sub(r"(?i)\[?(?:mailto|smtp|ex):\]?|\(e-?mail[ \d]*\)|\\", "", name)
    name = re.sub(r"/[^()]*$|@\w+$", "", name) if "@" in piece or name.count("/") > 1 else name  # Ann Lee/HOU/ECT@ECT
    name = " ".join(name.replace('"', " ").split()).strip("' []")
    name = name[1:-1] if name.startswith("(") and name.endswith(")") else name
    if not address and not name:
        name = inside.strip("<> \"'").partition("/")[0]
    is_name = any(map(str.isalnum, name)) and not (address and "@" in name)
    return Party(address[:LONGEST], name[:LONGEST] if is_name else "")


def _unwrapped(found: re.Match[str]) -> str:
    return re.sub(r"\+([0-9a-fA-F]{2})", lambda code: chr(max(int(code[1], 16), 32)), found[1].replace("_", "/"))


@lru_cache(maxsize=200_000)
def _completed(party: Party, other: Party) -> Party:
    # A converter makes up such addresses as ".ann@" from part of a name, and gives several people the same.
    if not _WELL_FORMED.fullmatch(party.address):
        return other
    if other.address == party.address:
        return Party(party.address, party.name or other.name)
    if "@" not in other.address and fits(other.name, party.address):
        return Party(party.address, party.name or other.name, other.address)
    return party
