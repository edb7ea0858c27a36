import io
import shutil

import pytest
from django.core.management import call_command

from apps.documents.models import Document, Native, Page
from apps.documents.natives import native_faults, open_native, open_stored
from apps.ingest.core.items import BATCH_ITEMS
from apps.ingest.loads import load_paths
from apps.ingest.page_checks import page_faults
from apps.matters.errors import Refusal
from tests.ingest.samples import exported, mail, outcomes, put, zipped
from tests.ingest.volumes import dat, production, scan

needs_ocr = pytest.mark.skipif(not shutil.which("tesseract"), reason="OCR needs tesseract on PATH.")


@pytest.fixture
def load(matter, tmp_path):
    """Writes the files, and loads the first."""
    return lambda files, **options: load_paths(matter, [put(tmp_path, files)], **options)


def problems(load):
    return [(problem.kind, problem.source.rpartition("/")[2], problem.reason) for problem in load.problems.all()]


def pages():
    return list(Page.objects.order_by("document", "position").values_list("document__identifier", "key", "frame"))


@pytest.mark.parametrize("how", ["the DAT", "a zip file"])
def test_a_production_keeps_its_numbers_families_text_natives_and_pages(matter, load, how):
    files, options = production(), {"dates": "day-first"}
    if how == "a zip file":
        files, options["load_files"] = {"p.zip": zipped(files)}, ["vol001/data/vol001.dat"]
    done = load(files, **options)
    assert (outcomes(done), problems(done)) == ({"documents": 2}, [])
    message, sheet = Document.objects.of(matter)
    assert (message.bates_begin, message.bates_end, message.page_count) == ("A001", "A002", 2)
    assert (message.text.content, message.date.isoformat()) == ("The café lease", "2024-04-03T14:30:00+00:00")
    assert message.metadata == {"BEGATTACH": "A001", "Confidentiality": "Secret"}
    assert (sheet.parent, sheet.head, open_native(sheet).read()) == (message, message, b"berth,fee\n")
    assert pages() == [("A001", "A001", 0), ("A001", "A002", 0), ("A003", "A003", 0)]
    assert open_stored(matter, message.pages.get(position=1).sha256).read() == scan("page 2")
    assert outcomes(load(files, **options)) == {"already_loaded": 2}


def test_a_changed_row_with_the_same_native_is_reported_not_skipped(load):
    load({"t.dat": dat("DocID|Note|NativePath", "A|one|a.txt"), "a.txt": b"words"})
    done = load({"t.dat": dat("DocID|Note|NativePath", "A|two|a.txt", "B|1|a.txt", "B|2|a.txt")})
    assert outcomes(done) == {"documents": 1, "rejected": 2}


def test_verify_finds_lost_pages(matter, load):
    load(production(), dates="day-first")
    assert list(page_faults(matter)) == []
    Page.objects.filter(key="A001").delete()
    Native.objects.filter(sha256=Page.objects.get(key="A003").sha256).delete()
    assert [fault[:26] for fault in page_faults(matter)] == ["Document A003 has no store", "Document A001 should have "]


def test_no_path_or_link_leaves_the_volume_and_a_missing_file_is_reported_by_line(matter, load, tmp_path):
    secret = put(tmp_path, {"secret.txt": b"secret", "v/here.txt": b"here"})
    (tmp_path / "v/link.txt").symlink_to(secret)
    (tmp_path / "v/up").symlink_to(tmp_path)
    paths = [r"..\secret.txt", str(secret), "link.txt", r"up\secret.txt", r"x\..\..\secret.txt", "gone.txt"]
    rows = [f"D{n}|{path}|" for n, path in enumerate(paths)]
    done = load({"v/t.dat": dat("DocID|TextPath|NativePath", *rows, "E|here.txt|gone.doc")})
    assert outcomes(done) == {"documents": 1, "exceptions": 6}
    assert [d["text"] for d in exported(matter)] == [""] * 6 + ["here"]
    assert problems(done)[0] == (
        "exception",
        "t.dat:2",
        r"inaccessible: its text file ..\secret.txt is outside the volume",
    )
    assert problems(done)[-1] == ("warning", "t.dat:8", "Its native gone.doc is not in the volume.")


def test_a_native_gives_its_text_and_only_the_attachments_that_have_no_rows(matter, load):
    rows = dat("DocID|ParentID|Subject|NativePath", "A||Theirs|m.eml", "B|A||b.txt", "C|||m.eml")
    load({"t.dat": rows, "m.eml": mail(attachments={"b.txt": b"figures"}), "b.txt": b"figures"})
    assert [(d["id"], d["parent"], d["subject"], d["text"][:7]) for d in exported(matter)] == [
        *(("A", None, "Theirs", "The num"), ("B", "A", "", "figures")),
        *(("C", None, "Budget", "The num"), ("RP-0000004", "C", "", "figures")),
    ]


@needs_ocr
def test_an_lfp_alone_is_read_by_ocr_and_a_shared_file_gives_each_its_own_pages(matter, load):
    lfp = b"IM,A1,D,1,@V;IMG;all.tif;2\nIM,A2,,2,@V;IMG;all.tif;2\nnonsense\nIM,A3,C,3,@V;IMG;all.tif;2\n"
    done = load({"v.lfp": lfp, "img/all.tif": scan("harbour", "dredging", "estimate")})
    assert [(d["id"], d["parent"], d["text"].split()) for d in exported(matter)] == [
        *(("A1", None, ["harbour", "dredging"]), ("A3", "A1", ["estimate"]))
    ]
    assert pages() == [("A1", "A1", 0), ("A1", "A2", 1), ("A3", "A3", 2)]
    assert [problem[:2] for problem in problems(done)] == [("rejected", "v.lfp:3")]


def test_files_of_many_pages_are_counted_and_images_without_a_row_reported(matter, tmp_path):
    files = {
        "t.csv": b"BegBates,EndBates,Text\nA08,A10,one\nB1,B1,two\n",
        "other/images.opt": b"A08,V,a.tif,Y,,,\nB1,V,b.pdf,Y,,,3\nC1,V,a.tif,Y,,,\n",
        "other/a.tif": scan("1", "2", "3"),
        "other/b.pdf": scan("1", "2", format="PDF"),
    }
    done = load_paths(matter, [tmp_path / "other/images.opt", put(tmp_path, files)])
    assert pages() == [("A08", "A08", 0), ("A08", "A09", 1), ("A08", "A10", 2), ("B1", "B1", 0), ("B1", "B1", 1)]
    assert problems(done) == [
        ("warning", "t.csv:3", "It is said to have 3 pages, and has 2."),
        ("rejected", "images.opt:3", "The table has no row for the images of C1."),
    ]


def test_a_parent_may_be_in_an_earlier_volume_and_a_missing_one_is_reported(matter, load):
    load({"1.dat": dat("DocID|BegBates|Text", "7|A1|message")})
    done = load({"2.dat": dat("DocID|BegBates|BegAttach|Text", "8|A2|A1|late", "9|A4|A3|orphan")})
    assert [d["parent"] for d in exported(matter)] == [None, "7", None]
    assert problems(done) == [
        ("warning", "2.dat:3", "Its parent A3 is not in the table or the matter, so it has none.")
    ]


def test_a_family_that_an_interruption_parts_is_whole_after_resuming(matter, load):
    files = {"t.dat": dat("DocID|ParentID|Text", *(f"C{n}|P|words" for n in range(BATCH_ITEMS + 1)), "P||head")}

    def press_control_c(stage, done, total=None, failed=0):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(files, progress=press_control_c)
    assert outcomes(load(files)) == {"documents": BATCH_ITEMS + 2}
    assert [d["parent"] for d in exported(matter)] == [None] + ["P"] * (BATCH_ITEMS + 1)


def test_an_overlay_changes_only_what_it_mentions_and_reports_unknown_ids(matter, load):
    load(production(), dates="day-first")
    before = exported(matter)
    overlay = {
        "o/o.csv": b"BegBates,Subject,To,Date Created,All Custodians,Text,Native Path\n"
        b"A001,Lease,,2020-01-01,Ann; Cy,,\nA003,,,,,new words,n.txt\nZ9,Lost,,,,,\n",
        "o/o.opt": b"A003,V,both.tif,Y,,,2\n",
        "o/both.tif": scan("1", "2"),
        "o/n.txt": b"native",
    }
    done = load(overlay, overlay=True)
    assert outcomes(done) == {"updated": 2, "rejected": 1}
    assert problems(done) == [("rejected", "o.csv:4", "No document has the id 'Z9'.")]
    message, sheet = exported(matter)
    assert [message[name] for name in ("to", "date", "text")] == [before[0][name] for name in ("to", "date", "text")]
    assert (message["subject"], message["custodians"]) == ("Lease", ["Ann", "Cy"])
    assert message["metadata"].items() > before[0]["metadata"].items()
    assert (sheet["text"], sheet["parent"], sheet["size"]) == ("new words", "A001", 6)
    assert pages()[2:] == [("A003", "A003", 0), ("A003", "A003", 1)]
    revisions = list(Document.objects.of(matter).values_list("revised", flat=True))
    load(overlay, overlay=True)
    assert list(Document.objects.of(matter).values_list("revised", flat=True)) == revisions
    assert [*native_faults(matter), *page_faults(matter)] == []


def test_an_overlay_gives_families(matter, load):
    load({"t.csv": b"id,parent,text\na,,1\nb,,2\nc,b,3\n"})
    done = load({"o.csv": b"id,parent\nb,a\na,z\n"}, overlay=True)
    head, *members = Document.objects.of(matter)
    assert [(member.parent.identifier, member.head) for member in members] == [("a", head), ("b", head)]
    assert "its family is unchanged" in done.problems.get().reason


def test_a_file_takes_its_date_from_the_next_column_with_that_columns_time_and_zone(matter, load):
    header = "DocID|DateSent|TimeSent|DateMod|TimeMod|TimeZone|Text"
    load({"t.dat": dat(header, "A|01/31/2024|09:00|01/02/2020|01:00||a", "B|||01/02/2020|01:00|UTC+2|b")})
    assert [d["date"][:16] for d in exported(matter)] == ["2024-01-31T09:00", "2020-01-01T23:00"]


def test_a_table_without_a_header_is_asked_about_and_read_by_number(matter, load, tmp_path):
    with pytest.raises(Refusal, match="--no-header"):
        load({"t.dat": dat("A|Message|01/31/2024|words")})
    columns = ["--column=1=id", "--column=2=ignore", "--column=4=text"]
    call_command("load", matter.slug, str(tmp_path / "t.dat"), "--no-header", *columns, stdout=io.StringIO())
    assert [(d["id"], d["text"], d["metadata"]) for d in exported(matter)] == [
        ("A", "words", {"column 3": "01/31/2024"})
    ]


def test_a_chosen_column_displaces_the_usual_one_and_a_misspelt_one_is_refused(matter, load):
    files = {"t.csv": b"id,Ref,text\n1,A,words\n"}
    with pytest.raises(Refusal, match="No table has a column 'Reff'"):
        load(files, columns={"Reff": "id"})
    load(files, columns={"ref": "id"})
    assert [(d["id"], d["metadata"]) for d in exported(matter)] == [("A", {"id": "1"})]


def test_a_folder_loads_loose_with_a_hint_or_by_its_load_file_with_what_is_left_out(matter, tmp_path):
    put(tmp_path, {"v/t.dat": dat("DocID|TextPath", "A|a.txt"), "v/a.txt": b"words", "v/letter.txt": b"Dear"})
    call_command("load", "loose", str(tmp_path / "v"), stdout=(out := io.StringIO()))
    assert "--load-file t.dat" in out.getvalue() and "3 files and rows" in out.getvalue()
    done = load_paths(matter, [tmp_path / "v"], load_files=["t.dat"])
    assert outcomes(done) == {"documents": 1}
    assert done.problems.get().reason.endswith("names them: letter.txt.")


def test_a_dat_file_that_is_not_text_is_one_document(load):
    assert load({"winmail.dat": b"\x78\x9f\x3e\x22\0\0\x01"}).rejected == 0


def test_a_path_does_not_lead_into_a_data_folder_that_lies_in_the_volume(matter, load, settings, tmp_path):
    settings.DATA_FOLDER = tmp_path / "site"
    load({"t.dat": dat("DocID|TextPath", "A|site/secret-key"), "site/secret-key": b"secret"})
    [record] = exported(matter)
    assert (record["text"], record["exception"].endswith("is in the data folder")) == ("", True)


def test_a_text_folder_is_enough_and_is_named_by_bates_number_or_id(matter, load):
    rows = dat("DocID|BEGBATES", "D1|A001", "D2|A002")
    load({"v/DATA/t.dat": rows, "v/TEXT/01/a001.txt": b"one", "v/TEXT/01/D2.TXT": b"two"})
    assert [record["text"] for record in exported(matter)] == ["one", "two"]


def test_a_slip_sheets_text_gives_way_to_the_natives(matter, load):
    slip = "Document Produced in Native Format"
    rows = dat("DocID|Text|NativePath", f"A|{slip}|a.csv", "B|Redacted|a.csv", f"C|{slip}|c.pdf")
    load({"t.dat": rows, "a.csv": b"berth,fee", "c.pdf": b"%PDF-1.4 cut"})
    one, two, three = exported(matter)
    assert (one["text"], one["metadata"], two["text"]) == ("berth,fee", {"text as produced": slip}, "Redacted")
    assert (three["text"], three["exception"][:7]) == (slip, "corrupt")


def test_a_table_that_came_with_a_production_and_was_not_loaded_is_listed(load):
    files = production() | {"VOL001/DATA/VOL001.csv": b"the same rows", "VOL001/privilege log.csv": b"withheld"}
    done = load({"p.zip": zipped(files)}, load_files=["VOL001/DATA/VOL001.dat"], dates="day-first")
    assert done.problems.get().reason.endswith("names them: VOL001/privilege log.csv.")


def test_a_zip_file_made_on_a_mac_has_its_accented_names(matter, load):
    data = zipped({"t.dat": dat("DocID|TextPath", "A|café.txt"), "caf__.txt": b"words"})
    load({"p.zip": data.replace(b"caf__", "café".encode())}, load_files=["t.dat"])
    assert exported(matter)[0]["text"] == "words"


def test_a_huge_quoted_line_of_an_opt_file_is_one_bad_line(load):
    lines = b'A1,V,a.txt,Y,,,1\n"' + b"x" * 200_000 + b"\n"
    done = load({"t.dat": dat("DocID|Text", "A1|words"), "t.opt": lines, "a.txt": scan("page")})
    assert outcomes(done) == {"documents": 1, "rejected": 1}


def test_an_image_column_may_list_several_files(load):
    files = {"t.dat": dat("BEGBATES|ENDBATES|Text|Image Path", r"A1|A2|words|V\IMG\1.tif; V\IMG\2.tif")}
    load(files | {"IMG/1.tif": scan("one"), "IMG/2.tif": scan("two")})
    assert pages() == [("A1", "A1", 0), ("A1", "A2", 0)]


def test_an_lfp_files_text_that_belongs_to_no_page_is_reported(matter, load):
    lines = b"FT,Z1,1,1,lost\nFT,A1,1,1,kept\nIM,A1,D,0,@V;;1.tif;2\nFT,Z2,1,1,lost\n"
    done = load({"t.lfp": lines, "1.tif": scan("one")})
    assert ([line for _, line, _ in problems(done)], exported(matter)[0]["text"]) == (["t.lfp:1", "t.lfp:4"], "kept")
