"""The cores and memory that this process may use, which in a container are fewer than the machine's."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

MOST_EXTRACTORS = 16  # More would only wait for the one process that commits.
RESERVED_BYTES = 512 << 20  # For the process that commits, and the one that builds features.
LEAST_SHARE_BYTES = 512 << 20


@cache
def usual_extractors() -> int:
    """One a core, as far as the memory goes."""
    cores = len(os.sched_getaffinity(0))
    for quota, period in map(str.split, _group_settings("", "cpu.max")):
        if quota != "max":
            cores = min(cores, -(-int(quota) // int(period)))
    return max(1, min(cores, MOST_EXTRACTORS, (_memory() - RESERVED_BYTES) // LEAST_SHARE_BYTES))


def memory_share() -> int:
    """What each extractor can take at once without any process being killed for it."""
    return max(LEAST_SHARE_BYTES, (_memory() - RESERVED_BYTES) // usual_extractors())


@cache
def machine_name() -> str:
    """The same in all the containers of one machine, unlike the host name."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return os.uname().nodename


@cache
def _memory() -> int:
    caps = [*_group_settings("", "memory.max"), *_group_settings("memory", "memory.limit_in_bytes")]
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *(int(cap) for cap in caps if cap != "max")])


def _group_settings(controller: str, name: str) -> Iterator[str]:
    """The setting of our cgroup and of each above it. Version 2 has no controller's name."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, named, group = line.split(":", 2)
            if named == controller:
                for folder in (Path(group), *Path(group).parents):
                    with suppress(OSError):
                        yield Path(f"/sys/fs/cgroup/{controller}{folder}", name).read_text().strip()
