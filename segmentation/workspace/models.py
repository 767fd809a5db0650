"""The steps that load and unload a saved model, and that apply a link's choices."""

from dataclasses import replace

from segmentation.errors import SegmentationError
from segmentation.model.file import model_from_bytes
from segmentation.model.model import Model
from segmentation.reading.source import Source
from segmentation.recipe import NUMBERED, Fitting, Preparing, Recipe, Shaping
from segmentation.study.decisions import Decisions
from segmentation.study.study import recipe_of
from segmentation.wording import quoted
from segmentation.workspace import titles
from segmentation.workspace.link import Link, file_mark
from segmentation.workspace.state import Loaded, Step, Workspace

# What a saved model settles.
_SEGMENTING = {*Preparing.model_fields, *Fitting.model_fields, *Shaping.model_fields, *NUMBERED}


def load(before: Workspace, source: Source) -> Step:
    assert isinstance(source.content, bytes)
    model = model_from_bytes(source.content, before.limits)
    loaded = Loaded(model, file_mark([source]), before.recipe, before.decided() or Decisions())
    after = _with_model(before, loaded).starting_from(under(model, before.recipe))
    step = Step(f"loading {quoted(source.name, 40)}", after)
    error = misfit(after) if before.opened else None
    if error and before.sample:
        closed = replace(after, opened=None, sample=None, loaded=Loaded(model, loaded.mark))
        closed = closed.starting_from(recipe_of(model))
        return Step(step.title, closed).saying("The model does not fit the sample, which was closed. Open your file.")
    # A column under another name, or another currency, is a question. So is whatever was one already.
    if error and not ({"columns", "rates"} & set(error.options) or before.problem()):
        raise SegmentationError(
            f"{quoted(source.name)} does not fit {quoted(before.study.data.name)}. {error.problem}",
            "To use it with another file, remove this one first.",
        )
    if loaded.own_decisions.made or _SEGMENTING.intersection(titles.differing(before.recipe, Recipe())):
        step = step.saying("The model has its own segments and names. Yours come back if you unload it.")
    return with_link(step, is_new_file=False)


def unload(before: Workspace) -> Step:
    """Back to the analyst's own segments, with the answers given and the words typed since."""
    assert before.loaded
    own, decisions = before.loaded.own_recipe, before.loaded.own_decisions
    since = set(titles.differing(before.recipe, under(before.loaded.model, own))) - _SEGMENTING - {"columns"}
    recipe = own.changed(**{name: before.recipe.value_of(name) for name in since})
    after = _with_model(before, None).starting_from(recipe)
    if before.opened:
        after = after.deciding(decisions.adding(*_typed(before).made))
    return Step("unloading the saved model", after)


def use_saved(before: Workspace) -> Step:
    """After a refit."""
    assert before.saved
    saved = before.saved.recipe
    recipe = before.recipe.changed(**{name: saved.value_of(name) for name in _SEGMENTING})
    after = before.starting_from(recipe)
    decisions = (after.decided() or Decisions()).adding(*_typed(before).made)
    return Step("going back to the saved segments", after.deciding(decisions))


def under(model: Model, recipe: Recipe) -> Recipe:
    """The model's way to segment, with the recipe's answers about the file and all that comes after the segments."""
    own = set(titles.differing(recipe, Recipe())) - _SEGMENTING
    return recipe_of(model).changed(**{name: recipe.value_of(name) for name in own})


def misfit(workspace: Workspace) -> SegmentationError | None:
    """Why the loaded model cannot place the open file's customers."""
    try:
        workspace.study.scored(workspace.recipe)
    except SegmentationError as error:
        return error
    return None


def follow_link(before: Workspace, link: Link) -> Step:
    """To the sample that is open."""
    return with_link(Step("applying the link's choices", replace(before, awaited=link)), is_new_file=True)


def with_link(step: Step, is_new_file: bool) -> Step:
    """A link is awaited until its files and its model are all open. Before that, a first file gets what it can."""
    after, link = step.after, step.after.awaited
    if not (link and after.opened and link.sample == after.sample):
        return step
    has_model = link.has_model(after.loaded.mark if after.loaded else "")
    is_whole = has_model and link.mark == after.mark
    if not (is_whole or is_new_file):
        return step
    recipe, remarks = link.for_file(after.mark, has_model)
    if after.saved and not is_whole:
        recipe = under(after.saved, recipe)
    if not is_new_file:
        remarks = ["The link's choices were applied.", *remarks]
    elif link.mark != after.mark:
        remarks.append(titles.kept_choices(recipe, recipe_of(after.saved) if after.saved else Recipe()))
    return Step(step.title, replace(after, awaited=None if is_whole else link).starting_from(recipe)).saying(*remarks)


def _with_model(before: Workspace, loaded: Loaded | None) -> Workspace:
    after = before.with_data(loaded=loaded)
    if not before.opened:
        return after
    study = after.study_of(before.sources)
    study.earlier = before.study.earlier
    return replace(after, opened=study)


def _typed(workspace: Workspace) -> Decisions:
    decisions = workspace.decided() or Decisions()
    return decisions.without(*decisions.of_kind("merge"))
