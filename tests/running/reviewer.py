from functools import cache

from apps.workspace.core.invented_mail import invented_mail
from benchmarks.site import wait_until


@cache
def truth():
    return {message.id: message.responsive for message in invented_mail()}


class Reviewer:
    """Codes the demo's review through the API, always rightly, and remembers what the server acknowledged."""

    def __init__(self, site, name, matter="demo"):
        site.add_user(name, matter)
        self.api = site.api(name, matter)
        [review] = self.api.get("reviews/").json()["results"]
        self.review = f"reviews/{review['id']}/"
        self.truth = truth()
        self.acknowledged = []
        self.unanswered = None

    def code(self, count=1):
        """As the review screen does, it first sends again a decision that got no answer."""
        for _ in range(count):
            document = self.unanswered = self.unanswered or self.next()[0]
            decision = {"document": document, "relevant": self.truth[document], "key": document}
            self.api.post(self.review + "decisions/", json=decision).raise_for_status()
            self.acknowledged.append(document)
            self.unanswered = None

    def next(self, count=1):
        return self.api.post(self.review + "next/", json={"count": count}).raise_for_status().json()["order"]

    def stored(self):
        saves = self.api.get("decisions/", params={"limit": 1000}).json()["results"]
        return [save["document"] for save in reversed(saves)]

    def status(self):
        return self.api.get(self.review).raise_for_status().json()

    def model_is_current(self):
        status = self.status()
        return status["rounds"] > 0 and status["trained_on"] == status["coded"]

    def wait_for_model(self):
        wait_until(self.model_is_current, "the ranking to reflect every decision", every=0.2)
