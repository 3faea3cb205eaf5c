#pragma once

#include <array>
#include <deque>
#include <utility>

#include "kernel/statespace/state_layout.h"

namespace assay::numeric {

using statespace::PackedWord;

/// A batch has up to this many states. The position of a state in its batch is called its lane.
inline constexpr unsigned batch_size = 64;
/// A set of lanes, with one bit for each.
using Lanes = std::uint64_t;

inline Lanes first_lanes(std::size_t count) {
  return count >= batch_size ? ~Lanes{0} : (Lanes{1} << count) - 1;
}

template <class Visit>
void for_each_lane(Lanes lanes, const Visit& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// Something is undefined or out of range in the states of these lanes. The interpreter can say what it is.
struct LaneFailure {
  Lanes lanes;
};

/// Evaluates expressions in a batch of packed states at once, with vector instructions. A condition becomes
/// one word, so a connective costs one instruction for the whole batch. Equal subexpressions are evaluated
/// once, and only when some lane needs them.
///
/// A search visits each state only once, so compiling a large model with LLVM would take longer than the
/// search.
class BatchEvaluator {
 public:
  /// A variable that is not in the layout has the value of its definition, or else its initial value.
  BatchEvaluator(const ir::Model& model, const statespace::StateLayout& layout,
                 std::span<const ir::Assignment> definitions = {});

  /// Starts a new batch. `state_in(lane)` returns the address of a packed state.
  template <class StateIn>
  void load(std::size_t count, const StateIn& state_in) {
    for (unsigned lane = 0; lane < count; ++lane) {
      const PackedWord* const state = state_in(lane);
      for (std::size_t word = 0; word < words_.size(); ++word) words_[word][lane] = state[word];
    }
    begin_batch();
  }

  // These two throw LaneFailure if the expression is undefined in some of the lanes.

  /// Returns those of the lanes in which the condition holds.
  Lanes test(ir::ExprId condition, Lanes lanes) { return evaluated(condition, lanes).truth & lanes; }
  /// Returns an array with the value in each of the lanes. It is valid until the next batch.
  const double* values(ir::ExprId expression, Lanes lanes);

  /// Returns the number of operations on batches since the last call.
  std::size_t take_operation_count() { return std::exchange(operations_, 0); }

 private:
  struct alignas(64) Column : std::array<double, batch_size> {};
  struct alignas(64) WordColumn : std::array<PackedWord, batch_size> {};
  /// What is known of one expression in the current batch.
  struct Result {
    std::uint64_t batch = 0;
    Lanes known = 0;
    Lanes truth = 0;           // The values of a Boolean.
    double* column = nullptr;  // The values of a number.
  };

  void begin_batch();
  const Result& evaluated(ir::ExprId id, Lanes lanes) {
    Result& result = results_[index(id)];
    if (result.batch < batch_) result = {batch_, 0, 0, result.column};
    if ((lanes & ~result.known) != 0) compute(id, lanes, result);
    return result;
  }
  void compute(ir::ExprId id, Lanes lanes, Result& result);
  double* column_of(Result& result);
  void read(ir::VarId variable, Lanes lanes, Result& result);
  void fill(ir::Type type, ir::Value value, Result& result);
  bool compute_connective(const ir::Binary& binary, Lanes lanes, Result& result);
  bool compute_arithmetic(const ir::Expr& expr, const ir::Binary& binary, Lanes lanes, Result& result);
  void compute_select(const ir::Expr& expr, const ir::Select& select, Lanes lanes, Result& result);
  template <class ValueIn>
  void compute_each(ir::Type type, Lanes lanes, Result& result, const ValueIn& value_in);
  ir::Value read_lane(ir::VarId variable, unsigned lane);

  const ir::Model& model_;
  const statespace::StateLayout& layout_;
  std::vector<std::optional<ir::ExprId>> definitions_;  // Indexed by variable.
  std::vector<WordColumn> words_;
  std::vector<Result> results_;  // Indexed by expression.
  std::deque<Column> columns_;
  std::uint64_t batch_ = 0;
  std::size_t operations_ = 0;
};

}  // namespace assay::numeric
