"""What a table's columns mean: by their usual names, unless the admin says otherwise."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from apps.documents.core.names import plain
from apps.ingest.core.tables import UnreadableTable


class Field(NamedTuple):
    label: str
    names: str  # Without case, spaces or punctuation. Of two columns that a row fills, the earlier here is taken.
    stand_ins: str = ""  # Taken where none of those is filled, and kept as metadata all the same.


METADATA, IGNORE = "metadata", "ignore"
FIELDS = {
    "id": Field("Id", "id docid documentid controlnumber controlno controlnum docno docnumber identifier"),
    "bates_begin": Field(
        "First Bates number",
        "begbates batesbegin beginbates batesbeg batesstart startbates begbatesnumber beginningbates prodbeg "
        "prodbegbates prodbegin productionbeginbates firstbates begdoc begindoc begno begnum begcontrol bates "
        "batesnumber batesno",
    ),
    "bates_end": Field(
        "Last Bates number",
        "endbates batesend endbatesnumber endingbates prodend prodendbates productionendbates lastbates enddoc "
        "endno endnum endcontrol",
    ),
    "text": Field(
        "Text",
        "text extractedtext fulltext body content contents bodytext emailbody messagebody documenttext doctext "
        "ocrtext message",
    ),
    "text_path": Field(
        "Path of the text",
        "textpath textlink textfilelink textfile textfilepath txtpath ocrpath ocrlink fulltextpath fulltextlink "
        "extractedtextpath extractedtextlink extractedtextfilepath textprecedence",
    ),
    "native_path": Field("Path of the native", "nativepath nativelink nativefilelink nativefilepath nativefile"),
    "image_path": Field("Path of the images", "imagepath imagelink imagefile imagefilepath tiffpath pdfpath pdflink"),
    "subject": Field("Subject", "subject emailsubject title"),
    "from": Field("From or author", "from emailfrom sender author"),
    "to": Field("To", "to emailto recipients recipient"),
    "cc": Field("Cc", "cc emailcc"),
    "bcc": Field("Bcc", "bcc emailbcc"),
    "date": Field(
        "Date",
        "date datesent sentdate emaildatesent emailsentdate datetimesent sentdatetime sent datetime documentdate "
        "docdate timestamp",
        "datercvd datereceived receiveddate datelastmodified datelastmod lastmodifieddate datemodified datemod "
        "lastmoddate datecreated createdate createddate",
    ),
    "time": Field(
        "Time",
        "time timesent senttime emailtimesent emailsenttime documenttime doctime",
        "timercvd timereceived receivedtime timelastmodified timelastmod lastmodifiedtime timemodified timemod "
        "lastmodtime timecreated createtime createdtime",
    ),
    "zone": Field("Time zone", "", "timezone timezoneprocessed processingtimezone timezonefield"),
    "custodian": Field("Custodian", "custodian custodianname custodians owner"),
    "other_custodians": Field(
        "Further custodians",
        "",
        "allcustodians allcustodian custodiansall custodianall dupcustodian dupcustodians dupecustodian "
        "dupecustodians duplicatecustodian duplicatecustodians othercustodians",
    ),
    "name": Field("File name", "filename originalfilename"),
    "parent": Field(
        "Parent's id", "", "parentid parentdocumentid parentdocid parentbates parentbegbates parentcontrolnumber parent"
    ),
    "attachments": Field("Attachments' ids", "", "attachids attachmentids attachid attachbates childids"),
    "family_begin": Field(
        "Start of the family",
        "",
        "begattach beginattach attachbegin attachbeg begatt begattachment beginattachment begfamily beginfamily "
        "familybegin batesbegattach begbatesattach prodbegattach productionbeginattachment",
    ),
    "family_end": Field(
        "End of the family",
        "",
        "endattach attachend endatt endattachment endfamily familyend batesendattach endbatesattach prodendattach "
        "productionendattachment",
    ),
    "family_range": Field("Range of the family", "", "famlyrng familyrange attachrange attachmentrange"),
    "family": Field("Family id", "", "familyid groupidentifier familygroup familyidentifier"),
}
MEANINGS = {
    **{name: field.label for name, field in FIELDS.items()},
    METADATA: "Keep as a field of its own",
    IGNORE: "Leave out",
}
PATHS = frozenset({"text_path", "native_path", "image_path"})
CONTENTS = PATHS | {"text"}
KEYS = frozenset({"id", "bates_begin"})
FAMILY = frozenset({"parent", "attachments", "family_begin", "family_range", "family"})
# As often a file's place on the custodian's disk, so these name the native only if the volume has such a file.
PERHAPS_NATIVE = {"filepath", "native", "doclink", "filelink", "itempath", "link", "path"}

_USUAL = {
    name: (meaning, rank)
    for meaning, field in FIELDS.items()
    for rank, name in enumerate(f"{field.names} {field.stand_ins}".split())
}
_STAND_INS = {name for field in FIELDS.values() for name in field.stand_ins.split()}


def absent(chosen: Iterable[str], columns: Iterable[str]) -> list[str]:
    present = set(map(plain, columns))
    return [name for name in chosen if present.isdisjoint((plain(name), plain(f"column {name}")))]


class Layout(NamedTuple):
    columns: dict[str, list[str]]  # By field, the best first.
    times: dict[str, str]  # By date column.
    kept: set[str]
    ignored: list[str]
    simple: list[tuple[str, str]]  # Fields that take one column just as it is, as most do, each with that column.
    involved: list[str]  # The other fields.


class Columns:
    """`chosen` gives meanings by a column's name. A table without a header has the columns "column 1" and so on."""

    def __init__(self, chosen: Mapping[str, str]) -> None:
        if unknown := set(chosen.values()) - MEANINGS.keys():
            raise UnreadableTable(f"A column cannot be read as {min(unknown)!r}. Choose from: {', '.join(MEANINGS)}.")
        self.chosen = {f"column {name}" if name.isdecimal() else name: meaning for name, meaning in chosen.items()}
        self.chosen |= chosen
        self._loosely = {plain(name): meaning for name, meaning in self.chosen.items()}
        self.layout = lru_cache(maxsize=256)(self._layout)

    def choice_for(self, column: str) -> str | None:
        return self.chosen.get(column) or self._loosely.get(plain(column))

    def meanings(self, columns: tuple[str, ...]) -> dict[str, str]:
        layout = self.layout(columns)
        found = {column: field for field, named in layout.columns.items() for column in named}
        return {column: IGNORE if column in layout.ignored else found.get(column, METADATA) for column in columns}

    def split(self, values: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
        """A row's values for the fields that its table has, and those of its other columns that are filled."""
        columns, times, kept, ignored, simple, involved = self.layout(tuple(values))
        others = dict(values)
        fields = {field: others.pop(column) for field, column in simple}
        for column in ignored:
            del others[column]
        for field in involved:
            named = columns[field]
            column = next((name for name in named if values[name].strip()), named[0])
            if field == "date" and (time := times.get(column)):
                fields["time"] = values[time] if time in kept or not values[column].strip() else others.pop(time)
            if field == "other_custodians":
                fields[field] = ";".join(values[name] for name in named)
            elif field != "time":
                fields[field] = values[column] if column in kept else others.pop(column)
        return fields, {column: value for column, value in others.items() if value}

    def _layout(self, names: tuple[str, ...]) -> Layout:
        chosen = {column: meaning for column in names if (meaning := self.choice_for(column))}
        ranked: dict[str, list[tuple[int, int, str]]] = {}
        for place, column in enumerate(names):
            usual, rank = _USUAL.get(plain(column), (METADATA, 0))
            meaning = chosen.get(column) or (METADATA if usual in chosen.values() else usual)
            if meaning in FIELDS:
                ranked.setdefault(meaning, []).append((rank if meaning == usual else -1, place, column))
        columns = {field: [column for *_, column in sorted(found)] for field, found in ranked.items()}
        kept = {column for column in names if plain(column) in _STAND_INS}
        kept.update(*(named for field, named in columns.items() if not FIELDS[field].names))
        ignored = [column for column, meaning in chosen.items() if meaning == IGNORE]
        times = _times(columns.get("date", []), columns.get("time", []))
        involved = [
            field
            for field, (first, *more) in columns.items()
            if more or first in kept or first in times or field == "time"
        ]
        simple = [(field, named[0]) for field, named in columns.items() if field not in involved]
        return Layout(columns, times, kept, ignored, simple, involved)


def _times(dates: list[str], times: list[str]) -> dict[str, str]:
    """Time Sent goes with Date Sent. A time that names no event goes with the first date."""
    events = {plain(time).replace("time", ""): time for time in times}
    paired = {date: events[event] for date in dates if (event := plain(date).replace("date", "")) in events}
    spare = [time for time in times if time not in paired.values() and plain(time) not in _STAND_INS]
    return dict(zip(dates[:1], spare, strict=False)) | paired
