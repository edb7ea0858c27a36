import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import islice

import httpx
import pytest

from apps.workspace.core.invented_mail import REQUEST, invented_mail
from benchmarks.site import CHECKOUT, Site, wait_until
from tests.running.reviewer import Reviewer

OURS = ["web", "training", "jobs"]


def test_the_wheel_holds_the_whole_product_and_its_command(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, CHECKOUT]
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
        [scripts] = [archive.read(name) for name in archive.namelist() if name.endswith("entry_points.txt")]
    files = [path for package in ("apps", "reviewplatform") for path in (CHECKOUT / package).rglob("*")]
    sources = [path for path in files if path.is_file() and not {"__pycache__", ".DS_Store"} & set(path.parts)]
    assert held == {path.relative_to(CHECKOUT).as_posix() for path in sources}
    assert {"reviewplatform/templates/base.html", "reviewplatform/static/app.css"} <= held
    assert b"reviewplatform = reviewplatform.cli:main" in scripts


def compose_config(**variables):
    if not shutil.which("docker-compose"):
        pytest.skip("Checking docker-compose.yml needs docker-compose on PATH.")
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    environment = {"PATH": os.environ["PATH"], **variables}
    return subprocess.run(command, cwd=CHECKOUT, env=environment, capture_output=True, text=True)


def compose_services(**variables):
    done = compose_config(POSTGRES_PASSWORD="p@ss/word", **variables)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_compose_has_no_default_password():
    done = compose_config()
    assert done.returncode != 0
    assert "POSTGRES_PASSWORD" in done.stderr


def test_compose_shares_the_data_folder_and_publishes_only_the_site_on_loopback():
    services = compose_services()
    assert {name: [port["host_ip"] for port in s["ports"]] for name, s in services.items() if "ports" in s} == {
        "web": ["127.0.0.1"]
    }
    folder = re.search(r"REVIEWPLATFORM_DATA=(\S+)", (CHECKOUT / "Dockerfile").read_text())[1]
    for service in map(services.get, OURS):
        assert [(volume["source"], volume["target"]) for volume in service["volumes"]] == [("data", folder)]
        assert service["environment"]["PGPASSWORD"] == services["postgres"]["environment"]["POSTGRES_PASSWORD"]
        assert {httpx.URL(service["environment"][name]).host for name in ("DATABASE_URL", "REDIS_URL")} == set(
            service["depends_on"]
        )


@pytest.fixture
def team_site():
    servers = {name: os.environ.get(name) or os.environ.get(f"TEST_{name}") for name in ("DATABASE_URL", "REDIS_URL")}
    if not all(servers.values()):
        pytest.skip("Running the compose commands needs TEST_DATABASE_URL and TEST_REDIS_URL.")
    with Site(environment=servers) as site:
        yield site


def test_the_compose_commands_load_and_review_as_plain_processes(team_site):
    site, services = team_site, compose_services(PORT=str(team_site.port))
    assert 'ENTRYPOINT ["reviewplatform"]' in (CHECKOUT / "Dockerfile").read_text()
    site.environment["REVIEWPLATFORM_URL"] = services["web"]["environment"]["REVIEWPLATFORM_URL"]
    site.spawn(*services["training"]["command"])
    site.spawn(*services["jobs"]["command"])
    # Outside a container, listening on every interface would open the test's site to the network.
    site.spawn_server(*services["web"]["command"], "--host", "127.0.0.1")
    assert site.first_admin_link.startswith(f"http://localhost:{site.port}/")

    site.add_user("ada")
    site.api("ada").post("matters/", json={"name": "demo"}).raise_for_status()
    api = site.api("ada", "demo")
    table = "\n".join(json.dumps(message.row()) for message in islice(invented_mail(), 300))
    load = api.post("loads/", files={"files": ("mail.jsonl", table.encode())}).raise_for_status().json()
    wait_until(lambda: api.get(f"loads/{load['id']}/").json()["job"]["state"] == "done", "the load", every=0.3)
    api.post("reviews/", json={"name": "Kestrel", "request": REQUEST}).raise_for_status()
    ann = Reviewer(site, "ann")
    ann.wait_for_model()
    ann.code(5)
    ann.wait_for_model()
    assert ann.status()["trained_on"] == 5
    assert not list(site.data.glob("*.sqlite3"))
