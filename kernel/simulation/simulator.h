#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/ir/evaluate.h"
#include "kernel/support/source.h"

/// The interface that all simulators implement: how a run starts, how runs are requested, and what they
/// return.
///
/// A *monitor* observes a run and decides one property on it (see ir::Monitor). The *step cap* is the most
/// steps that a run may make. A *plain* run starts in the model's initial state, sets no parameter, and uses
/// the random stream with its own number. Only special methods, such as importance splitting, make other
/// runs.
namespace assay::simulation {

enum class RunVerdict : std::uint8_t {
  Violated = 0,   ///< For a reward: the goal is never reached, so the reward is infinite.
  Satisfied = 1,  ///< For a reward: the reward is finite.
  Undecided = 2,  ///< The run reached the step cap, or ended in a fault.
  Error = 3,
  /// The monitor has not decided yet.
  Pending = 4,
  /// The monitor was not asked to observe this run.
  Unwatched = 5,
};

constexpr std::string_view name_of(RunVerdict verdict) {
  constexpr std::array<std::string_view, 6> names{"violated", "satisfied", "undecided",
                                                  "error",    "open",      "unwatched"};
  return names.at(static_cast<std::size_t>(verdict));
}

/// The result of one monitor for one run.
struct RunOutcome {
  RunVerdict verdict = RunVerdict::Pending;
  std::uint32_t steps = 0;  ///< The number of steps until the monitor decided.
  double value = 0;         ///< The monitor's value when it decided.
  bool faulted = false;     ///< The last state that the monitor saw was a fault state.
  bool triggered = false;   ///< See ir::Monitor::triggered.

  bool operator==(const RunOutcome&) const = default;
};

/// Thrown when the model or a property cannot be evaluated in a state that a run has reached.
struct RunError : std::runtime_error {
  RunError(Span where, const std::string& message) : std::runtime_error(message), span(std::move(where)) {}
  Span span;
};

/// These settings and a run's number determine the run completely.
struct RunRules {
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 10'000'000;
};

struct VariableValue {
  ir::VarId variable;
  ir::Value value;
};

/// Describes how a run starts. For a plain run, only `stream` is set, to the run's number.
struct RunStart {
  std::uint64_t stream = 0;
  std::uint64_t phase = 0;  ///< Each phase has its own set of random streams. Plain runs use phase 0.
  /// If this is not empty, the run continues from it. It must be the Simulator::last_state of a run that a
  /// monitor's `on_state` block ended.
  ir::StateView resume_state;
  std::span<const VariableValue> settings;  ///< Values of parameters. A resumed run may set any variable.
};

/// The source of a simulator's work. It tells the simulator which runs to make, and receives their outcomes
/// in the order in which the runs end.
class RunFeed {
 public:
  virtual ~RunFeed() = default;
  virtual std::optional<std::uint64_t> next() = 0;
  /// The spans in the result need to stay valid only until the next call.
  virtual RunStart start_of(std::uint64_t run) { return {run}; }
  virtual void record(std::uint64_t run, std::span<const RunOutcome> outcomes) = 0;
  /// If this returns true, the simulator abandons the runs that it has started.
  virtual bool is_cancelled() const = 0;
  /// Receives the number of steps that an abandoned run had made.
  virtual void abandon(std::uint32_t /*steps*/) {}
};

/// Describes runs for which a RunFeed needs only the sums of their outcomes, and not each outcome. A
/// simulator may add up the outcomes of runs with equal scopes.
struct CountingScope {
  std::size_t group = 0;  ///< Runs in different groups are never added up. The RunFeed chooses the numbers.
  /// For each monitor, one bit for each RunVerdict. A run may be added up if all its verdicts are in these
  /// sets and it has not faulted. If the list is empty, no run may.
  std::vector<std::uint32_t> verdicts;

  bool operator==(const CountingScope&) const = default;
};

/// The sums of one monitor's outcomes.
struct OutcomeSums {
  std::uint64_t satisfied = 0, triggered = 0, steps = 0;
};

/// A RunFeed that never calls Simulator::last_state. If all its runs are plain, a simulator may take and
/// record many of them at once, which matters when a run takes nanoseconds.
class BulkRunFeed : public RunFeed {
 public:
  struct RunRange {
    std::uint64_t first = 0, end = 0;
  };

  virtual bool is_plain() const = 0;
  /// Returns the next range of runs, which is empty if none are left.
  virtual RunRange claim() = 0;
  /// `outcomes` holds all outcomes of the first run, then all of the second run, and so on.
  virtual void record_all(std::span<const std::uint64_t> runs, std::span<const RunOutcome> outcomes) = 0;
  virtual CountingScope counting_scope(RunRange /*runs*/) { return {}; }
  /// Takes the sums of each monitor over some runs of the scope, in place of their outcomes.
  virtual void record_sums(const CountingScope& /*scope*/, std::uint64_t /*runs*/,
                           std::span<const OutcomeSums> /*sums*/) {}
};

/// Simulates runs on one thread. All simulators give the same outcomes, bit for bit.
class Simulator {
 public:
  virtual ~Simulator() = default;
  /// Only the monitors that are marked in `watched` observe the runs.
  virtual void simulate(RunFeed& feed, const std::vector<bool>& watched) = 0;
  /// Returns the final values of all variables. Call it from RunFeed::record, for the run being recorded.
  virtual ir::State last_state() const = 0;
};

}  // namespace assay::simulation
