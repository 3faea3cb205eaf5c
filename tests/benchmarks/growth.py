"""How the time and the memory of each command grow when its input becomes ten times as large."""
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from timing import BUILD, heading, row

Files = dict[str, str]


def each(count: int, line: Callable[[int], str], separator: str = "\n") -> str:
    return separator.join(line(i) for i in range(count))


def req(text: str, invariant: str = "u || !u") -> Files:
    return {"m.req": f"tick 1 s; input u : bool;\n{text}\nrequirement r: always {invariant};\n"}


def instances(n: int) -> Files:
    return req("component C { port in a : bool; port out b : bool; initial mode M { every tick { send b(a); } } }\n"
               + each(n, lambda i: f"instance c{i} : C; connect {f'c{i - 1}.b' if i else 'u'} -> c{i}.a;"))


def modes(n: int) -> Files:
    return req("initial " + each(n, lambda i: f"mode M{i} {{ to M{(i + 1) % n} when u; }}"))


def variables(n: int) -> Files:
    return req(each(n, lambda i: f"var x{i} : bool = false;") + "\ninitial mode M { every tick {\n"
               + each(n, lambda i: f"x{i} = {f'x{i - 1}' if i else 'u'};") + "} }", f"x{n - 1} == x0")


def modules(n: int) -> Files:
    return req(each(n, lambda i: f"var x{i} : int in [0, 9] = 0;\n"
                    f"module m{i}(in u; out x{i}) {{ if (u) x{i} = {i % 9}; else x{i} = 9; }}")
               + "\ninitial mode M { every tick {\n" + each(n, lambda i: f"call m{i};") + "} }")


def requirements(n: int) -> Files:
    return req("input k : int in [0, 9]; var x : int in [0, 9];\ninitial mode M { every tick { x = k; } }\n"
               + each(n, lambda i: f"requirement r{i}: always x < {10 + i};"))


def prism(text: str, properties: str = "P>=1 [ G<=5 x0>=0 ]") -> Files:
    return {"m.prism": f"dtmc\n{text}\n", "m.props": properties}


COIN = "module m x0 : [0..1]; [] true -> 0.5 : (x0'=0) + 0.5 : (x0'=1); endmodule"


def prism_modules(n: int) -> Files:
    return prism(each(n, lambda i: f"module m{i} x{i} : [0..1]; "
                      f"[] x{i}=0 & {f'x{i - 1}=1' if i else 'true'} -> (x{i}'=1); endmodule"))


def prism_commands(n: int) -> Files:
    return prism(f"module m x0 : [0..{n}];\n"
                 + each(n, lambda i: f"[] x0={i} -> 0.5 : (x0'={(i + 1) % n}) + 0.5 : (x0'=0);") + "\nendmodule")


def prism_formulas(n: int) -> Files:
    return prism(COIN + each(n, lambda i: f'\nconst int K{i} = {i}; formula f{i} = x0 + K{i}; label "l{i}" = f{i} > 1;'))


def prism_properties(n: int) -> Files:
    return prism(COIN, each(n, lambda i: f'"p{i}": P>=1 [ G<=5 x0<{i + 2} ];'))


def jani_edges(n: int) -> Files:
    edges = [{"location": f"l{i}", "destinations": [
        {"location": f"l{(i + 1) % n}", "assignments": [{"ref": "x", "value": i % 2}]}]} for i in range(n)]
    reaches = {"op": "Pmin", "exp": {"op": "U", "left": True, "right": {"op": "=", "left": "x", "right": 1}}}
    return {"m.jani": json.dumps({
        "jani-version": 1, "name": "m", "type": "dtmc",
        "variables": [{"name": "x", "initial-value": 0,
                       "type": {"kind": "bounded", "base": "int", "lower-bound": 0, "upper-bound": 1}}],
        "automata": [{"name": "a", "locations": [{"name": f"l{i}"} for i in range(n)],
                      "initial-locations": ["l0"], "edges": edges}],
        "system": {"elements": [{"automaton": "a"}]},
        "properties": [{"name": "p", "expression": {"op": "filter", "fun": "values", "states": {"op": "initial"},
                                                    "values": {"op": "≥", "left": reaches, "right": 1}}}]})}


def sweep_points(n: int) -> Files:
    return prism(f"const int N;\n{COIN}".replace("true", "N>0"), "P=? [ F<=2 x0=1 ]") | {
        "c.toml": f'seed = 1\nruns = 100\n[[job]]\nmodel = "m.prism"\nproperties = "m.props"\nconst = "N=1:1:{n}"'}


def jobs(n: int) -> Files:
    return sweep_points(1) | {"c.toml": "seed = 1\nruns = 100\n" + each(
        n, lambda i: f'[[job]]\nname = "j{i}"\nmodel = "m.prism"\nproperties = "m.props"\nconst = "N={i + 1}"')}


def argument(levels: int, claims: str) -> Files:
    return req(f"var level : int in [0, {levels}] = any;\ninitial mode M {{ every tick {{ level = 0; }} }}") | {
        "a.argument.toml": f'root = "s"\nmodel = "m.req"\n[claim.s]\nassert = ["G level <= {levels}"]\n{claims}'}


def cases(n: int) -> Files:
    return argument(n, 'by = "split"\nover = ["level"]')


def claims(n: int) -> Files:
    return argument(3, 'by = "comp"\npremises = [' + each(n, lambda i: f'"c{i}"', ", ") + "]\n"
                    + each(n, lambda i: f'[claim.c{i}]\nassert = ["G level <= {3 + i}"]\nby = "check"'))


def sporadic_dates(n: int) -> Files:
    return {"s.tesl": f"rational-clock c\nc sporadic {each(n, lambda i: f'{i + 1}.0', ', ')}\n"
                      f"@policy asap\n@maxstep {n}\n@run"}


def clocks(n: int) -> Files:
    return {"s.tesl": "rational-clock c0\n" + each(n, lambda i: f"c{i} sporadic 1.0 on c0\nc{i + 1} implies c{i}")
                      + "\n@policy asap\n@maxstep 5\n@run"}


def instants(n: int) -> Files:
    return {"s.tesl": f"rational-clock c\nc periodic 1.0\nc every 2 implies e\n@policy asap\n@maxstep {n}\n@run",
            "t.csv": "c,c.tick,e\n" + each(n, lambda i: f"{i},1,{1 - i % 2}")}


def rows(n: int) -> Files:
    return variables(1) | {"t.csv": "step,u,x0\n" + each(n, lambda i: f"{i + 1},{i % 2},{i % 2}")}


def on_model(model: str, horizon: str = "") -> dict[str, str]:
    return {"check": f"check {model} {horizon} --runs 100 --seed 1 --threads 1",
            "simulate": f"simulate {model} --horizon 5 --seed 1",
            "verify": f"verify {model} --threads 1",
            "lint": f"lint {model}"}


REQ = on_model("m.req", "--horizon 5") | {
    "diagram": "diagram m.req", "codegen": "codegen m.req --out c", "explain": "explain m.req",
    "testgen": "testgen m.req --threads 1 --out suite.json", "test": "test m.req suite.json"}
PRISM = on_model("m.prism m.props") | {"explain": "explain m.prism m.props"}


def stored(start: str) -> dict[str, str]:
    return {"start": f"{start} --threads 1 --out r.h5", "status": "status r.h5", "report": "report r.h5 --html r.html",
            "resume": "resume r.h5 --threads 1"}


def without(commands: dict[str, str], *names: str) -> dict[str, str]:
    return {name: command for name, command in commands.items() if name not in names}


@dataclass
class Input:
    name: str
    make: Callable[[int], Files]
    size: int
    commands: dict[str, str]  # They run in this order in one folder, so each can read what the earlier ones wrote.


MODELS = [
    Input("Instances", instances, 1000, without(REQ, "verify", "test")),
    Input("Modes", modes, 1000, REQ),
    Input("Variables", variables, 1000, without(REQ, "test")),
    Input("Modules", modules, 300, REQ),
    Input("Requirements", requirements, 100, without(REQ, "test")),
    Input("PRISM modules", prism_modules, 200, PRISM),
    Input("PRISM commands", prism_commands, 300, PRISM),
    Input("PRISM formulas", prism_formulas, 1000, PRISM),
    Input("PRISM properties", prism_properties, 100, without(PRISM, "verify")),
    Input("JANI edges", jani_edges, 300, on_model("m.jani")),
    Input("Rows of a trace", rows, 30_000, {"simulate": "simulate m.req --inputs t.csv --against t.csv"}),
]
CAMPAIGNS = [
    Input("Points of a sweep", sweep_points, 1000, stored("run c.toml")),
    Input("Jobs", jobs, 300, stored("run c.toml")),
    Input("Cases of a split", cases, 3000, stored("argue a.argument.toml")),
    Input("Claims", claims, 30, stored("argue a.argument.toml")),
    Input("TESL sporadic dates", sporadic_dates, 10_000, stored("tesl s.tesl")),
    Input("TESL clocks", clocks, 900, stored("tesl s.tesl")),
    Input("TESL instants", instants, 10_000, stored("tesl s.tesl") | {"monitor": "tesl s.tesl --monitor t.csv"}),
]


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(command: str, folder: Path) -> Cost:
    with tempfile.TemporaryFile("w+") as messages:
        process = subprocess.Popen([str(BUILD / "assay"), *command.split()], cwd=folder, stdout=subprocess.DEVNULL,
                                   stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, 1, 3):  # Status 1 reports a finding, and 3 an undecided threshold.
            messages.seek(0)
            sys.exit(f"assay {command} ended with status {process.returncode}:\n{messages.read(500)}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def costs(kind: Input, size: int, scratch: Path) -> dict[str, Cost]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for name, text in kind.make(size).items():
        (folder / name).write_text(text)
    return {name: cost_of(command, folder) for name, command in kind.commands.items()}


def growth(_: Path, scratch: Path) -> None:
    for kinds in (MODELS, CAMPAIGNS):
        columns = list(dict.fromkeys(name for kind in kinds for name in kind.commands))
        heading("Input", "Larger size", *columns)
        for kind in kinds:
            small, large = costs(kind, kind.size, scratch), costs(kind, 10 * kind.size, scratch)
            row(kind.name, f"{10 * kind.size:,}", *(
                f"{large[name].seconds / small[name].seconds:.0f} / {large[name].megabytes / small[name].megabytes:.0f}"
                if name in large else "" for name in columns))
