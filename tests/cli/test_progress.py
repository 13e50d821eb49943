import io
import sys

import pytest

from ndse import Score, Search, Trial
from ndse.cli.progress import SearchProgress


def watched(*searches, seconds, count=1, time=None):
    """The state some seconds after the first evaluation, which itself came after a long compile."""
    now = [0]
    progress = SearchProgress(count, time, clock=lambda: now[0])
    now[0] = 100
    for evaluations in searches:
        search = Search(1000, 1, best=Trial(None, None, Score(0.25)))
        progress(search)
        search.evaluations = evaluations
        progress(search)
    now[0] += seconds
    return progress.state()


def test_time_left_follows_the_pace():
    assert watched(250, seconds=30) == (0.25, "250/1,000  best error 0.25  1:30 left")


def test_time_left_is_at_most_the_limit():
    assert watched(250, seconds=30, time=40) == (0.75, "250/1,000  best error 0.25  0:10 left")


def test_time_left_covers_every_dataset():
    share, words = watched(1000, 500, seconds=1800, count=6)
    assert (share, words) == (pytest.approx(0.25), "2 of 6  500/1,000  best error 0.25  1:30:00 left")


@pytest.mark.parametrize("flag", ["", "--quiet"])
def test_a_terminal_gets_a_bar_unless_quiet(cli, plain_report, monkeypatch, flag):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", terminal := Terminal())
        ran = cli(f"generate --target iris --budget 20 {flag}")
    assert ("20/20  best error" in terminal.getvalue()) == (not flag)
    # A notice first erases the bar's line.
    assert ("\x1b[2KUsing the bundled" in terminal.getvalue()) == (not flag)
    assert "best error" not in ran.out
