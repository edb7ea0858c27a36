import io

import pytest
from PIL import Image

from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.ingest.loads import load_paths
from apps.matters.writes import writing
from tests.ingest.pictures import pdf, saved, scan

pytestmark = pytest.mark.usefixtures("unconfined")

FIRST = "/matters/acme/documents/0/"


@pytest.fixture
def client(pages_as, reviewer):
    return pages_as(reviewer)


@pytest.fixture
def load(matter, tmp_path):
    def load_bytes(data):
        (tmp_path / "file").write_bytes(data)
        load_paths(matter, [tmp_path / "file"])

    return load_bytes


def test_a_long_pdf_is_shown_some_pages_at_a_time(load, client):
    load(pdf(*[f"Page {n}" for n in range(25)]))
    assert (client.get(FIRST).text.count("<figure>"), client.get(f"{FIRST}pages/from/21/").text.count("<figure>")) == (
        20,
        5,
    )
    page = Image.open(io.BytesIO(client.get(f"{FIRST}pages/25/").content))
    assert page.convert("L").getextrema()[0] < 100
    assert client.get(f"{FIRST}pages/26/").status_code == 404


def test_each_frame_of_a_tiff_is_a_page(load, client):
    load(saved(scan(""), "TIFF", save_all=True, append_images=[Image.new("L", (40, 50))]))
    assert Image.open(io.BytesIO(client.get(f"{FIRST}pages/2/").content)).size == (40, 50)


def test_a_page_that_cannot_be_drawn_is_no_server_error(load, client):
    load(b"%PDF-1.4 and no more")
    Document.objects.update(page_count=1)
    assert client.get(f"{FIRST}pages/1/").status_code == 422


def test_a_spreadsheet_is_shown_as_tables_whose_cells_stay_text(matter, client):
    with writing(matter, None) as write:
        text = "Costs\nItem\tSum\n<b>Rope\t12\fNotes\nNone"
        add_documents(write, [NewDocument(Content("spreadsheet", text=text, hidden="hidden sheets"))])
    page = client.get(FIRST).text
    assert "<h3>Costs</h3>" in page
    assert '<tr data-row="1"><td>Item<td>Sum<tr data-row="2"><td>&lt;b&gt;Rope<td>12</table>' in page
    assert "would not show: hidden sheets" in page


@pytest.mark.parametrize("text", ["Item Sum Rope 12", "Item\tSum\nRope\t12"])
def test_a_spreadsheets_text_from_a_load_file_is_shown_as_it_came(matter, client, text):
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(Content("spreadsheet", text=text))])
    assert f'<div class="prose">{text}</div>' in client.get(FIRST).text


@pytest.mark.usefixtures("downloading")
def test_a_native_is_downloaded_and_never_shown_as_a_page(load, client):
    load(data := b"<html><script>alert(1)</script>Words</html>")
    answer = client.get(f"{FIRST}native/")
    assert (answer["Content-Type"], b"".join(answer.streaming_content)) == ("application/octet-stream", data)
    assert answer["Content-Disposition"].startswith("attachment")
