"""The demo's saved searches, highlight lists, term report and rule base."""

from apps.search.highlights.lists import save_list
from apps.search.models import RuleBase
from apps.search.rules.bases import save_base
from apps.search.saved.saving import save_search
from apps.search.terms.reports import list_given, start_report
from apps.workspace.demo.reviewing import FINISHED, TRAINING, review_of
from apps.workspace.demo.simulation import Simulation

SEARCHES = {
    FINISHED.scope: "date:>=2023-08-01",
    TRAINING.scope: "date:2023 AND (valve OR test* OR lot OR supplier OR Drossel OR DX-40 OR chamber OR seat)",
    "Mail with outside counsel": "domain:harrow-finch-law.example",
    "Loss of cooling": "(warm OR spoil* OR reject*) w/15 (load* OR cargo OR trailer*)",
}
LAWYERS = "Amsel\nLorenzo Paz\nHarrow w/2 Finch"
TERMS = "Kestrel\nBellwether w/25 (claim* OR complain* OR demand)\nLantern\nspoil* OR warm\nretrofit* OR recall*\n"
TERMS += "warranty w/5 (reserve OR claim*)\nreefer*\nfail*"
RULES = {"Heron": -1, "Lantern": 1, "(warm OR spoil* OR reject*) AND trailer*": 1, "accrual AND K-series": 1}


def save_searches(simulation: Simulation) -> None:
    matter = simulation.matter
    for name, query in SEARCHES.items():
        if not matter.saved_searches.filter(name=name).exists():
            save_search(simulation.access, name=name, query=query, families=True)
    if not matter.highlight_lists.filter(name="Lawyers").exists():
        save_list(matter, name="Lawyers", colour="purple", terms=LAWYERS, actor=simulation.supervisor)


def count_terms_and_rules(simulation: Simulation) -> None:
    matter, actor, field = simulation.matter, simulation.supervisor, review_of(simulation, FINISHED).field
    if not matter.term_reports.filter(name=(name := "Bellwether's proposed terms")).exists():
        start_report(matter, list_given(TERMS), name=name, field=field, actor=actor)
    if not matter.rule_bases.filter(name=(name := "Request 7 by rules")).exists():
        rules = [{"query": query, "weight": weight} for query, weight in RULES.items()]
        save_base(RuleBase(matter=matter), name=name, field=field, rules=rules, actor=actor)
