"""Archives as they may be found: edited, with their hashes made to fit or not."""

import gzip
import hashlib
import io
import json
import tarfile

from apps.workspace.keeping import contents
from tests.keeping.making import FIXTURES

ARCHIVES = sorted(FIXTURES.glob("*.archive.tar.xz"))
SITES = sorted(FIXTURES.glob("*.site.tar.xz"))


def files_in(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def packed(path, files, *, rehash=True):
    if rehash:
        files = {name: content for name, content in files.items() if name != "SHA256SUMS"}
        files["SHA256SUMS"] = "".join(f"{hashlib.sha256(c).hexdigest()}  {n}\n" for n, c in files.items()).encode()
    with tarfile.open(path, "w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


def with_rows(files, label, change):
    name = f"tables/{label}/000001.jsonl.gz"
    rows = [change(json.loads(line)) for line in gzip.decompress(files[name]).splitlines()]
    return files | {name: gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode())}


def with_manifest(files, change):
    change(manifest := json.loads(files["manifest.json"]))
    return files | {"manifest.json": json.dumps(manifest).encode()}


def all_rows(but=()):
    tables = [table for table in contents.site_tables() if table._meta.label not in but]
    return {
        table._meta.label: [
            [bytes(value) if isinstance(value, memoryview) else value for value in row]
            for row in table._base_manager.order_by(table._meta.pk.attname).values_list()
        ]
        for table in tables
    }


def all_files(data):
    return {path: path.read_bytes() for path in data.glob("matters/**/*") if path.is_file()}
