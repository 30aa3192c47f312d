import subprocess
import sys

import numpy as np
import pytest

from downdip.runtime.errors import InputError
from downdip.runtime.journal import Entry, fingerprint, open_journal


def run(path, settings="a", stop_at=None, tasks=range(6)):
    ran = []

    def square(task):
        if task == stop_at:
            raise KeyboardInterrupt
        ran.append(task)
        return Entry({"task": (task,)}, {"square": np.full(2, task**2, np.float32)})

    with open_journal(path, settings) as journal:
        entries = list(journal.run(square, tasks, key=str, total=len(tasks), jobs=1))
    return ran, entries, journal.resumed


def test_a_stopped_job_resumes_in_order_and_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "journal", stop_at=4, tasks=[3, 1, 4])
    ran, entries, resumed = run(tmp_path / "journal")
    assert (ran, resumed) == ([0, 2, 4, 5], 2)
    assert [entry.facts for entry in entries] == [{"task": [task]} for task in range(6)]
    assert [entry.arrays["square"][0] for entry in entries] == [0, 1, 4, 9, 16, 25]
    assert {entry.arrays["square"].dtype for entry in entries} == {np.dtype(np.float32)}
    assert not list(tmp_path.iterdir())


def test_a_job_that_finished_nothing_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "journal", stop_at=0)
    assert not list(tmp_path.iterdir())


def test_other_settings_reuse_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "journal", stop_at=4)
    assert run(tmp_path / "journal", settings="b")[0] == list(range(6))


def test_a_kill_in_the_middle_of_a_write_keeps_what_was_committed(tmp_path):
    # Task 2 outgrows SQLite's cache, so the kill leaves part of it in the file.
    script = """
import os, sys, numpy as np
from downdip.runtime import journal
def work(task):
    journal._SECONDS_BETWEEN_COMMITS = 0 if task < 2 else 1e9
    if task == 3:
        os._exit(9)
    return journal.Entry({"task": [task]}, {"square": np.zeros(1_000_000)})
with journal.open_journal(sys.argv[1], "a") as kept:
    list(kept.run(work, range(6), key=str, total=6, jobs=1))
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "journal"]).returncode == 9
    assert run(tmp_path / "journal")[0] == [2, 3, 4, 5]
    assert not list(tmp_path.iterdir())


def test_a_file_that_is_no_journal_is_refused_and_kept(tmp_path):
    (tmp_path / "journal").write_text("Someone's notes. " * 20)
    with pytest.raises(InputError, match="delete the file"):
        run(tmp_path / "journal")
    assert (tmp_path / "journal").read_text().startswith("Someone")


def test_fingerprints_tell_parts_and_shapes_apart():
    assert fingerprint(b"ab", b"c") != fingerprint(b"a", b"bc")
    assert fingerprint(np.zeros((2, 3))) != fingerprint(np.zeros((3, 2)))
    assert fingerprint({"a": 1, "b": 2}) == fingerprint({"b": 2, "a": 1})
