#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/evaluate.h"

namespace assay::sim {

enum class Verdict : std::uint8_t {
  Violated = 0,   ///< For a reward: the goal is missed, so it is infinite.
  Satisfied = 1,  ///< For a reward: it is finite.
  Undecided = 2,  ///< The run reached the step cap, or ended in a fault.
  Error = 3,
  Open = 4,
  Unwatched = 5,
};

constexpr std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 6> names{"violated", "satisfied", "undecided",
                                                  "error",    "open",      "unwatched"};
  return names.at(static_cast<std::size_t>(verdict));
}

/// What one monitor made of one run.
struct Outcome {
  Verdict verdict = Verdict::Open;
  std::uint32_t steps = 0;  ///< Until it decided.
  double value = 0;         ///< Of its monitor, as it decided.
  bool faulted = false;     ///< The last state that it saw is that of a fault.
  bool triggered = false;   ///< See ir::Monitor.

  bool operator==(const Outcome&) const = default;
};

/// The model, or a property, has no meaning in a state that a run has reached.
struct RunError : std::runtime_error {
  RunError(Span where, const std::string& message) : std::runtime_error(message), span(std::move(where)) {}
  Span span;
};

/// With a run's number, this settles everything about it.
struct RunRules {
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 10'000'000;
};

struct Setting {
  ir::VarId variable;
  ir::Value value;
};

/// How a run begins.
struct Start {
  std::uint64_t stream = 0;
  std::uint64_t phase = 0;  ///< Each has streams of its own. Those of plain runs are in phase 0.
  /// If not empty, the run goes on from here: from Engine::last_state of one that `on_state` has ended.
  ir::StateView origin;
  std::span<const Setting> settings;  ///< Of parameters; with an origin, of any variables.
};

/// Tells an engine which runs to make, and takes their outcomes, in whatever order they end.
class RunFeed {
 public:
  virtual ~RunFeed() = default;
  virtual std::optional<std::uint64_t> next() = 0;
  /// What it refers to need last only until the next call.
  virtual Start start_of(std::uint64_t run) { return {run}; }
  virtual void record(std::uint64_t run, std::span<const Outcome> outcomes) = 0;
  /// If so, the engine drops the runs that it has begun.
  virtual bool is_cancelled() const = 0;
};

/// A feed that never asks for a last state. If its runs all begin plainly, an engine may take and return many
/// at once, which matters when a run takes nanoseconds.
class BulkFeed : public RunFeed {
 public:
  struct Runs {
    std::uint64_t first = 0, end = 0;
  };

  virtual bool is_plain() const = 0;
  /// Empty when there are no more.
  virtual Runs claim() = 0;
  /// The outcomes of one run follow those of another.
  virtual void record_all(std::span<const std::uint64_t> runs, std::span<const Outcome> outcomes) = 0;
};

/// Makes runs on one thread. All engines give the same outcomes, bit for bit.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Only the monitors marked in `watched` look at the runs.
  virtual void simulate(RunFeed& feed, const std::vector<bool>& watched) = 0;
  /// All variables, at the end of the run that is being recorded.
  virtual ir::State last_state() const = 0;
};

}  // namespace assay::sim
