"""Making, changing and deleting rule bases."""

from typing import Any

from django.db import IntegrityError
from django.shortcuts import get_object_or_404

from apps.documents.numbers import numbers_issued
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job, run_job
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.search.models import RuleBase
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.coded import check_field
from apps.search.terms.queries import pinned

JOB = "rule-base"
RANKING = "rules"
MOST_RULES = 200
LIGHTEST, HEAVIEST = 0.001, 1000
QUICK = 2_000_000  # Rules times documents. Up to this, the count is made at once, without waiting for a worker.


def access_base(matter: Matter, pk: int) -> RuleBase:
    return get_object_or_404(matter.rule_bases.select_related("job", "field"), pk=pk)


def save_base(base: RuleBase, *, version: int | None = None, actor: User | None, **changes: Any) -> RuleBase:
    """`base` may be new. With `version`, the one that the actor saw, a later one is not overwritten unseen."""
    matter, seen = base.matter, base.version if version is None else version
    for name, value in changes.items():
        setattr(base, name, value)
    searcher = Searcher(matter, supervises=True)
    _check(base, searcher)
    base.scope = pinned(searcher, base.scope)
    base.rules = [rule | {"query": pinned(searcher, rule["query"])} for rule in base.rules]
    try:
        with writing(matter, actor) as write:
            if base.pk and not matter.rule_bases.filter(pk=base.pk, version=seen).exists():
                raise Conflict("This rule base was changed meanwhile.")
            base.version, base.assessment, base.counted_at = seen + 1, None, None
            base.save()
            definition = {name: getattr(base, name) for name in ("name", "method", "scope", "rules", "version")}
            write.audit("rule_base.saved", rule_base=base.pk, threshold=base.threshold, **definition)
            _start_count(write, base)
    except IntegrityError as error:
        raise Refusal(f"There is already a rule base named {base}.") from error
    return _counted_if_quick(base)


def add_rule(base: RuleBase, query: str, *, weight: float, actor: User | None) -> RuleBase:
    query = pinned(Searcher(base.matter, supervises=True), query)
    if any(rule["query"] == query for rule in base.rules):
        raise Refusal(f"{base} already has the rule {query}.")
    return save_base(base, rules=[*base.rules, {"query": query, "weight": weight}], actor=actor)


def count_again(base: RuleBase, *, actor: User | None) -> RuleBase:
    with writing(base.matter, actor) as write:
        _start_count(write, base)
    return _counted_if_quick(base)


def delete_base(base: RuleBase, *, actor: User | None) -> None:
    with writing(base.matter, actor) as write:
        if review := base.matter.reviews.filter(order=RANKING, order_argument=str(base.pk)).first():
            raise Refusal(f"{review} is served in the order of {base}. Choose another order in its settings first.")
        write.audit("rule_base.deleted", rule_base=base.pk, name=base.name)
        base.delete()


def _check(base: RuleBase, searcher: Searcher) -> None:
    if len(base.rules) > MOST_RULES:
        raise Refusal(f"A rule base may have up to {MOST_RULES} rules.")
    if not abs(base.threshold) <= HEAVIEST * MOST_RULES:
        raise Refusal(f"The threshold is a number up to {HEAVIEST * MOST_RULES:,}.")
    check_field(base.matter, base.field)
    queries = {"The scope": base.scope}
    for number, rule in enumerate(base.rules, 1):
        if not LIGHTEST <= abs(rule["weight"]) <= HEAVIEST:
            raise Refusal(f"Rule {number}: points are from {LIGHTEST} to {HEAVIEST:,}.")
        queries[f"Rule {number}"] = rule["query"]
    for where, query in queries.items():
        try:
            searcher.read(query)
        except BadQuery as error:
            raise Refusal(f"{where} has a mistake. {error}") from error


def _is_quick(base: RuleBase) -> bool:
    return (len(base.rules) + 1) * numbers_issued(base.matter) <= QUICK


def _start_count(write: Write, base: RuleBase) -> None:
    base.job = create_job(write, JOB, title=f"Rule base: {base}", arguments={}, send=not _is_quick(base))
    base.save(update_fields=["job"])


def _counted_if_quick(base: RuleBase) -> RuleBase:
    if base.job and _is_quick(base):
        run_job(base.job, wait=False)
    return access_base(base.matter, base.pk)
