from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segmentation.limits import LOCAL
from segmentation.ui.session import Session
from segmentation.workspace import choices, files, history
from segmentation.workspace.history import History
from segmentation.workspace.state import Workspace
from tests.analyst import Analyst, csv, opened


@given(st.lists(st.sampled_from(["undo", "redo", "bad", 5, 10, 20]), max_size=25))
def test_undo_and_redo_walk_one_line_of_steps(clicks):
    analyst, line, at = Analyst(), [0], 0
    for click in clicks:
        if click == "undo":
            analyst.undo()
            at = max(0, at - 1)
        elif click == "redo":
            analyst.redo()
            at = min(len(line) - 1, at + 1)
        else:
            analyst.change(control=click)
            if click not in ("bad", line[at]):
                line, at = [*line[: at + 1], click], at + 1
        assert (analyst.recipe.exporting.control, len(analyst.history.done)) == (line[at], at)


def test_each_step_says_what_it_is():
    analyst = opened("shop")
    analyst.change(skew="log")
    analyst.change(as_of="2025-06-30")
    analyst.change(use_rules=True)
    analyst.change(as_of=None)
    analyst.take(choices.rename, 2, "Mine")
    assert [entry.title for entry in reversed(analyst.history.done)] == [
        "opening the sample “Online shop”",
        "setting “Skew handling” to Log",
        "setting “As-of date” to 30 Jun 2025",
        "switching on “Use these rules as the segments”",
        "clearing “As-of date”",
        "renaming segment 2 to “Mine”",
    ]
    analyst.undo(3)
    assert analyst.said == "Undid switching on “Use these rules as the segments”, and 2 later steps."


def test_closed_files_are_held_within_the_upload_limit_and_without_their_results(table):
    sources = [csv(table.assign(frequency=table.frequency + n), f"{n}.csv") for n in range(6)]
    analyst = Analyst(History(Workspace(replace(LOCAL, file_bytes=int(2.5 * sources[0].size)))))
    for source in sources:
        analyst.take(files.open_files, [source], analyst.workspace.sources)
        assert analyst.segmentation
    assert [entry.workspace.sources for entry in analyst.history.done] == [(sources[4],), (sources[3],)]
    assert not any(entry.workspace.study.cache._results for entry in analyst.history.done)


def test_the_oldest_steps_are_forgotten():
    analyst = Analyst()
    for days in range(31, 35 + history.MOST_STEPS):
        analyst.change(campaign_days=days)
    assert len(analyst.history.done) == history.MOST_STEPS


def test_a_step_that_is_interrupted_is_taken_by_the_next_run_and_a_faulty_one_by_none(caplog):
    session, outcomes = Session(), [KeyboardInterrupt, None, KeyError]

    def step(workspace):
        if raised := outcomes.pop(0):
            raise raised
        return choices.change(workspace, {"control": 10})

    session.take(step)
    session.take(step)
    with pytest.raises(KeyboardInterrupt):
        session.catch_up()
    assert not session.history.done
    assert session.catch_up() and not session.catch_up()
    assert len(session.history.done) == 1 and "Nothing was changed" in session.messages[0].text
    assert "KeyError" in caplog.text


def test_a_file_that_is_still_being_read_outlasts_a_reload(table):
    session = Session()
    session.take(files.drop, [csv(table)])
    reloaded = session.copy()
    reloaded.catch_up()
    assert reloaded.workspace.has_own_files and not session.workspace.opened


def test_two_quick_edits_of_one_option_both_count():
    session = Session()
    for column in ("a", "b"):
        session.take(choices.change_entry, "where", column, "1..2")
    session.catch_up()
    assert session.recipe.exporting.where.keys() == {"a", "b"}
