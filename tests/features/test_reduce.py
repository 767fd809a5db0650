import numpy as np
import pandas as pd
import pytest

import segmentation as sg
from segmentation.analyses.features import loadings


@pytest.mark.parametrize("how", ["varimax", "sparse"])
def test_components_recover_the_habits_behind_the_channels(how, bank):
    result = sg.segment(bank, reduce=how, components=3, k=4)
    space = result.report.segmentation.model.space
    homes = np.abs([component.loadings for component in space.components]).argmax(axis=0)
    assert pd.factorize(homes)[0].tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
    assert "Card payments" in space.axes[homes[6]]
    assert {column for rule in result.summary["rules"] for column in rule["where"]} <= set(bank.columns)


def test_sparse_components_show_their_zeros(bank):
    space = sg.segment(bank, reduce="sparse", components=3, k=4).report.segmentation.model.space
    cells = np.array(loadings(space).figure["data"][0]["text"])
    assert (cells == "0").mean() > 0.5 and (cells != "0").any(axis=0).all()
