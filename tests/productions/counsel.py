"""A supervisor's calls about releases and clawbacks, with each job run to its end."""

from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.workspace.verifying import matter_faults

API, PAGES = "/api/v1/matters/acme/", "/matters/acme/"
ADVICE = (
    "Counsel advises that the zanzibar indemnity clause exposes the company to treble damages. "
    "We should settle before the deposition and stop describing the corrosion as cosmetic."
)


class Counsel:
    def __init__(self, matter, client):
        self.matter, self.client = matter, client

    def get(self, path, **query):
        answer = self.client.get(API + path, query)
        assert answer.status_code == 200, answer.content
        return b"".join(answer.streaming_content) if answer.streaming else answer.json()

    def post(self, path, **body):
        answer = self.client.post(API + path, body)
        assert answer.status_code < 300, answer.content
        self.work()
        return answer.json()

    def refusal(self, path, method="post", **body):
        answer = getattr(self.client, method)(API + path, body)
        assert answer.status_code in (400, 409), answer.status_code
        return answer.text

    def work(self):
        for job in self.matter.jobs.filter(state="waiting").order_by("pk"):
            assert run_job(job).state == "done", job.error

    def faults(self):
        # The audit log's head is written on commit, which never comes inside a test.
        return [fault for fault in matter_faults(self.matter, silent) if "head is missing" not in fault]
