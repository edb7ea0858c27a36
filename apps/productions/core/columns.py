"""The columns that a production's DAT may have. Nothing goes out that is not named here or chosen by its field."""

FIELD = "field:"  # A coding field's value, as in "field:Issues".
HEADER = "header:"  # A message's other header, or a column that the document was loaded with.

# Of the production itself. These are all that the row of a withheld document has.
OF_PRODUCTION = {
    "BEGBATES": "The first page's Bates number",
    "ENDBATES": "The last page's",
    "BEGATTACH": "The first number of its family",
    "ENDATTACH": "The last number of its family",
    "PARENTBATES": "Its parent's first number, which may be in an earlier volume",
    "ATTACHBATES": "Its attachments' first numbers",
    "PRIORBATES": "Its first number in an earlier volume, where it was withheld or redacted",
    "PGCOUNT": "Its pages",
    "VOLUME": "The volume's name",
    "WITHHELD": "Yes for a slip sheet in place of a withheld document",
    "REDACTED": "Yes if it is redacted",
    "TEXTPATH": "Its text file",
}
OF_DOCUMENT = {
    "CONFIDENTIALITY": "The legend on its pages",
    "CUSTODIAN": "Whose copy was loaded first",
    "ALLCUSTODIANS": "Everyone who had a copy",
    "FROM": "Its sender or author",
    "TO": "Its recipients",
    "CC": "Those copied",
    "BCC": "Those copied blind",
    "SUBJECT": "Its subject or title",
    "DATESENT": "The day on which a message was sent",
    "TIMESENT": "Its time",
    "DATELASTMOD": "The day on which a file was last changed",
    "TIMELASTMOD": "Its time",
    "TIMEZONE": "The zone of those times",
    "FILENAME": "Its file name",
    "FILEEXT": "Its extension",
    "DOCTYPE": "What it is, such as email or spreadsheet",
    "FILESIZE": "Its native's bytes",
    "MD5HASH": "Its native's MD5",
    "SHA256HASH": "Its native's SHA-256",
    "MESSAGEID": "A message's Message-ID",
    "FOLDER": "The folder of the mailbox that it was in",
    "HIDDENCONTENT": "What it holds that a printout would not show",
    "CONTROLID": "Its id in this matter",
    "NATIVEPATH": "Its native file, if that is produced",
}
COLUMNS = OF_PRODUCTION | OF_DOCUMENT

# In the order in which they are written.
DEFAULT = (
    *("BEGBATES", "ENDBATES", "BEGATTACH", "ENDATTACH", "PARENTBATES", "ATTACHBATES", "PRIORBATES", "PGCOUNT"),
    *("VOLUME", "CUSTODIAN", "ALLCUSTODIANS", "FROM", "TO", "CC", "BCC", "SUBJECT", "DATESENT", "TIMESENT"),
    *("DATELASTMOD", "TIMELASTMOD", "TIMEZONE", "FILENAME", "FILEEXT", "DOCTYPE", "FILESIZE", "MD5HASH", "MESSAGEID"),
    *("CONFIDENTIALITY", "REDACTED", "WITHHELD", "TEXTPATH", "NATIVEPATH"),
)


def source_and_heading(column: str) -> tuple[str, str]:
    """A column is written as "BEGBATES", or as "BEGBATES=ProdBeg" to go out under the parties' own name."""
    source, _, heading = (part.strip() for part in column.partition("="))
    for kind in (FIELD, HEADER):
        if source.lower().startswith(kind):
            name = source[len(kind) :].strip()
            return kind + name, heading or name
    return source.upper(), heading or source.upper()
