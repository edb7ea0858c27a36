"""An admin's calls to the API, with each job run to its end."""

import io

import pyzipper

from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.workspace.verifying import matter_faults
from tests.ingest.samples import exported

API = "/api/v1/matters/acme/"
PASSWORD = "open sesame 7"


def locked_zip(files, password=PASSWORD):
    buffer = io.BytesIO()
    with pyzipper.AESZipFile(buffer, "w", pyzipper.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password.encode())
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


class Clerk:
    def __init__(self, matter, client):
        self.matter, self.client = matter, client

    def get(self, path, **query):
        answer = self.client.get(API + path, query)
        assert answer.status_code == 200, answer.content
        return b"".join(answer.streaming_content) if answer.streaming else answer.json()

    def start(self, path, format="json", **body):
        answer = self.client.post(API + path, body, format=format)
        assert answer.status_code == 202, answer.content
        return self.matter.jobs.latest("pk")

    def do(self, path, **body):
        job = run_job(self.start(path, **body))
        assert job.state == "done", job.error
        # The audit log's head is written on commit, which never comes inside a test.
        assert [fault for fault in matter_faults(self.matter, silent) if "head is missing" not in fault] == []
        return job

    def refusal(self, path, **body):
        answer = self.client.post(API + path, body)
        assert answer.status_code in (400, 409), answer.content
        return answer.text

    def code(self, identifier, value=True):
        body = {"values": {"Responsive": value}, "key": f"{identifier} {value}"}
        answer = self.client.post(f"{API}documents/{identifier}/coding/", body)
        assert answer.status_code < 300, answer.content

    def by_name(self):
        records = exported(self.matter)
        named = {record["name"]: record for record in records}
        assert len(named) == len(records)
        return named


def outcome(job):
    return {name: count for name, count in job.result.items() if count}


def files_holding(folder, words):
    return [path for path in folder.rglob("*") if path.is_file() and words in path.read_bytes()]
