from segmentation.recipe import Recipe
from segmentation.workspace.link import Link
from tests.helpers import refuses


def test_a_link_keeps_choices_but_no_customer():
    recipe = Recipe().changed(k=5, names={1: "Top"}, as_of="2025-01-31", exclude=["ann@example.com"])
    query = Link.to(recipe, None, "0a1b2c3d").query()
    assert Link.read(query) == Link(recipe.changed(exclude=()), None, "0a1b2c3d", ("exclusions",))
    with refuses("link is incomplete"):
        Link.read(query | {"choices": query["choices"][:-3]})


def test_answers_and_names_come_back_for_the_same_file_only():
    link = Link(Recipe().changed(k=5, skew="log", day_first=True, names={1: "Lost"}), mark="0a1b2c3d")
    assert link.for_file("0a1b2c3d", False) == (link.recipe, [])
    recipe, (remark,) = link.for_file("ffffffff", False)
    assert recipe.options() == {"k": 5, "skew": "log"} and "were not applied" in remark


def test_names_are_not_applied_without_the_exclusions_that_shaped_them():
    link = Link.to(Recipe().changed(k=5, names={1: "Lost"}, exclude=["7"]), None, "0a1b2c3d")
    recipe, (remark,) = link.for_file("0a1b2c3d", False)
    assert recipe.options() == {"k": 5} and "excluded customers" in remark and "excluded" in link.sentence()


def test_a_link_of_the_first_release_opens():
    link = Link.read({"file": "own", "choices": "eNqrVspWsjKuBQAIYAIV"})
    assert link.for_file("0a1b2c3d", False)[0].options() == {"k": 3}
