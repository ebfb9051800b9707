"""How much memory this process may still take."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

# For cgroups v2 and v1: the mount, the files of the limit and the usage, and the cached files'
# entry in memory.stat.
_CGROUPS = {
    "": ("sys/fs/cgroup", "memory.max", "memory.current", "inactive_file"),
    "memory": (
        "sys/fs/cgroup/memory",
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        "total_inactive_file",
    ),
}


def available_memory(root: Path = Path("/")) -> int:
    """The bytes that are free on the machine, or fewer if a container or a job has a limit."""
    return min([psutil.virtual_memory().available, *_room_in_cgroups(root)])


def _room_in_cgroups(root: Path) -> Iterator[int]:
    """What is left under the limit of this process's cgroup, and of each above it."""
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:  # Not Linux.
        return
    for _, controller, name in (line.split(":", 2) for line in memberships):
        if controller not in _CGROUPS:
            continue
        mount, *files, cached = _CGROUPS[controller]
        group = Path(name.lstrip("/"))
        for folder in (root / mount / each for each in (group, *group.parents)):
            # A container sees only its own part of the tree, and no limit is written "max".
            with suppress(OSError, ValueError):
                limit, used = (int((folder / file).read_text()) for file in files)
                counts = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield max(limit - used + int(counts.get(cached, 0)), 0)
