"""A row's values as a document."""

import re
from functools import lru_cache
from itertools import chain

from apps.documents.core.content import Content, storable
from apps.ingest.core.dates import AmbiguousDate, joined, parse_date, zone_named
from apps.ingest.core.families import Family, Relative, digest
from apps.ingest.core.items import Item
from apps.ingest.core.loadfiles.plans import Plan
from apps.ingest.core.tables import Row

MAX_ID_LENGTH = 255
NO_WORDS = "It has no words in its text or subject, so it cannot be ranked."

_CONTROL = re.compile(r"[\0-\x1f\x7f\ud800-\udfff]")
_DAY_NUMBER = re.compile(r"\d{5}([.,]\d+)?")
_NO_DATE = re.compile(r"0+[/.-]0+[/.-]0+( [0:]+)?")  # Concordance's empty date.


def fill(item: Item, row: Row, plan: Plan) -> dict[str, str]:
    """Gives the item its document, and returns the row's filled fields."""
    fields, others = plan.columns.split(row.values)
    if "text" not in fields and not plan.is_production:
        item.warning = "It has no text, body or content, so the document has no text."
    text = fields.pop("text", "")
    fields = {name: trimmed for name, value in fields.items() if (trimmed := value.strip())}
    item.sha256 = digest(text, *chain(*sorted(fields.items()), *sorted(others.items()))).hex()
    item.size = len(text)
    get = fields.get
    custodians = _custodians(get("custodian", ""), get("other_custodians", "")) or (plan.options.custodian,)
    item.custodian, item.further_custodians = custodians[0], custodians[1:]
    begin, end = get("bates_begin", ""), get("bates_end", "")
    identifier = get("id") or begin
    if max(len(identifier), len(begin), len(end)) > MAX_ID_LENGTH or _CONTROL.search(identifier):
        item.rejection = f"Its id or Bates number has a control character, or more than {MAX_ID_LENGTH} characters."
    if not (text or fields or others):
        item.rejection = "It has no values."
    if not identifier:
        item.place = f"{plan.file.origin}:{row.line}"
    content = Content(
        "text" if fields.keys().isdisjoint(("from", "to", "cc", "bcc")) else "email",
        identifier=identifier,
        name=get("name", ""),
        subject=get("subject", ""),
        sender=get("from", ""),
        to=get("to", ""),
        cc=get("cc", ""),
        bcc=get("bcc", ""),
        text=text,
        bates_begin=begin or (identifier if end and "bates_begin" not in plan.fields else ""),
        bates_end=end,
        metadata=others,
    )
    if "date" in fields:
        _date(item, content, fields, plan)
    content.make_storable()
    if not plan.is_production and not content.rankable:
        item.warning = NO_WORDS
    item.family = Family([Relative(content)])
    return fields


@lru_cache(maxsize=1024)
def _custodians(*cells: str) -> tuple[str, ...]:
    names = map(str.split, re.split("[;\n]", storable(";".join(cells))))
    return tuple(dict.fromkeys(" ".join(words) for words in names if words))


def _date(item: Item, content: Content, fields: dict[str, str], plan: Plan) -> None:
    day, zone = fields["date"], plan.options.zone
    written = joined(day, fields["time"]) if "time" in fields else day
    if "zone" in fields:
        if named := zone_named(fields["zone"]):
            zone = named
        else:
            item.warning = f"The time zone {fields['zone'][:100]!r} is not known, so the matter's was taken."
    try:
        content.date = parse_date(written, plan.order, zone)
        if content.date or _NO_DATE.fullmatch(day):
            return
        content.metadata["date as written"] = written
        content.date = parse_date(day, plan.order, zone)
    except AmbiguousDate as error:
        item.rejection = str(error)
    if content.date:
        item.warning = f"{fields['time'][:100]!r} is not a time, so the document has only its day."
    else:
        item.warning = f"{written[:100]!r} is not a whole date, so the document has none."
        if _DAY_NUMBER.fullmatch(day):
            item.warning += " It may be a spreadsheet's day number: format the column as dates and save it again."
