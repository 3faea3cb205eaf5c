#pragma once

#include <functional>
#include <optional>
#include <span>

#include "kernel/jobs/check_subject.h"
#include "kernel/sim/interpreter.h"

namespace assay::jobs {

/// One run of a check, made again by the interpreter.
class Replay {
 public:
  /// The run lasts until the questions are decided, and at least for `length` steps. With neither, it lasts
  /// until its state is final. Throws InputError.
  Replay(const CheckSubject& subject, std::span<const std::size_t> questions, const sim::RunRules& rules,
         std::uint64_t run, logic::Horizon length = {}, sim::Recording recording = {},
         const std::optional<methods::Tuning>& tuning = {});

  std::uint64_t run() const { return run_; }
  const sim::RunRules& rules() const { return rules_; }
  logic::Horizon length() const { return length_; }
  const Instance& instance() const { return *instance_; }
  /// By question.
  const std::vector<sim::Outcome>& outcomes() const { return outcomes_; }
  std::uint32_t last_step() const;
  /// Whether it was the step cap that ended the run.
  bool is_cut_off() const;
  /// What the run earns, or has earned by the step cap or the horizon, if that is what the question asks.
  std::optional<double> reward(std::size_t question) const;
  /// What went wrong first, if anything did.
  std::optional<Diagnostic> error() const;
  /// The fault that ended the run, if one did.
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
