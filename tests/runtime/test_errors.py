"""A message names a parameter, and the command line shows its flag."""

import pytest
from click.testing import CliRunner

import downdip
from downdip.cli import main
from downdip.runtime.errors import showing_flags, with_flags


def test_parameters_become_the_flags_of_the_running_command():
    message = 'Give `ties`, `method="grid"` or `live=True`, not `other` or `downdip fit`.'
    with showing_flags({"ties": "--tie", "method": "--method", "live": "--live"}):
        shown = with_flags(message)
    assert shown == "Give --tie, --method grid or --live, not `other` or `downdip fit`."
    assert with_flags(message) == message


def test_one_refusal_names_the_flag_or_the_parameter(tmp_path):
    refused = CliRunner().invoke(main, ["simulate", "--out", str(tmp_path), "--seed", "-1"])
    assert "--seed is -1" in refused.stderr
    with pytest.raises(downdip.InputError, match="`seed` is -1"):
        downdip.simulate(tmp_path, seed=-1)
