from segmentation.clustering.kmeans import KMeans
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study import dataset
from segmentation.study import study as stages
from segmentation.study.study import Study


def test_a_study_redoes_only_what_a_change_affects(shop_file, monkeypatch):
    calls = []

    def counted(real):
        return lambda *args: calls.append(real.__name__) or real(*args)

    for owner, name in (
        (dataset, "read_tables"),
        (dataset, "load_table"),
        (stages, "prepare"),
        (KMeans, "fit"),
        (stages, "partition"),
        (stages, "build"),
        (stages, "foresee"),
    ):
        monkeypatch.setattr(owner, name, counted(getattr(owner, name)))
    study = Study([Source.of(shop_file)])

    def work(**options):
        calls.clear()
        study.segmentation(Recipe().changed(**options))
        return calls

    assert work().count("fit") == 11
    assert work(k=3) == ["partition", "build"]
    assert work(k=3, names={1: "Top"}) == work() == work(k=study.k(Recipe())) == []
    assert work(k=3, labels={"monetary": "Takings"}) == work(currency_sign="kr") == ["build"]
    assert work(k=3, skew="log") == ["prepare", "fit", "partition", "build"]
    assert work(k=3, as_of="2025-06-30") == ["foresee", "prepare", "fit", "partition", "build"]
