import logging

from warehouse.progress import progress


def test_away_from_a_terminal_progress_is_whole_log_lines(caplog, capsys):
    with caplog.at_level(logging.INFO, "warehouse"), progress("Linking", 4, "titles") as bar:
        bar.delay = 0
        bar.update(4)
    assert caplog.messages[-1].startswith("Linking: 100% 4/4")
    assert not any(mark in message for message in caplog.messages for mark in "\r\n\x1b")
    assert capsys.readouterr().err == ""
