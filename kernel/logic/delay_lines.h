#pragma once

#include <functional>
#include <map>
#include <set>

#include "kernel/ir/program.h"
#include "kernel/logic/nnf_terms.h"

/// Evaluates bounded future formulas (lookaheads) after a fixed delay, when all the states that they refer to
/// are in the past. Each operator then takes constant time per step, whatever its bound.
namespace assay::logic {

/// Limits both the delay of an automaton, in steps, and the number of past values that it may store.
inline constexpr int max_delay = 100'000;

/// Computes each lookahead `delay()` steps after the step that it is about. A literal is read from a ring
/// buffer of its last values. A bounded F or G is a countdown from the last time that its operand held or
/// failed. A bounded U or R uses a queue of the times at which its wait would end.
class DelayLines {
 public:
  /// Gives the value that a literal is assumed to have after the last state of the run.
  using FutureValues = std::function<ir::ExprId(NnfTermId)>;

  struct Output {
    ir::Block update;                        ///< It must run once for each time, starting at 0.
    std::map<NnfTermId, ir::ExprId> values;  ///< The value of each lookahead, valid after `update`.
  };

  /// If it throws MonitorTooLarge, it has not changed the program.
  DelayLines(ir::Program& program, const NnfTermPool& terms, const std::set<NnfTermId>& lookaheads);

  double delay() const { return delay_; }
  /// Restoring these variables undoes up to `delay() + 1` reads beyond the current step.
  std::vector<ir::VarId> variables() const;

  /// Returns code that stores the literals in the ring buffers. It must run in every state.
  ir::Block record();
  /// Without `future`, `time` must be the current step. With it, `time` is a later step.
  Output read(ir::ExprId time, const FutureValues& future = {});

 private:
  /// A tap is a term, and the number of steps in the past at which its value is needed.
  using Tap = std::pair<NnfTermId, double>;

  /// A time t is stored as t if the goal held then, and as -1 - t if the wait ended without the goal.
  struct Queue {
    ir::Array times;
    ir::VarId front, back;
  };

  double queue_size(const NnfTerm& term) const { return term.steps + delay_ + 2; }
  std::vector<Tap> sources(const Tap& tap) const;
  void add_tap(const Tap& tap, std::set<Tap>& seen);
  ir::ExprId integer(double value) { return pool_.constant(ir::Type::Int, value); }
  ir::Element ring_slot(NnfTermId literal, ir::ExprId time);
  ir::ExprId past_value(const Tap& tap, ir::ExprId time, const FutureValues& future);
  ir::ExprId count_down(const Tap& tap, ir::ExprId event, ir::Block& update);
  ir::ExprId enqueue(const Tap& tap, ir::ExprId stay, ir::ExprId goal, ir::ExprId time, ir::Block& update);

  ir::Model& model_;
  ir::ExprPool& pool_;
  ir::ExprId steps_;
  const NnfTermPool& terms_;
  const std::set<NnfTermId>& lookaheads_;
  double delay_ = 0;
  std::vector<Tap> taps_;  // In topological order: each tap comes after its sources.
  std::map<NnfTermId, ir::Array> rings_;
  std::map<Tap, ir::VarId> countdowns_;
  std::map<Tap, Queue> queues_;
};

}  // namespace assay::logic
