"""What speed.py times: each feature's input, its call, and the peer or baseline beside it.

Nothing heavy is imported at the top, so that a first call pays for its own imports.
"""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

STEERED = {"log": "lateral.las", "survey": "survey.csv", "typewell": "typewell.las", "out": "out"}
CSV, NPY = "out/tvt.csv", "out/result.npy"


class Call:
    """One call of downdip, which can be made as a command or as the function of the same name."""

    def __init__(self, name, *arguments, **options):
        self.name, self.arguments, self.options = name.split(), arguments, options

    def command(self):
        options = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in self.options.items()
            if value is not None
        ]
        return [*self.name, *self.arguments, *options]

    def __call__(self):
        *group, function = self.name
        package = import_module(".".join(["downdip", *group]))
        getattr(package, function)(*self.arguments, **self.options)


@dataclass(frozen=True)
class Feature:
    """``make`` names a maker of speed_inputs.py. ``sizes`` are the small one and the large."""

    make: str
    sizes: tuple[int, ...]
    unit: str
    call: Call
    beside: str
    baseline: Callable[[], object]


def features(size=0, seed=0, jobs=1):
    """Every feature by name, set up for an input of this size."""

    def predict(method, **options):
        return Call("predict", "wells", out=CSV, method=method, jobs=jobs, **options)

    def fit(method):
        call = Call("fit", "wells", out="out", method=method, effort=0.2, jobs=jobs)
        return Feature("field", (12, 24), "wells", call, "`predict`", predict("auto"))

    def on_wells(call, beside, baseline, make="field", sizes=(4, 60)):
        return Feature(make, sizes, "wells", call, beside, baseline)

    def on_a_well(call, beside, baseline, make="delivery"):
        return Feature(make, (5_000, 25_000), "ft", call, beside, baseline)

    def stack(method):
        call = predict(method, model="model")
        return on_wells(call, *particle, f"field_with_{method.replace('-', '_')}", (4, 20))

    particle = "`particle`", predict("particle")
    alone = "`predict`", predict("auto")
    steer = Call("steer", **STEERED)
    forward = Call("seismic forward", "maps.npy", out=NPY, jobs=jobs)
    solver = ("Deepwave", _deepwave) if find_spec("deepwave") else ("Plain scheme", _plain_scheme)
    simulate = Call("simulate", out="out", wells=size, seed=seed, jobs=jobs)
    evaluate = Call("evaluate", "wells", out="out", jobs=jobs)
    generate = Call("seismic generate", out="out", count=size // 10, seed=seed, jobs=jobs)
    invert = Call("seismic invert", "shots.npy", out=NPY, jobs=jobs)
    demo, seismic_demo = Call("demo", out="out"), Call("seismic demo", out="out", seed=seed)
    return {
        "demo": Feature("delivery", (7_500,), "ft", demo, "`steer`", steer),
        "inspect": on_a_well(Call("inspect", "lateral.las"), "lasio", _lasio),
        "steer": on_a_well(steer, "with `particle`", Call("steer", **STEERED, method="particle")),
        "steer-alone": on_a_well(Call("steer", **STEERED | {"typewell": None}), "`steer`", steer),
        "watch": on_a_well(Call("watch", "rig", out="out", once=True), "`steer`", steer, "stands"),
        "simulate": on_wells(simulate, "pandas, copying", _pandas_copy),
        "predict-flat": on_wells(predict("flat"), "pandas", _pandas_flat),
        "predict-grid": on_wells(predict("grid"), *particle),
        "predict-beam": on_wells(predict("beam"), *particle),
        "predict-auto": on_wells(predict("auto"), *particle),
        "predict-offsets": on_wells(
            predict("auto", offsets="offsets"), *alone, "field_with_offsets"
        ),
        "predict-drilling": on_wells(predict("auto", while_drilling=True), *alone),
        "evaluate": on_wells(evaluate, *alone, sizes=(6, 60)),
        "fit-grid": fit("grid"),
        "fit-auto": fit("auto"),
        "fit-pf-stack": fit("pf-stack"),
        "fit-bounded-stack": fit("bounded-stack"),
        "pf-stack": stack("pf-stack"),
        "bounded-stack": stack("bounded-stack"),
        "seismic-forward": Feature(
            "maps", (2, 30), "maps", forward, solver[0], lambda: solver[1](jobs)
        ),
        "seismic-generate": Feature("maps", (10, 200), "maps", generate, "`forward`", forward),
        "seismic-invert": Feature("shots", (1, 10), "maps", invert, "`forward`", forward),
        "seismic-demo": Feature("shots", (1,), "maps", seismic_demo, "`invert`", invert),
    }


def _lasio():
    import lasio

    lasio.read("lateral.las")


def _pandas_copy():
    """Read and write a field of the same size, with no simulating."""
    import pandas as pd

    for path in Path("wells").glob("*.csv"):
        pd.read_csv(path).to_csv(Path("out", path.name), index=False)


def _pandas_flat():
    """The plain script for the same answer, which checks nothing."""
    import pandas as pd

    parts = []
    for path in sorted(Path("wells").glob("*__horizontal_well.csv")):
        name, known = path.name.partition("__")[0], pd.read_csv(path)["TVT_input"]
        pd.read_csv(path.with_name(f"{name}__typewell.csv"))
        rows = known.index[known.isna()]
        parts.append(
            pd.DataFrame({"id": f"{name}_" + rows.astype(str), "tvt": known.ffill()[rows]})
        )
    pd.concat(parts).to_csv(CSV, index=False)


def _deepwave(jobs):
    import numpy as np
    from seismic_peers import run_deepwave

    from downdip.seismic import OPENFWI

    np.save(NPY, [run_deepwave(OPENFWI, speeds[0], jobs) for speeds in np.load("maps.npy")])


def _plain_scheme(jobs):
    import numpy as np

    from downdip.seismic.waves.reference import plain_forward

    np.save(NPY, [plain_forward(speeds[0]) for speeds in np.load("maps.npy")])
