"""zerostep.toml and --config."""

import json

import pytest

PROGRAM = "func.func @f() { return }\n"


def read_runs(zerostep, directory):
    return json.loads(zerostep("report", directory, "--format", "json").stdout)["runs"]


def test_fuzz_needs_no_arguments_and_flags_override_the_file(zerostep, tmp_path):
    settings = '\ufeffout = "night"\r\ntime = "10m"\r\njobs = 1\r\nseed = 7\r\nrevert = ["all"]\r\nno-reduce = true\r\n'
    (tmp_path / "zerostep.toml").write_text(settings + "[fuzz]\r\nseed = 8\r\n")
    zerostep("fuzz", "--time", "4s", cwd=tmp_path)
    [run] = read_runs(zerostep, tmp_path / "night")
    assert (run["seed"], run["flags"]) == (8, ["--revert=all"])


def test_other_commands_take_only_shared_keys_and_their_own_table(zerostep, tmp_path):
    (tmp_path / "zerostep.toml").write_text('out = "night"\nseed = 7\n[gen]\ncount = 2\n')
    assert zerostep("gen", cwd=tmp_path).stdout == zerostep("gen", "--count", 2).stdout != ""


def test_a_tool_on_the_command_line_overrides_the_configured_target(zerostep, tmp_path, opt22):
    (tmp_path / "zerostep.toml").write_text('target = "missing-opt"\n')
    (tmp_path / "a.mlir").write_text(PROGRAM)
    assert "missing-opt" in zerostep("check", "a.mlir", "--", "--cse", cwd=tmp_path).stderr
    assert zerostep("check", "a.mlir", "--", opt22, "--cse", cwd=tmp_path).stdout.startswith("a.mlir: passes")


def test_paths_are_relative_to_the_file(zerostep, tmp_path):
    (tmp_path / "project").mkdir()
    (tmp_path / "project/settings.toml").write_text('[gen]\nout = "programs"\n')
    zerostep("gen", "--config", "project/settings.toml", cwd=tmp_path)
    assert len(list((tmp_path / "project/programs").iterdir())) == 1


def test_a_file_beside_an_input_or_in_a_campaign_is_not_read(zerostep, tmp_path):
    (tmp_path / "zerostep.toml").write_text("not TOML")
    (tmp_path / "a.mlir").write_text(PROGRAM)
    assert zerostep("opt", tmp_path / "a.mlir").returncode == 0
    (tmp_path / "campaign.json").write_text('{"format": 1}')
    assert zerostep("report", ".", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time = ", "not valid TOML"),
        ('taget = "x"', "Did you mean `target`?"),
        ('time = "soon"', "invalid value for `time`"),
        ("time = 0", "invalid value for `time`"),
        ("jobs = [1, 2]", "expected a string or a number"),
        ('no-reduce = "yes"', "expected true or false"),
        ('corpus = ["missing"]', "does not exist"),
        ("[fuz]\nseed = 1", "[fuz]"),
    ],
)
def test_a_bad_setting_is_named(zerostep, tmp_path, text, message):
    (tmp_path / "zerostep.toml").write_text(text)
    result = zerostep("fuzz", cwd=tmp_path)
    assert result.returncode == 2
    assert result.stderr.startswith("zerostep: zerostep.toml")
    assert message in result.stderr
