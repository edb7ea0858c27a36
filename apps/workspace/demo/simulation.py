"""The demo's simulated people. They know the story's answers, and the first-level readers among them sometimes err."""

from collections.abc import Collection
from dataclasses import dataclass
from random import Random
from typing import Any

from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.accounts import create_user, find_user
from apps.matters.errors import Refusal
from apps.matters.jobs import retry_job, run_job
from apps.matters.members import set_role
from apps.matters.models import Job, Matter, Role, User
from apps.modeling.models import Review
from apps.queues.models import Queue, SideQueue
from apps.queues.reviewing import decide
from apps.queues.serving import serve
from apps.workspace.core.invented_files import messages
from apps.workspace.core.invented_mail import invented_mail

WITHHOLD = {"Privilege": "Withhold", "Basis": ["Attorney-client"]}
REDACT = {"Privilege": "Redact", "Basis": ["Attorney-client"]}
# A first-level reader's chance of missing a relevant document, and by topic that of taking another for relevant.
MISSES, FALSE_ALARMS = 0.1, {"bellwether-account": 0.03}
AT_ONCE = 25


@dataclass(frozen=True)
class Answer:
    topic: str
    privilege: dict[str, Any]  # As the simulated people see it, which may be wrong.


class Simulation:
    def __init__(self, matter: Matter) -> None:
        self.matter = matter
        self.supervisor = self._member("supervisor", Role.SUPERVISOR)
        self.reviewers = [self._member(f"reviewer {letter}", Role.REVIEWER) for letter in "ABC"]
        self.second_reviewer = self._member("second reviewer", Role.REVIEWER)
        self.auditor = self._member("auditor", Role.REVIEWER)
        self.guest = self._member("opposing counsel", Role.GUEST)
        self.access = Access(matter, self.supervisor, Role.SUPERVISOR)
        self._answers = {each.id: Answer(each.topic, WITHHOLD if each.privileged else {}) for each in invented_mail()}
        for told in messages():
            answer = Answer(told["topic"], REDACT if "advice" in told else {})
            self._answers |= dict.fromkeys([told["subject"], *told.get("files", ())], answer)

    def answer(self, document: Document) -> Answer:
        """Of a document that someone else has loaded meanwhile, they know nothing."""
        keys = (document.identifier, document.name, document.subject)
        return next((self._answers[key] for key in keys if key in self._answers), Answer("", {}))

    def message(self, mark: str) -> tuple[Document, Any]:
        """The one in the mailboxes that the story marks so, and the mark's value."""
        [told] = [told for told in messages() if mark in told]
        return Document.objects.of(self.matter).filter(subject=told["subject"]).earliest("number"), told[mark]

    def read(self, review: Review, topics: Collection[str], user: User, queue: str = Queue.RANKED) -> int:
        """Codes the next few documents in one of the review's own queues, and says how many."""
        served = serve(review, user, count=AT_ONCE, queue=queue).documents
        for each in served:
            self._code(review, topics, user, each.document, None)
        return len(served)

    def read_all(self, review: Review, topics: Collection[str], user: User, side: SideQueue) -> None:
        while served := serve(review, user, count=AT_ONCE, queue=side.key).documents:
            for each in served:
                self._code(review, topics, user, each.document, side)

    def finish_jobs(self) -> None:
        """Those that the supervisor has started. Another worker may be at one already."""
        theirs = self.matter.jobs.filter(created_by=self.supervisor).order_by("pk")
        while job := theirs.exclude(state=Job.State.DONE).first():
            if job.state == Job.State.FAILED:
                retry_job(job, actor=self.supervisor, send=False)
            if run_job(job).state == Job.State.FAILED:
                raise Refusal(f"{job.title}: {job.error}")

    def _code(
        self, review: Review, topics: Collection[str], user: User, document: Document, side: SideQueue | None
    ) -> None:
        answer = self.answer(document)
        relevant = answer.topic in topics
        if user in self.reviewers:
            chance = MISSES if relevant else FALSE_ALARMS.get(answer.topic, 0)
            relevant ^= Random(f"{user.username} {document.identifier}").random() < chance
        values = {"Privilege": "None"} | answer.privilege if relevant and not side else {}
        decide(review, document, user, relevant=relevant, values=values, key=f"demo-{document.number}", side=side)

    def _member(self, title: str, role: Role) -> User:
        """They have no password and no token, so nobody can act as them."""
        username = f"simulated-{title.lower().replace(' ', '-')}"
        user = find_user(username) or create_user(username, name=f"Simulated {title}")
        if not self.matter.memberships.filter(user=user).exists():
            set_role(self.matter, user, role, actor=None)
        return user
