"""How assay's speed changes with the number of cores."""
from pathlib import Path

from timing import BUILD, best_in_turns, check, heading, named, row, timed


def cores(models: Path, scratch: Path) -> None:
    arguments, runs = named(models, "nand", "reliable", "N=40,K=4"), 100_000_000
    file = scratch / "r.h5"
    stored = [*check(arguments, runs), "--out", file]
    afresh: list[object] = ["sh", "-c", 'rm -f "$0"; exec "$@"', file]
    mpirun: list[object] = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-np"]
    settings = {
        "1 thread": check(arguments, runs),
        "2 threads": check(arguments, runs, threads=2),
        "1 rank, with the journal": [*afresh, *mpirun, 1, *stored],
        "2 ranks, likewise": [*afresh, *mpirun, 2, *stored],
        "64 ranks, likewise": [*afresh, *mpirun, 64, *stored],
    }
    timings = best_in_turns(list(settings.values()))
    heading("Setting", "Time", "Against 1 thread")
    for name, timing in zip(settings, timings):
        row(name, f"{timing.wall:.1f} s", f"{timings[0].wall / timing.wall:.2f}")


def cluster(_: Path, scratch: Path) -> None:
    heading("Workers", "Points", "Time", "Busy", "Messages a second", "Coordinator's cores", "Its memory")
    for points in (1, 1000):
        print(timed([BUILD / "tests/assay_scale", scratch / f"{points}.h5", 10_000, 600, points]).output, end="", flush=True)
