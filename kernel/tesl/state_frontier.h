#pragma once

#include "kernel/tesl/successor_generator.h"

/// Steps a TESL specification without storing its runs. This serves to monitor a trace, and to find a minimal
/// unsatisfiable core: the statements that together leave no run. A *prefix* is the first *instants* (steps)
/// of a run. The *script* is the parsed TESL file, and the *model* is the compiled form of its constraints. A
/// *policy* says which of the possible next instants the solver keeps.
namespace assay::tesl {

/// The set of states that the prefixes of one length reach. It keeps no history, so it only tells whether any
/// prefix is left.
class StateFrontier {
 public:
  explicit StateFrontier(std::shared_ptr<const TeslModel> model)
      : stepper_(std::move(model)), states_{stepper_.initial()} {}

  std::size_t size() const { return states_.size(); }
  bool is_certain() const { return is_certain_; }
  /// Advances by one instant. Throws std::bad_alloc if the states would take more than `memory` bytes.
  void step(const InstantRules& rules, std::uint64_t memory);

 private:
  TeslSuccessorGenerator stepper_;
  std::vector<std::string> states_;
  bool is_certain_ = true;
};

/// Items 0 to `count` - 1 together have some effect. Returns a subset that still has it, and from which no
/// item can be removed. `has_effect` may give false negatives, and then the subset may not be minimal.
std::vector<std::size_t> minimal_subset(
    std::size_t count, const std::function<bool(const std::vector<std::size_t>&)>& has_effect);

/// A set of statements that together leave no run of length `instant`.
struct TeslUnsatCore {
  std::uint64_t instant = 0;
  std::vector<std::uint32_t> statements;
  bool is_minimal = true;
  /// The statements leave no run only together with the policy of `@policy`.
  bool needs_policy = false;
};

/// Replays the same instants under different sets of constraints. All replays share one budget of work.
class BudgetedReplayer {
 public:
  /// Calls a function with the rules of each instant in turn, until that function returns false.
  using InstantSource = std::function<void(const std::function<bool(const InstantRules&)>&)>;

  explicit BudgetedReplayer(const TeslScript& script) : script_(script) {}

  /// Whether no prefix survives the instants. It also returns false if the budget is spent first.
  bool proves_unsatisfiable(const ConstraintSet& constraint_set, const InstantSource& instants);
  bool has_given_up() const { return has_given_up_; }

 private:
  const TeslScript& script_;
  std::uint64_t work_ = 0;
  bool has_given_up_ = false;
};

}  // namespace assay::tesl
