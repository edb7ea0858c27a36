"""CPU time and peak memory of `archive`, `restore` and `delete`: `python -m benchmarks.archive 20000 200000`."""

import json
import os
import subprocess
import sys
from itertools import cycle, islice

from apps.workspace.core.invented_mail import invented_mail
from benchmarks.site import Site


def cost(site: Site, *arguments: object) -> str:
    command = [*site.program, *map(str, arguments)]
    process = subprocess.Popen(command, env=site.environment, cwd=site.folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{arguments[0]}` failed.")
    return f"{arguments[0]} {usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss // 1024} MB"


def main(sizes: list[int]) -> None:
    rows = [message.row() for message in invented_mail()]
    with Site() as site:
        site.run("migrate", "--skip-checks")
        for size in sizes:
            with (table := site.folder / f"{size}.jsonl").open("w") as file:
                file.writelines(
                    json.dumps(row | {"id": f"d{n}"}) + "\n" for n, row in enumerate(islice(cycle(rows), size))
                )
            name, archive = f"m{size}", site.folder / f"{size}.tar"
            steps = [("load", name, table), ("archive", name, archive), ("delete", name, "--confirm", name)]
            costs = [cost(site, *step) for step in [*steps, ("restore", archive)]]
            print(f"{size:,} documents, {archive.stat().st_size / 1e6:.0f} MB: {'; '.join(costs)}", flush=True)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [20_000, 200_000])
