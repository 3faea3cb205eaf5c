#pragma once

#include "kernel/testgen/rig.h"

/// The logic of modified condition/decision coverage (MC/DC), for decisions with short-circuit evaluation.
namespace assay::testgen {

using Decision = Anatomy::Decision;
using Junction = Anatomy::Junction;

/// Returns the values of the decision's conditions. The runner must be at the probe of that evaluation.
Vector vector_at(const Decision& decision, const Anatomy::Evaluation& evaluation, const reach::Bench& bench);
/// Returns nothing if that part of the decision was not evaluated.
std::optional<bool> value_of(const Junction& junction, const Vector& vector);

/// If the two vectors are an independence pair, returns its condition. They are one if their outcomes differ,
/// and exactly one condition that both evaluate differs.
std::optional<std::size_t> shown_by(const Decision& decision, const Vector& a, const Vector& b);

/// Subexpressions of a decision, each with the value that it must have.
using Demands = std::vector<std::pair<const Junction*, bool>>;

/// What is required of the conditions that come after the tested one.
enum class Rest : std::uint8_t {
  Any,  ///< Nothing is required.
  Yields,  ///< Those that are evaluated must not mask the tested condition.
  Neutral,  ///< Even those that are not evaluated must have values that would not mask it.
};

/// Returns the constraints under which the condition is evaluated and has that value.
Demands demands_for(const Decision& decision, std::size_t condition, bool value, Rest rest);
bool meets(const Vector& vector, const Demands& demands);
ir::ExprId condition_of(const Demands& demands, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool);

/// Returns the goal that `condition(evaluation)` holds at some evaluation of the decision.
reach::Wish wish_for(const Decision& decision,
                     const std::function<ir::ExprId(const Anatomy::Evaluation&)>& condition);

/// A boundary-value goal: a comparison determines the outcome, and its two sides are equal or adjacent.
struct Boundary {
  reach::Wish wish;
  bool is_exact_real;  ///< It needs two reals to be equal, which a random search will not achieve.
};
std::vector<Boundary> boundaries_of(const Decision& decision, ir::Model& model);

/// Returns the decision's source text on one line.
std::string text_of(const Decision& decision);
/// Returns a text such as "x > 0 && y in govern", where `govern` is the module or mode.
std::string describe(const Anatomy& anatomy, const Decision& decision);

}  // namespace assay::testgen
