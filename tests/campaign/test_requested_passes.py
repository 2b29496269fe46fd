from fuzzer.campaign.requested_passes import PassOutcomes
from fuzzer.case import Case, ExitKind, Outcome, Pass, Pipeline, Program, Verdict


def test_the_error_names_only_failing_passes_and_prefers_the_diagnostic_for_default_options():
    outcomes, names = PassOutcomes(), {"cse", "tile"}
    for pass_, status, message, count in [
        (Pass("cse"), ExitKind.DECLINED, "sometimes", 5),
        (Pass("cse"), ExitKind.OUTPUT, "", 1),
        (Pass("tile"), ExitKind.REJECTED, "invalid mutant", 9),
        (Pass("tile", (("size", "0"),)), ExitKind.DECLINED, "invalid size", 5),
        (Pass("tile"), ExitKind.DECLINED, "missing target", 1),
    ]:
        verdict = Verdict(Case(Program(""), Pipeline((pass_,))), Outcome(status, log=f"error: {message}\n"))
        for _ in range(count):
            outcomes.record_verdict(verdict, names)
    assert outcomes.describe_failures(names) == "the pass 'tile' of --passes never ran successfully: missing target"
