"""Loading plug-ins from the command line, the configuration file, an entry point and a campaign."""

import json
import os
import shutil
from pathlib import Path

import pytest

LOG = Path(__file__).parents[1] / "targets/logs/symbolized.log"
PLUGIN = """
import sys

from fuzzer.semantics.meanings import elementwise

print("plug-in loaded", file=sys.stderr)


@elementwise("dsp.double")
def plan_double(site):
    return lambda value: 2 * value
"""
PROGRAM = 'func.func @main(%x: i32) -> i32 { %y = "dsp.double"(%x) : (i32) -> i32  return %y : i32 }'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins/dsp.py").write_text(PLUGIN)
    (tmp_path / "a.mlir").write_text(PROGRAM)
    return tmp_path


def add_python_path(directory):
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(directory), os.environ.get("PYTHONPATH")]))}


def test_each_way_to_name_a_plugin_loads_it(zerostep, project):
    def run_program(*arguments, cwd=project, **options):
        return zerostep("run", project / "a.mlir", "--arg", 21, *arguments, cwd=cwd, **options).stdout

    environment = add_python_path(project / "plugins")
    assert run_program(env=environment) == ""
    assert run_program("--plugin", "plugins/dsp.py") == "42\n"
    assert run_program("--plugin", "dsp", cwd=project / "plugins") == "42\n"
    assert run_program("--plugin", "dsp", env=environment) == "42\n"
    (project / "settings.toml").write_text('plugin = "plugins/dsp.py"')
    assert run_program("--config", project / "settings.toml", cwd="/") == "42\n"
    metadata = project / "plugins/dsp-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: dsp\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[zerostep.plugins]\ndsp = dsp\n")
    assert run_program(env=environment) == "42\n"


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("missing", None, "No module named 'missing'"),
        ("missing.py", None, "does not exist"),
        ("broken.py", "\n1 / 0", "broken.py:2: ZeroDivisionError"),
        ("broken.py", "def", "SyntaxError"),
        ("math.py", "", "the name is invalid or taken"),
    ],
)
def test_a_plugin_that_does_not_load_is_named(zerostep, tmp_path, name, source, message):
    if source is not None:
        (tmp_path / name).write_text(source)
    result = zerostep("gen", "--plugin", name, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_campaign_remembers_a_plugin_that_is_on_the_python_path(zerostep, project):
    def run_triage(*arguments, **options):
        return zerostep("triage", LOG, "--out", "campaign", *arguments, cwd=project, **options)

    assert run_triage("--plugin", "plugins/dsp.py").returncode == 0
    assert "plug-in loaded" in run_triage(env=add_python_path(project / "plugins")).stderr
    shutil.copy(project / "plugins/dsp.py", project / "campaign")
    for environment in (os.environ, add_python_path(project / "campaign")):
        result = run_triage(env=environment)
        assert (result.returncode, "plug-in loaded" in result.stderr) == (2, False)
        assert "not on the Python path outside the campaign" in result.stderr


@pytest.mark.parametrize("name", ["this", "pytest", "fuzzer.__main__", "plugins/dsp.py"])
def test_a_stored_name_that_is_no_plugin_is_not_imported(zerostep, project, name):
    (project / "campaign").mkdir()
    (project / "campaign/campaign.json").write_text(json.dumps({"format": 1, "plugins": [name]}))
    result = zerostep("triage", LOG, "--out", "campaign", cwd=project)
    assert (result.returncode, result.stdout, "plug-in loaded" in result.stderr) == (2, "", False)
