"""What the seismic pages share: their templates, and figures that need no files."""

import base64
import io

import jinja2
from matplotlib.figure import Figure


def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template(name)


def encoded(figure: Figure) -> str:
    """A PNG, in base 64."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png", metadata={"Software": None})
    return base64.b64encode(picture.getvalue()).decode()
