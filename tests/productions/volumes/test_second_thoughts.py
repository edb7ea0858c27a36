"""Privilege that is noticed late, or that shows outside the document which has it."""

import pytest
from django.urls import reverse

from apps.coding.models import Field
from apps.documents.models import Document
from apps.matters.access import access_matter
from apps.matters.errors import Conflict
from apps.productions.checks.checking import check
from apps.productions.checks.planning import plan
from apps.productions.core.loadfiles import MANIFEST
from apps.productions.redaction.changing import finish_redacting, redact_found, remove_redactions
from apps.productions.redaction.preparing import prepare
from apps.productions.volumes import late_claims
from apps.productions.volumes.packing import open_file, zip_of
from tests.productions.cases import Case
from tests.productions.counsel import ADVICE, Counsel


@pytest.fixture
def case(matter, supervisor):
    return Case(matter, supervisor)


def test_a_final_volume_stays_in_once_its_text_is_claimed_anywhere(case, stage, api_as):
    case.add("advice", ADVICE)
    case.add("forward", f"The picnic is off.\n\n{ADVICE}")
    case.settle()
    volume = stage("picnic", override="", final=True)

    prepare(case["forward"])
    access = access_matter(case.supervisor, "acme")
    boxes = redact_found(access, case["forward"], "Attorney-client", query="zanzibar")
    with pytest.raises(Conflict, match="Claw them back"):
        zip_of(volume, actor=None)
    remove_redactions(access, case["forward"], [box.pk for box in boxes])

    case.code("advice", Privilege="Withhold")
    Field.objects.filter(name="Privilege").update(name="Old", retired=True)
    with pytest.raises(Conflict, match="as in advice"):
        zip_of(volume, actor=None)
    Field.objects.filter(name="Old").update(retired=False)
    counsel = Counsel(case.matter, api_as(case.supervisor))
    counsel.post("clawbacks/", documents=["advice"], reason="It is advice.")
    counsel.post("clawbacks/1/confirm/", treatments={"advice": "withhold"}, others="leave", basis=["Work product"])
    assert next(zip_of(volume, actor=None)).startswith(b"PK")


def test_a_withheld_attachments_name_blocks_its_family_and_thread(case):
    said = "Here it is.\n\n <<Plea.doc>>"
    case.add("cover", said, subject="Papers", metadata={"Message-ID": "<1@acme>"})
    case.add("plea", ADVICE, under="cover", kind="text", subject="")
    case.add("reply", f"Thanks.\n\nBo wrote:\n> {said}", subject="Re: Papers", metadata={"In-Reply-To": "<1@acme>"})
    case.add("stranger", "My own plea.doc is another file.")
    case.add("sent", subject="Why we should settle")
    case.add("why", "Nobody would believe our witnesses.", under="sent", kind="text", subject="")
    for identifier, name in (("plea", "Plea.doc"), ("why", "Why_we_should_settle.docx")):
        Document.objects.filter(identifier=identifier).update(name=name)
        case.code(identifier, Privilege="Withhold")
    case.settle()
    [finding] = check(case.matter, plan(case.matter, case.of()))
    assert (finding.rule, case.named(finding.documents)) == ("names-withheld", "cover reply sent")


def test_a_redacted_word_blocks_the_attachment_that_is_named_after_it(case):
    case.add("cover", "We will buy Zebulon soon.")
    case.add("model", "Sums", under="cover", kind="text", subject="")
    Document.objects.filter(identifier="model").update(name="Zebulon_model.txt")
    case.settle()
    prepare(case["cover"])
    access = access_matter(case.supervisor, "acme")
    redact_found(access, case["cover"], "Attorney-client", query="zebulon")
    finish_redacting(access, case["cover"])
    [finding] = check(case.matter, plan(case.matter, case.of()))
    assert (finding.rule, case.named(finding.documents)) == ("carrier", "model")


def test_a_large_volume_leaves_only_after_a_job_has_passed_it_against_every_claim(case, stage, monkeypatch, pages_as):
    monkeypatch.setattr(late_claims, "AT_ONCE", 0)
    case.add("advice", ADVICE)
    case.add("other", "Counsel thinks that the lease of the warehouse in Duluth cannot be broken.")
    case.add("forward", f"The picnic is off.\n\n{ADVICE}")
    case.settle()
    volume, counsel = stage("picnic", override="", final=True), Counsel(case.matter, None)

    def is_compared_first():
        for _ in range(2):
            with pytest.raises(Conflict, match="is comparing their texts"):
                zip_of(volume, actor=None)
        assert case.matter.jobs.filter(state="waiting").count() == 1
        assert "<progress" in pages_as(case.supervisor).get(reverse("volume", args=["acme", volume.pk])).text
        counsel.work()

    case.code("other", Privilege="Withhold")
    is_compared_first()
    open_file(volume, MANIFEST, actor=None).close()
    case.code("advice", Privilege="Withhold")
    is_compared_first()
    with pytest.raises(Conflict, match="as in advice"):
        zip_of(volume, actor=None)
    case.code("advice", Privilege="None", Basis=[])
    is_compared_first()
    assert next(zip_of(volume, actor=None)).startswith(b"PK")
