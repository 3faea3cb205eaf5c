#pragma once

#include "kernel/requirements/testgen/test_binding.h"

/// The logic of modified condition/decision coverage (MC/DC), for decisions with short-circuit evaluation.
///
/// - A *decision* is a Boolean expression in the model, such as `a && b`. Its *conditions* are the atomic
///   operands, a and b.
/// - A *condition vector* has the value of each condition in one evaluation of the decision.
/// - An *independence pair* is two vectors which show that one condition alone changes the outcome.
/// - A condition is *masked* if another condition makes its value irrelevant, as a false b masks a above.
/// - An `Evaluation` is one copy of the decision in the IR, with a *probe* that marks its place in the code.
namespace assay::testgen {

using Decision = InstrumentedModel::Decision;
using ConditionTree = InstrumentedModel::ConditionTree;

/// Returns the values of the decision's conditions. The runner must be at the probe of that evaluation.
ConditionVector vector_at(const Decision& decision, const InstrumentedModel::Evaluation& evaluation,
                          const reachability::BlockRunner& runner);
/// Returns nothing if that part of the decision was not evaluated.
std::optional<bool> value_of(const ConditionTree& tree, const ConditionVector& vector);

/// If the two vectors are an independence pair, returns its condition. They are one if their outcomes differ,
/// and exactly one condition that both evaluate differs.
std::optional<std::size_t> independent_condition(const Decision& decision, const ConditionVector& a,
                                                 const ConditionVector& b);

/// Subexpressions of a decision, each with the value that it must have.
using ValueConstraints = std::vector<std::pair<const ConditionTree*, bool>>;

/// What is required of the conditions that come after the tested one.
enum class LaterConditions : std::uint8_t {
  Any,         ///< Nothing is required.
  NonMasking,  ///< Those that are evaluated must not mask the tested condition.
  Neutral,     ///< Even those that are not evaluated must have values that would not mask it.
};

/// Returns the constraints under which the condition is evaluated and has that value.
ValueConstraints constraints_for(const Decision& decision, std::size_t condition, bool value,
                                 LaterConditions later);
bool meets(const ConditionVector& vector, const ValueConstraints& constraints);
ir::ExprId condition_of(const ValueConstraints& constraints, const InstrumentedModel::Evaluation& evaluation,
                        ir::ExprPool& pool);

/// Returns the goal that `condition(evaluation)` holds at some evaluation of the decision.
reachability::ReachabilityGoal goal_for(
    const Decision& decision,
    const std::function<ir::ExprId(const InstrumentedModel::Evaluation&)>& condition);

/// A boundary-value goal: a comparison determines the outcome, and its two sides are equal or adjacent.
struct BoundaryGoal {
  reachability::ReachabilityGoal goal;
  bool is_exact_real;  ///< It needs two reals to be equal, which a random search will not achieve.
};
std::vector<BoundaryGoal> boundaries_of(const Decision& decision, ir::Model& model);

/// Returns the decision's source text on one line.
std::string text_of(const Decision& decision);
/// Returns a text such as "x > 0 && y in govern", where `govern` is the module or mode.
std::string describe(const InstrumentedModel& instrumented, const Decision& decision);

}  // namespace assay::testgen
