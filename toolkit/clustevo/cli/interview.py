"""The loop of `clustevo ask`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click
import numpy as np

from clustevo.cli import earlier
from clustevo.cli.fitting import fit
from clustevo.cli.output import check_folder, write_folder
from clustevo.cli.side_by_side import SideBySide
from clustevo.cli.terminal import tell
from clustevo.errors import InputError
from clustevo.files.runs.archive import Run, hash_of, read_run
from clustevo.files.settings import configure
from clustevo.files.tables.answers import ANSWERS_FILE, read_answers, write_answers
from clustevo.files.tables.links import CANNOT, MUST, UNANSWERED, link_of
from clustevo.files.tables.pairs import read_pairs
from clustevo.files.tables.reading import read_table
from clustevo.files.tables.results import RUN_FILE
from clustevo.files.tables.sheet import Layout
from clustevo.files.tables.table import Table
from clustevo.methods.ask import Answer, new_questions, with_answers
from clustevo.methods.base import in_rounds
from clustevo.methods.robust.estimator import RobustClustering
from clustevo.methods.verdict import about_alignment
from clustevo.methods.wording import counted
from clustevo.report.verdict import about_table, verdict
from clustevo.values.constraints import Constraints

_UNDO, _QUIT = "undo", "quit"
_REPLIES = {"s": MUST, "d": CANNOT, "u": _UNDO, _UNDO: _UNDO, "q": _QUIT, _QUIT: _QUIT}
_PROMPT = "[s]ame, [d]ifferent, [?] don't know, [u]ndo, [q]uit: "


def run(
    *,
    data: str,
    out: Path,
    count: int | None,
    round_size: int,
    pairs: str | None,
    reading: dict[str, Any],
    force: bool,
    config: str | None,
    assignments: Sequence[str],
    jobs: int,
    **settings: Any,
) -> None:
    """Carry out the command. The options that are not named here are the model's parameters."""
    resuming = (out / ANSWERS_FILE).is_file()
    saved = read_run(out) if resuming and (out / RUN_FILE).is_file() else None
    reading = earlier.reading_like(saved, reading) if saved else reading
    table = read_table(data, **reading)
    model = RobustClustering(random_state=0)
    if saved:
        _check_same_rows(saved, table, out)
        table = table.noting(*earlier.take_settings(model, saved, out, table))
    configure(model.set_params(n_jobs=jobs), config, settings, assignments)
    if table.ids is not None and len(table.ids.unique()) < len(table.ids):
        raise InputError(f"An answer could not name its rows, as ids repeat in {table.source}.")
    force = force or saved is not None
    some_pair = Constraints.of(2, [(0, 1)])
    check_folder(out, [data, pairs, config], table, some_pair, force=force)

    answers = read_answers(out, table) if resuming else []
    if pairs is not None:
        hints, notes = read_pairs(pairs, table, Layout(encoding=reading["layout"].encoding))
        given = zip(
            *hints.pairs.T.tolist(), hints.must.tolist(), hints.weights.tolist(), strict=True
        )
        known = set(answers)
        answers += [each for each in map(Answer._make, given) if each not in known]
        table = table.noting(*notes)
    interview = Interview(model, table, out, answers)
    with in_rounds(model):
        start = earlier.reference_of(saved, out, table) if saved else None
        interview.fit(start)
        tell("\n".join([*about_table(table, model), *verdict(model, table).lines()]))
        # The saved run tells a later session which rows the answers are about.
        names = write_folder(out, model, table, force=force, reading=reading)
        write_answers(out, table, answers)
        if resuming:
            tell(f"Going on from {counted(len(answers), 'answer')} in {out / ANSWERS_FILE}.")
        at_first = list(answers)
        interview.ask(count, round_size)
    if answers != at_first:
        interview.fit(align_to=model)  # From nothing, so that --rerun gives the same.
        tell("\n".join(verdict(model, table).lines()))
        names = write_folder(out, model, table, force=True, reading=reading)
    tell(f"Wrote {', '.join([ANSWERS_FILE, *names])} into {out}.")


def _check_same_rows(saved: Run, table: Table, out: Path) -> None:
    had_ids = isinstance(saved.row_names, list)
    if had_ids != (table.ids is not None) or (
        not had_ids and saved.data_hash not in (None, hash_of(table.X))
    ):
        raise InputError(
            f"The answers in {out} may be about other rows: {table.source}, or how it is read, "
            "has changed, and no --id ties the two together. Choose another --out, and give "
            f"--constraints {out / ANSWERS_FILE} if its pairs still hold."
        )


@attrs.define
class Interview:
    """Questions at the terminal. `answers` and their file in `out` are always the same."""

    model: Any
    table: Table
    out: Path
    answers: list[Answer]
    _fitted: list[Answer] = attrs.field(factory=list, init=False)

    def fit(self, align_to: object) -> None:
        """Cluster with the answers so far."""
        fit(self.model, self.table, with_answers(Constraints(), self.answers), align_to)
        self._fitted = self._known()

    def ask(self, count: int | None, round_size: int) -> None:
        """Ask until there are `count` more answers, the pairs run out, or the user quits."""
        goal = np.inf if count is None else len(self.answers) + count
        rows = SideBySide(self.table)
        waiting: list[tuple[int, int]] = []
        while len(self.answers) < goal:
            if not waiting:
                if self._known() != self._fitted:
                    self.refit()
                if not (waiting := new_questions(self.model, self.answers, round_size)):
                    tell("No pair is left to ask about.")
                    break
            rows.show(f"Question {len(self.answers) + 1}", *waiting[0])
            reply = _read_reply()
            if reply == _QUIT:
                break
            if reply != _UNDO:
                same = None if reply == UNANSWERED else reply == MUST
                self.answers.append(Answer(*waiting.pop(0), same))
            elif self.answers:
                waiting.insert(0, self.answers.pop()[:2])
            else:
                tell("There is nothing to undo.")
            write_answers(self.out, self.table, self.answers)

    def _known(self) -> list[Answer]:
        return [each for each in self.answers if each.same is not None]

    def refit(self) -> None:
        """Fit again, and say what changed."""
        model = self.model
        self.fit(align_to=model)
        known, found = counted(len(self._fitted), "answer"), counted(model.n_clusters_, "cluster")
        lines = [f"\nWith {known}: {found}.", *about_alignment(model.alignment_)]
        if n_broken := int(model.violated_.sum()):
            lines.append(f"The clusters go against {counted(n_broken, 'answer')}.")
        tell("\n".join(lines))


def _read_reply() -> str:
    """One of the links, undo or quit. The end of the input quits."""
    while True:
        click.echo(_PROMPT, nl=False, err=True)
        line = sys.stdin.readline()
        if not line or not sys.stdin.isatty():
            tell(line.strip())
        if not line:
            return _QUIT
        word = line.strip().casefold()
        if word and (reply := _REPLIES.get(word) or link_of(word)):
            return reply
        tell("Type one of the letters, then Enter.")
