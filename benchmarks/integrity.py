"""How soon the integrity monitor answers each kind of sensor fault, on random crossings.

    python -m benchmarks.integrity [CROSSINGS]

`noticed` is the time to the first finding or withheld claim. `misled` is the latest that the
picture was out of the stated bounds while it was called clear.
"""

import sys
from statistics import median

from tests.support.faults import DETECTED_WITHIN_S, END_S, Crossing
from tests.support.sensors import watch


def measure(crossings):
    for fault in DETECTED_WITHIN_S:
        noticed, misled, worst = [], [], [0.0] * 3
        for seed in range(crossings):
            crossing = Crossing(seed, fault)
            scenes = watch(crossing.lines, END_S, ship=crossing.ship)
            after = {t - crossing.from_s: s for t, s in scenes.items() if t >= crossing.from_s}
            alerted = [t for t, s in after.items() if s.findings or s.distrust or s.blind]
            noticed += alerted[:1]
            clear = [s for s in scenes.values() if not (s.distrust or s.blind)]
            misled.append(crossing.misled_s(clear))
            for scene in clear:
                worst = list(map(max, worst, crossing.errors(scene), strict=True))
        times = f"median {median(noticed):.0f} s, most {max(noticed):.0f} s" if noticed else "never"
        yield (
            fault,
            f"noticed in {len(noticed)}: {times}; misled for {max(misled):.0f} s"
            f" (seed {misled.index(max(misled))}); worst errors when clear"
            " {:.0f} m, {:.0f}°, {:.0f} m".format(*worst),
        )


if __name__ == "__main__":
    for label, figure in measure(int(sys.argv[1]) if sys.argv[1:] else 40):
        print(f"{label:<30}{figure}")
