"""Follow a simulated well stand by stand, and print the advice at every fifth."""

from downdip import LiveWell, Rig, Stand, Target, look_ahead, simulate_wells, take_rows

truth = next(simulate_wells(1, seed=5))
well, tops = truth.well, truth.well.typewell.tops
target = Target(tops["Target top"], tops["Target base"])

live = LiveWell(take_rows(well, slice(well.heel_rows)))
print("    MD  below top (P10 to P90)  truth  hole  chance of leaving  suggested")
for number, first in enumerate(range(well.heel_rows, len(well.md), 93)):
    rows = slice(first, first + 93)
    found = live.update(
        Stand(well.md[rows], well.x[rows], well.y[rows], well.z[rows], well.gr[rows])
    )
    outlook = look_ahead(live, target, Rig(bit_offset=45, dogleg=2))
    if number % 5 == 0 and outlook.advised:
        mean, p10, p90, true = (
            tvt[-1] - target.top for tvt in (found.tvt, found.p10, found.p90, truth.tvt[rows])
        )
        print(
            f"{well.md[rows][-1]:6.0f}  {mean:6.1f} ({p10:5.1f} to {p90:5.1f}) {true:6.1f} "
            f"{outlook.held.inclination:5.1f}  {outlook.held.chance_of_leaving:17.0%}  "
            f"{outlook.advised.inclination:9.1f}"
        )
