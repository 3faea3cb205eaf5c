#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "kernel/ir/model.h"
#include "kernel/sim/stream.h"

namespace assay::sim {

/// Evaluates, and blames a failure on `span`. Throws RunError.
ir::Value evaluate_at(const ir::Model& model, ir::ExprId id, ir::StateView state, const Span& span);

/// Says what a draw yields, given its parameter. With nothing, it is left to chance.
using Chooser = std::function<std::optional<ir::Value>(ir::Distribution, ir::Value parameter)>;

/// Gives the choices in turn, but none that its draw cannot yield. They must outlive it.
Chooser following(std::span<const ir::Value> choices);

/// The meaning of statements. One that fails throws RunError, and changes nothing.
class Executor {
 public:
  /// Monitors need no stream, since they never draw.
  Executor(const ir::Model& model, std::span<ir::Value> values, Stream* stream = nullptr)
      : model_(model), values_(values), stream_(stream) {}

  /// From now on, an input that has a value here gets it in place of whatever is assigned to it, and a draw
  /// yields the nearest to it that it can.
  void stand_in(std::span<const std::optional<ir::Value>> by_variable) { stand_ins_ = by_variable; }

  void leave_draws_to(Chooser chooser) { chooser_ = std::move(chooser); }
  void report_probes_to(std::function<void(ir::SiteId)> watcher) { watcher_ = std::move(watcher); }
  void report_draws_to(std::function<void(ir::VarId)> on_draw) { on_draw_ = std::move(on_draw); }

  /// Returns the verdict, if the block came to one. `whole` is blamed for a statement with no span.
  std::optional<bool> execute(const ir::Block& block, const Span& whole);
  void call(ir::ProcedureId procedure);
  /// Of all loops since it was last asked. That is the work which the code alone does not show.
  double take_iterations() { return std::exchange(iterations_, 0); }

 private:
  ir::Value evaluate(ir::ExprId id, const Span& span) const { return evaluate_at(model_, id, values_, span); }
  void attempt(ir::ProcedureId procedure, ir::VarId on_failure);
  void assign(ir::VarId id, ir::ExprId expression, const Span& span);
  void check(const ir::Check& check) const;
  ir::Value draw(const ir::Draw& draw) const;

  const ir::Model& model_;
  std::span<ir::Value> values_;
  Stream* stream_;
  Chooser chooser_;
  std::function<void(ir::SiteId)> watcher_;
  std::function<void(ir::VarId)> on_draw_;
  std::span<const std::optional<ir::Value>> stand_ins_;
  double iterations_ = 0;
};

}  // namespace assay::sim
