#pragma once

#include "kernel/logic/query.h"
#include "kernel/numeric/algorithms/budget.h"
#include "kernel/numeric/exploration/known_states.h"
#include "kernel/numeric/solution.h"

/// The numerical engine. It explores the states of a model, and computes bounds on the value of each query
/// that hold with certainty. docs/internals/numerical-engine.md explains its parts.
namespace assay::numeric {

/// When a solution gets a scheduler that attains its bounds.
enum class SchedulerWanted : std::uint8_t {
  Never,
  IfPartial,  ///< A small one from a part of the states, for sampling to use if the engine gives up.
  Always,
};

/// One query for the engine, with the optimum over the choices of the model that it asks for.
struct Question {
  logic::Query query;
  Optimum optimum = Optimum::None;
  logic::Horizon horizon;
  Span span;
  SchedulerWanted scheduler_wanted = SchedulerWanted::Never;  ///< See `obstacle_to_scheduler`.
};

/// Questions about one model. They share its state space.
struct Problem {
  ir::Model model;  ///< The initial values of its variables give the state that the questions are about.
  std::vector<ir::State> initial_states;  ///< If there are several. A filter ranges over all that they reach.
  std::vector<Question> questions;
};

/// The largest half-widths of the bounds that the user accepts. Both must be met, and `relative` is a share
/// of the value. Bounds are made closer than that as long as it is cheap.
struct PrecisionGoal {
  double absolute = infinity;
  double relative = infinity;

  bool is_met_by(const Bounds& bounds) const {
    const double half_width = bounds.width() / 2;
    return half_width == 0 ||
           (half_width < infinity && half_width <= absolute && half_width / bounds.magnitude() <= relative);
  }
};

/// Receives the number of a question and what is known of it so far.
using ProgressCallback = std::function<void(std::size_t, const Solution&)>;

/// Keeps the states of one call of `solve` for the next, if they take no more than `max_bytes`.
struct StateSpaceCache {
  std::uint64_t max_bytes = 0;
  std::optional<KnownStates> states;
};

/// Returns a solution for each question. The exploration may take `max_work`, and so may each question. That
/// limit only cuts the work short: a solution that is final does not depend on it. Throws Cancelled.
std::vector<Solution> solve(const Problem& problem, const PrecisionGoal& goal, Work max_work, Budget& budget,
                            const ProgressCallback& report_progress = {}, StateSpaceCache* cache = nullptr);

}  // namespace assay::numeric
