"""A link is awaited until its files and its model are all open. Until then, a first file gets what it can."""

from dataclasses import replace

from segmentation.workspace import titles
from segmentation.workspace.link import Link
from segmentation.workspace.state import Step, Workspace, under


def follow_link(before: Workspace, link: Link) -> Step:
    """With the files or the sample that are open."""
    return _applied(Step("applying the link's choices", replace(before, awaited=link)), link)


def with_link(before: Workspace, step: Step) -> Step:
    """For a step that opens or closes a file or a model."""
    after, link = step.after, step.after.awaited
    if not (link and after.opened and link.sample == after.sample):
        return step
    if after.has_own_files and not before.has_own_files:
        return _applied(step, link)
    is_untouched = before.linked and titles.are_same_choices(before.recipe, before.linked)
    if not is_complete(after):
        return replace(step, after=replace(after, linked=after.recipe)) if is_untouched else step
    if is_untouched:
        return _applied(step, link).saying("The link's choices were applied.")
    return step.saying("Your choices were kept. The Data page can now apply the link's instead.")


def is_complete(workspace: Workspace) -> bool:
    """Whether all that the awaited link was made with is open."""
    link = workspace.awaited
    if not (link and workspace.opened):
        return False
    return (link.sample, link.mark) == (workspace.sample, workspace.mark) and link.has_model(workspace.model_mark)


def _applied(step: Step, link: Link) -> Step:
    after, is_whole = step.after, is_complete(step.after)
    recipe, remarks = link.for_file(after.mark, link.has_model(after.model_mark))
    if after.saved and not is_whole:
        recipe = under(after.saved, recipe)
    if link.mark != after.mark:
        remarks.append(titles.kept_choices(recipe, after.usual_recipe))
    after = replace(after, awaited=None if is_whole else link, linked=recipe).starting_from(recipe)
    return Step(step.title, after).saying(*remarks)
