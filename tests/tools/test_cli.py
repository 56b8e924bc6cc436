"""The command line's options, and the package's lazily imported names."""

import inspect
import re
import subprocess
import sys

import jedi
import pytest

import lexchoice
from lexchoice import paths
from lexchoice.tools import commands
from lexchoice.tools.cli import main


def test_help_imports_nothing_heavy():
    code = "import sys, lexchoice.tools.cli; print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not modules & {"numpy", "pydantic"}


def test_every_command_has_a_function(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--help"])
    names = re.findall(r"^    (\w+)", capsys.readouterr().out, re.MULTILINE)
    assert {f"run_{name}" for name in names} == {x for x in vars(commands) if x.startswith("run_")}


@pytest.mark.parametrize(
    "arguments",
    [
        "sense a.csv --sentence x",
        "tables",
        "tables --out a --only b",
        "cache --prune -1",
        "translations note --top 0",
        "score a.csv --config b",
    ],
)
def test_a_usage_error_exits_with_status_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())


def test_the_stub_declares_each_public_name_in_its_module():
    stub = (paths.PACKAGE / "__init__.pyi").read_text("utf-8")
    declared = {name: module for module, name in re.findall(r"from (\S+) import (\w+)", stub)}
    assert declared == {name: getattr(lexchoice, name).__module__ for name in lexchoice.__all__}


def test_a_notebook_gets_completions_and_signatures():
    completions = jedi.Interpreter("lexchoice.", [{"lexchoice": lexchoice}]).complete()
    assert set(lexchoice.__all__) <= {completion.name for completion in completions}
    for name in set(lexchoice.__all__) - {"LexchoiceError"}:
        assert inspect.signature(getattr(lexchoice, name)).parameters
