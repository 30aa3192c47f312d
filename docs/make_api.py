"""Write ``api.md`` from the docstrings of the public names. ``./check`` runs this."""

import doctest
import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

import downdip
from downdip import seismic

INTRODUCTION = """# Python reference

Every name here imports from `downdip` or `downdip.seismic`. [Notebooks](notebooks.md) is a gentler
start, and the [glossary](glossary.md) explains the terms. `docs/make_api.py` writes this page from
the docstrings.

Input that cannot be used raises `InputError`. A long job that is interrupted resumes when the same
call is made again. These parameters mean the same wherever they appear:

| Parameter | Meaning |
|---|---|
| `jobs` | The number of cores to use. None means all |
| `scheduler` | The address of a [Dask cluster](scaling.md#on-a-cluster) to run on |
| `progress` | A function that is called with the number of tasks done and the total |

The examples use these simulated files:

```python
import downdip
from downdip import seismic

downdip.demo("demo")
downdip.simulate("field", wells=12)
```"""
GROUPS = {
    "One well": "steer SteerResult demo watch Summary Interpretation write_outputs write_html",
    "Files": "read_log read_survey read_tops inspect InputError",
    "Controls": "Controls Pin ForcedFault NoFaults DipRange Ignore GainChange OtherTypewell",
    "Folders of wells": "predict evaluate fit simulate Model load_model save_model",
    "Wells as arrays": "estimate Well Typewell InterpretedWell Estimate take_rows simulate_wells",
    "Stand by stand": "LiveWell Stand look_ahead Target Rig",
    "Offset wells": "read_offsets Offsets same_wellbore copy_groups typewell_families "
    "read_donors with_transfer",
    "Scores": "score_well pool compare",
    "Published systems": "track_particle ParticleSettings pf_stack fit_system FitOptions Case "
    "Projection",
}
WITH_MEMBERS = {"SteerResult", "Well", "Typewell", "LiveWell", "Offsets", "seismic.Samples"}
SECTION = re.compile(r"^(Args|Attributes|Returns|Example):\n", re.MULTILINE)


def signature(name, thing):
    """The call, without annotations."""

    def shown(parameter):
        if parameter.default is not parameter.empty and len(repr(parameter.default)) > 30:
            return f"{parameter.name}=..."
        return str(parameter.replace(annotation=parameter.empty)).replace("<factory>", "...")

    words = []
    for each in inspect.signature(thing).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in words:
            words.append("*")
        words += [] if each.name == "self" else [shown(each)]
    return f"{name}({', '.join(words)})"


def markdown(docstring):
    prose, *sections = SECTION.split(docstring)
    yield prose.strip()
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        body = textwrap.dedent(indented).strip()
        if title == "Example":
            code = "".join(each.source for each in doctest.DocTestParser().get_examples(body))
            yield f"~~~python\n{code}~~~"
        elif title == "Returns":
            yield f"**Returns:** {body}"
        else:
            rows = re.findall(r"^(\w+): (.*)", re.sub(r"\n +", " ", body), re.MULTILINE)
            heading = "Parameter" if title == "Args" else "Attribute"
            lines = [f"| `{name}` | {meaning} |" for name, meaning in rows]
            yield "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])


def members(kind):
    for name, member in vars(kind).items():
        if name.startswith("_"):
            continue
        is_value = isinstance(member, property | cached_property)
        if (is_value or inspect.isroutine(member)) and member.__doc__:
            call = name if is_value else signature(name, getattr(kind, name))
            yield f"- `{call}`: {' '.join(member.__doc__.split())}"


def entry(name, thing):
    yield f"### {name}"
    if not (isinstance(thing, type) and issubclass(thing, Exception)):
        call = textwrap.fill(signature(name, thing), 100, subsequent_indent="    ")
        yield f"~~~text\n{call}\n~~~"
    yield from markdown(inspect.getdoc(thing))
    if name in WITH_MEMBERS and (listed := "\n".join(members(thing))):
        yield listed


def page():
    groups = {title: names.split() for title, names in GROUPS.items()}
    placed = {"seismic", *(name for names in groups.values() for name in names)}
    groups["Other names"] = [name for name in downdip.__all__ if name not in placed]
    things = {
        title: {name: getattr(downdip, name) for name in names if name in downdip.__all__}
        for title, names in groups.items()
    }
    ordered = sorted(seismic.__all__, key=lambda name: (name[0].isupper(), name))
    things["Seismic"] = {f"seismic.{name}": getattr(seismic, name) for name in ordered}
    blocks = []
    for title, named in things.items():
        documented = {name: thing for name, thing in named.items() if callable(thing)}
        blocks += [f"## {title}"] if documented else []
        blocks += [block for name, thing in documented.items() for block in entry(name, thing)]
    body = "\n\n".join(blocks).replace("``", "`").replace("~~~", "```")
    return f"{INTRODUCTION}\n\n{body}\n"


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(page(), encoding="utf-8")
