import logging

from voran import logs


def test_a_failure_that_repeats_itself_is_written_once_a_minute(caplog, monkeypatch):
    logs.once_a_minute("repeating")
    for second, error in ((0, OSError), (1, OSError), (2, KeyError), (59, OSError), (61, OSError)):
        with monkeypatch.context() as patches:
            patches.setattr("time.monotonic", lambda second=second: second)
            logging.getLogger("repeating").error("It failed at %s", second, exc_info=error())
    assert caplog.messages == ["It failed at 0", "It failed at 2", "It failed at 61"]
