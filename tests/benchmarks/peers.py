"""Races assay against the peers that are on the PATH."""
import csv
import math
import shutil
import statistics
from pathlib import Path

from timing import BUILD, HERE, best_in_turns, check_for, find, heading, row, timed

SAMPLING_SECONDS = 5


def speed_of_prism(arguments: list[object], steps_per_run: float) -> float:
    """In steps per CPU second. It is of the runs that a longer sample adds, so Java has started and warmed up."""
    command = ["prism", *arguments, "-sim", "-simpathlen", 10_000_000, "-simsamples"]
    first = math.ceil(6e5 / steps_per_run)
    warm_up, more = timed([*command, first]).cpu, 3 * first
    while (seconds := timed([*command, first + more]).cpu - warm_up) < SAMPLING_SECONDS:
        more *= 3
    return more * steps_per_run / seconds


def prism(models: Path, _: Path) -> None:
    if shutil.which("prism") is None:
        print("\nprism is not on the PATH")
        return
    heading("Model", "Constants", "Property", "PRISM", "assay", "Ratio")
    ratios = []
    for case in csv.DictReader((HERE / "prism_cases.csv").read_text().splitlines()):
        files = [find(models, name) for name in (case["model"], case["properties"]) if name]
        constants, asked, is_named = case["constants"], case["property"], len(files) == 2
        timing = check_for(SAMPLING_SECONDS, [*files, "--name" if is_named else "--property", asked,
                                              *(["--const", constants] if constants else [])])
        ours = timing.result["steps"] / timing.cpu
        theirs = speed_of_prism([*files, "-prop" if is_named else "-pf", asked, *(["-const", constants] if constants else [])],
                                timing.result["steps"] / timing.result["runs"])
        ratios.append(ours / theirs)
        row(files[0].stem, constants, f"`{asked}`", f"{theirs / 1e6:.2f}", f"{ours / 1e6:.0f}", f"{ratios[-1]:.0f}")
    row("Geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.0f}")


def heron(_: Path, __: Path) -> None:
    heading("Specification", "Heron", "assay")
    for file in sorted((HERE / "tesl").glob("*.tesl")):
        theirs = f"{timed(['heron', '--use', file]).cpu:.1f} s" if shutil.which("heron") else "not on the PATH"
        [ours] = best_in_turns([[BUILD / "assay", "tesl", file, "--threads", 1]])
        row(file.stem, theirs, f"{ours.cpu:.2f} s")
