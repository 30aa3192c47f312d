"""Full-waveform inversion on Marmousi, beside Deepwave.

    python benchmarks/full_waveform.py FOLDER [solver] [race] [accuracy] [memory]

FOLDER holds Marmousi2 at 40 m: truth.npy, start.npy, and shots.sgy with ten shots over it.
Everything runs on one thread and is timed in CPU seconds. To hold downdip to AVX2, set
NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+fma.
"""

import argparse
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import deepwave
import numpy as np
import torch
from scipy import optimize, signal
from timing import measure

from downdip import seismic

SPACING, WATER, SECONDS = 40.0, 440.0, 5.0
WATER_ROWS = round(WATER / SPACING)
PLACED = {"spacing": SPACING, "fixed_above": WATER, "jobs": 1}


def survey_of(shape, spacing, shots, wavelet):
    """Sources and receivers 40 m deep, at a time step that Deepwave need not divide."""
    step, columns = spacing / 12_000, np.arange(shape[1])
    return seismic.Acquisition(
        shape=shape,
        spacing=spacing,
        time_step=step,
        samples=round(SECONDS / step),
        wavelet=seismic.ricker(wavelet, step),
        sources=[(spacing * part[len(part) // 2], 40) for part in np.array_split(columns, shots)],
        receivers=[(spacing * column, 40) for column in columns[:: round(SPACING / spacing)]],
        boundary="pml",
        order=8,
    )


def deepwave_shot(model, survey, shot, wavelet, every=1):
    """One shot's (samples, receivers). Its free surface lies a cell above its first row."""
    above = np.array([int(survey.free_surface), 0])
    with warnings.catch_warnings(action="ignore"):
        return deepwave.scalar(
            model[above[0] :],
            survey.spacing,
            survey.time_step,
            source_amplitudes=-torch.tensor(wavelet, dtype=torch.float32)[None, None],
            source_locations=torch.tensor(survey.nodes(survey.sources[[shot]]) - above)[None],
            receiver_locations=torch.tensor(survey.nodes(survey.receivers_of(shot)) - above)[None],
            accuracy=8,
            pml_width=[0 if survey.free_surface else 15, 15, 15, 15],
            boundary=["free" if survey.free_surface else "pml", "pml", "pml", "pml"],
            pml_freq=survey.peak_frequency,
            model_gradient_sampling_interval=every,
        )[-1][0].T


def whole_wavelet(survey):
    return np.pad(survey.wavelet, (0, survey.samples))[: survey.samples]


def timed(work, repeats=1):
    seconds = []
    for _ in range(repeats):
        began, result = time.process_time(), work()
        seconds.append(time.process_time() - began)
    return min(seconds), result


def solver(folder):
    """Deepwave has a PML as thick as downdip's, and keeps every fifth step for its gradient."""
    print("| Cells | Job | downdip, ms | Deepwave, ms | Ratio | Difference |")
    truth = np.load(folder / "truth.npy")
    for finer, shots, repeats in (1, 4, 3), (4, 1, 1):
        velocity = truth.repeat(finer, 0).repeat(finer, 1)
        survey = survey_of(velocity.shape, SPACING / finer, shots, 3.0 * finer)
        for job, (ours, theirs, cut) in solver_jobs(velocity, survey).items():
            ours()  # compiles
            (quick, found), (slow, wanted) = timed(ours, 3), timed(theirs, repeats)
            difference = np.linalg.norm((found - wanted)[cut]) / np.linalg.norm(wanted[cut])
            print(
                f"| {survey.spacing:g} m | {job} | {1000 * quick / shots:,.0f} "
                f"| {1000 * slow / shots:,.0f} | {slow / quick:.1f} | {difference:.2%} |"
            )


def solver_jobs(velocity, survey):
    """Each job by both solvers, and the part of the results to compare."""
    options, wavelet = {"acquisition": survey, "jobs": 1}, whole_wavelet(survey)
    shots, observed = range(len(survey.sources)), seismic.forward(0.98 * velocity, **options)
    late = np.roll(observed[0], 1, axis=1)  # Deepwave records before each step, downdip after.
    late[:, 0] = 0

    def their_forward():
        found = [deepwave_shot(torch.tensor(velocity), survey, shot, wavelet) for shot in shots]
        return np.roll(found, -1, axis=1)

    def their_gradient():
        model = torch.tensor(velocity, requires_grad=True)
        for shot in shots:
            residual = deepwave_shot(model, survey, shot, wavelet, 5) - torch.tensor(late[shot])
            (0.5 * residual.square().sum()).backward()
        return model.grad.numpy()

    return {
        "forward": (lambda: seismic.forward(velocity, **options)[0], their_forward, np.s_[:, :-1]),
        "with gradient": (
            lambda: seismic.misfit_gradient(velocity, observed, **options).gradient,
            their_gradient,
            np.s_[1:-1, 1:-1],  # Edge cells stand for the two solvers' different PMLs.
        ),
    }


def deepwave_inversion(folder, evaluations):
    """The usual recipe: a fitted wavelet, three bands, offset and depth weights, and L-BFGS."""
    start, records = np.load(folder / "start.npy"), list(seismic.read_segy(folder / "shots.sgy"))
    step, samples = records[0].time_step, len(records[0].traces)
    plain = replace(survey_of(start.shape, SPACING, 1, 3), time_step=step, samples=samples)
    plain = replace(plain, wavelet=seismic.ricker(4, step))
    surveys = [
        replace(plain, sources=[r.source[::2]], receivers=r.receivers[:, ::2]) for r in records
    ]
    trial, spectrum = whole_wavelet(plain), lambda x: np.fft.rfft(x, 2 * samples, axis=0)
    ours = spectrum(deepwave_shot(torch.tensor(start), surveys[4], 0, trial).numpy())
    near = np.argsort(surveys[4].offsets[0])[:20]
    near = near[records[4].traces[:, near].any(axis=0)]
    power = np.square(np.abs(ours[:, near])).sum(axis=1)
    match = (ours.conj() * spectrum(records[4].traces))[:, near].sum(axis=1) / (
        power + 1e-6 * power.max()
    )
    wavelet = np.fft.irfft(match * spectrum(trial))[:samples] * (step * np.arange(samples) < 1.1)
    rows = np.arange(len(start))[:, None]
    scale, velocity = 1000 * (rows >= WATER_ROWS) * rows / len(start), start.astype(float)

    def misfit(unknowns, first, low_pass, targets):
        moved = (first + scale * unknowns.reshape(start.shape)).clip(1400, 5000)
        model = torch.tensor(moved, dtype=torch.float32, requires_grad=True)
        total, pulse = 0.0, signal.sosfilt(low_pass, wavelet)
        for survey, target in zip(surveys, targets, strict=True):
            weights = np.sqrt(survey.offsets[0]) * target.any(axis=0)
            residual = deepwave_shot(model, survey, 0, pulse) - torch.tensor(target)
            loss = (
                (residual * torch.tensor(weights / np.linalg.norm(weights * target))).square().sum()
            )
            loss.backward()
            total += loss.item()
        return total, (scale * model.grad.numpy()).ravel()

    for cutoff, share in (3, 0.25), (5, 0.25), (9, 0.5):
        low_pass = signal.butter(6, cutoff, fs=1 / step, output="sos")
        targets = [signal.sosfilt(low_pass, record.traces, axis=0) for record in records]
        found = optimize.minimize(
            misfit,
            np.zeros(start.size),
            (velocity, low_pass, targets),
            method="L-BFGS-B",
            jac=True,
            options={"maxfun": round(share * evaluations) - 1, "ftol": 0, "gtol": 0},
        )
        velocity = (velocity + scale * found.x.reshape(start.shape)).clip(1400, 5000)
    return velocity


def race(folder, evaluations=24):
    truth, inputs = np.load(folder / "truth.npy"), {"start": folder / "start.npy", **PLACED}
    slow, theirs = timed(lambda: deepwave_inversion(folder, evaluations))
    target = np.abs(theirs - truth).mean()
    print(f"Deepwave, {evaluations} evaluations: MAE {target:.0f} m/s in {slow:.0f} s")
    seismic.invert(folder / "shots.sgy", polish=1, **inputs)  # compiles
    for polish in 15, 20, 30, 40, 60, 90:
        quick, found = timed(
            lambda n=polish: seismic.invert(folder / "shots.sgy", polish=n, **inputs)
        )
        error = np.abs(found.maps - truth).mean()
        print(
            f"downdip, {polish}: MAE {error:.0f} m/s in {quick:.1f} s, {slow / quick:.0f}x sooner"
        )
        if error <= target:
            break


def write_deepwave_shots(path, truth, *, frequency, free_surface=False, low_cut=None):
    """Ten shots with 2% noise, every 8 ms."""
    survey = replace(survey_of(truth.shape, SPACING, 10, 3), free_surface=free_surface)
    survey = replace(
        survey, time_step=0.002, samples=2500, wavelet=seismic.ricker(frequency, 0.002)
    )
    wavelet = whole_wavelet(survey)
    if low_cut:
        wavelet = signal.sosfilt(signal.butter(8, low_cut, "high", fs=500, output="sos"), wavelet)
    shots = np.array(
        [deepwave_shot(torch.tensor(truth), survey, n, wavelet)[::4] for n in range(10)]
    )
    shots += np.random.default_rng(0).normal(0, 0.02 * shots.std(), shots.shape)
    seismic.write_segy(path, shots, replace(survey, time_step=0.008, samples=625))
    return path


def accuracy(folder):
    truth, blurred = np.load(folder / "truth.npy"), np.load(folder / "start.npy")
    level = np.full_like(truth, 1500)
    level[WATER_ROWS:] = np.linspace(1600, 3800, len(truth) - WATER_ROWS)[:, None]
    print("| Shots | Options | MAE of the start | MAE | Held out, before | After | Failure | s |")
    with TemporaryDirectory() as scratch:
        marine = write_deepwave_shots(
            Path(scratch, "marine.sgy"), truth, frequency=3, free_surface=True
        )
        high = write_deepwave_shots(Path(scratch, "high.sgy"), truth, frequency=5, low_cut=3.5)
        for shots, start, options in (
            (folder / "shots.sgy", blurred, {}),
            (marine, blurred, {"free_surface": True}),
            (high, level, {}),
            (high, level, {"misfit": "arrivals"}),
        ):
            began = time.process_time()
            [found] = seismic.invert(
                shots, start=start, polish=200, **PLACED, **options
            ).surveys.values()
            errors = " | ".join(f"{np.abs(v - truth).mean():.1f}" for v in (start, found.velocity))
            verdict, seconds = found.verdict, time.process_time() - began
            print(
                f"| {shots.name} | {options} | {errors} | {verdict.before.held_out:.2%} "
                f"| {verdict.after.held_out:.2%} | {verdict.failure} | {seconds:.0f} |",
                flush=True,
            )


def memory(folder):
    truth = np.load(folder / "truth.npy")
    with TemporaryDirectory() as scratch:
        for count in 10, 100:
            survey = survey_of(truth.shape, SPACING, count, 3)
            survey = replace(
                survey, time_step=0.004, samples=1250, wavelet=seismic.ricker(3, 0.004)
            )
            seismic.forward(truth, acquisition=survey, out=Path(scratch, "shots.sgy"), jobs=1)
            call = f"invert(sys.argv[1], start=sys.argv[2], polish=2, **{PLACED})"
            program = [
                sys.executable,
                "-c",
                f"import sys; from downdip.seismic import invert; {call}",
            ]
            usage = measure(Path(scratch, "shots.sgy"), folder / "start.npy", program=program)
            print(f"{count} shots: {usage.main:.0f} MB, {usage.cpu:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (solver, race, accuracy, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help="by default, all")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    for name in arguments.parts or parts:
        parts[name](arguments.folder)
