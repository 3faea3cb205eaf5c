"""How assay's speed changes with the number of cores."""
from pathlib import Path

from timing import BUILD, HERE, best_in_turns, check, heading, named, row, timed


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


def searches(_: Path, scratch: Path) -> None:
    examples = HERE.parent.parent / "examples"
    (scratch / "relay.tesl").write_text((examples / "relay.tesl").read_text().replace("step 5", "step 6"))
    # Its levels have only 30 states, so its time in a group is that of the rounds. The memory forces it into one.
    (scratch / "narrow.req").write_text("input go : bool; var t : int in [0, 99999]; var a : int in [0, 29];\n"
                                        "initial mode M { every tick { t = (t + 1) % 100000; if (go) a = (a + 1) % 30; } }")
    tasks: dict[str, tuple[list[object], list[object]]] = {
        "odometer": (["verify", examples / "odometer.req", "--const", "SIZE=400"], []),
        "relay": (["tesl", scratch / "relay.tesl"], []),
        "narrow": (["verify", scratch / "narrow.req"], ["--memory", "40M"]),
    }
    file = scratch / "r.h5"
    afresh: list[object] = ["sh", "-c", 'rm -f "$0"; exec "$@"', file]
    heading("Search", "1 rank, no checkpoints", "1 rank", "2 ranks", "Cost of checkpoints", "Speed-up")
    for name, (arguments, in_group) in tasks.items():
        command = [BUILD / "assay", *arguments, "--threads", 1, "--out", file]
        # A file in the place of their folder keeps checkpoints from being written.
        without: list[object] = ["sh", "-c", 'touch "$0"; "$@"; rm "$0"', f"{file}.checkpoints"]
        plain, one, two = (timing.wall for timing in best_in_turns(
            [[*afresh, *without, *command], [*afresh, *command],
             [*afresh, "mpirun", "--allow-run-as-root", "-np", 2, *command, *in_group]], rounds=2))
        row(name, *(f"{wall:.1f} s" for wall in (plain, one, two)), f"{one / plain - 1:.0%}", f"{one / two:.2f}")


def cluster(_: Path, scratch: Path) -> None:
    heading("Workers", "Points", "Time", "Busy", "Messages a second", "Coordinator's cores", "Its memory")
    for points in (1, 1000):
        print(timed([BUILD / "tests/assay_scale", scratch / f"{points}.h5", 10_000, 600, points]).output, end="", flush=True)
