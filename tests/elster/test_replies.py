import pytest

from tests.elster.fake_eric import TICKET, answer
from voran.elster.replies import Reply, errors_in, outcome_of


def outcome(code, text=""):
    return outcome_of("j", Reply(code, "Worte", answer=text.encode()), began_sending=True)


@pytest.mark.parametrize(
    ("code", "text", "fate"),
    [
        (0, answer(0), "accepted"),
        (0, answer(0, 0), "accepted"),
        (610501001, answer(0), "accepted"),
        (610501015, answer(0), "accepted"),
        (610101210, answer(601015001), "rejected"),
        (610101292, answer(0, 371015211), "rejected"),
        (610001002, "", "rejected"),
        (610301200, "", "rejected"),
        (610001020, "", "not_sent"),
        (610201106, "", "not_sent"),
        (610301202, "", "not_sent"),
        (610101276, "", "not_sent"),
        (610201106, answer(0), "unknown"),
        (610101292, answer(0), "unknown"),
        (610101210, "", "unknown"),
        (610101283, answer(0), "unknown"),
        (610501001, "", "unknown"),
        (0, "", "unknown"),
        (0, answer(), "unknown"),
        (0, answer(""), "unknown"),
        (0, answer(0, 7), "unknown"),
        (0, answer(0)[:-5], "unknown"),
        (0, answer(0).replace(TICKET, ""), "unknown"),
        *(
            (code, "", "unknown")
            for code in (610101200, 610101271, 610101278, 610101279, 610101283, 610201125, 1, None)
        ),
    ],
)
def test_each_reply_is_sorted_and_only_an_acceptance_has_a_ticket(code, text, fate):
    sorted_as = outcome(code, text)
    assert (sorted_as.outcome, sorted_as.answer) == (fate, text)
    assert (sorted_as.ticket, bool(sorted_as.errors)) == ((TICKET, False) if fate == "accepted" else ("", True))


def test_a_doubt_names_the_ticket_to_ask_about():
    assert TICKET in outcome(610101283, answer(0)).errors[-1]


def test_real_answers(shared):
    samples = {path.stem: path.read_text() for path in (shared / "samples/elster/answers").glob("*.xml")}
    assert outcome(0, samples["sample_est_response_server"]).ticket == "et1126ccpobtd213wfa6ap53j548pm5u"
    rejected = outcome(610101292, samples["sample_vast_revocation_response_failure"])
    assert rejected.outcome == "rejected"
    assert "Berechtigung zum Widerruf vorhanden. (code 371015211)" in rejected.errors[0]
    (error,) = errors_in(Reply(610001002, result=samples["sample_est_validation_error_response"].encode()))
    assert error.startswith("Das Geburtsjahr")
