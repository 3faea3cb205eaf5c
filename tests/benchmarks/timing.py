"""Runs programs and times them."""
import json
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"


@dataclass
class Timing:
    """In seconds, of a whole process with its children."""

    cpu: float
    wall: float
    output: str

    @property
    def result(self) -> dict[str, Any]:
        """The first of an `assay check`."""
        first: dict[str, Any] = json.loads(self.output)["results"][0]
        return first

    @property
    def sampling(self) -> float:
        """The time of an `assay check` without reading and compiling the model."""
        return float(sum(simulator["seconds"] for simulator in json.loads(self.output)["timing"]["simulators"]))


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: Sequence[object], given: str = "", status: int = 0) -> Timing:
    cpu, wall = cpu_of_children(), time.monotonic()
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, input=given)
    if done.returncode != status:
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{done.stdout[-500:]}{done.stderr[-500:]}")
    return Timing(cpu_of_children() - cpu, time.monotonic() - wall, done.stdout)


def check(arguments: Sequence[object], runs: int, threads: int = 1) -> list[object]:
    return [BUILD / "assay", "check", *arguments, "--runs", runs, "--threads", threads, "--seed", 1, "--json"]


def best_in_turns(commands: Sequence[Sequence[object]], rounds: int = 3) -> list[Timing]:
    """Taking turns exposes all to the same noise."""
    best = [timed(command) for command in commands]
    for _ in range(rounds - 1):
        best = [min(before, timed(command), key=lambda timing: timing.wall) for before, command in zip(best, commands)]
    return best


def check_for(seconds: float, arguments: Sequence[object]) -> Timing:
    """With enough runs to take at least that much CPU time."""
    runs = 100
    while True:
        timing = timed(check(arguments, runs))
        if timing.cpu >= seconds:
            return timing
        runs = int(runs * min(1.3 * seconds / timing.cpu, 30))


def find(folder: Path, name: str) -> Path:
    for found in folder.rglob(name):
        return found
    sys.exit(f"there is no {name} under {folder}; --models names the folder")


def named(models: Path, model: str, name: str, constants: str) -> list[object]:
    return [find(models, f"{model}.prism"), find(models, f"{model}.props"), "--name", name, "--const", constants]


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
