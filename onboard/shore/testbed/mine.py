"""The whole chain: from tracks and a chart to a test bed."""

from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from shapely.geometry import mapping

from onboard.errors import UserError
from onboard.geo import Array
from onboard.shore.history import History
from onboard.shore.testbed.features import OWN_FEATURES, QUADRANT_BITS, MeetingKind
from onboard.shore.testbed.finding.fleet import Fleet
from onboard.shore.testbed.finding.obstacles import AREA_FEATURES
from onboard.shore.testbed.finding.scan import Criteria, scan, spans, stretches
from onboard.shore.testbed.finding.waters import Waters
from onboard.shore.testbed.grouping import choice, clustering, wording
from onboard.shore.testbed.progress import progress
from onboard.shore.testbed.scenarios import writing
from onboard.shore.testbed.situations import MINUTE_S
from onboard.shore.testbed.store import WATER, Bed

MOST_FOR_TRAINING = 1000
PLACES_MAPPED = 20_000


def mine(
    history: History,
    fleet: Fleet,
    waters: Waters,
    criteria: Criteria,
    seed: int,
    sources: list[str],
    folder: Path,
) -> Bed:
    """Write the water and the scenarios into `folder`, and give their index."""
    with progress("Finding situations", len(spans(history))) as advance:
        found = scan(stretches(history, criteria.window_min, advance), fleet, waters, criteria)
    _require_situations(found.funnel, criteria, fleet)
    # The situations kept for training come first: row n of `columns` is the scan's n + kept.
    kept = int(criteria.training_share * found.funnel["with_obstacles"])
    columns = {name: values[kept:] for name, values in found.columns.items()}
    with progress("Clustering"):
        result = clustering.cluster(
            columns["area"], columns["own"], columns["types"], columns["encounters"], seed
        )
        selected = [AREA_FEATURES[n] for n in result.area.kept]
        selected += [OWN_FEATURES[n] for n in result.own.kept]
        groups = clustering.members(result.stages)
        areas = wording.area_names(result.stages[:, 0].max() + 1)
        about = _describe(groups, result.stages, columns, areas, selected)
        counts = _counts(groups, result.stages, columns["encounters"])
        scored = kept + np.array(list(about))
        spare = choice.for_training(scored, found.columns, criteria.window_min, MOST_FOR_TRAINING)

    (folder / WATER).write_bytes(waters.water.to_bytes())
    rows, clusters, training = np.union1d(scored, spare), [], []
    with progress("Writing scenarios", len(rows)) as advance:
        for stretch in stretches(history, criteria.window_min):
            for situation in writing.revisit(stretch, rows, found.columns, fleet):
                if of := about.get(situation.row - kept):
                    clusters.append(writing.write_cluster(situation, of, fleet, waters, folder))
                else:
                    training.append(writing.write_training(situation, fleet, waters, folder))
                advance()

    sample = np.random.default_rng(seed).permutation(len(result.stages))[:PLACES_MAPPED]
    places = (
        columns["lon"][sample].round(5),
        columns["lat"][sample].round(5),
        result.stages[sample, 0],
    )
    scores = zip(
        AREA_FEATURES + OWN_FEATURES, [*result.area.scores, *result.own.scores], strict=True
    )
    first, last = (datetime.fromtimestamp(m * MINUTE_S, UTC) for m in columns["minute"][[0, -1]])
    types = Counter(columns["types"].tolist())
    return Bed(
        seed=seed,
        sources=sources,
        criteria=str(criteria),
        window_s=criteria.window_min * MINUTE_S,
        period=(f"{first:%Y-%m-%d %H:%M}", f"{last:%Y-%m-%d %H:%M}"),
        notes=[*history.notes, *waters.notes, *fleet.notes()],
        counts={"fixes": history.rows, "vessels": len(history.vessels), **found.funnel, **counts},
        laplacian={name: None if np.isnan(score) else round(score, 4) for name, score in scores},
        selected=selected,
        areas=dict(zip(areas, np.bincount(result.stages[:, 0]).tolist(), strict=True)),
        ship_types={wording.types_name(bits): count for bits, count in types.most_common()},
        places=list(zip(*(values.tolist() for values in places), strict=True)),
        coverage=mapping(waters.coverage),
        training=[name for name in training if name],
        clusters=sorted(clusters, key=lambda cluster: (-cluster.situations, cluster.name)),
    )


def _require_situations(funnel: Counter[str], criteria: Criteria, fleet: Fleet) -> None:
    unknown = (
        f" ({fleet.notes()[0]})" if criteria.length_m and np.isnan(fleet.length_m).any() else ""
    )
    causes = {
        "under_way": f"no vessel kept over {criteria.slowest_kn:g} kn for {criteria.window_min} "
        "minutes; --min-speed and --window change that",
        "own_ships": f"no vessel under way matches --own or --own-length{unknown}",
        "on_chart": "no own ship sailed within the chart; is it of these waters?",
        "with_targets": "no own ship had another vessel within 1 NM",
        "with_obstacles": "no ships met within 1 NM of anything charted",
    }
    for test, cause in causes.items():
        if not funnel[test]:
            raise UserError(f"found no situations: {cause}")


def _describe(
    groups: list[Array],
    stages: Array,
    columns: dict[str, Array],
    areas: list[str],
    selected: list[str],
) -> dict[int, dict[str, Any]]:
    """Each cluster's fields, by the row of the situation that stands for it."""
    most = [stages[stages[:, 0] == area, 1].max() for area in range(len(areas))]
    helms = [wording.helm_names(highest + 1, selected) for highest in most]
    mixes = {
        tuple(stages[rows[0], :3]): wording.mixes_name(columns["types"][rows].tolist())
        for rows in clustering.members(stages[:, :3])
    }
    about = {}
    for rows in groups:
        row = choice.representative(rows, columns)
        area, helm, types, encounter = stages[row].tolist()
        about[row] = {
            "name": f"a{area + 1}-h{helm + 1}-t{types + 1:02}-e{encounter + 1:04}",
            "situations": len(rows),
            "area": areas[area],
            "helm": helms[area][helm],
            "ship_types": mixes[area, helm, types],
        }
    return about


def _counts(groups: list[Array], stages: Array, encounters: Array) -> dict[str, int]:
    """The clusters found, and what the paper's quadrants alone would have given."""
    sizes = np.array([len(rows) for rows in groups])
    published = stages.copy()
    published[:, 3] = 0
    for rows in clustering.members(published):
        published[rows, 3] = clustering.link(encounters[rows] & (1 << QUADRANT_BITS) - 1)
    pair = 1 << MeetingKind.HEAD_ON | 1 << MeetingKind.OVERTAKING
    met = encounters >> QUADRANT_BITS & pair
    # Mixed: with both a head-on meeting and no overtaking, and the reverse.
    either = {1 << MeetingKind.HEAD_ON, 1 << MeetingKind.OVERTAKING}
    plain = clustering.members(published)
    return {
        "situations": len(stages),
        "clusters": len(sizes),
        "ordinary_clusters": int((sizes > 1).sum()),
        "ordinary_situations": int(sizes[sizes > 1].sum()),
        "unique": int((sizes == 1).sum()),
        "quadrant_clusters": len(plain),
        "quadrant_mixed_clusters": sum(either <= set(met[rows].tolist()) for rows in plain),
    }
