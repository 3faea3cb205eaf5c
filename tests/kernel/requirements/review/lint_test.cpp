#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "kernel/requirements/review/lint.h"
#include "kernel/requirements/testgen/coverage.h"
#include "tests/support/instrumenting.h"
#include "tests/support/random_requirements.h"
#include "tests/support/requirements.h"

namespace assay::test {
namespace {

/// "kind subject subject; kind subject", with "!" after the kind of an error.
std::string findings_of(const std::string& model, const std::string& name = "model.req", double effort = 1) {
  frontends::InstrumentedModel instrumented = instrumented_model_of(model, name);
  std::vector<std::string> found;
  for (const review::LintFinding& finding : review::lint(instrumented, {effort})) {
    if (finding.waiver) continue;
    found.push_back(fmt::format("{}{}", finding.kind, finding.severity == review::error ? "!" : ""));
    for (const std::string& subject : finding.subjects) found.back() += " " + subject;
  }
  return fmt::format("{}", fmt::join(found, "; "));
}

struct Lint {
  const char* why;
  std::string model;
  const char* findings;
};

void expect_findings(const std::vector<Lint>& cases, const std::string& name = "model.req") {
  for (const Lint& c : cases) EXPECT_EQ(findings_of(c.model, name), c.findings) << c.why;
}

/// B and C lead back to A, which has that body.
std::string modes(const std::string& declarations, const std::string& body) {
  return fmt::format("{} initial mode A {{ {} }} mode B {{ to C; }} mode C {{ to A; }}", declarations, body);
}

const std::string dial = "input x : double in [0, 9];";

TEST(Lint, FindsTransitionsThatOverlap) {
  expect_findings({
      {"at one point", modes(dial, "to B when x <= 4; to C when x >= 4;"), "overlapping-transitions! A B C"},
      {"but not across an open end", modes(dial, "to B when x < 4; to C when x >= 4;"), ""},
      {"nor with priorities", modes(dial, "priority 1 to B when x < 5; to C when x > 3;"), ""},
      {"nor with weights", modes(dial, "weight 2 to B when x < 5; weight 1 to C when x > 3;"), ""},
      {"nor where an earlier one fires",
       modes(dial, "priority 1 to A when x > 3 && x < 5; to B when x < 5; to C when x > 3;"), ""},
      {"nor when a task keeps them apart",
       modes(dial + "var p : bool; var q : bool;",
             "every tick { p = x > 3; q = !p; } to B when p; to C when q;"),
       ""},
      {"nor when two timers do", modes(dial, "to B when after(9 s); to C when !after(5 s) && x > 8;"), ""},
      {"a parameter may be anything", modes("var k : int = 0;", "to B when k < 5; to C when k > 3;"),
       "overlapping-transitions A B C"},
  });
}

TEST(Lint, GivesValuesThatEnableBoth) {
  frontends::InstrumentedModel instrumented =
      instrumented_model_of(modes("var k : int = 0;", "to B when k < 5; to C when k > 3;"));
  EXPECT_THAT(review::lint(instrumented, {}).at(0).witness,
              testing::ElementsAre(testing::Pair(instrumented.data[0].variables.first, 4)));
}

TEST(Lint, FindsTransitionsAndModesThatAreDead) {
  expect_findings({
      {"outside the range", modes(dial, "priority 1 to B when x > 9; to C;"),
       "dead-transition A B; unreachable-mode B"},
      {"behind another", modes(dial, "priority 1 to C when x > 2; to B when x > 3;"),
       "dead-transition A B; unreachable-mode B"},
      {"a counter stops short",
       modes("var n : int;", "every tick { if (n < 5) n += 1; } priority 1 to B when n > 5; to C;"),
       "dead-transition A B; unreachable-mode B"},
      {"a counter skips it",
       modes("var n : int in [0, 9];", "every tick { n = (n + 2) % 10; } priority 1 to B when n == 5; to C;"),
       "dead-transition A B; unreachable-mode B"},
      {"but a slow counter gets there",
       modes("var n : int;", "every tick { n += 1; } priority 1 to B when n == 999999; to C;"), ""},
      {"and so may a flow",
       "tick 1 s; var h : double; initial mode A { flow { h' = 1e-9; } to B when h > 1; } mode B { to A; }",
       ""},
      {"always rolled back",
       "input go : bool; var s : int; initial mode A { to B when go do { s = 1; } } mode B { guard s == 2; "
       "to A; }",
       "dead-end A; dead-transition A B; unreachable-mode B"},
      {"a switch may be thrown", modes("const TEST : bool = false;", "priority 1 to B when TEST; to C;"), ""},
      {"no way back", "initial mode A { to B; } mode B { to C; } mode C { to B; }", "one-way B C"},
      {"an outer transition leaves an inner mode",
       "input go : bool; initial mode A { to B when go; mode In {} } mode B { to A; }", ""},
  });
}

TEST(Lint, FindsDeadBranchesAndValuesThatLeaveTheirRanges) {
  const auto task = [](const std::string& variable, const std::string& code) {
    return fmt::format("{} {} mode A {{ every tick {{ {} }} }}", dial, variable, code);
  };
  expect_findings({
      {"only the outermost is told", task("var y : int;", "if (x > 5) { if (x < 3) { if (x > 1) y = 1; } }"),
       "dead-code A"},
      {"an else", task("var y : int;", "if (x >= 0) y = 1; else y = 2;"), "dead-code A"},
      {"but a needless test guards nothing dead",
       task("var y : int;", "if (x > 4) y = 1; else if (x <= 4) y = 2;"), ""},
      {"one turn of a loop is enough", task("var y : double;", "for i in 0..2 { if (i == 1) y = x; }"), ""},
      {"a caller's guard",
       dial + "var y : int; module m(in x; out y) { if (x > 8) y = 1; } mode A { guard x < 5; every tick { "
              "call m; } }",
       "dead-code m; fault!"},
      {"a range", task("var y : double in [0, 8];", "y = x;"), "range! y"},
      {"after a while", task("var y : int in [0, 99];", "if (x > 1) y += 1;"), "range! y"},
      {"but not if it is cut", task("var y : double in [0, 8];", "y = min(x + y, 8);"), ""},
      {"an element", task("var y : int[3] in [0, 1];", "y[floor(x / 4)] = 2;"), "range! y"},
      {"a port",
       "input n : int in [0, 9]; component C { port in p : int in [0, 5]; var v : int; mode M { every tick { "
       "v = p; } } } instance c : C; connect n -> c.p;",
       "range! c.p"},
  });
}

TEST(Lint, ProvesNothingDeadThatARunReaches) {
  const std::string rare = "input k : int in [0, 999999];";
  const auto leaving = [&](const std::string& declarations, const std::string& body,
                           const std::string& condition) {
    return fmt::format(
        "tick 1 s; {} {} initial mode A {{ {} to B when k == 77777 && {}; }} mode B {{ to A; }}", rare,
        declarations, body, condition);
  };
  const std::string zero = "var d : int in [0, 1] = 1; var y : int;";
  expect_findings({
      {"an element that is not picked",
       leaving(zero, "every tick { d = 0; y = [5, 10 / d > k ? 2 : 3][d]; }", "y == 5"), ""},
      {"an argument that is not used",
       leaving(zero + "function pick(c : bool, v : int) : int = c ? v : 5;",
               "every tick { d = k % 2; y = pick(d == 0, 10 / (1 - d) > k ? (k > 3 ? 2 : 3) : 4); }",
               "y == 5"),
       ""},
      {"slopes that differ between stages",
       leaving("var x : double; var y : double;",
               "every tick { x = 0; y = 0; } flow { x' = x < 0.3 ? 1 : 0; y' = x < 0.3 ? 0 : 1; }",
               "x != 0 && y != 0"),
       ""},
      {"a value that is in error", leaving("var y : int;", "every tick { y = 0; y = sped; }", "y > 5"),
       "error!"},
  });
}

TEST(Lint, TellsOfFaultsThatARunMeets) {
  expect_findings(
      {{"an index", "input u : int in [0, 3]; var a : int[3]; mode A { every tick { a[u] = 1; } }", "fault!"},
       {"one divisor among many",
        "input u : int in [0, 99999]; var y : int; mode A { every tick { y = 10 / (u - 7777); } }", "fault!"},
       {"but not one that is excluded",
        "input u : int in [0, 9]; var y : int; mode A { every tick { if (u > 0) y = 10 / u; } }", ""}});
}

TEST(Lint, FindsTheOneOverlapAmongManyTransitions) {
  std::string transitions;
  for (int i = 0; i < 40; ++i) transitions += fmt::format("to {} when k == {};", i == 17 ? "C" : "A", i);
  EXPECT_EQ(findings_of(modes("input k : int in [0, 99];", transitions + "to B when k == 17;")),
            "overlapping-transitions! A C B");
}

TEST(Lint, FollowsTheFlowOfData) {
  const auto calling = [](const std::string& declarations) {
    return declarations + " mode A { every tick { call f; call g; } }";
  };
  const std::string ab = "var a : int = 0; var b : int = 0;";
  expect_findings({
      {"lists", calling(ab + dial + "module f(in x) { a = 1; } module g(out b, a) { b = floor(x); }"),
       "unused x f; undeclared-output a f; unused a g; undeclared-input x g"},
      {"names", "const K : int = 1; var k : int; module m() {} component C {}",
       "unused K; similar-names k K; unused k; unused m; unused C"},
      {"a property uses a name", "const K : int = 1; var v : int; property p = G v < K;", ""},
      {"read before it is written",
       calling("var a : int; var b : int; module f(in a; out b) { b = a; } module g(out a) { a = 1; }"),
       "uninitialised a"},
      {"but not after",
       calling("var a : int; var b : int; module g(in a; out b) { b = a; } module f(out a) { a = 1; }"), ""},
      {"a circle",
       calling(ab +
               "module f(in b; out a) { a = b; if (a > 9) a = 0; } module g(in a; out b) { b = a + 1; }"),
       "circular-dependency f g"},
      {"but not through the past",
       calling(ab + "module f(in b; out a) { a = last(b); } module g(in a; out b) { b = a; }"), ""},
      {"nor through a plant",
       calling(ab + "module f(in b; out a) { a = -b / 2; } module g(in a; out b) { b += a; }"), ""},
  });
}

TEST(Lint, GoesOnPastErrors) {
  expect_findings({
      {"of several kinds",
       modes(dial + "var n : int = 0.5; var t : Tpye; var y : int;",
             "every tick { y = n + nobody; y = t; } to B when x < 5; to C when x > 3; to D;"),
       "initial-value! n; error!; error!; overlapping-transitions! A B C; error!"},
      {"a condition in error may be anything", modes("", "priority 1 to B when nobody; to C;"), "error!"},
      {"a name that is taken", "const K : int = 2; enum E { P, K }\nvar v : int;", "error!; unused v"},
      {"a connection that goes round",
       "component C { port in p : bool; } instance c : C; connect c.p -> c.p; scenario s { environment -> c "
       ": p; }",
       "error!; error!"},
      {"and of syntax", modes(dial, "every tick { = 1; } to B when x < 5; to C when x > 3;"),
       "syntax!; overlapping-transitions! A B C"},
  });
}

TEST(Lint, HeedsWaiversThatHaveAReason) {
  expect_findings({
      {"on the line", "var v : int;  // waive unused: it is for later\nvar w : int;", "unused w"},
      {"before it", "// waive unused: for later\r\n// Really.\r\nvar v : int;\r\nvar w : int;", "unused w"},
      {"by name", "var v : int;\nvar w : int;\n// waive unused w: for later", "unused v"},
      {"with no reason", "var v : int;  // waive unused", "unused v; error!"},
      {"of an error", "var v : int = 0.5;  // waive initial-value: no\nlabel l = v > 0;",
       "initial-value! v; unused"},
      {"but prose is none", "// Waive nothing that is unsafe.\n// waive this\nvar v : int;", "unused v"},
  });
}

TEST(Lint, SaysWhenZ3GivesUp) {
  // No cubes add up so, as Euler showed, but Z3 cannot tell.
  const std::string cubes =
      "input a : int in [1, 999]; input b : int in [1, 999]; input c : int in [1, 999];";
  EXPECT_EQ(findings_of(modes(cubes, "priority 1 to B when a * a * a + b * b * b == c * c * c; to C;"),
                        "model.req", 0.001),
            "undecided A B");
}

TEST(Lint, ChecksTheCommandsOfPrismModels) {
  const auto chain = [](const std::string& commands) {
    return "dtmc module m x : [0..3]; " + commands + " endmodule";
  };
  expect_findings(
      {
          {"a clean one", chain("[] x<3 -> 0.5:(x'=x+1) + 0.5:true; [] x=3 -> (x'=0);"), ""},
          {"a range", chain("[] true -> (x'=x+1);"), "range! x m"},
          {"a sum", chain("[] true -> x/3:(x'=0) + 0.5:(x'=1);"), "probability! m"},
          {"a state that no run comes to", chain("[] x=0 -> (x'=2); [] x=2 -> (x'=0); [] x=1 -> (x'=x+3);"),
           "dead-transition m"},
          {"an overlap and a deadlock", chain("[] x<2 -> (x'=x+1); [] x=1 -> (x'=0);"),
           "deadlock; overlapping-transitions m"},
          {"partners that keep in step",
           "dtmc module m x : [0..1]; [a] x=y -> 0.5:(x'=1-x) + 0.5:(x'=1-x); endmodule module n y : [0..1]; "
           "[a] true -> 0.5:(y'=1-y) + 0.5:(y'=1-y); endmodule",
           ""},
          {"a partner protects a range",
           "ctmc const int SPARE = 1; module m x : [0..3]; [a] true -> (x'=x+1); [] x=3 -> (x'=0); endmodule "
           "module n [a] x<3 -> true; endmodule",
           "unused SPARE"},
      },
      "model.prism");
}

TEST(InstrumentedModel, HasTheRunsOfThePlainModel) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    const std::string model = random_requirements(seed);
    const frontends::InstrumentedModel instrumented = instrumented_model_of(model);
    ir::State state = instrumented.model.initial_state();
    simulation::RandomStream stream(requirements_request(model).rules.seed, 0);
    simulation::StatementExecutor executor(instrumented.model, state, &stream);
    const ir::VarId x = std::ranges::find(instrumented.data, "x", &frontends::InstrumentedModel::Datum::name)
                            ->variables.first;
    const std::vector<double> plain = values_of("x", model, 30);
    for (std::size_t tick = 0; tick < plain.size(); ++tick) {
      try {
        executor.call(tick == 0 ? instrumented.model.script().start : instrumented.model.script().step);
      } catch (const simulation::RunError&) {
        EXPECT_EQ(tick + 1, plain.size()) << model;
      }
      ASSERT_EQ(state[index(x)], plain[tick]) << model;
    }
  }
}

TEST(Lint, NeverCallsDeadWhatARunDoes) {
  std::size_t claims = 0;
  for (std::uint32_t seed = 0; seed < 12; ++seed) {
    const std::string model = seed % 2 == 0 ? random_finite_requirements(seed) : random_requirements(seed);
    frontends::InstrumentedModel instrumented = instrumented_model_of(model);
    // With next to no search, nearly all is left to the proofs.
    const review::LintFindings findings = review::lint(instrumented, {0.01});
    testgen::CoverageTracker coverage(instrumented);
    reachability::BlockRunner bench(instrumented.model);
    bench.set_probe_callback([&](ir::SiteId site) { coverage.record_probe(site, bench); });
    for (std::uint64_t run = 0; run < 100; ++run) {
      bench.reset(run);
      for (int tick = 0;
           tick < 30 && !bench.run(reachability::call_of(tick == 0 ? instrumented.model.script().start
                                                                   : instrumented.model.script().step),
                                   {});
           ++tick)
        coverage.record_mode(0, bench);
    }
    std::set<std::size_t> missed;
    for (const auto& measure : coverage.metrics()) {
      for (const auto& miss : measure.name != "mcdc" ? measure.missing : decltype(measure.missing){})
        missed.insert(miss.span.begin);
    }
    for (const review::LintFinding& finding : findings) {
      if (finding.kind != "dead-code" && finding.kind != "dead-transition" &&
          finding.kind != "unreachable-mode")
        continue;
      ++claims;
      EXPECT_TRUE(missed.contains(finding.span.begin))
          << finding.message << " at " << format_location(finding.span) << '\n'
          << model;
    }
  }
  EXPECT_GT(claims, 5);
}

}  // namespace
}  // namespace assay::test
