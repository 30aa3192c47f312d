"""Run the commands and the Python of README.md and docs/*.md, page by page, on small inputs.

A command that would install, train at length or need a GPU or a cluster is only parsed.
"""

import ast
import inspect
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
import pytest

import downdip
from downdip import seismic
from downdip.cli import main
from downdip.learning.model_folder import Model, save_model
from downdip.wells.io.field import find_wells, read_interpreted
from downdip.wells.model.geometry import take_rows
from downdip.wells.recipes import find_recipe
from downdip.wells.simulation.field import simulate_wells
from downdip.wells.workflows.demo import write_inputs

ROOT = Path(__file__).parents[1]
PACKAGE = Path(downdip.__file__).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
COMMAND_START = re.compile(
    r"^(\w+=\S+ +)*(\S*downdip|python3?|pip|dask|torchrun|\.\S*/\S+)( |$)", re.M
)

# What takes the place of an input that a page only names. A command's input is known by its
# parameter, with the suffix or the command where that matters; one in Python, by its own name.
STAND_INS = {
    "wells": ["wells", "offsets", "transfer_from", "interpreted", "field/train"],
    "rig": ["folder"],
    "lateral.las": ["log", "file", "lateral.las"],
    "survey.csv": ["survey", "survey.csv"],
    "typewell.las": ["typewell", "typewell.las"],
    "tops.csv": ["tops", "tops.csv"],
    "maps.npy": ["maps", "start", "data.npy", "maps.npy"],
    "maps.npz": ["data.npz"],
    "shots.npy": ["shots", "source", "shots.npy"],
    "shots.sgy": ["shots.sgy", "source.sgy"],
    "survey.json": ["acquisition", "survey.json"],
    "samples": ["data", "samples"],
    "model": ["model"],
    PACKAGE / "seismic/weights": [f"seismic {c} model" for c in ("invert", "evaluate", "train")],
}
STAND_IN_FOR = {name: file for file, names in STAND_INS.items() for name in names}
AT_MOST = {"wells": 4, "count": 1, "worst": 1, "folds": 2, "effort": 0.01, "polish": 2}
NEVER_RUN = {"seismic train", "seismic check-gpu"}
SLOW_FUNCTIONS = {"fit", "fit_system", "train"}


class Parsed(Exception):
    """Raised in place of a script's work, once its arguments have been accepted."""


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    downdip.simulate(folder / "wells", wells=5, seed=1, jobs=1)
    downdip.simulate(folder / "enough-to-fit", wells=16, seed=2, jobs=1)
    demo_well = next(simulate_wells(1, seed=5)).well
    write_inputs(demo_well, folder)
    write_inputs(demo_well, folder / "rig")
    save_model(Model("auto"), folder / "model")
    maps = seismic.random_maps("CurveFault_B", 1)
    np.save(folder / "maps.npy", maps)
    np.savez(folder / "maps.npz", CurveFault_B=maps[:, 0])
    for name in ("shots.npy", "shots.sgy"):
        seismic.forward(maps, out=folder / name, jobs=1)
    seismic.write_acquisition(folder / "survey.json", seismic.OPENFWI)
    seismic.generate(folder / "samples", count=1, families=["FlatVel_A"], jobs=1)
    return folder


class Reader:
    """Someone who follows a page from top to bottom, in an empty folder."""

    def __init__(self, stock, monkeypatch):
        self.stock, self.monkeypatch, self.names = stock, monkeypatch, assumed_names(stock)

    def provide(self, path, role):
        if not Path(path).exists() and role in STAND_IN_FOR:
            source = self.stock / STAND_IN_FOR[role]
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy)(source, path)

    def shell(self, block):
        for line in re.sub(r"\\\n|\n +(?=\[)", " ", block).splitlines():
            for part in line.split(" && "):
                synopsis = " [-" in part
                words = shlex.split(spelled_out(part) if synopsis else part, comments=True)
                words = [word for word in words if not re.fullmatch(r"[A-Z_]+=\S*|&", word)]
                if words:
                    with quoted(part):
                        self.command(*words, run=not synopsis)

    def command(self, program, *arguments, run):
        match Path(program).name, *arguments:
            case "downdip", *_:
                self.downdip(arguments, run)
            case "pip", "install", *wanted:
                project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
                extras = ",".join(re.findall(r"\[(.*?)]", " ".join(wanted))).split(",")
                assert set(filter(None, extras)) <= set(project["optional-dependencies"])
            case "torchrun", *_:
                self.downdip(arguments[arguments.index("downdip") + 1 :], run=False)
            case "dask", name, *rest:
                dask = pytest.importorskip(f"distributed.cli.dask_{name}")
                dask.main.make_context(name, rest)
            case "python" | "python3", "-m", "venv", _:
                pass
            case "python" | "python3", "-m", module, *rest:
                self.parse_script(ROOT / "src" / f"{module.replace('.', '/')}.py", rest)
            case "python" | "python3", script, *rest:
                self.parse_script(ROOT / script, rest)
            case _:
                assert (ROOT / program).is_file(), f"Teach this test to check {program}."

    def downdip(self, arguments, run):
        name, command, arguments = find_command(arguments)
        given = command.make_parser(click.Context(command)).parse_args(list(arguments))[0]
        for parameter in command.params:
            path = given.get(parameter.name)
            if getattr(parameter.type, "exists", False) and isinstance(path, str):
                kinds = parameter.name + Path(path).suffix.lower(), f"{name} {parameter.name}"
                self.provide(path, next(filter(STAND_IN_FOR.get, kinds), parameter.name))
        with command.make_context(name, list(arguments)) as context:
            options = context.params
            if run and can_run(name, options):
                options |= {option: capped(option, value) for option, value in options.items()}
                if name == "fit" or "+fit" in " ".join(arguments):
                    options["wells"] = self.stock / "enough-to-fit"
                if name == "watch":
                    options["once"] = True
                try:
                    command.invoke(context)
                except click.exceptions.Exit as ended:
                    assert ended.exit_code == 0

    def parse_script(self, path, arguments):
        """Stop a script as soon as its own parser has accepted the arguments."""

        def parse_and_stop(parser):
            assert not parser.parse_known_args()[1]
            raise Parsed

        def stop(*_):
            raise Parsed

        if not (arguments and re.search("^import (argparse|click)", path.read_text(), re.M)):
            assert path.is_file()
            assert not any(word.startswith("-") for word in arguments)
            return
        with self.monkeypatch.context() as patch, pytest.raises(Parsed):
            patch.setattr("argparse.ArgumentParser.parse_args", parse_and_stop)
            patch.setattr("click.Command.invoke", lambda c, _: isinstance(c, click.Group) or stop())
            patch.setattr("click.Path.convert", lambda _, value, *__: value)
            patch.setattr(sys, "argv", [str(path), *arguments])
            patch.syspath_prepend(ROOT / "benchmarks")
            runpy.run_path(str(path), run_name="__main__")

    def python(self, block):
        for statement in ast.parse(block).body:
            with quoted(ast.unparse(statement)):
                self.statement(statement)

    def statement(self, statement):
        calls = [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
        if any(ast.unparse(call.func).split(".")[-1] in SLOW_FUNCTIONS for call in calls):
            for call in calls:
                signature = inspect.signature(eval(ast.unparse(call.func), self.names))
                signature.bind(*call.args, **{each.arg: None for each in call.keywords})
            return
        for call in calls:
            for argument in call.args:
                if isinstance(argument, ast.Constant):
                    self.provide(str(argument.value), argument.value)
            for keyword in call.keywords:
                if isinstance(keyword.value, ast.Constant):
                    keyword.value.value = capped(keyword.arg, keyword.value.value)
        exec(ast.unparse(statement), self.names)


@contextmanager
def quoted(line):
    try:
        yield
    except BaseException as error:
        error.add_note(f"The page says: {line}")
        raise


def capped(option, value):
    is_size = option in AT_MOST and isinstance(value, int | float)
    return min(value, AT_MOST[option]) if is_size else value


def spelled_out(synopsis):
    """``[--layout a|b] [--jobs N]...`` with every option given."""
    return re.sub(r"\bN\b", "1", re.sub(r"\[|]|\.\.\.|\|[\w|]+", "", synopsis))


def find_command(arguments):
    names, command, arguments = [], main, list(arguments)
    while isinstance(command, click.Group) and arguments and arguments[0][0] != "-":
        names.append(arguments.pop(0))
        command = command.commands[names[-1]]
    return " ".join(names), command, arguments


def can_run(name, options):
    methods = [options["method"]] if "method" in options else options.get("methods", [])
    recipes = [find_recipe(method.split("+")[0]) for method in methods]
    return not (
        name in NEVER_RUN
        or options.get("scheduler")
        or options.get("device") == "cuda"
        or any(recipe.needs_model for recipe in recipes)
        or (name == "fit" and methods != ["grid"])
    )


def assumed_names(stock):
    """The variables that the pages' Python takes to be at hand."""
    wells = [read_interpreted(each) for each in find_wells(stock / "wells")]
    well = wells[0].well
    stand = take_rows(well, slice(well.heel_rows, well.heel_rows + 93))
    return {
        "wells": wells,
        "well": well,
        "heel": take_rows(well, slice(well.heel_rows)),
        **{name: getattr(stand, name) for name in ("md", "x", "y", "z", "gr")},
        "top": well.typewell.tops["Target top"],
        "base": well.typewell.tops["Target base"],
        "net": lambda shots: pytest.importorskip("torch").full((len(shots), 1, 70, 70), 3e3),
    }


@pytest.fixture
def reader(stock, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    return Reader(stock, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_can_be_followed(reader, page):
    text = page.read_text(encoding="utf-8")
    for language, block in FENCE.findall(text):
        if language == "python":
            reader.python(block)
        elif language in ("", "sh", "bash") and COMMAND_START.search(block):
            reader.shell(block)
    prose = FENCE.sub("", text)
    for mention in re.findall(r"`downdip ([^`]+)`", prose):
        _, command, arguments = find_command(mention.split())
        known = {name for each in command.get_params(click.Context(command)) for name in each.opts}
        assert set(re.findall(r"--[\w-]+", " ".join(arguments))) <= known, mention
    for link in re.findall(r"]\((?!http)([^)#]+)", prose):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize(
    "line",
    [
        "downdip seismic check-gpu --maps 3",
        "downdip predict WELLS --out a.csv [--method NAME] [--quick]",
        "downdip fit WELLS --out model --method stack",
        "python benchmarks/scaling.py --cores 2",
        'pip install ".[gpu]"',
    ],
)
def test_a_wrong_command_fails_even_if_it_is_not_run(reader, line):
    with pytest.raises((click.UsageError, downdip.InputError, AssertionError)):
        reader.shell(line)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("steer_a_well.py", "below top"),
        ("steer_while_drilling.py", "below top"),
        ("seismic_inversion.py", "Polished: MAE"),
    ],
)
def test_an_example_runs(reader, monkeypatch, capsys, name, said):
    monkeypatch.setattr(sys, "argv", [name])
    runpy.run_path(str(ROOT / "examples" / name))
    assert said in capsys.readouterr().out
