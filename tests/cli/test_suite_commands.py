from pathlib import Path

from ndse.cli.progress import Tally


def test_a_failed_target_shows_in_the_exit_status(cli, small_target):
    ran = cli("suite --from small.json,missing.csv --budget 10 --per-target 2 --format arff --out s")
    assert ran.status == 1 and "Failed: missing_1. There is no file" in ran.out
    assert "2 datasets. Error: mean" in ran.out
    assert sorted(path.name for path in Path("s/datasets").iterdir()) == ["small_1.arff", "small_2.arff"]


def test_verify_names_the_file_that_differs(cli, small_target):
    assert cli("suite --from small.json --budget 10 --out s").status == 0
    ran = cli("verify s")
    assert (ran.status, ran.out) == (0, "Verified 1 dataset: the hashes, 5 features by pymfe.\n")
    Path("s/datasets/small.csv").write_text("x1,class\n")
    ran = cli("verify s")
    assert (ran.status, ran.out) == (1, "datasets/small.csv differs from its recorded SHA-256.\n")


def test_fill_reports_its_coverage(cli):
    ran = cli("fill --axes mut_inf.max,cor.mean --count 1 --budget 100 --quiet --out f")
    assert (ran.status, ran.err) == (0, "") and "63 before, 64 after, of 100" in ran.out


def test_fill_fails_if_no_search_lands(cli):
    ran = cli("fill --axes nr_inst,nr_attr --bins 2 --budget 3 --rows 50 --columns 3 --out f")
    assert ran.status == 1 and "landed in a gap" in ran.err


def test_bad_input_is_one_message(cli):
    for line in (
        "suite --from missing/ --out s",
        "suite --from , --out s",
        "suite --from iris",
        "suite --from iris --option progress=x --out s",
        "fill --axes leaves --out s",
        "verify s",
    ):
        ran = cli(line)
        assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1), line
        assert not Path("s").exists(), line


def test_an_interrupt_says_how_to_go_on(cli, monkeypatch):
    def interrupt(task):
        raise KeyboardInterrupt

    monkeypatch.setattr("ndse.execution.executor.perform", interrupt)
    ran = cli("suite --from 56 --out s")
    assert ran.status == 130 and "resumes" in ran.err


def test_the_time_left_ignores_what_an_earlier_run_finished():
    now = [100.0]
    tally = Tally(lambda: now[0])
    tally(200, 300)
    assert str(tally) == "200 of 300 datasets"
    now[0] += 10
    tally(201, 300)
    assert str(tally) == "201 of 300 datasets"
    now[0] += 10
    tally(210, 300)
    now[0] += 5
    assert str(tally) == "210 of 300 datasets, 2:55 left"
