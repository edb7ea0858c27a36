from uuid import uuid4


class Desk:
    """One person's calls to one review's API."""

    def __init__(self, client, review):
        self.client = client
        self.matter_url = f"/api/v1/matters/{review.matter.slug}/"
        self.url = f"{self.matter_url}reviews/{review.pk}/"

    def post(self, path, status=204, **body):
        answer = self.client.post(self.url + path, body)
        assert answer.status_code == status, answer.content
        return answer.json() if answer.content else None

    def get(self, path=""):
        answer = self.client.get(self.url + path)
        assert answer.status_code == 200, answer.content
        return answer.json()

    def next(self, count=10, **body):
        return [document["id"] for document in self.post("next/", 200, count=count, **body)["documents"]]

    def decide(self, document, relevant=True, status=201, **body):
        return self.post(
            "decisions/", status, **{"document": document, "relevant": relevant, "key": uuid4().hex, **body}
        )

    def coding(self, document):
        return self.client.get(f"{self.matter_url}documents/{document}/coding/").json()
