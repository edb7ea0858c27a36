"""Files for the loading tests, made on the spot."""

import io
import json
import tarfile
import zipfile
from email.message import EmailMessage

from apps.documents.exporting import export_documents

PDF = b"%PDF-1.4\nquarterly figures"


def mail(subject="Budget", body="The numbers are attached.", attachments=None, **headers):
    message = EmailMessage()
    usual = {"From": "ann@acme.example", "To": "bob@acme.example", "Date": "Tue, 05 Mar 2024 09:30:00 -0500"}
    for name, value in {**usual, "Subject": subject, **headers}.items():
        message[name.replace("_", "-")] = value
    message.set_content(body)
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files, compression=""):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def put(folder, files):
    """Write the files, and return the first one's path."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder / next(iter(files))


def exported(matter):
    out = io.StringIO()
    export_documents(matter, out, format="jsonl")
    return [json.loads(line) for line in out.getvalue().splitlines()]


def outcomes(load):
    assert load.reconciles
    return {name: count for name in load.OUTCOMES if (count := getattr(load, name))}


def stored_bytes(matter):
    return sum(path.stat().st_size for path in (matter.folder / "natives").rglob("*") if path.is_file())
