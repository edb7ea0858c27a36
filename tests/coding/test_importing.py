import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.coding.importing import run_import
from apps.coding.models import Decision
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.progress import silent


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


@pytest.fixture
def upload(sam):
    def send(content, **options):
        file = SimpleUploadedFile("coding.csv", content if isinstance(content, bytes) else content.encode())
        answer = sam.client.post(f"{sam.matter_url}imports/", {"file": file, **options}, format="multipart")
        return run_job(Job.objects.get(pk=answer.json()["id"])).result if answer.status_code == 202 else answer.json()

    return send


@pytest.mark.parametrize(
    "content",
    [
        "id,Responsive,Privilege,Basis\npipe0,yes,Withhold,Work product;Attorney-client\ngolf0,no,,\n",
        'Coding by the first firm\r\n\r\nDoc ID;RESPONSIVE;privilege;basis\r\npipe0;TRUE;withhold;"work product, '
        'attorney client"\r\n;;;\r\n golf0 ;Non-Responsive;;\r\n',
        "Control Number\trelevant\tPrivilege\tBasis\npipe0\t1.0\tWITHHOLD\tWork Product|Attorney-Client\n"
        "golf0\t0\t\t\n".encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_imports_like_a_clean_one(sam, upload, content):
    report = upload(content)
    assert (report["rows"], report["imported"], report["bad_rows"]) == (2, 4, 0)
    assert sam.coding("pipe0")["values"] == {
        "Responsive": True,
        "Privilege": "Withhold",
        "Basis": ["Attorney-client", "Work product"],
    }
    assert sam.coding("golf0")["values"] == {"Responsive": False}


def test_imported_decisions_leave_the_queue_and_train_but_are_not_reading(sam, upload):
    upload("id,Responsive\npipe0,yes\n")
    assert "pipe0" not in sam.next(60)
    assert (sam.get()["trained_on"], sam.get("dashboard/")["read"]) == (1, 0)


def test_bad_rows_are_named_and_the_rest_imported(upload, pages_as, supervisor):
    report = upload("id,Responsive,Colour\npipe0,yes,red\nnope,yes,\npipe1,perhaps,\npipe0,no,\n")
    assert report["imported"] == 1
    assert report["ignored_columns"] == ["Colour"]
    assert [problem[:6] for problem in report["problems"]] == ["Line 3", "Line 4", "Line 5"]
    assert "3 rows were not imported" in pages_as(supervisor).get("/matters/acme/imports/").text


@pytest.mark.parametrize(("replace", "stands"), [(False, True), (True, False)])
def test_a_decision_made_here_is_replaced_only_on_request(sam, upload, replace, stands):
    sam.decide("pipe0", True)
    assert upload("id,Responsive\npipe0,no\n", replace=replace)["kept"] == stands
    assert sam.coding("pipe0")["values"]["Responsive"] is stands


def test_an_import_that_runs_twice_adds_nothing(upload):
    upload("id,Responsive\npipe0,yes\npipe1,no\n")
    assert run_import(Job.objects.get(), silent)["imported"] == 2
    assert upload("id,Responsive\npipe0,yes\npipe1,no\n")["unchanged"] == 2
    assert Decision.objects.count() == 2


@pytest.mark.parametrize(
    ("content", "cause"), [("name,Responsive\npipe0,yes\n", "id column"), ("id,Colour\npipe0,red\n", "Responsive")]
)
def test_a_file_that_cannot_be_meant_is_refused_at_once(upload, content, cause):
    assert cause in upload(content)["detail"]
    assert not Job.objects.exists()


@pytest.mark.parametrize("cell", ["-1", "Hot?", '"1,000"', "yes?"])
def test_a_doubtful_cell_is_not_read_as_a_yes(upload, cell):
    assert "not a yes or a no" in upload(f"id,Hot\npipe0,{cell}\n")["problems"][0]


def test_choices_that_differ_by_a_sign_stay_apart_and_ids_ignore_case(sam, upload):
    sam.client.post(f"{sam.matter_url}fields/", {"name": "Grade", "kind": "choice", "choices": ["A+", "A", "A-"]})
    upload("id,Grade\nPIPE0,a+\npipe1,a\n")
    assert [sam.coding(f"pipe{n}")["values"]["Grade"] for n in range(2)] == ["A+", "A"]


def test_replacing_with_an_equal_value_confirms_a_decision_in_doubt(sam, upload):
    sam.decide("pipe0", True)
    sam.post("requests/", 201, request="large leaks", change="narrowing")
    upload("id,Responsive\npipe0,yes\n", replace=True)
    assert sam.get()["in_doubt"] == 0
