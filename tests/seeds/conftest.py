import pytest

from apps.documents.adding import NewDocument, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.matters.matters import create_matter
from apps.matters.members import set_role
from apps.matters.models import Role
from apps.matters.progress import silent
from apps.matters.writes import writing


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


@pytest.fixture
def other(supervisor):
    """Another matter of the supervisor's, with mail. Nothing in it is about a pipeline."""
    other = create_matter(name="Zenith")
    set_role(other, supervisor, Role.SUPERVISOR, actor=None)
    mail = {
        "weld": ("weld seam cracked says lee, lot 4471", "ann.lee@zenith.example"),
        "soup": ("lunch soup", "bo@b.x"),
    }
    contents = [
        Content(kind="email", identifier=f"z{name}{n}", subject=name, text=text, sender=sender)
        for name, (text, sender) in mail.items()
        for n in range(6)
    ]
    with writing(other, None) as write:
        add_documents(write, [NewDocument(content) for content in contents])
    build_derived(other, silent, "update")
    return other
