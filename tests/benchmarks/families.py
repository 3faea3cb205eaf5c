"""Measures the cost of a step in families of models that grow, to show where it jumps."""
import json
import math
from collections.abc import Callable
from pathlib import Path

from timing import HERE, check, heading, row, timed

PLOT = HERE.parent.parent / "docs/reference/step-cost.svg"
SIZES = [4, 8, 16, 32, 64, 128, 256, 512]
STOPPED_EARLY = 3


def ring(size: int) -> tuple[str, str]:
    """Queues that each serve the next, so all commands compete in each step. A run has about 10,000 steps."""
    lines = [f"q{i} : [0..9] init 3;" for i in range(size)]
    for i in range(size):
        here, there = f"q{i}", f"q{(i + 1) % size}"
        lines.append(f"[] {here}>0 & {there}<9 -> {1 + i % 7 / 10} : ({here}'={here}-1) & ({there}'={there}+1);")
    return "\n".join(["ctmc module ring", *lines, "endmodule"]), f"P=? [ F<={1e4 / size} q0=9 & q1=9 & q2=9 ]"


def maze(size: int) -> tuple[str, str]:
    """A program counter that jumps at random, so one command is enabled in each step."""
    lines = [f"[] pc={i} -> 0.5 : (pc'={(i + 1) % size}) + 0.5 : (pc'={(7 * i + 3) % size}) & (x'=mod(x+{i}, 11));"
             for i in range(size)]
    return "\n".join([f"dtmc module maze pc : [0..{size}]; x : [0..10];", *lines, "endmodule"]), "P=? [ F<=10000 pc=0 & x=11 ]"


def rounds(size: int) -> tuple[str, str]:
    """Counters that take turns to toss a coin, so no draw influences the control flow."""
    counters = [f"c{i} : [0..99];" for i in range(size)]
    lines = [f"[] n={i} -> 0.5 : (c{i}'=min(c{i}+1, 99)) & (n'={(i + 1) % size}) + 0.5 : (c{i}'=0) & (n'={(i + 1) % size});"
             for i in range(size)]
    return "\n".join([f"dtmc module rounds n : [0..{size}];", *counters, *lines, "endmodule"]), "P=? [ F<=10000 c0=30 | c1=30 ]"


def workers(size: int) -> tuple[str, str]:
    """Processes that interleave in discrete time, each with one of its three commands enabled."""
    modules = [f"module w{i} s{i} : [0..2]; [] s{i}=0 -> 0.3 : (s{i}'=1) + 0.7 : true; [] s{i}=1 & s{(i + 1) % size}!=2 -> (s{i}'=2);"
               f"[] s{i}=2 -> (s{i}'=0); endmodule" for i in range(size)]
    return "\n".join(["dtmc", *modules]), "P=? [ F<=10000 s0=2 & s1=2 & s2=2 & s3=2 ]"


FAMILIES: list[Callable[[int], tuple[str, str]]] = [ring, maze, rounds, workers]


def measure(family: Callable[[int], tuple[str, str]], size: int, scratch: Path) -> tuple[float, str]:
    """Returns the nanoseconds of a step, and the simulator that ran for longest."""
    model, query = family(size)
    (scratch / "m.prism").write_text(model)
    # A short check would rightly do without a kernel that is slow to compile. So this is the start of a long one.
    result_file = scratch / f"{family.__name__}{size}.h5"
    arguments = [scratch / "m.prism", "--property", query, "--time-limit", f"{2 + size // 50}s", "--out", result_file]
    timing = timed(check(arguments, 10**12), status=STOPPED_EARLY)
    simulators = json.loads(timing.output)["timing"]["simulators"]
    return 1e9 * timing.sampling / timing.result["steps"], max(simulators, key=lambda each: float(each["seconds"]))["name"]


def plot(costs: dict[str, list[float]]) -> str:
    """Both axes are logarithmic."""
    def x(size: float) -> int:
        return round(60 + 500 * math.log(size / SIZES[0], SIZES[-1] / SIZES[0]))

    def y(nanoseconds: float) -> int:
        return round(230 - 80 * math.log10(nanoseconds))

    parts = ['<rect width="660" height="370" fill="white"/>', '<text x="10" y="20">Nanoseconds per step</text>',
             '<text x="560" y="362" text-anchor="end">Size</text>']
    parts += [f'<text x="{x(size)}" y="342" text-anchor="middle">{size}</text>' for size in SIZES]
    parts += [f'<path d="M60 {y(cost)}H560" stroke="#ddd"/><text x="50" y="{y(cost) + 4}" text-anchor="end">{cost}</text>'
              for cost in (0.1, 1, 10, 100)]
    for (name, curve), colour in zip(costs.items(), ("#0072b2", "#d55e00", "#009e73", "#cc79a7")):
        points = " ".join(f"{x(size)},{y(cost)}" for size, cost in zip(SIZES, curve))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
                     f'<text x="568" y="{y(curve[-1]) + 4}" fill="{colour}">{name}</text>')
    return "\n".join(['<svg xmlns="http://www.w3.org/2000/svg" width="660" height="370" font-family="sans-serif" font-size="13">',
                      *parts, "</svg>\n"])


def families(_: Path, scratch: Path) -> None:
    """Also draws the plot of the manual again."""
    heading("Size", *(family.__name__ for family in FAMILIES))
    costs: dict[str, list[float]] = {family.__name__: [] for family in FAMILIES}
    for size in SIZES:
        measured = [measure(family, size, scratch) for family in FAMILIES]
        row(size, *(f"{cost:.2g} ns, {simulator}" if cost < 10 else f"{cost:.0f} ns, {simulator}" for cost, simulator in measured))
        for curve, (cost, _simulator) in zip(costs.values(), measured):
            curve.append(cost)
    PLOT.write_text(plot(costs))
