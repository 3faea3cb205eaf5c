#pragma once

#include <functional>
#include <optional>
#include <span>

#include "kernel/jobs/check_subject.h"
#include "kernel/sim/interpreter.h"

namespace assay::jobs {

/// Repeats one numbered run of a check in the interpreter. The seed and the run's number determine the run,
/// so its states, fault and error can be shown although the worker reported only counts.
class Replay {
 public:
  /// The run lasts until the queries are decided, and for at least `min_length` steps. With no query and no
  /// length, it lasts until it reaches an absorbing state. Throws InputError.
  Replay(const CheckSubject& subject, std::span<const std::size_t> questions, const sim::RunRules& rules,
         std::uint64_t run, logic::Horizon length = {}, sim::Recording recording = {},
         const std::optional<methods::Tuning>& tuning = {});

  std::uint64_t run() const { return run_; }
  const sim::RunRules& rules() const { return rules_; }
  logic::Horizon length() const { return length_; }
  const Instance& instance() const { return *instance_; }
  /// In the order of the constructor's queries.
  const std::vector<sim::Outcome>& outcomes() const { return outcomes_; }
  std::uint32_t last_step() const;
  /// Whether the step cap ended the run.
  bool is_cut_off() const;
  /// The reward of the run, if the query is about a reward. If the step cap or the horizon ended the run,
  /// this is the reward up to that point. `query` is an index into `outcomes()`.
  std::optional<double> reward(std::size_t question) const;
  /// The first error of the run, if it has one.
  std::optional<Diagnostic> error() const;
  /// The fault that ended the run, if there was one.
  std::optional<Diagnostic> fault() const;

  void for_each_state(const std::function<void(const sim::Visit&)>& visit) const;

 private:
  sim::RunRecord simulate(const std::function<void(const sim::Visit&)>& visit) const;

  std::unique_ptr<Instance> instance_;
  sim::RunRules rules_;
  std::uint64_t run_;
  logic::Horizon length_;
  sim::Recording recording_;
  sim::RunRecord record_;
  std::vector<sim::Outcome> outcomes_;
};

}  // namespace assay::jobs
