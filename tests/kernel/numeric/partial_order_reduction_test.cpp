// Sampling that passes choices must bound the optimum on both sides. The numerical engine, on the whole
// model, is the oracle.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <random>

#include "kernel/simulation/interpreter.h"
#include "kernel/smc/methods/choice_detection.h"
#include "kernel/smc/methods/partial_order_reduction.h"
#include "tests/kernel/numeric/solving.h"
#include "tests/support/engines.h"

namespace assay::test {
namespace {

constexpr unsigned module_count = 3;

/// Writes networks whose modules are mostly independent, and now and then read each other's variables, write
/// a global one, synchronise or have a choice of their own.
class RandomNetwork {
 public:
  /// Without cycles, each command that changes the state moves its module forward with some probability.
  RandomNetwork(unsigned seed, bool is_automaton, bool has_cycles)
      : random_(seed), is_automaton_(is_automaton), has_cycles_(has_cycles) {}

  std::string model() {
    std::string text = fmt::format("{}\nglobal g : [0..2];\n", is_automaton_ ? "ma" : "mdp");
    for (unsigned module = 0; module < module_count; ++module) {
      text += fmt::format("module m{0}\n  s{0} : [0..3]; v{0} : [0..2] init 1;\n", module);
      for (unsigned place = 0; place < 3; ++place) {
        for (unsigned count = below(8) == 0 ? 2 : 1; count > 0; --count) text += command(module, place);
      }
      if (below(12) == 0) text += fmt::format("  [] s{}=3 -> true;\n", module);
      text += "endmodule\n";
    }
    text += fmt::format("rewards\n  {} : 2;\n", atom());
    for (const std::string& action : actions_) {
      if (below(4) == 0) text += fmt::format("  [{}] {} : 1;\n", action, below(2) == 0 ? "true" : atom());
    }
    return text + "endrewards\n";
  }

  std::string probability() {
    const std::string a = condition();
    const std::string b = condition();
    const std::string bound = is_automaton_ ? "<=1" : "<=4";
    const std::array formulas{"F " + a,
                              "F " + a,
                              "G " + a,
                              fmt::format("!{} U {}", a, b),
                              fmt::format("F ({} & (F {}))", a, b),
                              fmt::format("(F {}) & (G !{})", a, b),
                              "F G " + a,
                              "X X " + a,
                              fmt::format("F{} {}", bound, a),
                              fmt::format("F{} {}", is_automaton_ ? "[0.5,1]" : "[2,4]", a)};
    return fmt::format("P{}=? [ {} ]", optimum(), formulas.at(below(formulas.size())));
  }

  std::string reward() {
    const std::string goal = fmt::format("F s{}=3 | \"deadlock\"", below(module_count));
    const std::array kinds{goal, fmt::format("F s0=3 | {}", atom()),
                           std::string(is_automaton_ ? "I=1" : "C<=3")};
    return fmt::format("R{}=? [ {} ]", optimum(), kinds.at(below(kinds.size())));
  }

 private:
  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  const char* optimum() { return below(2) == 0 ? "min" : "max"; }

  std::string atom() {
    const unsigned module = below(module_count);
    const unsigned value = below(3);
    const std::array atoms{fmt::format("s{}={}", module, value + 1),
                           fmt::format("s{}>{}", module, value),
                           fmt::format("v{}={}", module, value),
                           fmt::format("v{}=2", module),
                           fmt::format("g={}", value),
                           fmt::format("s{}+v0=3", module),
                           fmt::format("v{}+v0>{}", module, value),
                           fmt::format("v{}-v0<1", module)};
    return atoms.at(below(atoms.size()));
  }

  std::string condition() {
    const std::string a = atom();
    const std::string b = atom();
    const std::array conditions{a, a + " & " + b, a + " | " + b, fmt::format("{} & !({})", a, b)};
    return "(" + conditions.at(below(conditions.size())) + ")";
  }

  std::string update(unsigned module, unsigned target, bool may_write_global) {
    std::string text = fmt::format("(s{}'={})", module, target);
    if (const unsigned kind = below(16); kind < 6) {
      text += fmt::format(" & (v{}'={})", module, kind % 3);
    } else if (kind == 6) {
      text += fmt::format(" & (v{}'={})", module, below(2) == 0 ? "g" : "v1");
    } else if (kind == 7 && may_write_global) {
      text += fmt::format(" & (g'={})", below(3));
    }
    return text;
  }

  std::string command(unsigned module, unsigned place) {
    const bool has_rate = is_automaton_ && below(4) == 0;
    const bool is_shared = !has_rate && below(8) == 0;
    std::string action = is_shared ? "shared" : "";
    if (!is_shared && below(2) == 0) action = fmt::format("a{}{}", module, place);
    if (!has_rate) actions_.insert(action);
    std::string text = fmt::format("  {} s{}={}", has_rate ? "<>" : "[" + action + "]", module, place);
    if (below(8) == 0) text += fmt::format(" & !({})", atom());
    const unsigned target = has_cycles_ && below(8) == 0 ? below(4) : place + 1;
    std::string first = update(module, target, action.empty());
    if (const unsigned kind = below(12); kind < 2) {
      text += fmt::format(" & v{}{}", module, kind == 0 ? "<2" : ">0");
      first = fmt::format("(s{0}'={1}) & (v{0}'=v{0}{2}1)", module, target, kind == 0 ? '+' : '-');
    }
    if (below(2) == 0) return fmt::format("{} -> {}{};\n", text, has_rate ? "2 : " : "", first);
    const std::string second = update(module, place + below(4 - place), action.empty());
    return fmt::format("{} -> 0.6 : {} + 0.4 : {};\n", text, first, second);
  }

  std::mt19937 random_;
  bool is_automaton_, has_cycles_;
  std::set<std::string> actions_;
};

constexpr auto reducing = [] { return methods::Tuning{.stops_at_choices = true, .reduces_choices = true}; };

methods::QueryContext context_of(const std::string& model, const std::string& query) {
  return smc::QuerySet(request_for(model, query)).query_context(0);
}

numeric::Solution solve(const methods::QueryContext& context) {
  return solve_problem({context.model, {}, {{context.query, context.optimum}}},
                       {.relative = 1e-4, .max_work = 1e8})
      .at(0);
}

/// Returns the shares of the runs that satisfy the query, and that do not violate it.
numeric::Bounds sample(const methods::QueryContext& context, const methods::Tuning& tuning, unsigned runs) {
  const methods::PlainProgram plain = make_plain_program(context, tuning);
  simulation::Interpreter interpreter(plain.program, {.seed = 1, .max_steps = 60});
  double satisfied = 0;
  double violated = 0;
  for (unsigned run = 0; run < runs; ++run) {
    const simulation::RunOutcome outcome = interpreter.run({run}, {true}).outcomes.at(0);
    EXPECT_NE(outcome.verdict, simulation::RunVerdict::Error);
    if (outcome.triggered) continue;
    satisfied += outcome.verdict == simulation::RunVerdict::Satisfied ? 1 : 0;
    violated += outcome.verdict == simulation::RunVerdict::Violated ? 1 : 0;
  }
  return {satisfied / runs, 1 - violated / runs};
}

// No scheduler of these models can stay among safe moves, so the reduced model has the very same optimum.
TEST(PartialOrderReduction, KeepsTheOptimumOfRandomNetworks) {
  unsigned halved = 0;
  for (unsigned seed = 0; seed < seeds(1000); ++seed) {
    RandomNetwork network(seed, seed % 2 == 1, false);
    const std::string model = network.model();
    for (const std::string& query : {network.probability(), network.probability(), network.reward()}) {
      SCOPED_TRACE(fmt::format("seed {}: {}\n{}", seed, query, model));
      methods::QueryContext context = context_of(model, query);
      const numeric::Solution whole = solve(context);
      prepare_choices(context.model, reducing(), context.query, {}, context.optimum);
      const numeric::Solution reduced = solve(context);
      ASSERT_EQ(whole.error + reduced.error, "");
      EXPECT_LE(reduced.bounds.lower, whole.bounds.upper);
      EXPECT_GE(reduced.bounds.upper, whole.bounds.lower);
      halved += whole.is_final && reduced.is_final && 2 * reduced.states <= whole.states ? 1 : 0;
    }
  }
  EXPECT_GE(halved, seeds(250));
}

TEST(PartialOrderReduction, LetsRunsBoundTheOptimumOfRandomNetworksWithCycles) {
  // By Hoeffding's inequality, a share of these runs is off by more with a probability below 1e-7.
  constexpr unsigned runs = 256;
  constexpr double margin = 0.18;
  unsigned narrowed = 0;
  for (unsigned seed = 0; seed < seeds(1000); ++seed) {
    RandomNetwork network(seed, seed % 2 == 1, true);
    const std::string model = network.model();
    const std::string query = network.probability();
    SCOPED_TRACE(fmt::format("seed {}: {}\n{}", seed, query, model));
    const methods::QueryContext context = context_of(model, query);
    const numeric::Bounds exact = solve(context).bounds;
    const numeric::Bounds sampled = sample(context, reducing(), runs);
    EXPECT_LE(sampled.lower - margin, exact.upper);
    EXPECT_GE(sampled.upper + margin, exact.lower);
    const double width_before = sample(context, {.stops_at_choices = true}, 16).width();
    narrowed += exact.width() < 0.01 && sampled.width() < width_before - 0.5 ? 1 : 0;
  }
  EXPECT_GE(narrowed, seeds(80));
}

TEST(PartialOrderReduction, GivesTheSameRunsInEverySimulator) {
  for (unsigned seed = 0; seed < seeds(4); ++seed) {
    const std::string model = RandomNetwork(seed, seed % 2 == 1, true).model();
    SCOPED_TRACE(model);
    LaneCompiler compiler = compiler_for(seed);
    const methods::PlainProgram plain =
        make_plain_program(context_of(model, "Pmax=? [ F v0=2 ]"), reducing());
    ASSERT_FALSE(plain.program.model.commands().derived_values.empty());
    expect_agreement(plain.program, compiler, {.seed = seed, .max_steps = 60}, {true}, 64);
  }
}

// Intervals cannot show that these guards exclude each other, so each is an obstacle to all the others.
TEST(PartialOrderReduction, AddsFewExpressionsForManyRivalCommands) {
  constexpr unsigned count = 300;
  std::string model = "mdp module first x : [0..1000]; z : [0..1000];";
  for (unsigned i = 0; i < count; ++i) model += fmt::format("[] x+z={} -> (x'=x+1);", i);
  model += "endmodule module second y : [0..1]; [] y=0 -> (y'=1); endmodule";
  methods::QueryContext context = context_of(model, "Pmin=? [ F y=1 ]");
  const std::size_t size_before = context.model.expressions.size();
  const methods::Visibility visibility(context.model, context.query, {}, context.optimum);
  prefer_safe_moves(context.model, visibility);
  EXPECT_LT(context.model.expressions.size(), size_before + count);
}

TEST(PartialOrderReduction, PassesTheChoicesAmongManyCountersOfOneSum) {
  std::string model = "mdp module m0 x0 : [0..1]; [] x0<1 -> (x0'=x0+1); endmodule";
  std::string sum = "x0";
  for (unsigned i = 1; i < 40; ++i) {
    model += fmt::format(" module m{0} = m0 [x0=x{0}] endmodule", i);
    sum += fmt::format("+x{}", i);
  }
  EXPECT_EQ(sample(context_of(model, "Pmax=? [ F " + sum + ">=30 ]"), reducing(), 4).lower, 1);
  EXPECT_EQ(sample(context_of(model, "Pmin=? [ F " + sum + ">=30 ]"), reducing(), 4).width(), 1);
}

TEST(PartialOrderReduction, PassesAChoiceOnlyIfAllConditionsHold) {
  struct Case {
    const char* why;
    const char* query;
    bool is_passed;
    const char* first = "[a] x=0 -> (x'=1);";
    const char* second = "[b] y=0 -> (y'=1);";
    const char* rewards = "[b] true : 1;";
    const char* type = "mdp";
  };
  const char* const step = "[a] x=0 -> (x'=1);";
  const char* const other_step = "[b] y=0 -> (y'=1);";
  const std::vector<Case> cases{
      {"an invisible move", "Pmin=? [ F y=1 ]", true},
      {"a move that branches", "Pmin=? [ F y=1 ]", true, "[a] x=0 -> 0.5 : (x'=1) + 0.5 : true;"},
      {"it writes a variable, but leaves the condition false", "Pmin=? [ F y=1 | x=2 ]", true},
      {"both moves help a maximum", "Pmax=? [ F x=1 & y=1 ]", true},
      {"both moves are visible to a minimum", "Pmin=? [ F x=1 & y=1 ]", false},
      {"the order is what the query asks about", "Pmin=? [ F x!=y & y=1 ]", false},
      {"two commands are visible only together", "Pmin=? [ F x=1 & y=1 | z=1 ]", false,
       "[both] x=0 -> (x'=1); [a] z=0 -> (z'=1);", "[both] y=0 -> (y'=1);", ""},
      {"next counts steps", "Pmax=? [ X y=1 ]", false},
      {"so does a step bound", "Pmax=? [ F<=1 y=1 ]", false},
      {"a time bound does not", "Pmin=? [ F<=1 y=1 ]", true, step, other_step, "", "ma"},
      {"it disables the other move", "Pmax=? [ F y=1 ]", false, step, "[b] y=0 & x=0 -> (y'=1);"},
      {"a move that it disables may become enabled first", "Pmax=? [ F y=2 ]", false, step,
       "[b] y=0 -> (y'=1); [c] y=1 & x=0 -> (y'=2);"},
      {"a rival is disabled by a variable that only these two use", "Pmin=? [ F y=1 ]", true,
       "[a] x=0 & mod(z, 2)=0 -> (x'=1); [c] x=0 & mod(z+1, 2)=0 -> (x'=2);"},
      {"a self-loop is not a deadlock", "Pmax=? [ F y=1 ]", false, "[a] x=0 -> (x'=z);",
       "[b] y=0 -> (y'=1); [c] y=0 -> (y'=2);"},
      {"a cycle ignores the other move", "Pmin=? [ F y=1 ]", false, "[a] true -> (x'=1-min(x, 1));"},
      {"it earns nothing", "Rmin=? [ F y=1 ]", true},
      {"it earns an action reward", "Rmax=? [ F y=1 ]", false, step, other_step, "[a] true : 1;"},
      {"each step earns a state reward", "Rmin=? [ F y=1 ]", false, step, other_step, "true : 1;"},
      {"it changes the other move's reward", "Rmin=? [ F y=1 ]", false, step, other_step, "[b] x=1 : 1;"},
      {"the other order has an error in a guard", "Pmin=? [ F y=1 & z=1 ]", false, step,
       "[b] y=0 -> (y'=1); [c] y=2 & x=1 -> true; [d] mod(1, x-y+1)=5 & x=2 & y=2 -> true;"},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.why);
    const std::string model = fmt::format(
        "{} module first x : [0..2]; z : [0..1]; {} endmodule module second y : [0..2]; {} endmodule "
        "rewards {} endrewards",
        c.type, c.first, c.second, c.rewards);
    const methods::QueryContext context = context_of(model, c.query);
    EXPECT_EQ(sample(context, {.stops_at_choices = true}, 8).width(), 1);
    EXPECT_EQ(sample(context, reducing(), 8).width(), c.is_passed ? 0 : 1);
  }
}

}  // namespace
}  // namespace assay::test
