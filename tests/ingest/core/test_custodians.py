import pytest

from apps.ingest.core.custodians import Tree


@pytest.mark.parametrize(
    ("name", "custodians"),
    [
        ("case", {"ann/inbox/1": "ann", "bob/deals/1": "bob", "notes.txt": ""}),
        ("case", {"ann/1.eml": "ann", "bob/1.eml": "bob"}),
        ("case", {"ann/2023/inbox/1": "ann", "bob/2023/inbox/1": "bob"}),
        ("case", {"ann/deals/1": "ann", "ann/travel/1": "ann"}),
        ("case.tar.gz", {"./maildir/ann/deals/1": "ann", "./maildir/bob/deals/1": "bob"}),
        ("case.zip", {"case/ann/1.eml": "ann", "case/bob/1.eml": "bob", "__MACOSX/case/ann/._1.eml": "ann"}),
        ("x.zip", {"Spring 2024/ann/Inbox/1": "ann", "Spring 2024/bob/Sent Items/1": "bob", "README": ""}),
        ("ann", {"inbox/1": "ann", "deals/1": "ann", "loose.eml": "ann"}),
        ("ann.zip", {"Inbox/1": "ann", "Sent Items/1": "ann"}),
        ("x.zip", {"ann/Maildir/cur/1": "ann", "ann/Maildir/new/2": "ann"}),
        ("inbox", {"1": "", "2": ""}),
        ("memos", {"1.txt": "", "2.txt": ""}),
    ],
)
def test_the_custodian_is_the_first_folder_that_can_be_a_person(name, custodians):
    tree = Tree(name)
    for path in custodians:
        tree.see(path)
    assert {path: tree.custodian_of(path) for path in custodians} == custodians
