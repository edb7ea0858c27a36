import re
from collections import Counter

import pytest

from apps.matters.errors import Refusal
from apps.matters.matters import create_matter
from apps.workspace.core.invented_mail import invented_mail
from apps.workspace.demo.starting import make_demo


@pytest.fixture(scope="module")
def mail():
    return invented_mail()


def test_the_seed_decides_the_mail():
    assert invented_mail(200) == invented_mail(200) != invented_mail(200, seed=2)
    assert len(invented_mail(200)) == 200


def test_the_mail_is_varied_and_plainly_invented(mail):
    assert len({message.text for message in mail}) > 0.99 * len(mail)
    assert len({message.sender for message in mail}) > 40
    for message in mail:
        written = " ".join(message.row().values())
        assert "Synthetic" in written
        assert not re.search(r"[{}|]|%s", written)
        assert {domain.rpartition(".")[2] for domain in re.findall(r"@([-.\w]+)", written)} == {"example"}


def test_the_requests_keyword_neither_finds_all_nor_only_what_is_responsive(mail):
    counts = Counter((message.responsive, "Kestrel" in message.subject + message.text) for message in mail)
    assert counts[True, True] + counts[True, False] == 0.08 * len(mail)
    assert min(counts[True, False], counts[False, True]) > counts[True, True] > 0
    assert {message.responsive for message in mail if message.privileged} == {True, False}


def test_a_real_matter_named_demo_is_left_alone(db):
    matter = create_matter(name="Demo")
    with pytest.raises(Refusal, match="without --demo"):
        make_demo()
    assert not matter.loads.exists()
