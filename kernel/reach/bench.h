#pragma once

#include <algorithm>
#include <ranges>

#include "kernel/sim/executor.h"
#include "kernel/sim/run.h"
#include "kernel/smt/prober.h"

/// Where the code of a model can go, and how to get it there.
namespace assay::reach {

using smt::Settings;
using smt::Wish;

/// Runs pieces of a model in the interpreter, one at a time, from any state.
class Bench {
 public:
  /// The model may gain expressions meanwhile, but no variables.
  explicit Bench(const ir::Model& model);
  Bench(const Bench&) = delete;
  Bench& operator=(const Bench&) = delete;
  ~Bench() = default;

  ir::StateView state() const { return state_; }
  ir::Value operator[](ir::VarId id) const { return state_[index(id)]; }
  void set(ir::VarId id, ir::Value value) { state_[index(id)] = value; }
  void restore(ir::StateView state) { std::ranges::copy(state, state_.begin()); }
  /// Back to the variables' initial values, and to the start of a random stream.
  void reset(std::uint64_t seed = 0, std::uint64_t run = 0);
  void watch(std::function<void(ir::SiteId)> watcher) { executor_.report_probes_to(std::move(watcher)); }

  /// What is given stands in for inputs and draws, and other draws are left to chance. A draw that is made
  /// twice yields the same both times. Returns the fault, if there is one.
  std::optional<sim::RunError> run(const ir::Block& code, const Settings& given);
  double take_iterations() { return executor_.take_iterations(); }
  /// By the last run.
  const Settings& drawn() const { return drawn_; }

  /// Having no value is not holding.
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

/// The first that runs have met at each place in the text.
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

/// The most operations that the interpreter needs for it.
double cost_of(const ir::Model& model, const ir::Block& code);

}  // namespace assay::reach
