import pytest

from apps.matters.jobs import run_job
from apps.matters.models import Job


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


@pytest.fixture
def people(member):
    return {name: member(name) for name in ("ann", "bob", "cy")}


@pytest.fixture
def desks(desk, people):
    return {name: desk(user) for name, user in people.items()}


@pytest.fixture
def key(people):
    return {name: f"reviewer:{user.pk}" for name, user in people.items()}


@pytest.fixture
def coded(desks):
    """Ann calls pipe0 to pipe2 relevant and lunch0 not. Bob calls golf0 not, and weld0 not, wrongly."""
    for name in ("pipe0", "pipe1", "pipe2", "lunch0"):
        desks["ann"].decide(name, name.startswith("pipe"))
    for name in ("golf0", "weld0"):
        desks["bob"].decide(name, False)


@pytest.fixture
def cells(sam):
    return lambda first, second: list(sam.get(f"agreement/comparison/?first={first}&second={second}")["cells"].values())


@pytest.fixture
def import_values(sam, tmp_path):
    def run(values):
        (path := tmp_path / "old.csv").write_text("id,Responsive\n" + "".join(f"{k},{v}\n" for k, v in values.items()))
        with path.open("rb") as file:
            job = sam.client.post(f"{sam.matter_url}imports/", {"file": file}, format="multipart").json()["id"]
        assert run_job(Job.objects.get(pk=job)).state == "done"
        return f"import:{job}"

    return run
