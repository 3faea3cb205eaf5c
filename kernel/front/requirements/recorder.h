#pragma once

#include <map>

#include "kernel/ir/definedness.h"
#include "kernel/ir/model.h"
#include "kernel/logic/query.h"

namespace assay::requirements {

/// A whole number, up to 2^53.
using Ticks = double;

/// Adds the variables that remember the past, and the statements that keep them. A model has one, which
/// advances as each tick begins; each query has its own, so that no property can change a run.
class Recorder {
 public:
  explicit Recorder(ir::Model& model) : model_(model), definedness_(model.expressions) {}

  /// The value that many ticks ago, or in state 0 if there have been fewer. It is recorded even while the
  /// code that asks does not run, so if it has no value, that fails only when it is read.
  ir::ExprId past(ir::ExprId value, std::uint32_t ticks, const Span& span);
  /// Whether the condition held in each of that many states before this one. Having no value is not holding.
  ir::ExprId has_held(ir::ExprId condition, Ticks ticks, const Span& span);
  /// Whether `set` has held, now or before, with no `reset` then or since.
  ir::ExprId latch(ir::ExprId set, ir::ExprId reset);
  /// Whether the condition, which cannot fail, held in a state that is within that window before this one.
  ir::ExprId once(ir::ExprId condition, const logic::Window& ago, const Span& span);
  /// How many there have been, as a real.
  ir::ExprId ticks();

  logic::History history() const;
  /// How its variables hang together.
  std::vector<ir::ExprId> facts() const;

 private:
  using Key = std::pair<ir::ExprId, std::uint32_t>;

  ir::VarId add(ir::Type type, const ir::Range& range);
  /// Of a value that cannot fail.
  ir::ExprId record(ir::ExprId value, std::uint32_t ticks, const Span& span);
  ir::ExprId delay_line(ir::ExprId value, std::uint32_t ticks, const Span& span);

  ir::Model& model_;
  ir::Definedness definedness_;
  ir::Block start_;
  std::vector<ir::Block> advances_;
  std::map<Key, ir::ExprId> pasts_;
  std::map<ir::ExprId, std::map<Ticks, ir::VarId>> streaks_;
  std::optional<ir::VarId> ticks_;
};

/// A variable that the user did not declare. It starts at 0, or at the low end if that is outside.
ir::Variable helper_variable(ir::Role role, ir::Type type, const ir::Range& range);

/// A hidden variable for the numbers from 0 to `most`. It is an int if they fit, and otherwise a real.
ir::VarId add_counter(ir::Model& model, Ticks most);
/// `counter + 1`, but no more than `most`.
ir::ExprId count_up_to(ir::Model& model, ir::VarId counter, Ticks most);
/// `counter + 1`, but 0 in place of `period`.
ir::ExprId count_round(ir::Model& model, ir::VarId counter, Ticks period);
ir::ExprId has_value(ir::Model& model, ir::VarId variable, ir::Value value);
/// Of counters that count the same thing, each up to a greater number than the one before it.
std::vector<ir::ExprId> counters_agree(ir::Model& model, const std::vector<ir::VarId>& counters);

}  // namespace assay::requirements
