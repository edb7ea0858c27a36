"""The job that takes the demo through a whole case, by the functions that pages call.

Each step does only what is still to do, so the job goes on after an interruption.
"""

from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.workspace.demo import collecting, disclosing, producing, reviewing, searching, validating
from apps.workspace.demo.simulation import Simulation

STEPS = {
    "Loading mailboxes": collecting.load_mailboxes,
    "Sequestering the other side's message": collecting.sequester,
    "Analysing the collection": collecting.analyse,
    "Saving searches": searching.save_searches,
    "Reviewing until recall is certified": reviewing.review_to_the_target,
    "Sampling what was not read": validating.sample_the_rest,
    "Reading a sample again": validating.review_again,
    "Auditing blind": validating.audit,
    "Closing the review": reviewing.close,
    "Reviewing by another protocol": reviewing.review_by_protocol,
    "Counting terms and rules": searching.count_terms_and_rules,
    "Reviewing privilege": producing.review_privilege,
    "Redacting": producing.redact,
    "Producing": producing.produce,
    "Clawing back": producing.claw_back,
    "Releasing documents to a guest": disclosing.release,
    "Comparing protocols": disclosing.study,
    "Writing the disclosure pack": disclosing.pack,
}


def fill_demo(job: Job, progress: Progress) -> None:
    simulation = Simulation(job.matter)
    simulation.finish_jobs()
    for done, (stage, step) in enumerate(STEPS.items()):
        progress(stage, done, len(STEPS))
        step(simulation)
        simulation.finish_jobs()
