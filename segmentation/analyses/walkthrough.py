"""K-means one step at a time, for learning."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
lazy from sklearn.datasets import make_moons

from segmentation.clustering.dbscan import Density
from segmentation.clustering.placement import distances, group_means, nearest
from segmentation.features.reshape import fit_step
from segmentation.types import Floats, Ints

HANDFUL = pd.DataFrame({"x": [1, 2, 1.5, 2.5, 7, 8, 8.5, 9, 5, 6], "y": [1.5, 1, 3, 2.5, 1, 2.5, 1, 2, 7, 8]})


@dataclass(frozen=True)
class Frame:
    """`before` holds where the centres stood until this step moved them."""

    action: Literal["start", "assign", "move", "done"]
    centres: Floats
    before: Floats
    labels: Ints | None = None
    objective: float | None = None
    switched: int = 0


def walk_through(points: Floats, centres: Floats) -> list[Frame]:
    frames, labels = [Frame("start", centres, centres)], np.full(len(points), -1)
    while len(frames) < 200:
        previous, labels = labels, nearest(points, centres).astype(int)
        switched = int(np.count_nonzero(labels != previous))
        frames.append(
            Frame(
                "assign" if switched else "done",
                centres,
                centres,
                labels,
                _objective(points, centres, labels),
                switched,
            )
        )
        if not switched:
            break
        occupied = np.bincount(labels, minlength=len(centres))[:, None] > 0
        before, centres = centres, np.where(occupied, group_means(points, labels, len(centres)), centres)
        frames.append(Frame("move", centres, before, labels, _objective(points, centres, labels)))
    return frames


def other_endings(points: Floats, k: int, tries: int = 40) -> list[tuple[list[int], Frame]]:
    """Starting points that end in different places, the best ending first."""
    random = np.random.default_rng(0)
    endings: dict[float, tuple[list[int], Frame]] = {}
    for _ in range(tries):
        start = np.sort(random.choice(len(points), k, replace=False))
        end = walk_through(points, points[start])[-1]
        endings.setdefault(round(end.objective or 0, 6), (start.tolist(), end))
    return [endings[objective] for objective in sorted(endings)]


def few_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Sixty rows of a table's numeric columns, prepared as the dashboard would."""
    numeric = frame.select_dtypes("number").astype(float)
    scaled = numeric.apply(lambda column: fit_step(column.to_numpy(), "auto", "standard").apply(column.to_numpy()))
    return scaled.sample(60, random_state=0)


def two_moons() -> tuple[Floats, Ints, Ints]:
    """The points, then their groups by K-means and by DBSCAN."""

    points, _ = make_moons(300, noise=0.06, random_state=1)
    by_centres = walk_through(points, points[[points[:, 0].argmin(), points[:, 0].argmax()]])[-1].labels
    assert by_centres is not None
    return points, by_centres, Density(points, 5).fit(0.2).place(points)


def _objective(points: Floats, centres: Floats, labels: Ints) -> float:
    return float(np.square(points - centres[labels]).sum())


def distance_table(points: Floats, frame: Frame) -> pd.DataFrame:
    apart = distances(points, frame.centres)
    table = pd.DataFrame(apart, columns=[f"To centre {n + 1}" for n in range(len(frame.centres))])
    table.insert(0, "Point", [str(place + 1) for place in range(len(points))])
    return table.assign(Nearest=apart.argmin(axis=1) + 1)
