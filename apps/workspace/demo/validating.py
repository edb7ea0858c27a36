"""The checks on the demo's finished review: samples, a second review and a blind audit."""

from apps.validation.agreement.coders import FIRST, rechecks_of
from apps.validation.agreement.comparisons import compare
from apps.validation.agreement.rechecks import adjudicate
from apps.validation.agreement.second_reviews import send_sample
from apps.validation.agreement.teams import save_team
from apps.validation.audits import answers, auditing
from apps.validation.models import BlindAudit, Recheck, Sample
from apps.workspace.demo.reviewing import FINISHED, review_of, take_sample
from apps.workspace.demo.simulation import Simulation

AUDIT = {"relevant": 40, "not_relevant": 80, "unread": 60}


def sample_the_rest(simulation: Simulation) -> None:
    take_sample(simulation, FINISHED, Sample.Kind.ELUSION, 100)
    take_sample(simulation, FINISHED, Sample.Kind.CULLED, 40)


def review_again(simulation: Simulation) -> None:
    review, actor = review_of(simulation, FINISHED), simulation.supervisor
    if not review.matter.teams.filter(name=(name := "Simulated first level")).exists():
        save_team(review.matter, None, name=name, members=[each.username for each in simulation.reviewers], actor=actor)
    second = rechecks_of(review).filter(kind=Recheck.Kind.SAMPLE).last()
    second = second or send_sample(review, size=60, to=f"reviewer:{simulation.second_reviewer.pk}", actor=actor)
    simulation.read_all(review, FINISHED.topics, simulation.second_reviewer, second.queue)
    key = f"second:{second.pk}"
    ruling = rechecks_of(review).filter(kind=Recheck.Kind.ADJUDICATION).last()
    if not ruling and len(compare(review, actor, first=FIRST, second=key).disagreements):
        ruling = adjudicate(review, first=FIRST, second=key, actor=actor)
    if ruling:
        simulation.read_all(review, FINISHED.topics, actor, ruling.queue)


def audit(simulation: Simulation) -> None:
    review, actor = review_of(simulation, FINISHED), simulation.supervisor
    drawn = review.blind_audits.first()
    drawn = drawn or auditing.draw_audit(review, auditors=[simulation.auditor], sizes=AUDIT, actor=actor)
    if drawn.state == BlindAudit.State.CODING:
        simulation.read_all(review, FINISHED.topics, simulation.auditor, drawn.queue)
        auditing.finish_audit(drawn, actor=actor)
    if answers.disagreements(drawn) and drawn.results.count() == 1:
        if answers.left_to_adjudicate(drawn):
            auditing.send_to_adjudication(drawn, actor=actor)
            assert drawn.adjudication
            simulation.read_all(review, FINISHED.topics, actor, drawn.adjudication)
        auditing.finish_adjudication(drawn, actor=actor)
