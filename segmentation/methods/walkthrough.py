"""K-means one step at a time, for learning."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from segmentation.features.reshape import fit_step
from segmentation.methods.cloud import Cloud
from segmentation.methods.dbscan import Density
from segmentation.methods.kmeans import KMeans
from segmentation.methods.placement import group_means, nearest
from segmentation.recipe import Fitting
from segmentation.types import Floats, Ints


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
    from sklearn.datasets import make_moons

    points, _ = make_moons(300, noise=0.06, random_state=1)
    by_centres = KMeans(Cloud(points), Fitting()).fit(2).rule.place(points)
    return points, by_centres, Density(points, 5).fit(0.2).place(points)


def _objective(points: Floats, centres: Floats, labels: Ints) -> float:
    return float(np.square(points - centres[labels]).sum())
