#pragma once

#include <algorithm>
#include <ranges>

#include "kernel/requirements/reachability/state_snapshot.h"
#include "kernel/simulation/simulator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/smt/reachability_solver.h"

/// Runs blocks of a model's code in the interpreter, with chosen inputs and draws. The reachability searches
/// and test generation are built on this.
namespace assay::reachability {

using smt::PartialAssignment;
using smt::ReachabilityGoal;

/// Holds one state of a model, and runs blocks of IR code on it in the interpreter. The caller may set the
/// state freely, and may fix the result of any *draw* (a statement that takes a random value). A *probe* is a
/// statement that marks a place in the code, and calls the probe callback with its site number.
class BlockRunner {
 public:
  /// The model may gain expressions while the runner exists, but no variables.
  explicit BlockRunner(const ir::Model& model);
  BlockRunner(const BlockRunner&) = delete;
  BlockRunner& operator=(const BlockRunner&) = delete;
  ~BlockRunner() = default;

  ir::StateView initial_state() const { return initial_state_; }
  ir::StateView state() const { return state_; }
  ir::Value operator[](ir::VarId id) const { return state_[index(id)]; }
  void set(ir::VarId id, ir::Value value) { state_[index(id)] = value; }
  void restore(ir::StateView state) { std::ranges::copy(state, state_.begin()); }
  void restore(const StateSnapshot& snapshot) { snapshot.copy_to(state_); }
  /// Restores the variables' initial values, and restarts the random stream.
  void reset(std::uint64_t seed = 0, std::uint64_t run = 0);
  simulation::RandomStream& stream() { return stream_; }
  void set_probe_callback(std::function<void(ir::SiteId)> on_probe) {
    executor_.set_probe_callback(std::move(on_probe));
  }

  /// The given values override inputs and draws, and the other draws are random. A draw that is executed
  /// twice yields the same value both times. Returns the fault, if there is one.
  std::optional<simulation::RunError> run(const ir::Block& code, const PartialAssignment& given);
  double take_loop_iterations() { return executor_.take_loop_iterations(); }
  /// The draws that the last call of `run` made.
  const PartialAssignment& drawn() const { return drawn_; }

  /// An undefined condition counts as false.
  bool holds(ir::ExprId condition) const;

 private:
  const ir::Model& model_;
  ir::State initial_state_, state_;
  std::vector<std::optional<ir::Value>> overrides_;
  std::vector<bool> is_drawn_;
  PartialAssignment drawn_;
  simulation::RandomStream stream_{0, 0};
  simulation::StatementExecutor executor_;
};

/// Records the first fault (run-time error of the model) that is found at each source location.
class FaultLog {
 public:
  struct LoggedFault {
    simulation::RunError error;
    std::uint32_t steps;
  };

  void add(const LoggedFault& fault) {
    if (fault.error.span.source)
      by_location_.try_emplace({fault.error.span.source.get(), fault.error.span.begin}, fault);
  }
  auto all() const { return std::views::values(by_location_); }

 private:
  std::map<std::pair<const Source*, std::size_t>, LoggedFault> by_location_;
};

inline ir::Block call_of(ir::ProcedureId procedure) { return {{ir::Call{procedure}}}; }

}  // namespace assay::reachability
