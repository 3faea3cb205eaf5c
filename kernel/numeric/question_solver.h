#pragma once

#include "kernel/numeric/exploration/guided_exploration.h"
#include "kernel/numeric/explored_model.h"

namespace assay::numeric {

/// Keeps the best bounds on one question while the state space grows, and decides when they are good enough.
/// solver.cpp explores the states and calls the steps below. Each step must be made through `attempt`, which
/// records in the solution an error of the input, or an obstacle: a reason why the engine has given up.
class QuestionSolver {
 public:
  /// `report_progress` is called whenever the solution has changed.
  QuestionSolver(const Problem& problem, Question question, const PrecisionGoal& goal, Budget& budget,
                 std::function<void(const Solution&)> report_progress);

  const Question& question() const { return question_; }
  const Solution& solution() const { return solution_; }
  bool is_open() const {
    return !solution_.is_final && solution_.error.empty() && solution_.obstacle.empty();
  }

  /// Takes bounds from an incomplete state space, if the question can have useful ones at its size. `asked`
  /// is this question as `explored` has rewritten it.
  void bound_from_part(ExploredModel& explored, const Question& asked, Work exploration_work);
  /// Solves on the complete state space, with finer and finer tolerances until the goal is met.
  void solve(ExploredModel& explored, const Question& asked);
  /// Explores a state space of its own, steered by runs (see guided_exploration.h), if the question is an
  /// unbounded until. It uses about that much work while the bounds keep narrowing, and an eighth of it
  /// otherwise.
  void explore_guided(Work exploration_work);
  /// A bound on a reward normally adds a counter of that reward to the state. This explores the model without
  /// the counter for that much work. If that space is complete, cost_bounded.h can often check the bound far
  /// faster than an exploration of all values of the counter.
  void explore_without_counter(Work work);
  /// Ends the work on the question. The bounds so far are final if they meet the goal, unless it was the
  /// limit of work that ended it.
  void give_up(std::string obstacle, bool is_out_of_work);

  /// Calls `step`, and gives up if it throws.
  void attempt(const std::function<void()>& step);

 private:
  struct GuidedSearch {
    std::unique_ptr<ExploredModel> explored;
    std::unique_ptr<GuidedExploration> exploration;
    Work next_work = 1e6;
    unsigned vain_rounds = 0;  // The latest rounds that have found no new state.
    double share = 1;
  };

  /// Checks the question, and tightens the solution. Returns the values in all states.
  Vector<Bounds> check(ExploredModel& explored, const Question& asked, Exploration exploration);
  void set_tolerance(double coarse, Work fine_work);
  double first_tolerance() const;
  bool is_boolean() const;
  bool has_fine_bounds() const;
  bool meets_goal() const;
  void accept_if_good_enough();

  const Problem& problem_;
  Question question_;
  PrecisionGoal goal_;
  Budget& budget_;
  std::function<void(const Solution&)> report_progress_;
  Solution solution_;
  std::optional<Diagnostic> failure_;  // An error of the model in some explored state.
  std::optional<GuidedSearch> guided_;
  bool may_drop_counter_;
  std::optional<ExploredModel> without_counter_;
  Work first_work_;
  double min_states_for_next_part_ = 0;
};

}  // namespace assay::numeric
