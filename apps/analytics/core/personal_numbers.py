"""Numbers that their shape and checksum give away. The text is in small ASCII letters."""

import re
from collections.abc import Iterator
from functools import lru_cache

Claim = tuple[int, int, str]

# A space, or the end of a line that a mail program wrapped and may have quoted.
GAP = r"(?: {0,2}\n[> ]{0,6}| {1,2})"
_DASH = rf"(?: ?-{GAP}?)"
_JOINT = rf"(?:{_DASH}|\. ?|{GAP})"
# Not a piece of a longer number, a sum of money, a file name or a web address.
_BEGINS = r"(?<![0-9a-z$=_%])(?<![0-9][-.,/])"
ENDS = r"(?![0-9a-z@_%]|[-.][0-9])"

# The cheap first pass. All that follows looks only at runs of eight digits or more.
_RUN = re.compile(r"[0-9](?:[-. ()/\n>]{0,8}+[0-9]){7,}+")
_DATE_AND_HOUR = re.compile(r"[0-9]{1,2}/[0-9]{1,2}/[0-9]{2,4}(?:[ \n]+[0-9]{1,2})?")
_PHONE = (
    rf"(?<![0-9=_%])(?<![0-9][-.])(?:\+?1{_JOINT}?)?"
    rf"(?:\( ?(?P<bracketed>[2-9][0-9]{{2}}) ?\){_JOINT}?[2-9][0-9]{{2}}{_JOINT}?"
    rf"|(?P<area>[2-9][0-9]{{2}})(?:(?:{_JOINT}|/|\) ?)[2-9][0-9]{{2}}(?:{_JOINT}|/)|[-/][2-9][0-9]{{2}}))"
    r"[0-9]{4}(?![0-9@_%]|[-.][0-9])"
)
_SSN = (
    rf"{_BEGINS}(?P<ssn>[0-9]{{3}}(?:{_DASH}[0-9]{{2}}{_DASH}|\.[0-9]{{2}}\.)[0-9]{{4}}){ENDS}(?!/[0-9]{{1,2}}\b(?!/))"
)
_SHAPES = re.compile(f"{_PHONE}|{_SSN}")
_CARD = re.compile(
    rf"{_BEGINS}(?<![a-z][-/.])(?=([2-6][0-9]{{12,18}}"
    rf"|[2-6][0-9]{{3}}(?:{_JOINT}[0-9]{{4}}){{3}}"
    rf"|3[0-9]{{3}}{_JOINT}(?:[0-9]{{6}}{_JOINT}[0-9]{{4,5}}|(?:[0-9]{{4}}{_JOINT}){{2}}[0-9]{{3}})){ENDS})"
)
_IBAN_START = re.compile(r"(?<![0-9a-z])[a-z]{2}[0-9]{2}(?=[ -]?[0-9a-z])")
_IBAN_CHARACTER = re.compile(rf"(?:-|{GAP})?([0-9a-z])")
_ABROAD = re.compile(r"(?:(?<![0-9a-z])\+ ?\(?|(?<![0-9a-z.,/-])011[-. ]\(?)[1-9][-. ()/0-9]{6,24}")
_DIGITS = re.compile(r"[0-9]+")
_NOT_DIGIT = re.compile(r"[^0-9]")
_OTHER_NUMBER = re.compile(
    r"\b(?:order|invoice|tracking|ticket|tkt|confirmation|part|serial|docket|case|isbn|ref|reference|id|po)"
    r"(?: ?(?:number|no|nbr|id))?[ .:#]{0,6}$"
)

# Leading digits, from and to, and the lengths that those issuers use.
_ISSUERS = [
    ("4", "4", (13, 16, 19)),  # Visa
    ("51", "55", (16,)),  # Mastercard
    ("2221", "2720", (16,)),
    ("34", "34", (15,)),  # American Express
    ("37", "37", (15,)),
    ("300", "305", (14, 16)),  # Diners Club
    ("36", "36", (14, 16)),
    ("38", "39", (14, 16)),
    ("3528", "3589", (16,)),  # JCB
    ("6011", "6011", (16, 19)),  # Discover
    ("644", "659", (16, 19)),
    ("62", "62", (16, 19)),  # UnionPay
]


def by_shape(text: str) -> Iterator[Claim]:
    for run in _RUN.finditer(text):
        start, end = run.span()
        if _DATE_AND_HOUR.fullmatch(text, start, end):  # The commonest run by far.
            continue
        before = max(start - 2, 0)
        for found in _SHAPES.finditer(text, before, end + 3):
            if found["ssn"]:
                if is_ssn(digits_of(found[0])) and not _is_called_otherwise(text, found.start()):
                    yield *found.span(), "ssn"
            elif is_area_code(found["area"] or found["bracketed"]) and not _is_called_otherwise(text, found.start()):
                yield *found.span(), "phone"
        if "+" in text[max(start - 3, 0) : end] or "011" in run[0]:
            yield from _phones_abroad(text, max(start - 3, 0), end)
        if end - start >= 13:
            yield from _cards(text, start, end)
        # An IBAN may have letters after its check digits, such as a British bank's code.
        for found in _IBAN_START.finditer(text, max(start - 12, 0), start + 8):
            yield from iban_at(text, found.start())


def digits_of(typed: str) -> str:
    return _NOT_DIGIT.sub("", typed)


def is_ssn(digits: str) -> bool:
    """Or a taxpayer number (ITIN), which stands in for one."""
    from stdnum.us import itin, ssn

    # stdnum lacks the ITINs whose middle digits are 50 to 65.
    return ssn.is_valid(digits) or itin.is_valid(digits) or bool(re.fullmatch(r"9..(5.|6[0-5])....", digits))


def is_routing_number(digits: str) -> bool:
    from stdnum.us import rtn

    # The first two digits name a Federal Reserve district, or are 80 for traveller's cheques.
    return (
        rtn.is_valid(digits) and int(digits) > 0 and int(digits[:2]) in (*range(13), *range(21, 33), *range(61, 73), 80)
    )


def is_card(digits: str) -> bool:
    from stdnum import luhn

    issued = any(low <= digits[: len(low)] <= high and len(digits) in lengths for low, high, lengths in _ISSUERS)
    return issued and luhn.is_valid(digits)


@lru_cache(maxsize=1000)
def is_area_code(code: str) -> bool:
    """In the North American plan. Asking once for each code costs a fiftieth of asking for each number."""
    import phonenumbers

    # Most Caribbean codes have only some exchanges, so they are known by their region's leading digits.
    regions = map(phonenumbers.PhoneMetadata.metadata_for_region, phonenumbers.region_codes_for_country_code(1))
    if any(region and region.leading_digits and re.fullmatch(region.leading_digits, code) for region in regions):
        return True
    return phonenumbers.is_valid_number(phonenumbers.PhoneNumber(1, int(f"{code}2345678")))


def iban_at(text: str, start: int) -> Iterator[Claim]:
    if length := _iban_length(text[start : start + 2]):
        from stdnum import iban

        characters, end = "", start
        while len(characters) < length and (found := _IBAN_CHARACTER.match(text, end)):
            characters, end = characters + found[1], found.end()
        if not text[end : end + 1].isalnum() and iban.is_valid(characters, check_country=False):
            yield start, end, "iban"


@lru_cache(maxsize=1000)
def _iban_length(country: str) -> int:
    from stdnum import numdb

    layout = numdb.get("iban").info(country.upper())[0][1].get("bban", "")
    return 4 + sum(map(int, _DIGITS.findall(layout))) if layout else 0


def _cards(text: str, start: int, end: int) -> Iterator[Claim]:
    for found in _CARD.finditer(text, start, end + 2):
        first, last = found.span(1)
        # One in ten rows of four-digit figures passes the checksum, so a card may not be a part of such a row.
        in_row = re.search(r"(?<![0-9])[0-9]{4} +$", text[max(first - 7, 0) : first]) or re.match(
            r"( +[0-9]{4}){2}", text[last : last + 14]
        )
        if (
            (found[1].isdigit() or not in_row)
            and is_card(digits_of(found[1]))
            and not _is_called_otherwise(text, first)
        ):
            yield first, last, "card"


def _phones_abroad(text: str, start: int, end: int) -> Iterator[Claim]:
    for found in _ABROAD.finditer(text, start, end):
        if length := _phone_length(found[0]):
            yield found.start(), found.start() + length, "phone"


@lru_cache(maxsize=20_000)
def _phone_length(typed: str) -> int:
    """Of the longest beginning that is a number. Plans change, so one of a possible length will do if none is valid."""
    import phonenumbers

    possible = 0
    for end in reversed([group.end() for group in _DIGITS.finditer(typed)]):
        if len(digits_of(typed[:end])) < 8 or (re.fullmatch(r"\+ ?[0-9]+\.[0-9]+", typed[:end]) and end < 13):
            break
        try:
            number = phonenumbers.parse(typed[:end], "US")
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return end
        if phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
            possible = possible or end
    return 0 if re.search(r"\.[0-9]+ ", typed[:possible]) else possible  # Not a row of signed decimals.


def _is_called_otherwise(text: str, start: int) -> bool:
    before = text[max(start - 26, 0) : start]
    return bool(_OTHER_NUMBER.search(before)) and "tax" not in before
