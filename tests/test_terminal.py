from connector.terminal.console import progress_bar
from tests.studio.reviewing import eventually


def test_a_long_step_that_reports_once_is_shown_while_it_runs(capsys):
    with progress_bar() as progress:
        progress("Reading", 0)
        assert eventually(lambda: capsys.readouterr().err) == "Reading ...\n"
        progress("Reading", 0.5)
        progress("Counting", 0)
    assert capsys.readouterr() == ("", "Counting ...\n")


def test_a_job_that_ends_in_time_says_nothing(capsys, monkeypatch):
    monkeypatch.setattr("connector.terminal.console._PATIENCE_SECONDS", 600)
    with progress_bar() as progress:
        progress("Reading", 0)
    assert capsys.readouterr() == ("", "")
