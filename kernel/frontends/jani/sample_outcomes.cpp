#include "kernel/frontends/jani/sample_outcomes.h"

#include <fmt/core.h>

#include <limits>

#include "kernel/support/diagnostic.h"

namespace assay::jani {

std::size_t SampleOutcomes::choose(std::size_t count) {
  if (next_digit_ == digits_.size()) digits_.push_back({0, count});
  return digits_[next_digit_++].value;
}

void SampleOutcomes::add_factor(ir::ExprHandle is_possible, ir::ExprHandle probability) {
  is_possible_ = is_possible_ && is_possible;
  probability_.id = times(*probability_.pool, probability_.id, probability.id);
}

ir::ExprId SampleOutcomes::weight_of_outcome(ir::ExprId whole) const {
  if (digits_.empty()) return whole;
  ir::ExprPool& pool = *probability_.pool;
  // A possible outcome must keep a positive weight, and an invalid weight must stay invalid.
  const ir::ExprHandle given(pool, whole);
  const ir::ExprHandle share(pool, times(pool, whole, probability_.id));
  return select(is_possible_, select(0 < given, max(share, std::numeric_limits<double>::min()), given), 0).id;
}

bool SampleOutcomes::advance(const Span& span) {
  while (!digits_.empty() && ++digits_.back().value == digits_.back().count) digits_.pop_back();
  if (digits_.empty()) return false;
  if (++outcomes_ > max_outcomes)
    reject(span,
           fmt::format(
               "the samples of this destination are past the limit of {} outcomes that can be enumerated",
               max_outcomes));
  next_digit_ = 0;
  is_possible_.id = is_possible_.pool->boolean(true);
  probability_.id = probability_.pool->real(1);
  return true;
}

ir::ExprId times(ir::ExprPool& pool, ir::ExprId a, ir::ExprId b) {
  if (pool.constant_value(a) == 1) return b;
  return pool.constant_value(b) == 1 ? a : pool.binary(ir::BinaryOp::Multiply, a, b);
}

}  // namespace assay::jani
