import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from markerscope.core import ReadOptions
from markerscope.dashboard.cli.data import FLAGS
from markerscope.dashboard.cli.main import main
from support.shared import DATA

MESSY = DATA / "messy"


def inspect(*arguments):
    return CliRunner().invoke(main, ["inspect", *map(str, arguments)])


def test_json_has_the_promised_keys():
    result = json.loads(inspect(MESSY / "unknown_outcome.csv", "--exclude", "mono %", "--json").stdout)
    assert (result["n"], result["events"], result["markers"]) == (37, 16, ["CD4*CD8 [10^6/L]"])
    assert "unknown_outcome" in [change["code"] for change in result["changes"]]
    assert [(f["code"], f["columns"]) for f in result["findings"]] == [("few_events", ["died"])]


def test_text_shows_roles_changes_and_checks():
    text = inspect(MESSY / "limits.csv").stdout
    assert all(
        part in text for part in ("40 patients, 16 with died: yes", "SOFA (higher)", "limit", "Only 16")
    )


def test_a_question_says_how_to_answer_it():
    assert "Add --unknown-outcome yse." in inspect(MESSY / "third_label.csv").stderr
    assert "39 patients" in inspect(MESSY / "third_label.csv", "--unknown-outcome", "yse").stdout


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["absent.csv"], "no file named absent.csv"),
        ([MESSY / "one_class.csv", "--outcome", "died"], "Every known value of died"),
        ([MESSY / "clean.csv", "--against", "APACHE"], "no column named 'APACHE'"),
        ([MESSY / "clean.csv", "--against", "site"], "site holds text"),
        ([MESSY / "clean.csv", "--direction", "SOFA=up"], "COL=lower|higher"),
    ],
)
def test_an_error_is_one_message(arguments, named):
    result = inspect(*arguments, "--json")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert named in result.stderr


def test_every_command_that_takes_data_can_read_and_shape_it():
    assert set(FLAGS) == set(ReadOptions.model_fields)
    shared = {flag for parameter in main.commands["inspect"].params for flag in parameter.opts} - {"--json"}
    for name, command in main.commands.items():
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert name == "enrich" or shared <= flags, name


@pytest.mark.parametrize(
    ("arguments", "needless"),
    [(["--help"], {"numpy", "pandas", "pydantic", "scipy"}), (["inspect", str(MESSY / "clean.csv")], set())],
)
def test_starting_imports_no_heavy_library(arguments, needless):
    script = (
        "import sys; from markerscope.dashboard.cli.main import main; "
        f"main({arguments}, standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stderr
    heavy = {"streamlit", "numba", "sklearn", "statsmodels", "plotly", "scipy.stats", *needless}
    assert not heavy & set(modules.split())
