#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "kernel/ir/model.h"
#include "kernel/simulation/random_stream.h"

/// Interprets IR statements, of which scripts and monitors consist. It is the reference for their semantics.
namespace assay::simulation {

/// Evaluates an expression. If that fails, it throws a RunError located at `span`.
ir::Value evaluate_at(const ir::Model& model, ir::ExprId id, ir::StateView state, const Span& span);

/// Supplies the result of a random draw, given its distribution and parameter. If it returns nullopt, the
/// value is drawn from the random stream.
using DrawChooser = std::function<std::optional<ir::Value>(ir::DrawDistribution, ir::Value parameter)>;

/// Returns a chooser that replays `choices` in order. A choice outside the support of its draw is skipped,
/// and that draw stays random. `choices` must outlive the chooser.
DrawChooser replay_choices(std::span<const ir::Value> choices);

/// Executes statements on a vector of values. A statement that fails throws RunError and changes nothing.
class StatementExecutor {
 public:
  /// Monitors never draw, so they need no stream.
  StatementExecutor(const ir::Model& model, std::span<ir::Value> values, RandomStream* stream = nullptr)
      : model_(model), values_(values), stream_(stream) {}

  /// Overrides the inputs that have a value in `by_variable`. An assignment to such an input stores that
  /// value instead, and a draw for it returns the nearest value in the distribution's support.
  void set_input_overrides(std::span<const std::optional<ir::Value>> by_variable) {
    input_overrides_ = by_variable;
  }

  void set_draw_chooser(DrawChooser chooser) { chooser_ = std::move(chooser); }
  void set_probe_callback(std::function<void(ir::SiteId)> on_probe) { on_probe_ = std::move(on_probe); }
  void set_draw_callback(std::function<void(ir::VarId)> on_draw) { on_draw_ = std::move(on_draw); }

  /// Returns the verdict, if the block reaches one. An error in a statement without a span is located at
  /// `block_span`.
  std::optional<bool> execute(const ir::Block& block, const Span& block_span);
  void call(ir::ProcedureId procedure);
  /// Returns the number of loop iterations since the last call. Callers use it to count work that the size of
  /// the code does not show.
  double take_loop_iterations() { return std::exchange(iterations_, 0); }

 private:
  ir::Value evaluate(ir::ExprId id, const Span& span) const { return evaluate_at(model_, id, values_, span); }
  void try_call(ir::ProcedureId procedure, ir::VarId on_failure);
  void assign(ir::VarId id, ir::ExprId expression, const Span& span);
  void check(const ir::Check& check) const;
  ir::Value draw(const ir::Draw& draw) const;

  const ir::Model& model_;
  std::span<ir::Value> values_;
  RandomStream* stream_;
  DrawChooser chooser_;
  std::function<void(ir::SiteId)> on_probe_;
  std::function<void(ir::VarId)> on_draw_;
  std::span<const std::optional<ir::Value>> input_overrides_;
  double iterations_ = 0;
};

}  // namespace assay::simulation
