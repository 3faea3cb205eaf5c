"""How assay's speed changes with the size of a model, and with the number of cores."""
import json
from pathlib import Path

from timing import BUILD, best_in_turns, check, heading, named, row, timed


def ring(commands: int) -> tuple[str, str]:
    """Queues that each serve the next, so all commands compete in each step. A run has about 10,000 steps."""
    lines = [f"q{i} : [0..9] init 3;" for i in range(commands)]
    for i in range(commands):
        here, there = f"q{i}", f"q{(i + 1) % commands}"
        lines.append(f"[] {here}>0 & {there}<9 -> {1 + i % 7 / 10} : ({here}'={here}-1) & ({there}'={there}+1);")
    return "\n".join(["ctmc module ring", *lines, "endmodule"]), f"P=? [ F<={1e4 / commands} q0=9 & q1=9 & q2=9 ]"


def maze(commands: int) -> tuple[str, str]:
    """A program counter, so one command is enabled in each step."""
    lines = [f"[] pc={i} -> 0.5 : (pc'={(i + 1) % commands}) + 0.5 : (pc'={(7 * i + 3) % commands}) & (x'=mod(x+{i}, 11));"
             for i in range(commands)]
    return "\n".join([f"dtmc module maze pc : [0..{commands}]; x : [0..10];", *lines, "endmodule"]), \
        f"P=? [ F<=10000 pc={commands} ]"


def sparse(_: Path, scratch: Path) -> None:
    heading("Model", "Commands", "Before the first run", "A step", "A step of the sparse engine")
    for make in (ring, maze):
        for commands in (100, 300, 1000, 3000, 10_000):
            model, query = make(commands)
            (scratch / "m.prism").write_text(model)
            arguments = [scratch / "m.prism", "--property", query]
            start = min(timed(check([scratch / "m.prism", "--property", "P=? [ X true ]"], 1)).cpu for _ in range(3))
            # Of the runs that a longer check adds. Both are long enough to get the same engine.
            short, long = best_in_turns([check(arguments, 1000), check(arguments, 3000)])
            step = (long.cpu - short.cpu) / (long.result["steps"] - short.result["steps"])
            start = max(start, json.loads(long.output)["timing"]["compile_seconds"])
            forced = min(float(timed([BUILD / "tests/assay_sparse", query], model).output) for _ in range(3))
            row(make.__name__, commands, f"{start:.2f} s", f"{step * 1e9:.0f} ns", f"{forced:.0f} ns")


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
