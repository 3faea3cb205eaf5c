"""Races assay against C++ that is written by hand for one model.

To add a workload, put NAME.cpp and its model into baselines/, and give it an entry in workloads.json there. The entry has
the number of runs and the arguments of `assay check`, in which $HERE stands for that folder.
"""
import json
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from engine_model import write_engine
from timing import HERE, best_in_turns, check, find, heading, named, row, timed

BASELINES = HERE / "baselines"


@dataclass
class Workload:
    name: str
    runs: int
    arguments: list[object]
    folder: Path = BASELINES


def standard_workloads(models: Path, scratch: Path) -> list[Workload]:
    write_engine(scratch)
    waiting = "+".join(f"s{station}" for station in range(1, 17))
    return [
        Workload("nand", 3_000_000, named(models, "nand", "reliable", "N=40,K=4")),
        Workload("crowds", 30_000_000, named(models, "crowds", "positive", "TotalRuns=6,CrowdSize=20")),
        Workload("tandem", 7_000_000, named(models, "tandem", "network", "c=31,T=10,t=0.2")),
        Workload("cluster", 450_000, named(models, "cluster", "qos1", "N=64,T=2000,t=20")),
        Workload("attitude", 18_000, [BASELINES / "attitude.req", "--name", "stable"]),
        Workload("engine", 2_000, [scratch / "engine.req", "--name", "stable", "--horizon", 5000], scratch),
        Workload("egl", 40_000_000, [find(models, "egl.prism"), "--property", 'P=? [ !"knowA" U !"knowA" & "knowB" ]',
                                     "--const", "N=10,L=8"]),
        Workload("polling", 1_400_000, [find(models, "polling.16.prism"), "--property", f"P=? [ F<=10 {waiting}>=4 ]"]),
        Workload("spooler", 750_000, [BASELINES / "spooler.req", "--name", "delivers"]),
    ]


def listed_workloads() -> list[Workload]:
    return [Workload(name, entry["runs"], [word.replace("$HERE", str(BASELINES)) for word in entry["arguments"]])
            for name, entry in json.loads((BASELINES / "workloads.json").read_text()).items()]


def race(workload: Workload, scratch: Path) -> tuple[float, float]:
    """Prints a row, and returns the ratios with the host's vectors and with AVX2."""
    name, runs = workload.name, workload.runs
    timed(["g++", "-std=c++20", "-O3", "-march=native", workload.folder / f"{name}.cpp", "-o", scratch / name])
    command = check(workload.arguments, runs)
    theirs, host, avx2 = best_in_turns([[scratch / name, runs], ["env", "-u", "ASSAY_VECTORS", *command],
                                        ["env", "ASSAY_VECTORS=avx2", *command]], rounds=2)
    p = json.loads(theirs.output)["estimate"]
    for q in (host.result["estimate"], avx2.result["estimate"]):
        if abs(p - q) > 6 * math.sqrt((p * (1 - p) + q * (1 - q)) / runs):
            sys.exit(f"{name}: assay estimates {q}, but the C++ {p}")
    ratios = theirs.cpu / host.cpu, theirs.cpu / avx2.cpu
    row(name, f"{theirs.cpu:.2f} s", f"{host.cpu:.2f} s", f"{host.result['steps'] / host.cpu / 1e6:.0f}",
        *(f"{ratio:.2f}" for ratio in ratios))
    return ratios


def baselines(models: Path, scratch: Path) -> None:
    groups = standard_workloads(models, scratch), listed_workloads()
    heading("Model", "C++", "assay", "Million steps a second", "Ratio", "Ratio with AVX2")
    standard, listed = ([race(workload, scratch) for workload in group] for group in groups)
    for which, ratios in ((f"the first {len(standard)}", standard), (f"the other {len(listed)}", listed),
                          ("all", standard + listed)):
        row(f"Geometric mean of {which}", "", "", "", *(f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios)))
