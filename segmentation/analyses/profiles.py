"""What each segment's customers are like, in original units."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.overview import Overview, overview
from segmentation.analyses.segment_slides import segment_slides
from segmentation.explain.profiles import EVERYONE
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.charts import Chart, heat_map
from segmentation.presentation.section import Block, Section, Sheet, in_words
from segmentation.presentation.slides import Slide
from segmentation.recipe import Recipe
from segmentation.study.study import Study
from segmentation.wording import percent, quoted


def profile_table(segmentation: Segmentation) -> pd.DataFrame:
    """One row per segment and measure, in original units. The index is the mean against everyone's, at 100."""
    table = segmentation.placed.profiles.table
    segments, keys = (table.index.get_level_values(level) for level in (0, 1))
    names = {EVERYONE: "Everyone", **segmentation.model.names}
    frame = pd.DataFrame(
        {"segment": pd.array([n or None for n in segments], "Int64"), "segment_name": [names[n] for n in segments]}
    )
    frame["customers"], frame["measure"] = (
        segmentation.placed.profiles.sizes[segments],
        [segmentation.placed.measures[key] for key in keys],
    )
    statistics = {
        "mean": "mean",
        "median": "median",
        "low": "lower_quartile",
        "high": "upper_quartile",
        "std": "standard_deviation",
        "index": "index",
    }
    frame = frame.join(table[list(statistics)].rename(columns=statistics).round(4).reset_index(drop=True))
    return frame.sort_values("segment", kind="stable", ignore_index=True)


def profile_map(segmentation: Segmentation) -> Chart:
    table, keys = segmentation.placed.profiles.table, list(segmentation.placed.measures)
    shares = [each.key for each in segmentation.model.rule_inputs if each.category is not None]
    standing, median, mean = (table[name].unstack()[keys] for name in ("standing", "median", "mean"))
    standing[shares] = 0.5 + (mean[shares] - mean[shares].loc[EVERYONE]) / 2
    say, recency = segmentation.customers.say, segmentation.customers.rfm.recency
    texts = pd.DataFrame({key: [say(key, value) for value in median[key]] for key in keys}, median.index)
    texts[shares] = mean[shares].map(percent)
    # Few days since the last order is the good end.
    standing[[key for key in keys if key == recency]] = 1 - standing[[key for key in keys if key == recency]]
    order = [*range(1, len(standing)), EVERYONE]
    shades, cells = 2 * standing.loc[order].to_numpy() - 1, texts.loc[order].to_numpy()
    names, measures = (
        [*(segment.title for segment in segmentation.model.segments), "Everyone"],
        list(segmentation.placed.measures.values()),
    )
    row, column = np.unravel_index(np.nan_to_num(np.abs(shades)).argmax(), shades.shape)
    sentence = (
        f"Medians. Blue is {'higher or more recent' if recency else 'higher'} than everyone's, orange the "
        f"opposite. {quoted(names[row])} stands out most, "
        f"with {cells[row, column]} for {quoted(measures[column])} against {cells[-1, column]}."
    )
    drawn = (
        heat_map(shades, cells, names, measures, True)
        if len(keys) <= 6
        else heat_map(shades.T, cells.T, measures, names, True)
    )
    return Chart("The typical customer of each segment", sentence, drawn)


@dataclass(frozen=True)
class ProfilesSection(Section):
    overview: Overview
    topic = "segments"

    @property
    def title(self) -> str:
        return "The segments, and what to do about each"

    def blocks(self) -> list[Block]:
        return [self.overview.cards_html(), profile_map(self.overview.segmentation)]

    def sheets(self) -> list[Sheet]:
        segmentation = self.overview.segmentation
        return [Sheet("Profiles", in_words(profile_table(segmentation)), colours=segmentation.model.colours)]

    def slides(self) -> list[Slide]:
        return segment_slides(self.overview)


def section(study: Study, recipe: Recipe) -> Section:
    return ProfilesSection(overview(study, recipe))
