"""Steer a well from its files, then add controls and steer it again.

    python examples/steer_a_well.py [FOLDER]

The files are the demo's simulated well. Put the paths of your own in their place.
"""

import sys
from pathlib import Path

import downdip
from downdip import Controls, NoFaults, Pin

folder = Path(sys.argv[1] if len(sys.argv) > 1 else "downdip-example")
downdip.demo(folder)
inputs = folder / "inputs"
files = inputs / "lateral.las", inputs / "survey.csv", inputs / "typewell.las"
options = {"tops": inputs / "tops.csv", "target": ("Target top", "Target base")}

result = downdip.steer(*files, folder / "automatic", **options)
tie, last = result.summary.tie, result.summary.last_sample
print(f"Tied in at MD {tie.md:,.0f}: TVT {tie.tvt:,.1f} ± {tie.sd:.1f} {result.summary.unit}")
print(result.summary.headline)
for path in result.summary.alternatives:
    print(f"  {path.probability:.0%}: a path that ends at TVT {path.last_tvt:,.1f}")

# Suppose that cuttings put the last sample deep in its band, and that seismic shows no fault.
controls = Controls([Pin(last.md, last.tvt_p90, "cuttings"), NoFaults(from_md=last.md - 900)])
pinned = downdip.steer(*files, folder / "pinned", controls=controls, **options)
print(pinned.summary.headline)
