"""Races the numerical engine against the fastest engine of PRISM, on models from PRISM's own examples."""
import csv
import json
import os
import re
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from timing import BUILD, HERE, find, heading, row

ENGINES = ("sparse", "hybrid", "explicit", "mtbdd")
MAX_SECONDS = 60.0


@dataclass
class Attempt:
    seconds: float
    megabytes: float
    output: str


def attempt(command: Sequence[object], limit: float, scratch: Path) -> Attempt:
    """The output is empty if the time runs out."""
    start = time.monotonic()
    with subprocess.Popen(["timeout", f"{limit:.2f}", *map(str, command)], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True, cwd=scratch) as child:
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
    return Attempt(time.monotonic() - start, usage.ru_maxrss / 1024, output if status == 0 else "")


def value_of(run: Attempt) -> float | None:
    found = re.search(r"^Result: ([-+.\deE]+)", run.output, re.MULTILINE)
    return float(found[1]) if found else None


def fastest_of_prism(arguments: list[object], scratch: Path) -> tuple[str, Attempt] | None:
    """An engine is stopped as soon as it has lost."""
    best: tuple[str, Attempt] | None = None
    for engine in ENGINES:
        command = ["prism", *arguments, f"-{engine}", "-maxiters", 10**8, "-javamaxmem", "8g", "-cuddmaxmem", "4g"]
        run = attempt(command, best[1].seconds if best else MAX_SECONDS, scratch)
        if value_of(run) is not None and (best is None or run.seconds < best[1].seconds):
            best = (engine, run)
    return best


def solving(models: Path, scratch: Path) -> None:
    if shutil.which("prism") is None:
        print("\nprism is not on the PATH")
        return
    heading("Model", "Property", "States", "PRISM's best engine", "assay", "Ratio", "Relative half-width", "PRISM's error")
    ratios = []
    for case in csv.DictReader((HERE / "solving_cases.csv").read_text().splitlines()):
        model, asked, constants = find(models.resolve(), case["model"]), case["property"], case["constants"]
        ours = attempt([BUILD / "assay", "check", model, "--property", asked, "--method", "solve", "--relative",
                        "--epsilon", 1e-4, "--json", *(["--const", constants] if constants else [])], MAX_SECONDS, scratch)
        best = fastest_of_prism([model, "-pf", asked, *(["-const", constants] if constants else [])], scratch)
        if not ours.output or best is None:
            row(model.stem, f"`{asked}`", "", "no answer" if best is None else "", "" if ours.output else "no answer")
            continue
        (engine, theirs), result = best, json.loads(ours.output)["results"][0]
        lower, upper, value = result["lower"], result["upper"], value_of(theirs) or 0
        ratios.append(theirs.seconds / ours.seconds)
        row(f"{model.stem} {constants}".strip(), f"`{asked}`", result["states"],
            f"{theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB, {engine}", f"{ours.seconds:.2f} s, {ours.megabytes:.0f} MB",
            f"{ratios[-1]:.1f}", f"{(upper - lower) / (upper + lower):.0e}", f"{max(0, lower - value, value - upper) / upper:.0e}")
    row("Geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.1f}", "", "")
