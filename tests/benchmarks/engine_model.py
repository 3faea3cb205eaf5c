"""Writes a controller of industrial size twice: as engine.req, and as engine.cpp to race against.

It has 10 modes, 139 modules and about 1100 variables.
"""
import random
from pathlib import Path

MODES = 10
SENSORS = 4
FIELDS = ("raw", "mean", "diag", "vote", "lead", "valid")


def module_body(i: int, rng: random.Random) -> tuple[list[str], list[str]]:
    """One signal-conditioning stage. The statements are valid in both languages."""
    source = f"sensor{i}" if i < SENSORS else f"s{rng.randrange(i)}_valid"
    partner = f"sensor{rng.randrange(SENSORS)}"
    gain, limit = round(rng.uniform(0.05, 0.4), 3), round(rng.uniform(1.6, 2.4), 3)
    s = f"s{i}_"
    return [source, partner], [
        f"{s}raw = 0.5 * {source} + 0.7 * {partner};",
        f"{s}mean = {s}mean + {gain} * ({s}raw - {s}mean);",
        f"if (abs({s}raw - {s}mean) > {limit}) {{ {s}count = min({s}count + 2, 20); }}"
        f" else {{ {s}count = max({s}count - 1, 0); }}",
        f"if ({s}count >= 5) {{ {s}flt = true; }} else if ({s}count == 0) {{ {s}flt = false; }}",
        f"if (!{s}flt) {{ {s}diag = {s}mean; }}",
        f"if ({s}flt && {partner} > 0.0) {{ {s}vote = 0.5 * {partner}; }} else {{ {s}vote = {s}diag; }}",
        f"if ({s}vote - {s}lead > 0.1) {{ {s}lead = {s}lead + 0.1; }}"
        f" else if ({s}lead - {s}vote > 0.1) {{ {s}lead = {s}lead - 0.1; }} else {{ {s}lead = {s}vote; }}",
        f"{s}valid = 0.9 * {s}lead + 0.1 * {s}valid;",
    ]


def write_engine(folder: Path, count: int = 139) -> None:
    rng = random.Random(1)
    ids = range(count)
    modules = [module_body(i, rng) for i in ids]
    calls = [[i for i in ids if i < SENSORS or rng.random() < 0.7] for _ in range(MODES)]
    total = " + ".join(f"s{i}_valid" for i in ids)
    summary = f"health = ({total}) / {count}.0;"
    leave = [f"s{m % SENSORS}_valid > 0.62" for m in range(MODES)]
    stable = "abs(health) <= 0.1"

    req = ["tick 5 ms;", "var health : double;"]
    req += [f"input sensor{k} : double ~ normal(0, 1);" for k in range(SENSORS)]
    for i, (reads, body) in zip(ids, modules):
        own = [f"s{i}_{field}" for field in FIELDS]
        req += [f"var {name} : double;" for name in own]
        req += [f"var s{i}_count : int in [0, 20];", f"var s{i}_flt : bool;"]
        own += [f"s{i}_count", f"s{i}_flt"]
        req.append(f"module stage{i}(in {', '.join(sorted(set(reads)) + own)}; out {', '.join(own)}) {{")
        req += [f"  {line}" for line in body] + ["}"]
    req.append(f"module summary(in {total.replace(' +', ',')}; out health) {{ {summary} }}")
    for m in range(MODES):
        work = " ".join(f"call stage{i};" for i in calls[m])
        req += [f"{'initial ' * (m == 0)}mode M{m} {{", f"  every 5 ms {{ {work} call summary; }}",
                f"  to M{(m + 1) % MODES} when {leave[m]};", "}"]
    req.append(f"property stable = F G {stable};")

    cpp = ["#include <algorithm>", "#include <bit>", "#include <cmath>", "#include <cstdint>", "#include <cstdio>",
           "#include <cstdlib>", "#include <ctime>", "using std::abs; using std::max; using std::min;", RANDOM,
           "struct Engine {", "  int mode = 0; double health = 0;"]
    cpp += [f"  double sensor{k} = 0;" for k in range(SENSORS)]
    for i, (_, body) in zip(ids, modules):
        cpp.append(f"  double {', '.join(f's{i}_{field} = 0' for field in FIELDS)}; int s{i}_count = 0; bool s{i}_flt = false;")
        cpp.append(f"  void stage{i}() {{ {' '.join(body)} }}")
    cpp += ["  void tick(Random& random) {"] + [f"    sensor{k} = random.normal();" for k in range(SENSORS)]
    cpp.append("    bool leave = false;\n    switch (mode) {")
    cpp += [f"      case {m}: {' '.join(f'stage{i}();' for i in calls[m])} leave = {leave[m]}; break;" for m in range(MODES)]
    cpp += ["    }", f"    {summary}", f"    if (leave) mode = (mode + 1) % {MODES};", "  }",
            f"  bool stable() const {{ return {stable}; }}", "};", MAIN]

    (folder / "engine.req").write_text("\n".join(req) + "\n")
    (folder / "engine.cpp").write_text("\n".join(cpp) + "\n")


RANDOM = """
struct Random {
  std::uint64_t state = 1; double spare = 0; bool has_spare = false;
  double uniform() {
    std::uint64_t z = (state += 0x9e3779b97f4a7c15);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9; z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return double((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }
  double normal() {
    if ((has_spare = !has_spare) == false) return spare;
    double u, v, s;
    do { u = 2 * uniform() - 1; v = 2 * uniform() - 1; s = u * u + v * v; } while (s >= 1 || s == 0);
    const double scale = std::sqrt(-2 * std::log(s) / s);
    spare = v * scale;
    return u * scale;
  }
};"""

MAIN = """
int main(int argc, char** argv) {
  const long runs = argc > 1 ? std::atol(argv[1]) : 1000, ticks = argc > 2 ? std::atol(argv[2]) : 5000;
  Random random; long stable = 0;
  for (long run = 0; run < runs; ++run) {
    Engine engine;
    for (long k = 0; k < ticks; ++k) engine.tick(random);
    stable += engine.stable();
  }
  const double seconds = double(std::clock()) / CLOCKS_PER_SEC;
  std::printf("{\\"estimate\\": %.6f, \\"runs\\": %ld, \\"steps\\": %ld, \\"cpu_seconds\\": %.3f, \\"steps_per_second\\": %.0f}\\n",
              double(stable) / runs, runs, runs * ticks, seconds, runs * ticks / seconds);
}"""
