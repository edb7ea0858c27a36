"""A few invented mailboxes, as real files: messages with attachments, and some that cannot be read."""

import io
import wave
import zipfile
from collections.abc import Mapping
from datetime import datetime
from email.message import EmailMessage
from email.utils import make_msgid
from typing import Any

import pyzipper
import typst
import xlsxwriter
from PIL import Image

from apps.workspace.core.invented_mail import COMPANY, ORIGIN, Person, people, story

LETTER = b'#set page("us-letter")\n#set text(12pt)\n= Ostrander Cold Systems\n#v(2em)\n#sys.inputs.text'


def messages() -> list[dict[str, Any]]:
    return story("mailboxes")["messages"]


def invented_mailboxes() -> bytes:
    """A zip file with a folder for each custodian."""
    named, files = {person.name: person for person in people()}, story("mailboxes")["files"]
    written: dict[str, EmailMessage] = {}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number, told in enumerate(messages(), 1):
            message = written[told["subject"]] = _message(told, named, written.get(told.get("quotes", "")))
            for name in told.get("files", ()):
                message.add_attachment(_file(name, files, told["date"]), "application", "octet-stream", filename=name)
            holder = next(name for name in (told["from"], *told["to"]) if named[name].domain == COMPANY)
            for custodian in filter(None, (holder, told.get("also"))):
                archive.writestr(f"{custodian}/{number}.eml", message.as_bytes())
    return buffer.getvalue()


def _message(told: Mapping[str, Any], named: Mapping[str, Person], earlier: EmailMessage | None) -> EmailMessage:
    message, text = EmailMessage(), told["text"]
    message["From"], message["Date"], message["Subject"] = str(named[told["from"]]), told["date"], told["subject"]
    message["Message-ID"], message["Comments"] = make_msgid(domain=named[told["from"]].domain), ORIGIN
    for header in ("to", "cc"):
        if header in told:
            message[header.title()] = ", ".join(str(named[name]) for name in told[header])
    if earlier and (body := earlier.get_body(["plain"])):
        message["In-Reply-To"] = earlier["Message-ID"]
        quoted = "\n".join(f"> {line}".rstrip() for line in body.get_content().splitlines())
        author = earlier["From"].addresses[0].display_name
        text += f"\n\nOn {earlier['Date'].datetime:%d %b %Y}, {author} wrote:\n{quoted}"
    message.set_content(text)
    if told.get("formatted"):
        paragraphs = "".join(f"<p>{each}</p>".replace("\n", "<br>") for each in text.split("\n\n"))
        message.add_alternative(f'{paragraphs}<img src="cid:logo" alt="Logo">', subtype="html")
        Image.new("RGB", (120, 24), "seagreen").save(logo := io.BytesIO(), "PNG")
        *_, html = message.iter_parts()
        html.add_related(logo.getvalue(), "image", "png", cid="<logo>", filename="logo.png", disposition="inline")
    return message


def _file(name: str, files: Mapping[str, Any], date: datetime) -> bytes:
    told, buffer = files[name], io.BytesIO()
    if "rows" in told:
        with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
            workbook.set_properties({"created": date})
            sheet = workbook.add_worksheet("Loads")
            for number, row in enumerate(told["rows"]):
                sheet.write_row(number, 0, row)
    elif "password" in told:
        with pyzipper.AESZipFile(buffer, "w", encryption=pyzipper.WZ_AES) as archive:
            archive.setpassword(told["password"].encode())
            archive.writestr(archive.zipinfo_cls("corrections.txt", date.timetuple()[:6]), told["text"])
    elif "seconds" in told:
        with wave.open(buffer, "wb") as sound:
            sound.setparams((1, 2, 8000, 0, "NONE", ""))
            sound.writeframes(bytes(16_000 * told["seconds"]))
    else:
        text = files[told.get("like", name)]["text"]
        for old, new in told.get("changes", ()):
            text = text.replace(old, new)
        pdf = typst.compile(LETTER, sys_inputs={"text": text}, ignore_system_fonts=True, timestamp=date)
        assert isinstance(pdf, bytes)
        return pdf
    return buffer.getvalue()
