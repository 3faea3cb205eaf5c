#pragma once

#include <cstdint>
#include <vector>

#include "kernel/ir/expr_handle.h"
#include "kernel/support/source.h"

/// A sample is an expression that draws from a probability distribution. This replaces the samples in a
/// destination by one branch for each combination of their values. The probabilities stay the same, and the
/// successors of a state can then be listed. parsed_model.h explains JANI's terms.
namespace assay::jani {

enum class SamplePolicy : std::uint8_t {
  Draw,
  EnumerateIfFinite,  ///< A distribution with too many values is still drawn from.
  Enumerate,          ///< A distribution with too many values is refused.
};

/// Counts through the values of a destination's samples, with one digit for each sample. The destination is
/// lowered once for each combination. The number of digits may vary, because one sample can be a parameter of
/// another.
class SampleOutcomes {
 public:
  static constexpr std::size_t max_outcomes = 1000;

  SampleOutcomes(ir::ExprPool& pool, SamplePolicy policy)
      : policy_(policy), is_possible_(pool, pool.boolean(true)), probability_(pool, pool.real(1)) {}

  SamplePolicy policy() const { return policy_; }
  /// Returns which of its `count` values the next sample takes.
  std::size_t choose(std::size_t count);
  /// Records how likely that value is. `is_possible` stays exact where the probability underflows.
  void add_factor(ir::ExprHandle is_possible, ir::ExprHandle probability);
  /// Returns the weight of the current outcome, given that of the whole destination.
  ir::ExprId weight_of_outcome(ir::ExprId whole) const;
  /// Returns false after the last outcome. Throws InputError at `span` if there are too many.
  bool advance(const Span& span);

 private:
  struct Digit {
    std::size_t value, count;
  };

  SamplePolicy policy_;
  std::vector<Digit> digits_;
  std::size_t next_digit_ = 0, outcomes_ = 1;
  ir::ExprHandle is_possible_, probability_;
};

/// Returns the product of two reals, without a factor that is the constant 1.
ir::ExprId times(ir::ExprPool& pool, ir::ExprId a, ir::ExprId b);

}  // namespace assay::jani
