"""Work out what lies underground from indirect measurements.

Each command of ``downdip`` is a function here with the same name; the seismic ones are in
``downdip.seismic``. The public names are listed in ``__init__.pyi`` and load on first use.
"""

import os

import lazy_loader

# Otherwise onnxruntime reports its use to Microsoft. It reads this once, when it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
