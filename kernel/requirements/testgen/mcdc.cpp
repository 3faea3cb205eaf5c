// Two tests are an independence pair for a condition exactly if they agree on the conditions before it (its
// *prefix*), differ in the condition itself, and the later conditions mask it in neither test. So each new
// test is made as the *partner* of an existing one, with one condition flipped. Then n conditions need n + 1
// tests, which is the minimum.

#include "kernel/requirements/testgen/mcdc.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/ir/range_inference.h"

namespace assay::testgen {
namespace {

using ir::ExprId;
using Evaluation = InstrumentedModel::Evaluation;
using UnitTestInput = UnitSolver::UnitTestInput;

constexpr std::size_t max_prefixes = 64;  // The limit for one condition.

class McdcSetBuilder {
 public:
  McdcSetBuilder(const Decision& decision, ir::Model& model, UnitSolver& solver)
      : decision_(decision),
        model_(model),
        pool_(model.expressions),
        solver_(solver),
        conditions_(decision.conditions.size()) {}

  TestBatch make() && {
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      add_partners();
      if (!conditions_[i].has_pair) add_new_pair(i);
    }
    add_partners();
    for (const bool outcome : {true, false}) {
      if (std::ranges::any_of(inputs_, [&](const UnitTestInput& p) {
            return value_of(decision_.condition_tree, p.vector) == outcome;
          }))
        continue;
      if (auto input = solver_.find(goal_for({{&decision_.condition_tree, outcome}})).input)
        add(std::move(*input));
    }
    TestBatch batch;
    for (const UnitTestInput& input : inputs_) batch.tests.push_back(solver_.record(input));
    for (std::size_t i = 0; i < conditions_.size(); ++i) {
      if (conditions_[i].has_pair) continue;
      CoverageGap& gap = batch.gaps.emplace_back(gap_of(i));
      if (std::ranges::count(decision_.conditions, gap.what) > 1)
        gap.reason = fmt::format("as condition {}, {}", i + 1, gap.reason);
      for (const bool value : {true, false})
        add_extra(goal_for(constraints_for(decision_, i, value, LaterConditions::Neutral)), batch);
    }
    for (const BoundaryGoal& boundary : boundaries_of(decision_, model_)) add_extra(boundary.goal, batch);
    return batch;
  }

 private:
  struct ConditionStatus {
    bool has_pair = false;
    bool is_undecided = false;
    std::set<ConditionVector>
        failed_prefixes;  ///< Prefixes after which the condition has no independence pair.
  };

  static ConditionVector prefix_before(std::size_t condition, const ConditionVector& vector) {
    return {vector.begin(), vector.begin() + static_cast<std::ptrdiff_t>(condition)};
  }

  ExprId matches_prefix(const ConditionVector& prefix, const Evaluation& evaluation) {
    std::vector<ExprId> literals;
    for (std::size_t i = 0; i < prefix.size(); ++i) {
      if (prefix[i])
        literals.push_back(*prefix[i] ? evaluation.conditions[i] : pool_.negation(evaluation.conditions[i]));
    }
    return pool_.all_of(literals);
  }

  reachability::ReachabilityGoal goal_for(const ValueConstraints& constraints) {
    return testgen::goal_for(decision_,
                             [&](const Evaluation& e) { return condition_of(constraints, e, pool_); });
  }

  /// Looks for a test in which the prefix holds, and the condition has that value and decides the outcome. If
  /// possible, even the later conditions that are not evaluated get values that would not mask it. The two
  /// tests of a pair then differ in only one condition, as a reader expects.
  std::optional<UnitTestInput> find(std::size_t condition, bool value,
                                    const std::function<ExprId(const Evaluation&)>& prefix) {
    UnitSolver::UnitSolverResult result;
    std::size_t asked = 0;
    for (const LaterConditions later : {LaterConditions::Neutral, LaterConditions::NonMasking}) {
      const ValueConstraints constraints = constraints_for(decision_, condition, value, later);
      if (result.input || std::exchange(asked, constraints.size()) == constraints.size()) break;
      result = solver_.find(testgen::goal_for(decision_, [&](const Evaluation& e) {
        return pool_.both(prefix(e), condition_of(constraints, e, pool_));
      }));
    }
    if (!result.input && !result.is_impossible) conditions_[condition].is_undecided = true;
    return result.input;
  }

  std::optional<UnitTestInput> partner_of(const ConditionVector& vector, std::size_t condition) {
    const ConditionVector prefix = prefix_before(condition, vector);
    std::optional<UnitTestInput> partner =
        find(condition, !*vector[condition], [&](const Evaluation& e) { return matches_prefix(prefix, e); });
    if (!partner) conditions_[condition].failed_prefixes.insert(prefix);
    return partner;
  }

  void add(UnitTestInput input) {
    for (const UnitTestInput& other : inputs_) {
      if (other.vector == input.vector) return;
      if (const auto shown = independent_condition(decision_, input.vector, other.vector))
        conditions_[*shown].has_pair = true;
    }
    inputs_.push_back(std::move(input));
  }

  /// For each test that is new since the last call, adds a partner for each condition that still lacks a
  /// pair.
  void add_partners() {
    for (; expanded_count_ < inputs_.size(); ++expanded_count_) {
      const ConditionVector vector = inputs_[expanded_count_].vector;
      for (std::size_t i = 0; i < vector.size(); ++i) {
        if (conditions_[i].has_pair || !vector[i] ||
            conditions_[i].failed_prefixes.contains(prefix_before(i, vector)) ||
            !meets(vector, constraints_for(decision_, i, *vector[i], LaterConditions::NonMasking)))
          continue;
        if (auto partner = partner_of(vector, i)) add(std::move(*partner));
      }
    }
  }

  /// Looks for both tests of a pair for condition i, with one new prefix after another.
  void add_new_pair(std::size_t i) {
    ConditionStatus& condition = conditions_[i];
    while (condition.failed_prefixes.size() < max_prefixes) {
      std::optional<UnitTestInput> first = find(i, true, [&](const Evaluation& e) {
        ExprId is_new = pool_.boolean(true);
        for (const ConditionVector& prefix : condition.failed_prefixes)
          is_new = pool_.both(is_new, pool_.negation(matches_prefix(prefix, e)));
        return is_new;
      });
      if (!first) return;
      if (std::optional<UnitTestInput> second = partner_of(first->vector, i)) {
        add(std::move(*first));
        add(std::move(*second));
        return;
      }
    }
    condition.is_undecided = true;
  }

  /// Explains why condition i has no independence pair.
  CoverageGap gap_of(std::size_t i) {
    const auto never = [&](bool value) {
      return solver_.is_impossible(goal_for(constraints_for(decision_, i, value, LaterConditions::Any)));
    };
    const auto proven = [&](const std::string& reason) {
      return CoverageGap{decision_.conditions[i], reason, true};
    };
    const bool is_never_true = never(true);
    const bool is_never_false = never(false);
    if (is_never_true && is_never_false)
      return proven(inputs_.empty() ? "no path leads to the decision" : "it is never evaluated");
    if (is_never_true || is_never_false)
      return proven(is_never_true ? "it is false wherever it is evaluated"
                                  : "it is true wherever it is evaluated");
    if (!conditions_[i].is_undecided)
      return proven("it cannot change the outcome while the other conditions stay as they are");
    return {decision_.conditions[i], "no pair of tests was found, and Z3 did not rule one out"};
  }

  /// Adds a boundary test that reaches the goal, unless an existing test does.
  void add_extra(const reachability::ReachabilityGoal& reach_goal, TestBatch& batch) {
    if (std::ranges::any_of(inputs_,
                            [&](const UnitTestInput& input) { return solver_.is_met_by(reach_goal, input); }))
      return;
    if (auto input = solver_.find(reach_goal).input)
      batch.boundary_tests.push_back(solver_.record(inputs_.emplace_back(std::move(*input))));
  }

  const Decision& decision_;
  ir::Model& model_;
  ir::ExprPool& pool_;
  UnitSolver& solver_;
  std::vector<ConditionStatus> conditions_;
  std::vector<UnitTestInput> inputs_;
  std::size_t expanded_count_ = 0;
};

}  // namespace

McdcGenerator::McdcGenerator(InstrumentedModel instrumented)
    : instrumented_(std::move(instrumented)),
      binding_(instrumented_),
      ranges_(declared_ranges(instrumented_.model)),
      starting_sites_(
          reachability::Footprint(instrumented_, reachability::call_of(instrumented_.model.script().start))
              .sites),
      facts_(reachability::index_facts(instrumented_)) {
  // A test may set a variable to any value in its declared range, but an input only to a value that its
  // distribution can give.
  const std::vector<ir::Range> inferred_ranges = infer_ranges(instrumented_.model);
  for (std::size_t i = 0; i < inferred_ranges.size(); ++i) {
    if (instrumented_.model.variables[i].role == ir::Role::Input) ranges_[i] = inferred_ranges[i];
  }
}

TestBatch McdcGenerator::cover(std::size_t decision, const smt::SolverBudget& solver_budget) {
  const Decision& covered = instrumented_.decisions[decision];
  const ir::ProcedureId procedure = unit_of(instrumented_, covered.owner);
  const TestedUnit& unit = units_.try_emplace(procedure, instrumented_, procedure, facts_).first->second;
  UnitSolver solver(binding_, scanned_, covered, unit, ranges_, solver_budget);
  TestBatch batch = McdcSetBuilder(covered, instrumented_.model, solver).make();

  const bool runs_at_start = covered.owner.kind == InstrumentedModel::Owner::Kind::Entry &&
                             starting_sites_.contains(covered.evaluations.front().site);
  for (CoverageGap& gap : runs_at_start ? std::span(batch.gaps) : std::span<CoverageGap>())
    gap = {gap.what, "no tick shows its effect, but the start of a sequence may"};

  constexpr std::array kinds{"if", "requires", "choice", "value", "transition", "guard"};
  const std::string& owner = instrumented_.name_of(covered.owner);
  const bool is_in_module = covered.owner.kind == InstrumentedModel::Owner::Kind::Module;
  batch.summary = {is_in_module ? owner : "",
                   is_in_module ? "" : owner,
                   instrumented_.instances[instrumented_.instance_of(covered.owner)].name,
                   kinds.at(static_cast<std::size_t>(covered.kind)),
                   format_location(covered.span),
                   text_of(covered),
                   covered.conditions};
  std::size_t number = 0;
  for (std::vector<TestCase>* tests : {&batch.tests, &batch.boundary_tests}) {
    for (TestCase& test : *tests) test.name = fmt::format("{}/{}.{}", owner, decision + 1, ++number);
  }
  return batch;
}

}  // namespace assay::testgen
