"""How fast `ferrypilot replay` runs, as a whole process, beside bare pyais and pynmea2.

    python benchmarks/replay.py

Times are CPU seconds, the least of three runs where they are set against bare decoding.
Logs are made longer by joining copies end to end.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LOGS = Path(__file__).parents[2] / "shared/data/nmea/avnav"
WATCHES = Path(__file__).parents[2] / "shared/suites/watches"
BALTIC, IJSSELMEER = LOGS / "20130801.nmea", LOGS / "20160815.nmea"
DEMO = Path(__file__).parents[1] / "replay/demo"
BARE = """
import sys, pyais, pynmea2
parts = []
for line in open(sys.argv[1], errors="replace"):
    try:
        if line[0] == "$":
            pynmea2.parse(line, check=True)
        elif line[7] != line[9]:
            parts.append(line.strip())
        else:
            message, parts = [*parts, line.strip()], []
            pyais.decode(*message)
    except Exception:
        pass
"""
REPLAY = ("-m", "onboard", "replay")


def cost(*words, runs=3, output=subprocess.DEVNULL):
    """CPU seconds and peak megabytes."""
    # An installed program has its byte code compiled already.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    quiet = {"stdout": output, "stderr": subprocess.DEVNULL, "env": environment}
    found = []
    for _ in range(runs):
        process = subprocess.Popen([sys.executable, *words], **quiet)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        if process.returncode:
            sys.exit(f"failed: {' '.join(map(str, words))}")
        found.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6))
    return min(found)


def joined(log, copies, folder):
    path = Path(folder) / f"{copies}-{log.name}"
    path.write_bytes(log.read_bytes() * copies)
    return path


def against_bare(label, log):
    bare_s, figures = cost("-c", BARE, log)[0], {}
    lines = log.read_bytes().count(b"\n")
    figures[f"{label}, bare decoding"] = f"{bare_s:.2f} s for {lines:,} lines"
    for output, options in (("summary", ()), ("--jsonl", ("--jsonl",))):
        seconds = cost(*REPLAY, log, *options)[0]
        figures[f"{label}, {output}"] = f"{seconds:.2f} s, {seconds / bare_s:.1f} times bare"
    return figures


def advised(log, settings):
    """Seconds of log, and the CPU seconds that they took."""
    with tempfile.TemporaryFile() as output:
        seconds = cost(*REPLAY, log, "--config", settings, "--jsonl", runs=1, output=output)[0]
        output.seek(0)
        return 5 * sum(1 for _ in output), seconds


def speed(log_s, seconds):
    return f"{log_s} s of log in {seconds:.2f} s, {log_s / seconds:.0f} times real time"


def watch_log(watch, folder):
    """A real ferry's watch, rebuilt from history as a shadow trial rebuilds it."""
    # Imported late, since a child's peak memory starts from this process's own.
    from onboard.config import load_settings, read_toml
    from onboard.nmea.encode import tag_block
    from onboard.replay.window import Window
    from onboard.shore.history import open_history
    from onboard.shore.shadow import as_heard

    about = read_toml(watch / "watch.toml")
    vessels = watch / about["vessels"] if "vessels" in about else None
    mmsi = load_settings(watch / "ferry.toml").ship.mmsi
    path = Path(folder) / f"{watch.name}.nmea"
    with open_history([watch / about["tracks"]], vessels, progress=False) as history:
        lines = as_heard(history, mmsi, Window.read(about["start"], about["end"]))
        path.write_text("".join(f"{tag_block(line.stamp_s)}{line.text}\n" for line in lines))
    return path


def watches(folder):
    found = {
        watch.name: advised(watch_log(watch, folder), watch / "ferry.toml")
        for watch in sorted(filter(Path.is_dir, WATCHES.iterdir()))
    }
    found["all watches"] = tuple(map(sum, zip(*found.values(), strict=True)))
    return {f"{name}, with advice": speed(*figures) for name, figures in found.items()}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        figures = against_bare("IJsselmeer", IJSSELMEER)
        figures |= against_bare("Baltic x2", joined(BALTIC, 2, folder))
        for copies in (1, 10):
            log = joined(IJSSELMEER, copies, folder)
            seconds, peak_mb = cost(*REPLAY, log, "--jsonl", runs=1)
            figures[f"IJsselmeer x{copies}, --jsonl"] = f"{seconds:.2f} s, {peak_mb:.0f} MB"
        for copies in (1, 10):
            log = joined(DEMO / "crossing.nmea.gz", copies, folder)
            figures[f"demo crossing x{copies}, with advice"] = speed(
                *advised(log, DEMO / "ferry.toml")
            )
        figures |= watches(folder)
    return figures


if __name__ == "__main__":
    for label, figure in measure().items():
        print(f"{label:<34}{figure}")
