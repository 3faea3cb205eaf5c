#pragma once

#include <functional>
#include <optional>
#include <span>

#include "kernel/simulation/interpreter.h"
#include "kernel/smc/query_set.h"

namespace assay::smc {

/// Repeats one numbered run of a check in the interpreter. The seed and the run's number determine the run,
/// so its states, fault and error can be shown although the worker reported only counts.
class RunReplay {
 public:
  /// The run lasts until the queries are decided, and for at least `min_length` steps. With no query and no
  /// length, it lasts until it reaches an absorbing state. Throws InputError.
  RunReplay(const QuerySet& query_set, std::span<const std::size_t> queries,
            const simulation::RunRules& rules, std::uint64_t run, logic::Horizon min_length = {},
            simulation::InputRecording recording = {}, const std::optional<methods::Tuning>& tuning = {});

  std::uint64_t run() const { return run_; }
  const simulation::RunRules& rules() const { return rules_; }
  logic::Horizon min_length() const { return min_length_; }
  const QueryGroup& group() const { return *group_; }
  /// In the order of the constructor's queries.
  const std::vector<simulation::RunOutcome>& outcomes() const { return outcomes_; }
  std::uint32_t last_step() const;
  /// Whether the step cap ended the run.
  bool hit_step_cap() const;
  /// The reward of the run, if the query is about a reward. If the step cap or the horizon ended the run,
  /// this is the reward up to that point. `query` is an index into `outcomes()`.
  std::optional<double> reward(std::size_t query) const;
  /// The first error of the run, if it has one.
  std::optional<Diagnostic> error() const;
  /// The fault that ended the run, if there was one.
  std::optional<Diagnostic> fault() const;

  void for_each_state(const std::function<void(const simulation::VisitedState&)>& visit) const;

 private:
  simulation::RunRecord simulate(const std::function<void(const simulation::VisitedState&)>& visit) const;

  std::unique_ptr<QueryGroup> group_;
  simulation::RunRules rules_;
  std::uint64_t run_;
  logic::Horizon min_length_;
  simulation::InputRecording recording_;
  simulation::RunRecord record_;
  std::vector<simulation::RunOutcome> outcomes_;
};

}  // namespace assay::smc
