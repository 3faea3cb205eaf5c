#include "kernel/requirements/testgen/goals.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/requirements/testgen/mcdc_conditions.h"

namespace assay::testgen {
namespace {

using ir::ExprId;
using logic::Formula;
using TestGoalKind = TestGoal::Kind;
using TargetPriority = reachability::SearchTarget::TargetPriority;

constexpr double max_cost_for_optional_goals =
    5000;  // If a tick has more operations than this, Z3 is used only for the required goals.

/// Extracts the condition c from a query. A goal must be `c` or `F c`, and any other query `c` or `G c`.
ExprId condition_of_query(const InstrumentedModel::Query& user_query, bool is_goal,
                          InstrumentedModel& instrumented) {
  ir::ExprPool& pool = instrumented.model.expressions;
  const auto* formula = std::get_if<Formula>(&user_query.query.subject);
  std::optional<ExprId> condition;
  if (formula != nullptr && !(*formula)->is_temporal) condition = logic::condition_of(pool, *formula);
  if (formula != nullptr && !condition && (is_goal || (*formula)->kind == Formula::Kind::Not)) {
    const Formula& until = is_goal ? *formula : (*formula)->operands.front();
    const bool is_eventually = until->kind == Formula::Kind::Until && until->window.earliest == 0 &&
                               until->window.latest == ir::infinity && !until->operands[0]->is_temporal &&
                               !until->operands[1]->is_temporal &&
                               pool.constant_value(logic::condition_of(pool, until->operands[0])) == 1;
    if (is_eventually)
      condition = logic::condition_of(pool, is_goal ? until->operands[1] : !until->operands[1]);
  }
  if (!condition)
    reject(user_query.span,
           is_goal ? "a goal is a condition, `F` of one, or a scenario"
                   : "this must be a condition, or `G` or `always` of one",
           "a condition may look back with last() and duration(); `assay verify` takes any formula");
  if (std::ranges::binary_search(pool.variables_read({*condition}), instrumented.model.script().fault))
    reject(user_query.span, "tests are not steered by `fault`", "`assay verify` finds runs that fault");
  return *condition;
}

class SequencePlanner {
 public:
  explicit SequencePlanner(InstrumentedModel& instrumented)
      : instrumented_(instrumented), pool_(instrumented.model.expressions) {}

  SequencePlan plan(const GoalCounts& counts) && {
    logic::HistoryUpdates history;
    ExprId assumption = pool_.boolean(true);
    for (std::size_t i = 0; i < instrumented_.queries.size(); ++i) {
      const InstrumentedModel::Query& user_query = instrumented_.queries[i];
      history = {history.start + user_query.query.history.start,
                 history.advance + user_query.query.history.advance};
      if (i < counts.goals) {
        add_goal(user_query);
      } else if (i < counts.goals + counts.invariants) {
        goals_.push_back(
            {TestGoalKind::Invariant,
             user_query.label,
             {probe_at_step_end(pool_.negation(condition_of_query(user_query, false, instrumented_)))}});
      } else {
        assumption = pool_.both(assumption, condition_of_query(user_query, false, instrumented_));
      }
    }
    const bool is_for_coverage = goals_.empty();
    add_structural_goals(is_for_coverage);
    const ir::Script& script = instrumented_.model.script();
    return {{reachability::call_of(script.start) + history.start + final_probes_,
             history.advance + reachability::call_of(script.step) + final_probes_,
             counts.assumptions > 0 ? std::optional(assumption) : std::nullopt},
            std::move(goals_),
            is_for_coverage};
  }

 private:
  /// Returns the goal that the condition holds at the end of a step, and adds a probe that tests it there.
  reachability::ReachabilityGoal probe_at_step_end(ExprId condition) {
    if (pool_.constant_value(condition) == 0) return {};
    const ir::SiteId site = instrumented_.add_site();
    final_probes_.push_back({ir::Probe{site, {condition}}});
    return {{site, condition}};
  }

  /// A scenario is a chart of events in order. Its last event is the goal, and the earlier ones guide the
  /// search.
  void add_goal(const InstrumentedModel::Query& user_query) {
    const auto scenario =
        std::ranges::find(instrumented_.scenarios, user_query.label, &InstrumentedModel::Scenario::name);
    if (scenario == instrumented_.scenarios.end()) {
      goals_.push_back({TestGoalKind::Required,
                        user_query.label,
                        {probe_at_step_end(condition_of_query(user_query, true, instrumented_))}});
      return;
    }
    for (const InstrumentedModel::Event& event : scenario->events)
      goals_.push_back({&event == &scenario->events.back() ? TestGoalKind::Required : TestGoalKind::Waypoint,
                        user_query.label,
                        {probe_at_step_end(event.is_matched)}});
  }

  /// Adds a goal for each mode, transition, outcome of a decision, condition and boundary value. If
  /// structural coverage is not wanted, the transitions and outcomes still guide the search to new states.
  void add_structural_goals(bool is_wanted) {
    const bool is_small = interpreter_operations(instrumented_.model,
                                                 reachability::call_of(instrumented_.model.script().step)) <
                          max_cost_for_optional_goals;
    std::optional<std::size_t> module;
    const auto add = [&](TestGoalKind kind, std::string what, reachability::ReachabilityGoal reach_goal,
                         bool may_fault = false, bool is_solvable = true) {
      std::erase_if(reach_goal, [&](const ir::ProbeCondition& probe_condition) {
        return pool_.constant_value(probe_condition.condition) == 0;
      });
      TargetPriority priority =
          is_wanted && is_small && is_solvable ? TargetPriority::Optional : TargetPriority::Incidental;
      if (is_wanted && kind == TestGoalKind::Required) priority = TargetPriority::Essential;
      if (kind == TestGoalKind::Required || !reach_goal.empty())
        goals_.push_back({is_wanted ? kind : TestGoalKind::Waypoint,
                          std::move(what),
                          {std::move(reach_goal), may_fault, priority},
                          module});
    };
    for (const InstrumentedModel::Mode& mode : instrumented_.modes) {
      if (!is_wanted) break;
      const ExprId leaf = instrumented_.model.read(*instrumented_.instances[mode.instance].mode);
      const auto at_most = [&](ExprId a, ExprId b) { return pool_.binary(ir::BinaryOp::LessEqual, a, b); };
      const ExprId is_active = pool_.both(at_most(pool_.constant(ir::Type::Int, mode.first_leaf), leaf),
                                          at_most(leaf, pool_.constant(ir::Type::Int, mode.last_leaf)));
      add(TestGoalKind::Required, "mode " + mode.name, probe_at_step_end(is_active));
    }
    for (const InstrumentedModel::Transition& transition : instrumented_.transitions)
      add(TestGoalKind::Required, "transition " + instrumented_.name_of(transition),
          {{transition.fired.site, pool_.boolean(true)}});
    for (const Decision& decision : instrumented_.decisions) {
      module = decision.owner.kind == InstrumentedModel::Owner::Kind::Module
                   ? std::optional(decision.owner.index)
                   : std::nullopt;
      const bool is_guard = decision.kind == Decision::Kind::Guard;
      const auto reach_goal = [&](const ValueConstraints& constraints) {
        return goal_for(decision, [&](const InstrumentedModel::Evaluation& e) {
          return condition_of(constraints, e, pool_);
        });
      };
      add(is_guard ? TestGoalKind::Required : TestGoalKind::Optional,
          is_guard ? "guard " + describe(instrumented_, decision) : "",
          reach_goal({{&decision.condition_tree, true}}));
      add(TestGoalKind::Optional, "", reach_goal({{&decision.condition_tree, false}}), is_guard);
      if (!is_wanted) continue;
      for (std::size_t i = 0; i < decision.conditions.size() && decision.conditions.size() > 1; ++i) {
        for (const bool value : {true, false})
          add(TestGoalKind::Optional, "",
              reach_goal(constraints_for(decision, i, value, LaterConditions::Neutral)), is_guard);
      }
      for (BoundaryGoal& boundary : boundaries_of(decision, instrumented_.model)) {
        if (is_small && (!boundary.is_exact_real || instrumented_.flows.empty()))
          add(TestGoalKind::Optional, "", std::move(boundary.goal), is_guard, instrumented_.flows.empty());
      }
    }
  }

  InstrumentedModel& instrumented_;
  ir::ExprPool& pool_;
  ir::Block final_probes_;
  std::vector<TestGoal> goals_;
};

}  // namespace

SequencePlan plan_sequences(InstrumentedModel& instrumented, const GoalCounts& counts) {
  return SequencePlanner(instrumented).plan(counts);
}

}  // namespace assay::testgen
