#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/base/source.h"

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

/// Whether an outcome with this verdict carries its monitor's value.
constexpr bool has_value(Verdict verdict) {
  return verdict == Verdict::Satisfied || verdict == Verdict::Undecided;
}

/// What one monitor made of one run.
struct Outcome {
  Verdict verdict = Verdict::Open;
  std::uint32_t steps = 0;  ///< Until it decided.
  double value = 0;
  bool faulted = false;    ///< The last state that it saw is that of a fault.
  bool triggered = false;  ///< See ir::Monitor.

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

/// Tells an engine which runs to make, and takes their outcomes, in whatever order they end.
class RunFeed {
 public:
  virtual ~RunFeed() = default;
  virtual std::optional<std::uint64_t> next() = 0;
  virtual void record(std::uint64_t run, std::span<const Outcome> outcomes) = 0;
  /// If so, the engine drops the runs that it has begun.
  virtual bool is_cancelled() const = 0;
};

/// Makes runs on one thread. All engines give the same outcomes, bit for bit.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Only the monitors marked in `watched` look at the runs.
  virtual void simulate(RunFeed& feed, const std::vector<bool>& watched) = 0;
};

}  // namespace assay::sim
