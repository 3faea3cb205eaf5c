#pragma once

#include "kernel/testgen/rig.h"

/// The logic of modified condition/decision coverage, for decisions that stop as soon as their outcome is
/// known.
namespace assay::testgen {

using Decision = Anatomy::Decision;
using Junction = Anatomy::Junction;

/// At the probe of that evaluation.
Vector vector_at(const Decision& decision, const Anatomy::Evaluation& evaluation, const reach::Bench& bench);
/// Nothing if it was not evaluated.
std::optional<bool> value_of(const Junction& junction, const Vector& vector);

/// The one condition that both evaluate and in which they differ, if their outcomes differ too.
std::optional<std::size_t> shown_by(const Decision& decision, const Vector& a, const Vector& b);

/// Parts of a decision, with the values that they are to have.
using Demands = std::vector<std::pair<const Junction*, bool>>;

enum class Rest : std::uint8_t {
  Any,      ///< Whatever follows the condition.
  Yields,   ///< What is evaluated after it leaves the outcome to it.
  Neutral,  ///< So would what is not evaluated.
};

/// That the condition is evaluated, and has that value.
Demands demands_for(const Decision& decision, std::size_t condition, bool value, Rest rest);
bool meets(const Vector& vector, const Demands& demands);
ir::ExprId condition_of(const Demands& demands, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool);

/// That at some evaluation of the decision, what is made of that holds.
reach::Wish wish_for(const Decision& decision,
                     const std::function<ir::ExprId(const Anatomy::Evaluation&)>& condition);

/// A comparison settles the outcome, with its sides equal or next to each other.
struct Boundary {
  reach::Wish wish;
  bool is_exact_real;  ///< Chance will not hit it.
};
std::vector<Boundary> boundaries_of(const Decision& decision, ir::Model& model);

/// On one line.
std::string text_of(const Decision& decision);
/// "x > 0 && y in govern"
std::string describe(const Anatomy& anatomy, const Decision& decision);

}  // namespace assay::testgen
