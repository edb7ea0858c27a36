import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pypdfium2
import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.protocols.core.validating import validate
from apps.reports.core.pack import container
from apps.reports.core.pack.assembling import assemble
from apps.reports.core.pack.command import check
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.report.contents import contents_of
from apps.reports.core.pack.sheets import TABLES, BadPack, files_of, pack_in, path_of, sheet_of
from apps.reports.core.pack.tables import ROW_NAMES, Documents, Group, Pack, Text
from apps.reports.core.pack.verifying import check_data, verify_pack
from apps.reports.pack.gathering import gather
from apps.validation.agreement.comparisons import compare
from apps.validation.certificates import planning
from apps.validation.certificates.standing import certificate_status
from apps.validation.core import drawing
from apps.validation.core.schedule import Plan
from apps.validation.samples.looks import measured
from apps.validation.samples.results import result_of
from tests.reports.pack.story import NAME, Story

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def made(django_db_setup, django_db_blocker):
    """The story's pack, and what the site itself said. The database is left as it was."""
    seeds = count(1)
    with django_db_blocker.unblock(), transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(drawing, "secrets", SimpleNamespace(token_hex=lambda _: f"5eed{next(seeds):028}"))
        patch.setattr(planning, "plan_for", lambda *_, **__: Plan(0.6, False, None))
        story = Story()
        story.review_to_the_end()
        story.produce()
        site = SimpleNamespace(
            status=certificate_status(story.review),
            elusion=result_of(story.elusion),
            answers=[answer[:2] for answer in story.elusion.answers],
            look=measured(story.review.samples.first().looks.get())[8],
            audit=list(story.audited.results.all()),
            cells=compare(story.review, story.sam, first="first", second=story.second.coder).cells,
        )
        pack, full = (gather(story.matter, included=kinds, left_out=[]) for kinds in ([], list(WorkProduct)))
        transaction.set_rollback(True)
    files = assemble(pack)
    figures = {(row.subject, row.name): row.value for row in pack.figures}
    return SimpleNamespace(pack=pack, full=full, files=files, figures=figures, site=site)


def rows_of(files, table):
    return list(csv.reader(io.StringIO(files[path_of(table)].decode(), newline="")))


def zipped(path, files):
    """As a forger would leave it: with a manifest that matches."""
    with path.open("wb") as out:
        container.write_zip(out, files, SimpleNamespace(year=2026, month=1, day=1))
    return path


def text_of(pdf):
    return " ".join(" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf))


def test_its_figures_are_the_sites_own_and_its_sums_add_up(made):
    site, figures = made.site, made.figures

    def interval(subject, name):
        return [figures[f"review 1/{subject}", f"{name} {end}"] for end in ("low", "estimate", "high")]

    stated = [figures["review 1/certificate 2", name] for name in ("bound", "found", "vouched", "estimate")]
    assert stated == [site.status.bound, site.status.found, site.status.vouched, site.status.estimate]
    assert figures["review 1/certificate 2", "draws"] > 0 < figures["review 1/certificate 2", "vouched"]
    assert interval("sample 3", "recall") == list(site.elusion.recall)
    assert interval("sample 1/look 1/top 10%", "f1") == list(site.look.f1)
    for stage, result in zip(("audit 2", "audit 2/adjudicated"), site.audit, strict=True):
        assert interval(stage, "recall") == result.figures["recall"]
    assert [figures["review 1/second review 1", name.replace("_", " ")] for name in site.cells._fields] == [*site.cells]
    sample, accepted = made.pack.samples[2], made.pack.cuts[0].accepted
    terms = {"frame": sample.frame_size, "accepted_in_frame": len(sample.frame & accepted), "confidence": 0.95}
    assert interval("cut-off 1", "recall") == [
        *validate(site.answers, accepted, found=len(sample.relevant_before), **terms).recall
    ]
    produced = [figures["production", name] for name in ("responsive withheld", "produced", "logged", "slip sheets")]
    assert produced == [2, 14, 3, 1]

    accounts = [block for block in contents_of(made.pack)["blocks"] if "total" in block.get("styles", ())]
    assert len(accounts) == 6
    for block in accounts:
        total = None
        for (_, cell), style in zip(block["rows"], block["styles"], strict=True):
            number = int(cell.replace("−", "-").replace(",", ""))
            assert style != "total" or total in (None, number), block
            total = {"total": number, "part": total, "": (total or 0) + number}[style]


def test_it_has_no_content_and_no_work_product_unless_that_is_put_in(made):
    report = text_of(made.files["report.pdf"])
    assert [name for name, content in made.files.items() if b"hush" in content.lower()] == []
    assert "hush" not in report.lower()
    for words in (NAME, "elusion test, abandoned", "Audit 1, abandoned", "Certificate 1", "Coding guidance Left out"):
        assert words in report
    assert made.pack.matter[0].audit_hash in report
    assert rows_of(made.files, "matter")[1][0] == f"'{NAME}"

    files = assemble(made.full)
    everything = b" ".join(content for name, content in files.items() if name != "report.pdf").decode().lower()
    ticked = {"hushname", "hushrequest", "hushguidance", "hushquery", "hushreason", "hushseed", "hushterm"}
    assert ticked <= set(re.findall(r"hush\w*", everything)) <= ticked | {"hush"}
    assert {row.kind for row in made.full.work_product} == set(WorkProduct)
    assert all("hush" not in row.text.lower().split() for row in made.full.work_product if row.kind != "model-terms")
    assert "HUSHguidance #panic()" in text_of(files["report.pdf"])


def test_the_format_page_has_every_column_and_its_code_gives_the_same_draws_and_bound(made):
    guide = made.files["format.md"].decode()
    for table, kind in TABLES.items():
        [columns] = re.findall(rf"^\| `{table}` \| (`[^|]*)\|[^|]*\|$", guide, re.MULTILINE)
        assert tuple(re.findall(r"`(\w+)`", columns)) == kind._fields
    theirs = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", guide, re.DOTALL)), theirs)
    sample, subject = made.pack.samples[2], "review 1/certificate 2"
    drawn = [row.document for row in made.pack.sampled if row.subject == sample.subject]
    assert list(theirs["draw"]("=agreed", sample.frame, sample.size)) == drawn
    draws = [(d.frame, d.known, d.hit) for d in made.pack.draws if d.subject == subject and not d.pilot and d.known]
    found, unread, most = (int(made.figures[subject, name]) for name in ("found", "unread", "most relevant"))
    assert theirs["most_relevant"](draws, found, unread, 0.95) == most < found + unread


@settings(max_examples=1)
@given(st.integers().map(Random), st.integers(1, 9))
def test_any_one_value_that_is_changed_is_named(made, random, step):
    """Every column of every table in turn. Each table's chain is its own, so one of each is changed at a time."""
    sheets = {table: rows_of(made.files, table) for table in TABLES} | {
        "work_product": rows_of(files_of(made.full), "work_product"),
        "rounds": list(csv.reader(io.StringIO(sheet_of("rounds", [["review 1", "1", "search", "3", "4 5"]]).decode()))),
    }
    for column in range(max(len(rows[0]) for rows in sheets.values())):
        files, expected = dict(made.files), []
        for table, (head, *rows) in sheets.items():
            if column < len(head):
                rows, place = [list(row) for row in rows], random.randrange(len(rows))
                old = rows[place][column]
                rows[place][column] = {"yes": "no", "no": "yes"}.get(old) or (
                    str(int(old) + step) if old.isdigit() else f"{old}{step}"
                )
                csv.writer(text := io.StringIO()).writerows([head, *rows])
                files[path_of(table)] = text.getvalue().encode()
                name = ROW_NAMES.get(table, "{subject}").format_map(dict(zip(head, rows[place], strict=True)))
                expected.append((f"{path_of(table)}, row {place + 2:,}: ", f"{name} was changed"))
        faults = check_data(files)[1]
        for where, what in expected:
            assert any(fault.startswith(where) and what in fault for fault in faults), (where, what)


def relinked(made, table, where, **changes):
    """The faults once a forger has changed the first such row, and every link. With the row as it was."""
    head, *rows = rows_of(made.files, table)
    rows = [dict(zip(head[:-1], row, strict=False)) for row in rows]
    row = next(row for row in rows if where.items() <= row.items())
    before = dict(row)
    row.update({name: change(row[name]) for name, change in changes.items()})
    files = made.files | {path_of(table): sheet_of(table, [list(row.values()) for row in rows])}
    return " ".join(check_data(files)[1]), before


def test_a_forger_who_mends_the_links_too_is_caught_by_working_it_out_again(made):
    flip, more = {"yes": "no", "no": "yes"}.get, lambda cell: str(int(cell) + 1)
    for queue in ("review 1", "review 1/sample 3", "review 1/audit 2"):
        last = [each for each in made.pack.decisions if each.queue == queue][-1]
        faults, _ = relinked(made, "decisions", {"position": str(last.position)}, value=flip)
        assert re.search(rf"does not follow from decisions? [\d, ]*\b{last.position}\b", faults)
    second = {"subject": "review 1/certificate 2", "turn": "2"}
    for table, where, changes, named in [
        ("draws", second, {"document": more}, "Draw 2 of review 1/certificate 2 does not follow from its seed"),
        ("draws", second, {"hit": flip}, "The outcome of draw 2 of review 1/certificate 2"),
        ("draws", second, {"known": more}, "“known” of draw 2 of review 1/certificate 2"),
        ("sampled", {"subject": "privilege sample 1"}, {"document": more}, "Draw 1 of privilege sample 1"),
        ("sampled", {"subject": "privilege sample 1"}, {"answer": flip}, "“privileged” of privilege sample 1"),
        ("samples", {"kind": "search"}, {"frame_size": more}, "“frame_size” of review 1/sample 4"),
        ("counts", {"name": "duplicates"}, {"number": more}, "“duplicates” of collection is stated as 7"),
        ("counts", {"name": "screen"}, {"number": more}, "“override: screen”"),
        ("volumes", {}, {"pages": more}, "“pages” of volume 1"),
        ("figures", {"name": "bound"}, {"value": lambda _: "0.999"}, "“bound” of review 1/certificate"),
    ]:
        assert named in relinked(made, table, where, **changes)[0]


def test_verify_needs_no_database_and_takes_a_pack_as_people_pass_it_on(made, tmp_path):
    path, fingerprint = zipped(tmp_path / "pack.zip", made.files), container.fingerprint_of(made.files)
    shutil.unpack_archive(path, folder := tmp_path / "sent" / "Exhibit A")
    (folder / ".DS_Store").write_text("")
    (folder / "letter.txt").write_text("Dear counsel")
    again = Path(shutil.make_archive(tmp_path / "again", "zip", folder.parent))
    assert verify_pack(folder).faults == []
    summed = subprocess.run(
        "sha256sum data/* sets/* | sha256sum", shell=True, cwd=folder, capture_output=True, env={"LC_ALL": "C"}
    )
    assert summed.stdout.split()[0].decode() == fingerprint

    nowhere = {"REVIEWPLATFORM_DATA": str(tmp_path / "data"), "DATABASE_URL": "not even an address"}
    command = [sys.executable, ROOT / "manage.py", "verify", "--pack", again, "--fingerprint", fingerprint]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for words in ("same byte for byte", "2 certificates", "the one that you gave", "letter.txt", "again.zip is sound."):
        assert words in done.stdout
    assert not (tmp_path / "data").exists()


def test_a_pack_that_is_forged_damaged_too_large_or_newer_gets_one_clear_line(made, tmp_path, monkeypatch):
    def refusal(path, fingerprint=""):
        with pytest.raises(BadPack) as raised:
            check(path, fingerprint, lambda line: None)
        return str(raised.value)

    path, files = tmp_path / "pack.zip", made.files
    decisions = files["data/decisions.csv"].replace(b",no,", b",yes,", 1)
    first = next(each for each in made.pack.decisions if each.value is False)
    assert f"decision {first.position} (on" in refusal(zipped(path, files | {"data/decisions.csv": decisions}))
    frame = f"sets/{rows_of(files, 'privilege_samples')[1][6]}.csv"
    assert "“frame” of the record of privilege sample 1" in refusal(zipped(path, files | {frame: b"first,last\n0,9\n"}))
    assert "not the report" in refusal(zipped(path, files | {"report.pdf": files["report.pdf"] + b" "}))
    assert "that you gave" in refusal(zipped(path, files), "0" * 64)
    assert "lacks its columns" in refusal(zipped(path, files | {"data/draws.csv": b"subject;turn"}))

    path.write_bytes(zipped(path, files).read_bytes()[:-99])
    assert "damaged or cut short" in refusal(path)
    assert "cannot be read" in refusal(tmp_path / "absent.zip")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps({"format": container.FORMAT, "version": 2}))
    assert "of format 2" in refusal(path)
    monkeypatch.setattr(container, "MOST_BYTES", 1 << 20)
    assert "a pack may hold 1 MiB" in refusal(zipped(path, files | {"data/more.csv": bytes(1 << 21)}))


@settings(max_examples=15)
@given(st.text("a1 ,;\"'=+-@\t\r\n\x1fé語"), st.sets(st.integers(0, 70) | st.integers(0, 10**6)))
def test_any_text_and_any_set_come_back_as_they_went_in(text, numbers):
    pack = Pack(groups=[Group(text, "", Documents(numbers))], work_product=[Text("", text, f"'{text}", f"={text}")])
    assert pack_in(files_of(pack)) == (pack, [])
