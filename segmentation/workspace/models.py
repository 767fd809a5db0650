"""The steps that load and unload a saved model."""

from dataclasses import replace

from segmentation.errors import SegmentationError
from segmentation.model.file import model_from_bytes
from segmentation.reading.source import Source
from segmentation.study.decisions import Decisions
from segmentation.study.study import recipe_of
from segmentation.wording import quoted
from segmentation.workspace import titles
from segmentation.workspace.link import file_mark
from segmentation.workspace.linking import with_link
from segmentation.workspace.state import SEGMENTING, Loaded, Step, Workspace, under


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
    if loaded.holds_work:
        step = step.saying("The model has its own segments and names. Yours come back if you unload it.")
    if target := loaded.own_decisions.of_kind("target"):
        # Without it, the lists would hold everyone.
        step = replace(step, after=after.deciding((after.decided() or Decisions()).adding(*target)))
    return with_link(before, step)


def unload(before: Workspace) -> Step:
    """Back to the analyst's own segments, with the answers given and the words typed since."""
    assert before.loaded
    own, decisions = before.loaded.own_recipe, before.loaded.own_decisions
    since = set(titles.differing(before.recipe, under(before.loaded.model, own))) - SEGMENTING - {"columns"}
    recipe = own.changed(**{name: before.recipe.value_of(name) for name in since})
    after = _with_model(before, None).starting_from(recipe)
    if before.opened:
        after = after.deciding(decisions.adding(*_typed(before).made))
    return Step("unloading the saved model", after)


def use_saved(before: Workspace) -> Step:
    """After a refit."""
    assert before.saved
    saved = before.saved.recipe
    recipe = before.recipe.changed(**{name: saved.value_of(name) for name in SEGMENTING})
    after = before.starting_from(recipe)
    decisions = (after.decided() or Decisions()).adding(*_typed(before).made)
    return Step("going back to the saved segments", after.deciding(decisions))


def misfit(workspace: Workspace) -> SegmentationError | None:
    """Why the loaded model cannot place the open file's customers."""
    try:
        workspace.study.scored(workspace.recipe)
    except SegmentationError as error:
        return error
    return None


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
