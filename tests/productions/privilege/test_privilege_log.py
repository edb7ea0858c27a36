import io
from zipfile import ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile
from pyroaring import BitMap
from python_calamine import CalamineWorkbook

from apps.documents.models import Document
from apps.documents.sets import store_set
from apps.productions.models import Markup, PrivilegeLogEntry
from apps.productions.privilege.checking import privilege_faults
from apps.productions.privilege.log import logged

WITHHOLD = {"Privilege": "Withhold", "Basis": ["Attorney-client"], "Notes": "SECRETNOTE"}
HOSTILE = "<script>alert(1)</script>"


def exported(case):
    content = b"".join(case.post("privilege-log/export/", 200).streaming_content)
    heading, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    with ZipFile(io.BytesIO(content)) as book:
        return [dict(zip(heading, row, strict=True)) for row in rows], b"".join(map(book.read, book.namelist()))


def test_the_log_holds_no_word_of_a_document_until_that_very_text_is_approved(case, matter):
    for name in ("header", "file", "stray"):
        case.code(name, WITHHOLD)
    case.code("firm", WITHHOLD | {"Privilege": "Redact"})
    marks = {"count": 1, "privileged": True, "passages": ["copied to Kim Wu"]}
    Markup.objects.create(document=case["firm"], matter=matter, number=case["firm"].number, **marks)
    assert case.names(logged(matter)) == {"header", "file", "firm", "claimed"}

    (header, file, firm, _), every_byte = exported(case)
    assert b"SECRET" not in every_byte
    assert b"Kim" not in every_byte
    assert (header["Log ID"], header["Author"]) == ("PRIV000001", "Jane Q. Doe <jd@acme.com>*")
    assert header["Description"] == "E-mail from counsel, requesting, giving or reflecting legal advice."
    assert (file["Attached to"], file["Type"], file["Treatment"]) == ("PRIV000001", "Spreadsheet", "Withheld")
    assert (firm["To"], firm["Cc"], firm["Treatment"]) == ("pat@mail.halemarsh.com†", "[redacted]", "Redacted")

    case.post("privilege-log/subjects/", 409, subjects={"header": "=SECRET"})
    case.post("privilege-log/subjects/", 400, subjects={"plain": ""})
    case.post("privilege-log/subjects/", 204, subjects={"header": "=SECRETSUBJECT", "file": "SECRETNAME.xlsx"})
    case.post("privilege-log/descriptions/", 204, query="type:email", description="Advice on a lease.")
    case.post("privilege-log/descriptions/", 204, documents=["firm"], description="")
    Document.objects.filter(identifier="file").update(name="SECRETOTHER.xlsx")
    case.code("quoted", WITHHOLD)
    rows, every_byte = exported(case)
    assert [row["Subject or file name"] for row in rows] == ["=SECRETSUBJECT", "", "", "", ""]
    assert [row["Description"] == "Advice on a lease." for row in rows] == [True, False, False, True, False]
    assert (rows[2], rows[4]["Log ID"], every_byte.count(b"SECRET")) == (firm, "PRIV000005", 1)
    assert b"<f>" not in every_byte
    case.post("privilege-log/subjects/withdraw/", 204, documents=["header"])
    assert b"SECRET" not in exported(case)[1]

    assert matter.audit_entries.filter(event="privilege_log.exported").count() == 3
    assert not list(privilege_faults(matter))
    PrivilegeLogEntry.objects.filter(serial=1).update(subject="=SECRETSUBJECT")
    assert "a subject that nobody approved" in next(privilege_faults(matter))


def test_a_subject_enters_the_log_without_the_words_that_are_redacted_in_its_document(case, matter):
    def offered():
        return [each["own_subject"] for each in case.get("privilege-log/?q=privilege:redact")["results"]]

    case.code("firm", WITHHOLD | {"Privilege": "Redact"})
    Document.objects.filter(identifier="firm").update(subject="Wombat repairs")
    case.post("privilege-log/subjects/", 204, subjects={"firm": "Wombat repairs"})
    marks = {"count": 1, "privileged": True, "passages": ["the wombat settlement"]}
    Markup.objects.create(document=case["firm"], matter=matter, number=case["firm"].number, **marks)
    assert b"Wombat" not in exported(case)[1]
    assert offered() == ["[Redacted] repairs"]

    case.post("privilege-log/subjects/", 409, subjects={"firm": "Wombat repairs"})
    case.post("privilege-log/subjects/", 204, subjects={"firm": "[Redacted] repairs"})
    assert "[Redacted] repairs" in [row["Subject or file name"] for row in exported(case)[0]]
    assert not list(privilege_faults(matter))

    Markup.objects.update(released=["wombat"])
    assert offered() == ["Wombat repairs"]


def test_the_reconciliation_names_each_document_that_does_not_tally_and_pages_show_it(case, matter, pages_as, reviewer):
    assert not case.get("privilege-log/reconciliation/")["mismatches"]
    exported(case)
    case.code("claimed", {"Privilege": "None"})
    forms = {"images": ["stray", "term"], "withheld": ["file", "header"]}
    sets = {f"{form}_id": store_set(matter, BitMap(case[n].number for n in names)) for form, names in forms.items()}
    volume = matter.volumes.create(name="VOL001", state="final", prefix="ABC", padding=4, **sets)
    volume.documents.create(number=case["stray"].number, form="images", first=7, pages=2)
    case.code("stray", WITHHOLD)
    case.code("header", WITHHOLD)
    case.code("term", WITHHOLD | {"Privilege": "Redact"})
    named = case.get("privilege-log/reconciliation/documents/")["results"]
    assert [(each["document"], each["mismatch"]) for each in named] == [
        *(("stray", "produced"), ("term", "unredacted"), ("file", "unlogged")),
        *(("term", "undrawn"), ("claimed", "dropped")),
    ]
    counts = [(each["withheld"], each["redacted"]) for each in case.get("privilege-log/reconciliation/")["counts"]]
    assert counts == [(2, 1), (0, 0), (2, 1), (1, 0), (0, 0), (1, 1), (0, 0)]
    assert case.get("privilege-log/?q=id:stray")["results"][0]["bates"] == "ABC0007 to ABC0008"

    Document.objects.update(subject=HOSTILE, sender=f"{HOSTILE} <a@b.com>")
    sam, rae, root = pages_as(case.supervisor), pages_as(reviewer), "/matters/acme/"
    file = SimpleUploadedFile("list.csv", b"Name;Email\r\nKim Wu;kw@acme.com")
    lists = {"version": 1, "attorneys": "Jane Doe", "attorneys_file": file, "terms": f'"{HOSTILE}"'}
    assert "Kim Wu &lt;kw@acme.com&gt;" in sam.post(root + "privilege/screen/edit/", lists, follow=True).text
    sam.post(root + "privilege-log/edit/", {"one": "0", "description-0": HOSTILE, "pick": "5"})
    assert list(matter.log_entries.exclude(description="").values_list("number", flat=True)) == [0]
    paths = ["privilege/", "privilege/screen/", "privilege/screen/edit/?from=1", "privilege/review/"]
    for path in [*paths, "privilege/samples/", "privilege-log/", "privilege-log/reconciliation/"]:
        page = sam.get(root + path)
        assert (page.status_code, HOSTILE in page.text, rae.get(root + path).status_code) == (200, False, 404), path
    assert "Uncleared hit" in sam.get(root + "documents/0/").text
    assert sam.post(root + "privilege-log/reconciliation/")["Content-Disposition"].endswith('.xlsx"')
