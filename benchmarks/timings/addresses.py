"""A new address for each call to a route: another document, another query, another page of a list."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.utils import timezone

from apps.coding import importing
from apps.documents.models import Document
from apps.ingest.models import Replacement
from apps.matters.invitations import invite
from apps.matters.models import Role, User
from apps.productions.models import Released
from apps.reports.model.models import Inquiry
from apps.workspace.keeping import shelf
from apps.workspace.models import Operation
from benchmarks.firm_preparing import MATTER
from benchmarks.routes import PARAMETER, values_for
from benchmarks.timings.case import Case
from benchmarks.timings.furnishing import LOGGED
from benchmarks.timings.visitor import PARTNER, REVIEWER

Query = dict[str, Any]


class Addresses:
    def __init__(self, case: Case) -> None:
        self.case, self.inputs, self.chance = case, case.inputs, case.chance
        inputs, chance = self.inputs, self.chance
        self._queries: dict[str, Callable[[str], Query]] = {
            r"/search/$": self._search,
            r"/search/expansions/": lambda _: {"q": inputs.proximity()},
            r"/search/(results|sample)/": lambda _: {"q": inputs.query()},
            r"/search/hits/": lambda by: {"q": inputs.query(), "id": case.document(by).identifier},
            r"/concepts/": self._likeness,
            r"/(overview|correspondents|personal-data|privilege-log)/$": self._perhaps_narrowed,
            r"/correspondents/(person|merge|split)/": lambda _: {"address": inputs.address()},
            r"<matter>/difference/": lambda by: {side: case.document(by).identifier for side in ("left", "right")},
            r"<matter>/(documents|decisions|duplicates)/$": self._some_way_down,
            r"<matter>/audit/$": self._log_filter,
            r"/agreement/(comparison|disagreements)/": lambda _: {
                "first": "first",
                "second": chance.choice(["model", "in-force", f"team:{case.matter.teams.earliest('pk').pk}"]),
            },
            r"/coverage/": lambda _: {"review": case.review.pk},
            r"/sample-size/": lambda _: {"margin": chance.choice([0.01, 0.02, 0.05]), "population": case.size},
            r"/redactions/proposals/": lambda _: {"q": inputs.queries.root()},
            r"/rule-bases/<pk>/words/": lambda _: {"prefix": inputs.queries.word()[:2]},
            r"/preparation/preview/": lambda _: {"document": case.document().identifier},
        }

    def varies(self, route: str) -> bool:
        return any(re.search(pattern, route) for pattern in (*self._queries, r"(documents|threads)/<(number|ident)"))

    def of(self, route: str, by: str) -> str:
        document = self._document(route, by)
        given = self._given | {"identifier": document.identifier, "difference:other": self.case.document(by).number}
        values, _ = values_for(route, self.case.matter, given, document=document.number, row="pk")
        query = next((ask(by) for pattern, ask in self._queries.items() if re.search(pattern, route)), {})
        return PARAMETER.sub(lambda found: str(values[found[1]]), route) + "?" * bool(query) + urlencode(query)

    def _document(self, route: str, by: str) -> Document:
        case = self.case
        if "/redactions/" in route:
            return case.papers[0]
        for pattern, among in {"/(native|pages)/": case.papers, "/formatted/": case.formatted}.items():
            if re.search(pattern, route):
                return self.chance.choice(among)
        return case.broken[0] if "/exceptions/" in route else case.document(by)

    @cached_property
    def _given(self) -> dict[str, Any]:
        """Where a kind's oldest row will not do. It makes what a backup leaves out, or what lasts only for a while."""
        case, matter = self.case, self.case.matter
        case.call(f"documents/{case.papers[0].identifier}/redactions/preview/")
        results = case.call("search/exports/", q=case.stretch(3500), format="csv")["id"]
        log = case.call("privilege-log/export/", query=LOGGED)["id"]
        compared = Inquiry.objects.filter(review=case.review, kind=Inquiry.Kind.COMPARISON).earliest("pk")
        replacement, reviewer = Replacement.objects.earliest("pk"), User.objects.get(username=REVIEWER)
        member, volume = matter.memberships.get(user=reviewer).pk, matter.volumes.get(name="VOL002")
        shown = Released.objects.filter(number=case.papers[0].number).latest("release__number")
        return {
            "matter": MATTER,
            **dict.fromkeys(["people:pk", "members:pk", "reviewers:pk"], member),
            **dict.fromkeys(["retries:pk", "brought-back:pk"], replacement.job_id),
            "users:pk": reviewer.pk,
            "welcome:token": invite(
                matter, role=Role.REVIEWER, note="", actor=User.objects.get(username=PARTNER)
            ).split("/")[-2],
            "file": next(shelf.folder().glob("*.tar")).name,
            "operations:pk": Operation.objects.latest("pk").pk,
            "replacements:pk": replacement.pk,
            "exports:pk": results,
            "export:pk": log,
            "propagations:pk": matter.bulk_actions.exclude(propagation=None).earliest("pk").pk,
            "imports:job": matter.jobs.filter(kind=importing.KIND).latest("pk").pk,
            "volumes:pk": volume.pk,
            "pages:counter": volume.first,
            "studies:study": case.review.studies.latest("pk").pk,
            "rounds:number": compared.round,
            "comparison:other": compared.other,
            "clusters:pk": matter.clusterings.earliest("pk").pk,
            "documents:place": shown.place,
            "releases:release": shown.release.number,
        }

    def _search(self, by: str) -> Query:
        sorts = ["", "", "newest", *[f"score{self.case.review.pk}"] * (by == PARTNER)]
        query = "" if self.chance.random() < 0.1 else self.inputs.query()
        return {"q": query, "sort": self.chance.choice(sorts), "families": int(self.chance.random() < 0.3)}

    def _likeness(self, by: str) -> Query:
        """Pages call the text `q`."""
        texts = [dict.fromkeys(["text", "q"], text) for text in (self.inputs.words(), self.inputs.passage())]
        return self.chance.choice([*texts, {"like": self.case.document(by).identifier}])

    def _perhaps_narrowed(self, by: str) -> Query:
        return {"q": self.chance.choice(["", self.inputs.query()])}

    def _some_way_down(self, by: str) -> Query:
        """Pages and the API each ignore the other's parameter."""
        offset = self.chance.choice([0, self.chance.randrange(self.case.size if by == PARTNER else 100)])
        return {"offset": offset, "page": offset // 50 + 1}

    def _log_filter(self, by: str) -> Query:
        today = timezone.localdate()
        filters: list[Query] = [{}, {"kind": "coded"}, {"person": REVIEWER}, {"since": today, "until": today}]
        filters += [{"document": self.case.document(REVIEWER).identifier}, {"before": self.case.size // 20}]
        return self.chance.choice(filters)
