"""What the demo's finished review found goes out: privilege, redactions, two volumes and a clawback."""

import shutil

from apps.matters.progress import silent
from apps.modeling.suggestions.training import suggest_again
from apps.productions.clawback.recalling import begin_clawback, confirm_clawback
from apps.productions.core.screen_entries import STARTER_TERMS
from apps.productions.core.specification import Specification
from apps.productions.models import Volume
from apps.productions.privilege import deciding, samples
from apps.productions.privilege.lists import read_lists, save_screen
from apps.productions.privilege.queues import Stamp, access_queue
from apps.productions.privilege.serving import serve
from apps.productions.redaction import changing
from apps.productions.redaction.preparing import prepare
from apps.productions.redaction.reasons import PERSONAL
from apps.productions.redaction.workings import markup_of
from apps.productions.volumes.downloads import download_volume
from apps.productions.volumes.specifications import save_specification
from apps.productions.volumes.staging import finalise_volume, stage_volume
from apps.search.bulk import applying, previewing
from apps.workspace.core.invented_mail import people
from apps.workspace.demo.reviewing import FINISHED
from apps.workspace.demo.simulation import AT_ONCE, Simulation

RESPONSIVE = f'"{FINISHED.field}":yes'
SET_PHRASES = "This synthetic mail is made of set phrases, so unrelated messages share sentences with withheld ones."
RECIPIENT = "Counsel for Bellwether Foods"


def review_privilege(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    if not matter.privilege_screens.exists():
        lawyers = [str(person) for person in people() if person.team in ("counsel", "firm")]
        typed = {"attorneys": "\n".join(lawyers), "terms": "\n".join(STARTER_TERMS)}
        typed["firms"] = "Harrow & Finch LLP, harrow-finch-law.example"
        save_screen(matter, read_lists(typed, {}).entries, actor=actor)
    if not (sample := matter.privilege_samples.filter(created_by=actor).first()):
        suggest_again(matter, silent)
        _clear(simulation, f"hits:{RESPONSIVE}")
        sample = samples.begin_sample(matter, size=20, query=RESPONSIVE, actor=actor)
    if not sample.closed_at:
        _clear(simulation, f"sample:{sample.serial}")
        samples.close_sample(sample, actor=actor)


def redact(simulation: Simulation) -> None:
    for mark in ("advice", "personal"):
        document, words = simulation.message(mark)
        if (markup := markup_of(document)) and markup.finished:
            continue
        prepare(document)
        if mark == "advice":
            changing.redact_found(simulation.access, document, "Attorney-client", query=f'"{words}"')
        else:
            changing.redact_found(simulation.access, document, PERSONAL, find="personal")
        changing.clear_metadata(simulation.access, document, ["subject", "sender", "to"])
        changing.finish_redacting(simulation.access, document)


def produce(simulation: Simulation) -> None:
    """The message that is to be clawed back goes in a second volume, since a clawback blocks its volume's download."""
    matter, actor = simulation.matter, simulation.supervisor
    _designate(simulation)
    if not matter.specifications.exists():
        save_specification(matter, "As agreed with Bellwether", Specification(), actor=actor)
    late = f"id:{simulation.message('overlooked')[0].identifier}"
    first = f"{RESPONSIVE} AND NOT {late}"
    if not shutil.which("tesseract"):  # Redacted pages cannot go out without it.
        first += "".join(f" AND NOT id:{simulation.message(mark)[0].identifier}" for mark in ("advice", "personal"))
    for query in (first, late):
        theirs = matter.volumes.filter(created_by=actor, query=query)
        if not theirs.exists():
            stage_volume(matter, query=query, prefix="OCS", override=SET_PHRASES, actor=actor)
            simulation.finish_jobs()
        for volume in theirs.filter(state=Volume.State.STAGED):
            finalise_volume(volume, recipient=RECIPIENT, actor=actor)
        for volume in theirs.filter(state=Volume.State.FINAL, left_at=None, blocked_by=""):
            for _ in download_volume(simulation.access, volume):  # Or the home page would keep asking for this.
                pass


def claw_back(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    document, _ = simulation.message("overlooked")
    if not (theirs := matter.clawbacks.filter(created_by=actor)).exists():
        reason = "It passes on counsel's advice, naming her only by an initial."
        begin_clawback(matter, documents=document.identifier, reason=reason, actor=actor)
        simulation.finish_jobs()
    for clawback in theirs.filter(confirmed_at=None, cancelled_at=None):
        withheld = {document.number: "withhold"}
        confirm_clawback(clawback, withheld, others="leave", basis=["Attorney-client"], actor=actor)


def _clear(simulation: Simulation, name: str) -> None:
    queue = access_queue(simulation.access, name)
    while served := serve(queue, count=AT_ONCE).documents:
        for each in served:
            values, stamp = simulation.answer(each.document).privilege, Stamp(*map(int, each.stamp.split(".")))
            key = f"demo-{each.document.number}-{stamp.ledger}"
            deciding.decide(queue, each.document, values.get("Privilege", "None"), values=values, stamp=stamp, key=key)


def _designate(simulation: Simulation) -> None:
    matter, actor = simulation.matter, simulation.supervisor
    if not matter.bulk_actions.filter(created_by=actor).exists():
        found = previewing.found_by(matter, f"{RESPONSIVE} AND (reserve OR accrual)", families=True)
        previewing.preview(matter, found, {"Confidentiality": "Confidential"}, train=False, actor=actor)
        simulation.finish_jobs()
    applying.start(matter.bulk_actions.get(created_by=actor), actor=actor)
    simulation.finish_jobs()
