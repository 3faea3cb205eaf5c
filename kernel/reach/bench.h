#pragma once

#include <algorithm>
#include <ranges>

#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"
#include "kernel/smt/prober.h"

/// Runs blocks of a model's code in the interpreter, with chosen inputs and draws. The reachability searches
/// and test generation are built on this.
namespace assay::reach {

using smt::Settings;
using smt::Wish;

/// Runs one block at a time, from any state.
class Bench {
 public:
  /// The model may gain expressions while the runner exists, but no variables.
  explicit Bench(const ir::Model& model);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() = default;

  ir::StateView state() const { return state_; }
  ir::Value operator[](ir::VarId id) const { return state_[index(id)]; }
  void set(ir::VarId id, ir::Value value) { state_[index(id)] = value; }
  void restore(ir::StateView state) { std::ranges::copy(state, state_.begin()); }
  /// Restores the variables' initial values, and restarts the random stream.
  void reset(std::uint64_t seed = 0, std::uint64_t run = 0);
  void watch(std::function<void(ir::SiteId)> watcher) { executor_.report_probes_to(std::move(watcher)); }

  /// The given values override inputs and draws, and the other draws are random. A draw that is executed
  /// twice yields the same value both times. Returns the fault, if there is one.
  std::optional<sim::RunError> run(const ir::Block& code, const Settings& given);
  double take_iterations() { return executor_.take_iterations(); }
  /// The draws that the last call of `run` made.
  const Settings& drawn() const { return drawn_; }

  /// An undefined condition counts as false.
  bool holds(ir::ExprId condition) const;

 private:
  const ir::Model& model_;
  ir::State state_;
  std::vector<std::optional<ir::Value>> stand_ins_;
  std::vector<bool> is_drawn_;
  Settings drawn_;
  sim::Stream stream_{0, 0};
  sim::Executor executor_;
};

/// Records the first fault that is found at each source location.
class Faults {
 public:
  struct Fault {
    sim::RunError error;
    std::uint32_t steps;
  };

  void add(const Fault& fault) {
    if (fault.error.span.source)
      by_place_.try_emplace({fault.error.span.source.get(), fault.error.span.begin}, fault);
  }
  auto all() const { return std::views::values(by_place_); }

 private:
  std::map<std::pair<const Source*, std::size_t>, Fault> by_place_;
};

inline ir::Block call_of(ir::ProcedureId procedure) { return {{ir::Call{procedure}}}; }

/// Returns an upper bound on the interpreter operations that the code needs.
double cost_of(const ir::Model& model, const ir::Block& code);

}  // namespace assay::reach
