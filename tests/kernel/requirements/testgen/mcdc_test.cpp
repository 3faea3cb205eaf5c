#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <regex>

#include "kernel/requirements/testgen/mcdc.h"
#include "kernel/requirements/testgen/test_replayer.h"
#include "tests/support/instrumenting.h"
#include "tests/support/random_requirements.h"
#include "tests/support/scratch.h"

namespace assay::test {
namespace {

using testgen::ConditionVector;
using testgen::TestBatch;
using testgen::TestCase;

std::vector<TestBatch> batches_of(const std::string& model, double effort = 1) {
  const frontends::InstrumentedModel instrumented = instrumented_model_of(model);
  testgen::McdcGenerator generator(instrumented);
  std::vector<TestBatch> batches(instrumented.decisions.size());
  for (std::size_t i = 0; i < batches.size(); ++i) batches[i] = generator.cover(i, {effort});
  return batches;
}

std::size_t failures_of(const std::vector<TestBatch>& batches, testgen::TestReplayer& replay) {
  std::size_t failures = 0;
  for (const TestBatch& batch : batches) {
    for (const auto* tests : {&batch.tests, &batch.boundary_tests})
      failures += static_cast<std::size_t>(std::ranges::count_if(*tests, [&](const TestCase& test) {
        return replay.run(test).kind != testgen::TestVerdict::Kind::Passed;
      }));
  }
  return failures;
}

/// A decision over bools, with a way of its own to evaluate it.
struct Formula {
  std::string text;
  std::function<bool(unsigned inputs, ConditionVector&)> evaluate;
};

Formula random_formula(std::size_t size, std::size_t& conditions, std::size_t variables,
                       std::mt19937& random) {
  if (size == 1) {
    const std::size_t place = conditions++;
    const std::size_t variable = variables > 0 ? random() % variables : place;
    return {fmt::format("v{}", variable), [=](unsigned inputs, ConditionVector& vector) {
              return *(vector[place] = (inputs >> variable & 1U) != 0);
            }};
  }
  const std::size_t left_size = 1 + random() % (size - 1);
  const Formula a = random_formula(left_size, conditions, variables, random);
  const Formula b = random_formula(size - left_size, conditions, variables, random);
  const std::size_t kind = random() % 4;
  return {fmt::format("{}({} {} {})", kind == 3 ? "!" : "", a.text,
                      std::array{"&&", "||", "->", "&&"}.at(kind), b.text),
          [=](unsigned inputs, ConditionVector& vector) {
            if (kind == 1) return a.evaluate(inputs, vector) || b.evaluate(inputs, vector);
            if (kind == 2) return !a.evaluate(inputs, vector) || b.evaluate(inputs, vector);
            return (a.evaluate(inputs, vector) && b.evaluate(inputs, vector)) != (kind == 3);
          }};
}

std::set<std::size_t> conditions_shown(const std::set<std::pair<ConditionVector, bool>>& tests) {
  std::set<std::size_t> shown;
  for (const auto& [a, a_outcome] : tests) {
    for (const auto& [b, b_outcome] : tests) {
      std::vector<std::size_t> differing;
      for (std::size_t i = 0; i < a.size(); ++i) {
        if (a[i] && b[i] && a[i] != b[i]) differing.push_back(i);
      }
      if (a_outcome != b_outcome && differing.size() == 1) shown.insert(differing[0]);
    }
  }
  return shown;
}

TEST(Mcdc, ShowsJustWhatBruteForceCanWithTheFewestTests) {
  for (std::uint32_t seed = 0; seed < 80; ++seed) {
    std::mt19937 random(seed);
    const std::size_t size = 2 + seed % 7;
    const bool repeats_variables = seed % 2 == 0;
    std::size_t conditions = 0;
    const Formula formula = random_formula(size, conditions, repeats_variables ? 3 : 0, random);
    SCOPED_TRACE(formula.text);
    const auto test_at = [&](unsigned inputs) {
      ConditionVector vector(size);
      const bool outcome = formula.evaluate(inputs, vector);
      return std::pair(vector, outcome);
    };
    std::string model = fmt::format("var y : int; module m() {{ if ({}) y = 1; }}", formula.text);
    for (std::size_t i = 0; i < 8; ++i) model += fmt::format("input v{} : bool;", i);
    const TestBatch batch = batches_of(model).at(0);

    std::set<std::pair<ConditionVector, bool>> all;
    std::set<std::pair<ConditionVector, bool>> made;
    for (unsigned inputs = 0; inputs < 256; ++inputs) all.insert(test_at(inputs));
    for (const TestCase& test : batch.tests) {
      unsigned inputs = 0;
      for (const auto& [name, value] : test.steps[0].inputs)
        inputs |= value == "true" ? 1U << static_cast<unsigned>(name[1] - '0') : 0;
      EXPECT_EQ(std::pair(test.conditions, test.outcome), *made.insert(test_at(inputs)).first);
    }
    EXPECT_EQ(conditions_shown(made), conditions_shown(all));
    EXPECT_EQ(std::ranges::count(batch.gaps, true, &testgen::CoverageGap::is_proven),
              size - conditions_shown(all).size());
    EXPECT_TRUE(repeats_variables || batch.tests.size() == size + 1);
  }
}

TEST(Mcdc, KeepsToThePathCondition) {
  const std::vector<TestBatch> batches = batches_of(
      "input x : int in [0, 9]; var y : int; module m() requires x > 5 { let z = x + 1; if (z > 3 && z != 9) "
      "y = z; }");
  ASSERT_EQ(batches.size(), 2);
  ASSERT_EQ(batches[1].gaps.size(), 1);
  EXPECT_EQ(batches[1].gaps[0].what, "z > 3");
  EXPECT_EQ(batches[1].gaps[0].reason, "it is true wherever it is evaluated");
  EXPECT_THAT(batches[1].tests.at(1).steps[0].inputs, testing::Contains(testgen::NamedValue{"x", "8"}));
}

TEST(Mcdc, LooksIntoFunctionsLabelsAndOperands) {
  const std::string declarations =
      "input a : bool; input b : bool; input c : bool; var y : int; function f() : bool = a || b; label l = "
      "a || b;";
  for (const std::string condition : {"f()", "l", "(a || b) != c", "duration(a || b, 2 s)"}) {
    const auto model = [&](const std::string& text) {
      return fmt::format("{} mode M {{ every tick {{ if ({}) y = 1; }} }}", declarations, text);
    };
    const std::vector<TestBatch> batches = batches_of(model(condition));
    EXPECT_THAT(batches.at(0).summary.conditions, testing::ElementsAre("a", "b"));
    const frontends::InstrumentedModel changed =
        instrumented_model_of(std::regex_replace(model(condition), std::regex(R"(a \|\| b)"), "a"));
    const testgen::TestBinding rig(changed);
    testgen::TestReplayer replay(rig, 0);
    EXPECT_GT(failures_of(batches, replay), 0) << condition;
  }
}

TEST(Mcdc, CallsUncoverableNeitherWhatRoundingAllowsNorWhatTheStartDoes) {
  EXPECT_EQ(batches_of("input u : double in [0, 1]; var y : float; var z : int; module m() { y = min(u, "
                       "0.1); if (y > 0.1) z = 1; }")
                .at(0)
                .tests.size(),
            2);
  const std::vector<TestBatch> entering =
      batches_of("var x : int; var y : int; mode M { entry { if (x == 0) y = 1; } to M do { x = 1; } }");
  EXPECT_FALSE(entering.at(0).gaps.at(0).is_proven);
}

TEST(Mcdc, MendsWhatZ3KnowsTooLittleOf) {
  const TestBatch batch =
      batches_of("input x : double in [0, 3]; var y : int; module m() { if (sin(x) > 0.999) y = 1; }").at(0);
  ASSERT_EQ(batch.tests.size(), 2);
  EXPECT_NEAR(std::stod(batch.tests[0].steps[0].inputs.at(0).value), std::acos(0.0), std::acos(0.999));
}

TEST(Mcdc, ReachesWhatItClaimsOnRandomModels) {
  for (std::uint32_t seed = 0; seed < 2; ++seed) {
    const std::string model = seed % 2 == 0 ? random_finite_requirements(seed) : random_requirements(seed);
    const std::vector<TestBatch> batches = batches_of(model, 0.05);
    const frontends::InstrumentedModel instrumented = instrumented_model_of(model);
    const testgen::TestBinding rig(instrumented);
    testgen::TestReplayer replay(rig, 0);
    EXPECT_EQ(failures_of(batches, replay), 0) << model;
    std::size_t gaps = 0;
    for (const TestBatch& batch : batches) gaps += batch.gaps.size();
    EXPECT_LE(replay.coverage().metrics().back().missing.size(), gaps) << model;
  }
}

/// Each way to change one operator of a decision, by the decision as it then reads.
std::map<std::string, std::string> mutants_of(const std::string& model) {
  static const std::regex operators(R"(<=|>=|==|!=|&&|\|\||[-<>!+*/])");
  static const std::vector<std::vector<std::string>> families{
      {"<", "<=", ">", ">=", "==", "!="}, {"&&", "||"}, {"+", "-", "*", "/"}, {"!", ""}};
  std::map<std::string, std::string> mutants;
  for (const frontends::InstrumentedModel::Decision& decision : instrumented_model_of(model).decisions) {
    const std::string text(decision.span.text());
    for (std::sregex_iterator found(text.begin(), text.end(), operators), end; found != end; ++found) {
      for (const std::string& other : *std::ranges::find_if(
               families, [&](const auto& family) { return std::ranges::count(family, found->str()) > 0; })) {
        const auto place = static_cast<std::size_t>(found->position());
        const std::string mutant = std::string(text).replace(place, found->str().size(), other);
        if (other != found->str())
          mutants[fmt::format("{} @{}", mutant, decision.span.begin)] =
              std::string(model).replace(decision.span.begin, text.size(), mutant);
      }
    }
  }
  return mutants;
}

TEST(Mcdc, KillsEveryMutantOfTheExamplesThatIsNotEquivalent) {
  // Each is the same as its original within the declared range, or stands behind a switch that is off.
  const std::set<std::string> equivalents{"attempts >= 3",
                                          "motor == Up && obstacle && position != 40",
                                          "RACE && button != Up && present(jam)",
                                          "button == Up && height != 40",
                                          "button == Down && height != 0",
                                          "height >= 40 || button == Down",
                                          "height <= 0 || button == Up",
                                          "height <= 0"};
  std::size_t killed = 0;
  for (const char* example : {"examples/engine.req", "examples/door.req"}) {
    const std::string model = read_source(source_path(example)).text;
    const std::vector<TestBatch> batches = batches_of(model);
    for (const auto& [decision, mutant] : mutants_of(model)) {
      const frontends::InstrumentedModel instrumented = instrumented_model_of(mutant);
      if (!instrumented.errors.empty()) continue;
      const testgen::TestBinding rig(instrumented);
      testgen::TestReplayer replay(rig, 1e-9);
      const bool is_killed = failures_of(batches, replay) > 0;
      EXPECT_NE(is_killed, equivalents.contains(decision.substr(0, decision.find(" @")))) << decision;
      killed += is_killed ? 1 : 0;
    }
  }
  EXPECT_GT(killed, 80);
}

}  // namespace
}  // namespace assay::test
