#include "tests/support/random_requirements.h"

#include <map>
#include <random>
#include <regex>
#include <vector>

namespace assay::test {
namespace {

using Productions = std::vector<std::string_view>;

/// The grammar. `$x` is the nonterminal x. The first list of each nonterminal has the productions that end
/// the recursion.
const std::map<char, std::pair<Productions, Productions>>& rules() {
  static const std::map<char, std::pair<Productions, Productions>> all{
      {'i',
       {{"n", "k", "1", "2", "3", "die", "cells[k]", "last(n)", "last(k, 3)", "relay.echo", "TABLE[k]"},
        {"($i + $i)", "($i - $i)", "($i * $i)", "($i / (abs($i) + 1))", "($i % 3)", "min($i, $i)",
         "max($i, $i)", "($b ? $i : $i)", "floor(sat($r, -9, 9))", "round(sat($r, -9, 9))", "($i & $i)",
         "($i ^ $i)", "($i >> 1)", "cells[abs($i) % 4]"}}},
      {'r',
       {{"x", "y", "z", "0.3", "1.5", "noise", "time", "last(x)", "last(y, 2)", "reals[k % 2]"},
        {"($r + $r)", "($r - $i)", "($r * $r)", "($r / (1 + abs($r)))", "sin($r)", "cos($r)", "atan($r)",
         "tan($r)", "atan2($r, $r)", "sqrt(abs($r))", "exp(min($r, 3))", "log(abs($r) + 0.5)",
         "pow(abs($r) + 0.1, sin($r))", "max($r, $r)", "($b ? $r : $r)",
         "lookup($r, [-1, 0, 2], [3, -1, 0.5])"}}},
      {'b',
       {{"p", "coin", "active(A)", "active(C)", "colour == Red", "duration(p, 2 ticks)", "last(p)", "n > 0",
         "x < y"},
        {"($i < $i)", "($i == $i)", "($r <= $r)", "!($b)", "($b && $b)", "($b || $b)", "($b -> $b)"}}},
      {'s',
       {{"p = !p;", "k = (k + 1) % 4;", "x = uniform(-1, 2);", "y = normal(x, 0.5);",
         "n = uniform_int(-3, k);", "call tidy;", "colour = p ? Red : Green;", "x += exponential(2);"},
        {"x = sat($r, -50, 50);", "y = sat($r, -50, 50);", "n = $i % 50;", "p = $b;", "if ($b) $s",
         "if ($b) { $s } else { $s }", "{ let t = $r; $s y = sin(t); }", "cells[k] = $i % 7;",
         "reals[k % 2] = atan($r);", "for j in 0..2 { cells[j] += k - j; }", "p = $b && bernoulli(0.4);",
         "{ $s $s }", "if (bernoulli(0.03)) $f"}}},
      {'f',
       {{"k = n;", "n = 7 / (k - 1);", "x = log(y);", "assert p;", "n = cells[n];", "n = n * 1000000000;"},
        {}}},
      {'m', {{"A", "B", "C", "D", "Outer"}, {}}},
      {'t',
       {{"to $m when after(3 ticks);"},
        {"to $m when $b;", "priority 1 to $m when $b && coin do { $s }", "weight 2.5 to $m when $b do { $s }",
         "weight k to $m when !first();"}}},
      {'p',
       {{"every tick { $s }"},
        {"every tick { $s $s }", "every 300 ms { $s }", "every 200 ms offset 100 ms { $s }", "entry { $s }",
         "exit { $s }", "$t", "$t", "$t"}}},
      {'q',
       {{"$b"},
        {"(F<=6 ($q))", "(G<=4 ($q))", "(X ($q))", "(($q) U ($b))", "(G (($b) -> F[1,3] ($b)))",
         "(($q) || ($q))", "(F G ($b))"}}},
  };
  return all;
}

constexpr std::string_view outline = R"(tick 100 ms;
enum Colour { Red, Green }
const TABLE : int[4] = [5, -2, 0, 3];
var n : int;  var k : int in [0, 3] = any;  var p : bool = any;  var colour : Colour;
var x : double = 0.5;  var y : float = uniform(0, 1);  var z : double;
var cells : int[4];  var reals : float[2] = 0.1;
input coin : bool;  input die : int in [1, 6] every 200 ms;  input noise : double ~ normal(0, 1);
component Relay {
  port in heard : int in [1, 6];  port out echo : int;
  initial mode Quiet { weight 3 to Loud when heard > 2 do { send echo(heard); } to Quiet when present(heard); }
  mode Loud { guard heard != 9; to Quiet when after(200 ms); }
}
instance relay : Relay;  connect die -> relay.heard;
module tidy(in n; out n) requires n > 2 { n = 0; }
initial mode Outer {
  $p $p
  initial mode A { $p $p $t flow substeps 2 { z' = sin($r) - z; } }
  mode B { guard n < 20; $p $p $t }
}
mode C { $p $p $t flow { z' = -0.5 * z + cos(time); } }
mode D { guard !p || k > 0; $p $t $t }
property one = $q;
property two = $q;
property faults = F fault;
property peak = R=? [ max $r ];
property total = R=? [ integral<=1 s x + z ];
property calm = R=? [ settling $b ];
requirement answered: in mode Outer, whenever $b then $b within 300 ms;
)";

/// Returns whether the production avoids reals and the integer operations that Z3 finds hard.
bool is_finite(std::string_view production) {
  static const std::regex others(R"(\$r|\b[xy]\b|\$i \* |\$i / |\$i [&^] )");
  return !std::regex_search(production.begin(), production.end(), others);
}

constexpr std::string_view finite_outline = R"(tick 100 ms;
enum Colour { Red, Green }
const TABLE : int[4] = [5, -2, 0, 3];
var n : int in [-40, 40];  var k : int in [0, 3] = any;  var p : bool = any;  var colour : Colour;
var cells : int[4] in [-6, 6];
input coin : bool;  input die : int in [1, 6] every 200 ms;
component Relay {
  port in heard : int in [1, 6];  port out echo : int in [0, 6];
  initial mode Quiet { to Loud when heard > 2 do { send echo(heard); } to Quiet when present(heard); }
  mode Loud { to Quiet when after(200 ms); }
}
instance relay : Relay;  connect die -> relay.heard;
module tidy(in n; out n) requires n > 2 { n = 0; }
initial mode Outer { $p $p initial mode A { $p $p $t } mode B { guard n < 20; $p $t } }
mode C { $p $p $t }
mode D { guard !p || k > 0; $p $t }
)";

std::string expand(std::string_view pattern, int depth, std::mt19937& random, bool stays_finite) {
  std::string text;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '$') {
      text += pattern[i];
      continue;
    }
    const auto& [leaves, branches] = rules().at(pattern[++i]);
    const Productions& offered = depth <= 0 || branches.empty() || random() % 5 == 0 ? leaves : branches;
    std::string_view production = offered[random() % offered.size()];
    while (stays_finite && !is_finite(production)) production = offered[random() % offered.size()];
    text += expand(production, depth - 1, random, stays_finite);
  }
  return text;
}

}  // namespace

std::string random_requirements(std::uint32_t seed) {
  std::mt19937 random(seed);
  return expand(outline, 4, random, false);
}

std::string random_finite_requirements(std::uint32_t seed) {
  std::mt19937 random(seed);
  return expand(finite_outline, 4, random, true);
}

}  // namespace assay::test
