"""A real S3 server on loopback: SeaweedFS, which checks signatures as any other does."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from benchmarks.site import wait_until

KEYS = {"key_id": "review", "secret": "not-a-real-secret", "region": "us-east-1"}
PORTS = [f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]


@contextmanager
def s3_server(folder):
    """Yields the settings of an empty bucket."""
    from apps.documents.core.bucket import Bucket

    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (weed) is not installed")
    with ExitStack() as probes:
        ports = [probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in PORTS]
    credentials = [{"accessKey": KEYS["key_id"], "secretKey": KEYS["secret"]}]
    identity = {"name": "review", "credentials": credentials, "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = dict(zip(PORTS, ports, strict=True)) | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "s3.ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 20,
        "volume.minFreeSpace": 0,
        "s3.port.iceberg": 0,
        "s3.config": folder / "s3.json",
        "s3.localSocket": folder / "s3.sock",
        "filer.localSocket": folder / "filer.sock",
    }
    command = ["weed", f"-logdir={folder}", "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    details = {"url": "s3://natives/site", "endpoint": f"http://127.0.0.1:{ports[0]}", **KEYS}

    def answers():
        assert server.poll() is None, (folder / "log").read_text()[-2000:]
        with suppress(OSError), socket.create_connection(("127.0.0.1", ports[0])):
            return True

    with (folder / "log").open("wb") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            wait_until(answers, "the S3 server")
            Bucket(**details).client.create_bucket(Bucket="natives")
            yield details
        finally:
            server.kill()
            for port in ports:  # It has no option for the place of these.
                for path in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                    path.unlink()
