import csv
import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from clustevo import load

ASK = "ask data.csv --id name --truth kind -o out"


def answers():
    with Path("out/answers.csv").open() as file:
        return list(csv.reader(file))[1:]


def test_answers_are_kept_undone_and_resumed(run):
    said = run(ASK + " --round-size 3", stdin="u\ns\nwhat\nd\nu\n?\nyes\nq\n").stderr
    assert [link for _, _, link in answers()] == ["must", "unknown", "must"]
    assert "nothing to undo" in said and "With 2 answers" in said and "rows moved" in said
    assert not re.search(r"\bk[012]\b", said)

    earlier = answers()
    said = run("ask data.csv -o out -n 2", stdin="d\nd\nd\n").stderr
    assert "Going on from 3 answers" in said and "Question 4" in said
    assert answers()[:3] == earlier and len({frozenset(row[:2]) for row in answers()}) == 5
    assert load("out/run.clustevo").constraints_.must.tolist() == [True, True, False, False]


def test_answers_are_never_applied_to_other_rows_nor_a_result_replaced(run):
    Path("plain.csv").write_text("x,y\n" + "".join(f"{i % 7}.5,{i // 20}.25\n" for i in range(40)))
    Path("given.csv").write_text("a,b,link,weight\n0,1,must,2\n2,3,,\n")
    run("ask plain.csv -o out --constraints given.csv", stdin="")
    assert answers() == [["0", "1", "must", "2"]]
    Path("plain.csv").write_text(Path("plain.csv").read_text().replace("x,y\n", "x,y\n9,9\n"))
    assert "may be about other rows" in run("ask plain.csv -o out", fails=True).stderr
    Path("out/answers.csv").unlink()
    assert "already exists" in run("ask plain.csv -o out", fails=True).stderr


@pytest.mark.skipif(os.name != "posix", reason="It needs a pseudo-terminal.")
def test_in_a_terminal_text_stays_text_and_an_answer_survives_being_killed(run):
    lines = Path("data.csv").read_text().splitlines()
    notes = [f"{line},[red]note {row}\x1b]0;title\x07" for row, line in enumerate(lines[1:])]
    Path("data.csv").write_text("\n".join([lines[0] + ",note", *notes]))
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "clustevo.cli", *ASK.split()]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)

    def until_prompt():
        seen = b""
        while b"[q]uit: " not in seen:
            assert select.select([ours], [], [], 300)[0], seen
            seen += os.read(ours, 4096)
        return seen.decode()

    try:
        screen = until_prompt()
        os.write(ours, b"d\n")
        until_prompt()
    finally:
        process.send_signal(signal.SIGKILL)
        process.wait()
        os.close(ours)
    assert "[red]note" in screen and "\x1b]0;" not in screen
    [(first, second, link)] = answers()
    assert link == "cannot" and re.search(rf"Question 1.*{first}\b.*{second}\b", screen)
