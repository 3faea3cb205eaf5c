#pragma once

#include <functional>
#include <map>
#include <set>

#include "kernel/ir/program.h"
#include "kernel/logic/terms.h"

namespace assay::logic {

/// Limits both how late an automaton may run and how many past values it may keep.
inline constexpr int max_delay = 100'000;

/// Works out previews, `delay()` steps after the step that they are about. By then all that they speak of is
/// in the past: a literal is read from a ring of its last values, a bounded F or G is a countdown from the
/// last time that its operand held or failed, and a bounded U or R is a queue of the times that would end its
/// wait.
class DelayLines {
 public:
  /// The value of a literal after the run's last state.
  using Future = std::function<ir::ExprId(TermId)>;

  struct Reading {
    ir::Block update;                     ///< To be run once for each time, from 0.
    std::map<TermId, ir::ExprId> values;  ///< Of the previews, after that.
  };

  /// Throws TooLarge, before it adds to the program.
  DelayLines(ir::Program& program, const Terms& terms, const std::set<TermId>& previews);

  double delay() const { return delay_; }
  /// Restoring these undoes the readings after the present, if there were at most `delay() + 1`.
  std::vector<ir::VarId> variables() const;

  /// To be run in each state.
  ir::Block record();
  /// Without a future, `time` is the present. With one, it is later.
  Reading read(ir::ExprId time, const Future& future = {});

 private:
  /// A term, and how many steps ago it is asked about.
  using Tap = std::pair<TermId, double>;

  /// A time t is kept as t if the goal held, and as -1 - t if the wait ended without it.
  struct Queue {
    ir::Array times;
    ir::VarId front, back;
  };

  double queue_size(const Term& term) const { return term.steps + delay_ + 2; }
  std::vector<Tap> sources(const Tap& tap) const;
  void add_tap(const Tap& tap, std::set<Tap>& seen);
  ir::ExprId number(double value) { return pool_.constant(ir::Type::Int, value); }
  ir::Element place(TermId literal, ir::ExprId time);
  ir::ExprId recall(const Tap& tap, ir::ExprId time, const Future& future);
  ir::ExprId count_down(const Tap& tap, ir::ExprId event, ir::Block& update);
  ir::ExprId enqueue(const Tap& tap, ir::ExprId stay, ir::ExprId goal, ir::ExprId time, ir::Block& update);

  ir::Model& model_;
  ir::ExprPool& pool_;
  ir::ExprId steps_;
  const Terms& terms_;
  const std::set<TermId>& previews_;
  double delay_ = 0;
  std::vector<Tap> taps_;  // Each after its sources.
  std::map<TermId, ir::Array> rings_;
  std::map<Tap, ir::VarId> countdowns_;
  std::map<Tap, Queue> queues_;
};

}  // namespace assay::logic
