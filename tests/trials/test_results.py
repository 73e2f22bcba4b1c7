import pytest

from skillshelf.model.placement import State
from skillshelf.model.trials import Request, Run, Trial
from skillshelf.trials.results import Result

PASSED = {"+": True, "-": False}


def helps(with_it, without, fired=True, same=False):
    """Each run is + for passed, - for failed, ? for not judged or ! for an error."""
    runs = [
        Run(
            "r",
            arm,
            (),
            fired and arm == "with",
            "down" if mark == "!" else None,
            PASSED.get(mark),
            "" if same else arm,
            1,
            1,
        )
        for arm, marks in (("with", with_it), ("without", without))
        for mark in marks
    ]
    trial = Trial("t", 0, "a", "m", "/p", "v", State.DESCRIBED, (Request("r"),), 5, True, tuple(runs))
    return Result(trial, [], what_changed=lambda trial: "").helps


@pytest.mark.parametrize(
    ("with_it", "without", "start"),
    [
        ("++++", "----", "It helps"),
        ("----", "++++", "It does harm"),
        ("+++", "---", "Too few runs"),
        ("+++!", "---!", "Too few runs"),
        ("++++-", "++---", "Too few runs"),
        ("++++", "!!!!", "Too few runs"),
        ("+-", "++--", "No difference"),
        ("++++", "????", "Whether it helps is yours"),
    ],
)
def test_the_verdict_claims_no_more_than_the_runs_show(with_it, without, start):
    assert helps(with_it, without).startswith(start)


def test_a_skill_that_never_loaded_gets_no_credit():
    assert helps("++++", "----", fired=False).startswith("The skill was never loaded")


def test_equal_answers_need_no_judge():
    assert helps("??", "??", same=True).startswith("No difference")
