#pragma once

#include "kernel/tesl/stepper.h"

namespace assay::tesl {

/// The states that some prefix is in, with no history: for when it matters only whether any is left.
class Frontier {
 public:
  explicit Frontier(std::shared_ptr<const Model> model)
      : stepper_(std::move(model)), states_{stepper_.initial()} {}

  std::size_t size() const { return states_.size(); }
  bool is_certain() const { return is_certain_; }
  /// Throws std::bad_alloc if the states would take more bytes than that.
  void step(const Rules& rules, std::uint64_t memory);

 private:
  Stepper stepper_;
  std::vector<std::string> states_;
  bool is_certain_ = true;
};

/// Of items that together have some effect, a set that has it and has none to spare. `has_effect` may err
/// towards no, and then some are spared.
std::vector<std::size_t> minimal_subset(
    std::size_t count, const std::function<bool(const std::vector<std::size_t>&)>& has_effect);

/// Statements that leave no run between them.
struct Conflict {
  std::uint64_t instant = 0;
  std::vector<std::uint32_t> statements;
  bool is_minimal = true;
  bool needs_policy = false;
};

/// Replays instants under fewer and fewer constraints, within a budget of work.
class Replayer {
 public:
  /// Hands the rules of each instant to a function, until that returns false.
  using Instants = std::function<void(const std::function<bool(const Rules&)>&)>;

  explicit Replayer(const Script& script) : script_(script) {}

  /// False too if that would take too long to tell.
  bool dies(const Recipe& recipe, const Instants& instants);
  bool has_given_up() const { return has_given_up_; }

 private:
  const Script& script_;
  std::uint64_t work_ = 0;
  bool has_given_up_ = false;
};

}  // namespace assay::tesl
