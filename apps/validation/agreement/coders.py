"""Whatever has a call on documents, named by a key such as `reviewer:12`, `team:3` or `model`."""

from dataclasses import dataclass

import numpy as np
from django.db.models import QuerySet

from apps.coding import importing
from apps.coding.models import Level
from apps.matters.errors import Refusal
from apps.matters.models import Job, User
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.validation.agreement.imports import imported_calls
from apps.validation.agreement.readings import counted, readings_of
from apps.validation.agreement.scoring import model_calls
from apps.validation.core.calls import Calls, earliest
from apps.validation.models import Recheck

FIRST, IN_FORCE, MODEL = "first", "in-force", "model"
SECOND_REVIEWS = (Recheck.Kind.SAMPLE, Recheck.Kind.SHARE)


@dataclass(frozen=True)
class Coder:
    key: str
    name: str
    group: str

    @property
    def kind(self) -> str:
        return self.key.partition(":")[0]

    @property
    def pk(self) -> int:
        return int(self.key.partition(":")[2])


def coders_of(review: Review) -> list[Coder]:
    seconds = rechecks_of(review).filter(kind__in=SECOND_REVIEWS).values_list("pk", "queue__name")
    imports = review.matter.jobs.filter(kind=importing.KIND, state=Job.State.DONE).order_by("-pk")
    return [
        Coder(FIRST, "First review", "The review"),
        Coder(IN_FORCE, "Values in force", "The review"),
        Coder(MODEL, "Model", "The review"),
        *(Coder(f"second:{pk}", name, "Second reviews") for pk, name in seconds),
        *(Coder(f"team:{team.pk}", team.name, "Teams") for team in review.matter.teams.all()),
        *(
            Coder(f"import:{pk}", f"{name} (import {place})", "Imports")
            for place, (pk, name) in enumerate(imports.order_by("pk").values_list("pk", "title"), 1)
        ),
        *(Coder(f"reviewer:{user.pk}", full_name(user), "Reviewers") for user in reviewers_of(review)),
    ]


def coder_named(coders: list[Coder], key: str) -> Coder:
    if not (coder := next((coder for coder in coders if coder.key == key), None)):
        raise Refusal(f"This review has no coder {key[:40]!r}.")
    return coder


def calls_of(review: Review, coder: Coder) -> Calls:
    """Within the review's scope."""
    if coder.key == MODEL:
        calls = model_calls(review)
    elif coder.key == IN_FORCE:
        rows = judgments_of(review).rows
        calls = Calls(rows["number"], rows["relevant"], np.zeros(len(rows), np.int64))
    elif coder.kind == "import":
        calls = imported_calls(review, review.matter.jobs.get(pk=coder.pk))
    else:
        calls = earliest(readings_by(review, coder))
    return calls.only(counted(review, calls.numbers))


def readings_by(review: Review, coder: Coder) -> np.ndarray:
    """For the first review, a second review, a team or a reviewer."""
    rows = readings_of(review)
    if coder.key == FIRST:
        return rows.compress(~rows["blind"] & (rows["level"] == Level.FIRST))
    if coder.kind == "second":
        return rows.compress(rows["side_queue"] == Recheck.objects.get(pk=coder.pk).queue_id)
    team = review.matter.teams.filter(pk=coder.pk).exclude(members=None).values_list("members", flat=True)
    return rows.compress(np.isin(rows["author"], list(team) if coder.kind == "team" else [coder.pk]))


def reviewers_of(review: Review) -> list[User]:
    """Those who have read a document in the review's field, whether or not they are still members."""
    authors = np.unique(readings_of(review)["author"]).tolist()
    return sorted(User.objects.filter(pk__in=authors).only("name", "username"), key=lambda user: str(user).casefold())


def rechecks_of(review: Review) -> QuerySet[Recheck]:
    return Recheck.objects.filter(queue__review=review)


def full_name(user: User) -> str:
    return f"{user.name} ({user.username})" if user.name else user.username
