"""The figures in docs/performance.md: python benchmarks/run.py [SECTION...]

With no names it runs every section but `week`, which is long, and `wheels`, which downloads.
Linux only; needs Mosquitto, strace and systemd.
"""

import os
import sys
from importlib import import_module
from pathlib import Path

SECTIONS = {
    "replay": ("replay", "measure"),  # first: a child's peak memory starts from this process's own
    "start": ("live", "start"),
    "ordinary": ("live", "ordinary"),
    "flood": ("live", "flood"),
    "network": ("live", "network"),
    "systemd": ("live", "systemd"),
    "week": ("week", "measure"),
    "wheels": ("wheels", "measure"),
}


def main(names):
    if unknown := set(names) - set(SECTIONS):
        sys.exit(f"no section is called {unknown.pop()}: choose from {', '.join(SECTIONS)}")
    for name in names or [name for name in SECTIONS if name not in ("week", "wheels")]:
        print(name, flush=True)
        module, function = SECTIONS[name]
        for label, figure in getattr(import_module(f"benchmarks.{module}"), function)().items():
            print(f"  {label:<34}{figure}", flush=True)


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command does
    main(sys.argv[1:])
