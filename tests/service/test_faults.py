from onboard.service.faults import Faults


def test_only_a_lasting_fault_is_raised_and_it_is_raised_once():
    faults, causes = Faults(), ["refused"] * 8 + [None] + ["refused"] * 30 + [None] * 2
    events = [
        event
        for second, why in enumerate(causes)
        for event in faults.changes({"broker": why}, second)
    ]
    assert events == [
        ("broker", "Advice is not reaching other equipment: refused", 19),
        ("broker", None, 39),
    ]
