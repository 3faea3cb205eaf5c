// Nothing is claimed that a run refutes, of random models with floats, flows and time. The runs are the
// interpreter's. Each claim is made to be false only just: at one value, which one of those runs has reached.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <condition_variable>
#include <random>
#include <thread>

#include "kernel/requirements/review/lint.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/smt/smt.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"
#include "tests/support/checking.h"
#include "tests/support/instrumenting.h"
#include "tests/support/seeds.h"
#include "tests/support/verifying.h"

namespace assay::test {
namespace {

/// A model of two modes, with room for more transitions out of either.
class RandomPlant {
 public:
  explicit RandomPlant(unsigned seed) : random_(seed) {
    declarations_ = fmt::format("tick {}; input u : double in {};", pick({"100 ms", "1 s", "3 ms"}),
                                pick({"[0, 1]", "[-3, 0.7]", "[0.1, 800]"}));
    declarations_ += fmt::format("input k : int in [0, 3]; var x : double = {};", constant());
    declarations_ += fmt::format("var y : float = {};", pick({"0", "0.1", "3"}));
    declarations_ += fmt::format("var z : double = {};", pick({"0", "0.1", "3"}));
    bodies_[0] = "every tick { x = " + real(2) + "; }";
    bodies_[1] = "every tick { y = " + real(1) + "; }";
    bodies_.at(seed % 2) += pick({"", " flow { z' = -0.02 * z + u; }", " flow substeps 1 { z' = x; }",
                                  " flow { z' = k - 0.1 * z; }", " flow { z' = sat(u - z, -1, 1); }"});
    switches_ = {condition(), "k == 0"};
  }

  std::string text(const std::string& transitions = "") const {
    return fmt::format(
        "{0}\ninitial mode A {{ {1} {5} to B when {2}; }}\nmode B {{ {3} {5} to A when {4}; }}\n"
        "mode Left {{ to A; }} mode Right {{ to A; }}",
        declarations_, bodies_[0], switches_[0], bodies_[1], switches_[1], transitions);
  }

 private:
  std::string pick(const std::vector<const char*>& choices) { return choices[random_() % choices.size()]; }
  std::string constant() {
    return random_() % 8 == 0 ? pick({"1e17", "1e-310", "1e200"})
                              : pick({"0.0", "0.1", "0.5", "0.9", "1.0", "3.0", "0.3", "1e-3"});
  }

  std::string condition() {
    const std::string left = real(1);
    const std::string relation = pick({" < ", " <= ", " == ", " > "});
    return left + relation + real(0);
  }

  std::string real(int depth) {
    if (depth == 0 || random_() % 6 == 0)
      return random_() % 4 == 0 ? constant()
                                : pick({"x", "y", "z", "u", "u", "time", "last(x)", "(k * 0.1)"});
    std::string made;
    for (const char c :
         pick({"(@ + @)", "(@ + @)", "(@ - @)", "(# * @)", "(# * @)", "(@ / 3.0)", "(@ / 2.0)", "(@ * @)",
               "(@ / (1.0 + abs(@)))", "sat(@, -1.0, 2.0)", "min(@, @)", "(u > # ? @ : @)", "sqrt(abs(@))",
               "exp(@)", "sin(@)", "atan(@)", "log(abs(@) + 0.5)", "pow(abs(@), 1.5)"})) {
      if (c == '@') made += real(depth - 1);
      if (c == '#') made += constant();
      if (c != '@' && c != '#') made += c;
    }
    return made;
  }

  std::mt19937 random_;
  std::string declarations_;
  std::array<std::string, 2> bodies_, switches_;
};

/// In full, and never as an int.
std::string literal(double value) { return fmt::format("{:.17e}", value); }

struct Observation {
  unsigned step;
  double x, y, z;

  std::string as_condition() const {
    return fmt::format("(x == {} && y == {} && z == {})", literal(x), literal(y), literal(z));
  }
};

/// Of runs with drawn inputs, and with inputs at and next to the ends of their range and 0.
struct Runs {
  Runs(const std::string& text, unsigned seed) {
    const ir::Model model = languages::load_model({.model = {"model.req", text}})->lower({}, {}).model;
    const auto place = [&](std::string_view name) {
      return static_cast<std::size_t>(std::ranges::find(model.variables, name, &ir::Variable::name) -
                                      model.variables.begin());
    };
    const ir::Range range = model.variables[place("u")].range;
    const std::array boundaries{range.low, range.high, std::nextafter(range.low, range.high),
                                std::nextafter(range.high, range.low),
                                std::max(range.low, std::numeric_limits<double>::denorm_min())};
    for (unsigned run = 0; run < 20; ++run) {
      ir::State state = model.initial_state();
      std::vector<std::optional<ir::Value>> stand_ins(state.size());
      simulation::RandomStream stream(seed, run);
      simulation::StatementExecutor executor(model, state, &stream);
      executor.set_input_overrides(stand_ins);
      try {
        executor.call(model.script().start);
        for (unsigned step = 1; step <= 40; ++step) {
          if (run % 2 == 1) stand_ins[place("u")] = boundaries.at(stream.uniform_below(boundaries.size()));
          executor.call(model.script().step);
          seen.push_back({step, state[place("x")], state[place("y")], state[place("z")]});
        }
      } catch (const simulation::RunError&) {
        has_fault = true;
      }
    }
  }

  std::vector<Observation> seen;
  bool has_fault = false;
};

/// Z3 can take minutes over a polynomial. What it leaves undecided claims nothing, so no assertion depends on
/// this.
class Deadline {
 public:
  const std::atomic<bool>& has_passed() const { return has_passed_; }

 private:
  std::atomic<bool> has_passed_{false};
  std::jthread timer_{[this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, std::chrono::milliseconds(400), [] { return false; });
    has_passed_ = true;
  }};
};

verify::VerifyJob job_for(const std::string& model, const std::string& property, verify::EngineKind engine) {
  return {{{.model = {"model.req", model}, .properties = {property}}, {}, engine}, {.depth = 1}};
}

bool is_verified(const std::string& model, const std::string& property) {
  verify::VerifyJob job = job_for(model, property, verify::EngineKind::Auto);
  work_on(job, Deadline().has_passed());
  return job.result(0).verdict == verify::VerificationVerdict::Holds;
}

/// Z3 by itself, with no run to refute the claim before it is asked, and none of its witnesses taken.
bool is_proved_by_z3(const std::string& model, const std::string& property) {
  const logic::SearchProblem problem =
      job_for(model, property, verify::EngineKind::Induction).verification_query(0).problem();
  const Deadline deadline;
  const auto refuses = [](const logic::Witness&) { return false; };
  return smt::search({problem,
                      {UINT64_MAX, 1, &deadline.has_passed()},
                      {},
                      true,
                      logic::Arithmetic::Float,
                      0.05,
                      refuses,
                      refuses})
             .limit == logic::SearchLimit::None;
}

argument::ClaimVerdict argued(const std::string& model, const std::string& claims) {
  verify::ArgueRequest request{
      {"a.argument.toml", "root = 'root'\nmodel = 'model.req'\n[claim.root]\n" + claims}};
  request.library[files_key(argument::read_file(request.file, {}).claims.back())] = {
      .model = {"model.req", model}};
  verify::ArgueJob job(request, {.depth = 1});
  work_on(job, Deadline().has_passed());
  return job.assessment().verdict();
}

void expect_no_false_argument(const std::string& model, const Observation& seen, unsigned seed) {
  const std::string avoided = "!" + seen.as_condition();
  const std::string moved = fmt::format("x / 3 + 0.1 != {}", literal(seen.x / 3 + 0.1));
  const std::array claims{
      fmt::format("assert = ['G {0}']\nby = 'induction'\ninvariant = '{0}'", avoided),
      fmt::format(
          "assert = ['G {}']\nby = 'comp'\npremises = ['a', 'b']\n[claim.a]\nassert = ['G (x == {} || "
          "{})']\nby = 'fact'\n"
          "justification = 'true'\n[claim.b]\nassert = ['G k >= 0']\nby = 'fact'\njustification = 'true'",
          moved, literal(seen.x), moved)};
  EXPECT_NE(argued(model, claims.at(seed % 2)), argument::ClaimVerdict::Valid) << claims.at(seed % 2);
}

void expect_no_false_finding(const RandomPlant& plant, const Observation& seen) {
  frontends::InstrumentedModel instrumented = instrumented_model_of(plant.text(fmt::format(
      "priority 1 to Left when x == {0} && y <= {1}; priority 1 to Right when x == {0} && y >= {1};",
      literal(seen.x), literal(seen.y))));
  bool is_overlap_told = false;
  std::set<std::string> dead;
  for (const review::LintFinding& finding : review::lint(instrumented, {0.01})) {
    const bool is_about_left = std::ranges::count(finding.subjects, "Left") > 0;
    EXPECT_FALSE(finding.kind == "unreachable-mode" && is_about_left) << finding.message;
    if (finding.kind == "dead-transition" && is_about_left && finding.subjects.front() != "Left")
      dead.insert(finding.subjects.front());
    is_overlap_told =
        is_overlap_told || finding.kind == "overlapping-transitions" || finding.kind == "undecided";
  }
  EXPECT_LT(dead.size(), 2);
  EXPECT_TRUE(is_overlap_told);
}

TEST(Soundness, NothingIsClaimedThatARunRefutes) {
  unsigned with_runs = 0;
  for (unsigned seed = 0; seed < seeds(20); ++seed) {
    const RandomPlant plant(seed);
    const std::string model = plant.text();
    SCOPED_TRACE(fmt::format("seed {}\n{}", seed, model));
    const Runs runs(model, seed);
    if (runs.has_fault) {
      EXPECT_FALSE(is_proved_by_z3(model, "G !fault"));
    }
    if (runs.seen.empty()) continue;
    ++with_runs;
    // A first step, since a later one would be hard to match to the last bit, and the largest x of all.
    std::vector<Observation> firsts;
    std::ranges::copy_if(runs.seen, std::back_inserter(firsts),
                         [](const Observation& one) { return one.step == 1; });
    const Observation& first = firsts[seed % firsts.size()];
    const Observation& highest = *std::ranges::max_element(runs.seen, {}, &Observation::x);
    EXPECT_FALSE(is_proved_by_z3(model, "X !" + first.as_condition())) << first.as_condition();
    const std::string is_lower = "G x < " + literal(highest.x);
    EXPECT_FALSE(is_proved_by_z3(model, is_lower)) << is_lower;
    EXPECT_FALSE(is_verified(model, is_lower)) << is_lower;
    expect_no_false_argument(model, highest, seed);
    expect_no_false_finding(plant, first);
  }
  EXPECT_GT(with_runs, seeds(20) / 2);
}

}  // namespace
}  // namespace assay::test
