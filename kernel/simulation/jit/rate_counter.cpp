#include "kernel/simulation/jit/rate_counter.h"

#include <cmath>

#include "kernel/support/match.h"

namespace assay::jit {

SimdVector RateCounter::with_count_width(SimdVector value) const {
  return fits_a_short(rates_.max_total()) ? as_short(value) : as_word(value);
}

SimdVector RateCounter::number(double value) const {
  return with_count_width(lanes_.builder().constant(ir::Type::Int, value));
}

template <class Id>
SimdVector RateCounter::count_in(double unit, Id id) {
  if (rates_.unit_of(id) == 0) return number(0);
  return count_in_own_unit(id) * number(std::round(rates_.unit_of(id) / unit));
}

SimdVector RateCounter::count(ir::MoveId option) { return count_in(rates_.unit(), option); }

SimdVector RateCounter::count_in_own_unit(ir::ExprId rate) {
  const double unit = rates_.unit_of(rate);
  const ir::Expr& expr = lanes_.model().expressions[rate];
  // The WeightEmitter has dealt with the lanes in which an evaluation fails.
  const auto value_of = [&](ir::ExprId id) { return lanes_.try_evaluate(id).value; };
  if (const auto* converted = std::get_if<ir::Unary>(&expr.node))
    return with_count_width(value_of(converted->operand));
  if (const auto* choice = std::get_if<ir::Select>(&expr.node)) {
    const SimdVector yes = count_in(unit, choice->yes);
    const SimdVector no = count_in(unit, choice->no);
    return select(value_of(choice->condition), yes, no);
  }
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (binary == nullptr) return number(1);
  if (binary->op == ir::BinaryOp::Divide) return count_in_own_unit(binary->lhs);
  const bool is_sum = binary->op == ir::BinaryOp::Add;
  const SimdVector left = is_sum ? count_in(unit, binary->lhs) : count_in_own_unit(binary->lhs);
  return is_sum ? left + count_in(unit, binary->rhs) : left * count_in_own_unit(binary->rhs);
}

SimdVector RateCounter::count_in_own_unit(ir::MoveId move) {
  const double unit = rates_.unit_of(move);
  SimdVector total = number(0);
  if (weights_[move].enabled.is_never()) return total;
  match(
      lanes_.model().commands()[move],
      [&](const ir::Command& command) {
        for (const ir::Branch& branch : command.branches) total = total + count_in(unit, branch.weight);
      },
      [&](const ir::Choice& choice) {
        const bool is_exclusive = weights_.has_exclusive_parts(move);
        for (const ir::MoveId part : choice.parts) {
          const SimdVector count = count_in(unit, part);
          const SimdVector enabled = weights_[part].enabled;
          if (is_exclusive) {
            total = part == choice.parts.front() ? count : select(enabled, count, total);
          } else {
            total = select(enabled, total + count, total);
          }
        }
      },
      [&](const ir::Synchronization& synchronization) {
        total = number(1);
        for (const ir::MoveId part : synchronization.parts) total = total * count_in_own_unit(part);
      });
  return total;
}

}  // namespace assay::jit
