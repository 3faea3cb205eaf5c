#include "kernel/statespace/successors/finiteness.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/support/option.h"

namespace assay::statespace {
namespace {

constexpr double max_draws = 100'000;
/// A model is sliced if the draws of its start, or of one step, have more outcomes than these.
constexpr double max_unsliced_start_outcomes = 1e7, max_unsliced_step_outcomes = 1000;

std::string other_engines_hint() {
  return fmt::format("use {} induction or {} bmc", Option::Engine, Option::Engine);
}

ir::Block all_code(const logic::SearchProblem& problem) {
  return problem.start() + problem.history.start + problem.step();
}

/// Returns the assigned variable and the location, if the statement is an assignment.
std::optional<std::pair<ir::VarId, Span>> target_of(const ir::Statement& statement) {
  if (const auto* plain = std::get_if<ir::Assignment>(&statement.node))
    return {{plain->variable, plain->span}};
  if (const auto* indexed = std::get_if<ir::ElementAssignment>(&statement.node))
    return {{indexed->target.array.first, indexed->span}};
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> find_infinite_branching(const logic::SearchProblem& problem) {
  const ir::Model& model = problem.model;
  std::set<ir::VarId> tainted;  // The variables that depend on a real draw.
  std::optional<Diagnostic> found;
  bool is_named = false;
  for_each_reachable_statement(model, all_code(problem), [&](const ir::Statement& statement) {
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    if (draw != nullptr && !draw->parameter) tainted.insert(draw->variable);
    if (is_named || tainted.empty() ||
        std::ranges::none_of(model.expressions.variables_read(expressions_of(statement)),
                             [&](ir::VarId id) { return tainted.contains(id); }))
      return;
    const auto target = target_of(statement);
    const auto* branch = std::get_if<ir::If>(&statement.node);
    is_named = target && model[target->first].is_declared();
    if (is_named)
      found = {target->second, fmt::format("'{}' is drawn from the reals", model[target->first].name)};
    if (target) tainted.insert(target->first);
    if (!found && branch != nullptr) found = {branch->span, "this draws from the reals"};
  });
  if (!found && !tainted.empty()) found = {{}, "the model draws from the reals"};
  if (!found && estimate_branching(model, all_code(problem)).draws > max_draws)
    found = {{}, fmt::format("a step makes more than the limit of {} draws", max_draws)};
  if (found) {
    found->message += ", so an explicit search would never end";
    found->hint = other_engines_hint();
  }
  return found;
}

logic::SlicedProblem slice_for_search(const logic::SearchProblem& problem,
                                      const std::vector<ir::VarId>& also_observed) {
  const ir::Model& model = problem.model;
  const bool is_large =
      estimate_branching(model, problem.start()).outcomes > max_unsliced_start_outcomes ||
      estimate_branching(model, problem.step()).outcomes > max_unsliced_step_outcomes ||
      std::ranges::any_of(problem.carried, [&](ir::VarId id) { return may_be_unbounded(model[id]); });
  return is_large || find_infinite_branching(problem) ? slice(problem, also_observed)
                                                      : logic::SlicedProblem{problem};
}

bool may_be_unbounded(const ir::Variable& variable) {
  return variable.type == ir::Type::Real || variable.range.high - variable.range.low >= ir::max_int;
}

Diagnostic describe_unbounded(const logic::SearchProblem& problem, ir::VarId variable) {
  const std::string& name = problem.model[variable].name;
  Diagnostic described{
      .message = fmt::format(
          "{} takes more than {} values and has no end in sight, so an explicit search is refused",
          name.empty() ? "the time, or a past value," : "'" + name + "'", max_distinct_values),
      .hint = fmt::format("{}, or make it an int with a range", other_engines_hint())};
  for_each_reachable_statement(problem.model, problem.step(), [&](const ir::Statement& statement) {
    const auto target = target_of(statement);
    if (target && target->first == variable && !described.span.source) described.span = target->second;
  });
  return described;
}

}  // namespace assay::statespace
