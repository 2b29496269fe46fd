from fuzzer.campaign.probe import probe_accepted_rules
from fuzzer.generators.programs import RULES
from fuzzer.targets import open_target


def test_probing_selects_the_syntax_of_each_release(opt22, opt19):
    new, old = ({rule.name for rule in probe_accepted_rules(open_target(name))} for name in (opt22, opt19))
    assert "linalg.pack" in new - old
    assert "linalg.pack_in_tensor_dialect" in old - new
    assert len(new) >= 0.99 * sum(rule.releases != "old" for rule in RULES)
    assert len(old) >= 0.99 * sum(rule.releases != "new" for rule in RULES)


def test_probing_selects_the_dialects_of_the_builtin_engine():
    rules = probe_accepted_rules(open_target("builtin"))
    assert {"scf.scheduled_loop", "linalg.pack", "affine.revisit", "func.call"} <= {rule.name for rule in rules}
    assert not {"tosa", "gpu"} & {rule.dialect for rule in rules}


def test_gen_output_files_match_stdout(zerostep, tmp_path):
    output_directory = tmp_path / "new directory"
    assert zerostep("gen", "--count", 3, "--seed", 7, "--out", output_directory).returncode == 0
    printed = zerostep("gen", "--count", 3, "--seed", 7).stdout
    assert printed.split("// -----\n") == [path.read_text() for path in sorted(output_directory.iterdir())]


def test_gen_does_not_overwrite_files(zerostep, tmp_path):
    (tmp_path / "0-00000.mlir").write_text("existing")
    result = zerostep("gen", "--out", tmp_path)
    assert (result.returncode, (tmp_path / "0-00000.mlir").read_text()) == (2, "existing")
    assert "Choose another --out" in result.stderr


def test_gen_reports_a_missing_target(zerostep):
    result = zerostep("gen", "--target", "no-such-opt")
    assert result.returncode == 2 and "no-such-opt" in result.stderr
