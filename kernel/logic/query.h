#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "kernel/ir/model.h"

/// What can be asked of a run, in no language's syntax. Times are counts of steps in discrete time.
namespace assay::logic {

/// `stay` holds until `goal` does, at some time in [earliest, latest].
struct Until {
  ir::ExprId stay, goal;
  double earliest = 0;
  double latest = ir::infinity;
};

/// `goal` holds after the first jump, or in the first state if that is never left.
struct Next {
  ir::ExprId goal;
};

struct PathQuery {
  std::variant<Until, Next> path;
  bool negated = false;
};

struct RewardItem {
  /// With an action, it is earned once for each such jump from a state where the guard holds.
  /// Without, for each step or unit of time in such a state.
  std::optional<ir::ActionId> action;
  ir::ExprId guard, value;
  Span span;
};

/// What is earned until the goal first holds; infinite if it never does.
struct Reach {
  ir::ExprId goal;
};
/// What is earned up to a time.
struct Cumulative {
  double time;
};
/// The state reward at a time.
struct Instant {
  double time;
};

struct RewardQuery {
  std::vector<RewardItem> items;
  std::variant<Reach, Cumulative, Instant> extent;
};

using Query = std::variant<PathQuery, RewardQuery>;

}  // namespace assay::logic
