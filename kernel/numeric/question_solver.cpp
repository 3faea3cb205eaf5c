#include "kernel/numeric/question_solver.h"

#include <fmt/format.h>

#include "kernel/numeric/query_checker.h"
#include "kernel/numeric/rounding_margin.h"
#include "kernel/numeric/scheduler_extraction.h"
#include "kernel/support/errors.h"

namespace assay::numeric {
namespace {

/// Bounds are made this close, relative to the value, whenever that takes no more than `cheap_work`.
constexpr double fine_width = 1e-6;
constexpr Work cheap_work = 3e8;
/// Rounding keeps iterations from getting closer than this.
constexpr double min_tolerance = 1e-13;
constexpr unsigned max_vain_rounds = 8;
/// A smaller state space is soon complete, so bounds from a part of it are worth having only for a time
/// bound.
constexpr StateId min_states_of_large_model = 1U << 18U;

std::optional<logic::SimplePath> as_unbounded_until(const logic::Query& query) {
  const auto* const formula = std::get_if<logic::Formula>(&query.subject);
  const std::optional<logic::SimplePath> path = formula != nullptr ? as_simple_path(*formula) : std::nullopt;
  const bool is_unbounded = path && path->window.earliest == 0 && path->window.latest == infinity;
  return is_unbounded && query.subqueries.empty() ? path : std::nullopt;
}

bool has_one_upper_cost_bound(const Question& question) {
  const std::vector<logic::RewardBound>& bounds = question.query.reward_bounds;
  return bounds.size() == 1 && !bounds.front().lower && bounds.front().upper &&
         bounds.front().upper->bound > 0 && !question.horizon && as_unbounded_until(question.query);
}

}  // namespace

QuestionSolver::QuestionSolver(const Problem& problem, Question question, const PrecisionGoal& goal,
                               Budget& budget, std::function<void(const Solution&)> report_progress)
    : problem_(problem),
      question_(std::move(question)),
      goal_(goal),
      budget_(budget),
      report_progress_(std::move(report_progress)),
      may_drop_counter_(has_one_upper_cost_bound(question_)),
      first_work_(budget.spent()) {
  solution_.is_boolean = question_.query.threshold || is_boolean();
  if (is_probability(question_.query) || is_boolean()) {
    solution_.bounds = {0, 1};
  } else if (std::holds_alternative<logic::RewardQuery>(question_.query.subject)) {
    solution_.bounds.lower = 0;
  }
  attempt([&] {
    require_support(question_.query, question_.optimum, problem.model);
    question_ = without_horizon(question_, problem.model);
  });
}

bool QuestionSolver::is_boolean() const {
  const auto is_condition = [&](ir::ExprId id) {
    return problem_.model.expressions[id].type == ir::Type::Bool;
  };
  if (const auto* const filter = std::get_if<logic::Filter>(&question_.query.subject))
    return filter->op != logic::FilterOperator::Count && is_condition(filter->value);
  const auto* const expression = std::get_if<logic::StateExpression>(&question_.query.subject);
  return expression != nullptr && is_condition(expression->value);
}

bool QuestionSolver::has_fine_bounds() const {
  const double width = solution_.bounds.width();
  return width == 0 || (width < infinity && width <= fine_width * solution_.bounds.magnitude());
}

bool QuestionSolver::meets_goal() const {
  // An error of the model is reported unless it is so remote that it does not show in the result.
  if (failure_ && !solution_.has_faults && !has_fine_bounds()) return false;
  return solution_.is_boolean ? solution_.holds.has_value() : goal_.is_met_by(solution_.bounds);
}

/// The tolerance of the first attempt. The graph alone decides a threshold of 0 or 1 on a probability, so
/// that case gets the tolerance 1, at which value iteration is skipped.
double QuestionSolver::first_tolerance() const {
  const std::optional<Threshold>& threshold = question_.query.threshold;
  if (failure_) return fine_width / 10;
  if (threshold && is_probability(question_.query) && (threshold->bound == 0 || threshold->bound == 1))
    return 1;
  return std::clamp(std::min(goal_.absolute, goal_.relative) / 2, min_tolerance, 0.01);
}

void QuestionSolver::set_tolerance(double coarse, Work fine_work) {
  budget_.set_tolerance({std::min(coarse, fine_width / 10), coarse, budget_.spent() + fine_work});
}

Vector<Bounds> QuestionSolver::check(ExploredModel& explored, const Question& asked,
                                     Exploration exploration) {
  QueryChecker checker(explored, budget_);
  StateValues values = checker.check(asked.query, asked.optimum, asked.span, explored.first_states());
  const Bounds found = explored.value_at_start(values.bounds);
  ensure(found.lower <= solution_.bounds.upper && solution_.bounds.lower <= found.upper &&
             found.lower <= found.upper,
         "the numerical engine has contradicted itself");
  if (exploration == Exploration::Complete || found.width() <= solution_.bounds.width()) {
    solution_.exploration = exploration;
    solution_.states = explored.space().size();
    solution_.transitions = explored.space().matrix().entry_count();
    record_scheduler(explored, asked, values.bounds, budget_, solution_);
  }
  solution_.bounds = intersection(solution_.bounds, found);
  solution_.listing = checker.take_listing();
  if (const std::optional<Threshold>& threshold = asked.query.threshold) {
    const Bounds widened = RoundingMargin(problem_.model.expressions, asked.query).widen(solution_.bounds);
    solution_.holds = verdict_on(*threshold, widened, values.has_exact_extremes, is_probability(asked.query));
  } else if (is_boolean() && solution_.bounds.is_point()) {
    solution_.holds = solution_.bounds.lower == 1;
  }
  if (!failure_) failure_ = explored.space().first_failure();
  solution_.has_faults = failure_ && failure_->severity == "fault";
  if (failure_) {
    solution_.warnings = {
        solution_.has_faults
            ? "some runs end in a fault, and the bounds allow for either outcome of those"
            : fmt::format("the model is in error in a state that hardly affects this result ({}): {}",
                          failure_->notes.back().substr(2), failure_->message)};
  }
  report_progress_(solution_);
  return std::move(values.bounds);
}

void QuestionSolver::accept_if_good_enough() {
  const bool is_worth_more =
      !has_fine_bounds() && !solution_.holds && budget_.spent() - first_work_ < cheap_work;
  solution_.is_final = meets_goal() && !is_worth_more;
}

void QuestionSolver::attempt(const std::function<void()>& step) {
  try {
    if (!is_open()) return;
    step();
    if (solution_.is_final) report_progress_(solution_);
  } catch (const InputError& error) {
    solution_.error = error.what();
  } catch (const Unsupported& reason) {
    give_up(reason.what(), false);
  } catch (const OutOfWork&) {
    give_up("it would take far longer than sampling", true);
  } catch (const std::bad_alloc&) {
    give_up("its states do not fit in the memory", false);
  }
}

void QuestionSolver::give_up(std::string obstacle, bool is_out_of_work) {
  guided_.reset();
  // With more work the bounds might be closer, and a final solution must not depend on the limit.
  solution_.is_final = !is_out_of_work && meets_goal();
  if (solution_.is_final) return;
  solution_.obstacle = std::move(obstacle);
  solution_.is_out_of_work = is_out_of_work;
}

void QuestionSolver::bound_from_part(ExploredModel& explored, const Question& asked, Work exploration_work) {
  const logic::Query& query = asked.query;
  const bool is_formula = std::holds_alternative<logic::Formula>(query.subject);
  if (needs_solver(query) || query.long_run() != nullptr) return;
  if (time_bound_of(query) < infinity) {
    // This may take far longer than the exploration. So after an attempt that did not narrow the bounds, the
    // next one waits for 15 times as many states.
    if (explored.space().size() < min_states_for_next_part_) return;
    const double width_before = solution_.bounds.width();
    set_tolerance(std::min(first_tolerance(), 0.01), 0);
    check(explored, asked, Exploration::BreadthFirst);
    if (solution_.bounds.width() >= 0.999 * width_before)
      min_states_for_next_part_ = 15.0 * explored.space().size();
    // In continuous time, some run leaves any explored part within the time bound. If the reward out there
    // has no limit, the upper bound stays infinite until the space is complete, so no further part is tried.
    if (solution_.bounds.upper == infinity && explored.model().time() == ir::Time::Continuous &&
        !query.threshold)
      min_states_for_next_part_ = infinity;
  } else if (explored.space().size() >= min_states_of_large_model && (is_formula || query.threshold)) {
    // The attempt often narrows nothing, so it gets only half as much work as the exploration has had.
    set_tolerance(std::min(first_tolerance(), 0.01), 0);
    budget_.try_within(exploration_work / 2, [&] { check(explored, asked, Exploration::BreadthFirst); });
  }
  accept_if_good_enough();
}

void QuestionSolver::solve(ExploredModel& explored, const Question& asked) {
  guided_.reset();
  if (!failure_) failure_ = explored.space().first_failure();
  for (double tolerance = first_tolerance(), last_width = infinity;;) {
    set_tolerance(tolerance, cheap_work);
    const Bounds found = explored.value_at_start(check(explored, asked, Exploration::Complete));
    tolerance = budget_.tolerance();
    // The errors of many components add up, so one tolerance may not be fine enough for all of them.
    const bool has_stalled = found.width() >= last_width / 2 && last_width < infinity && !is_boolean();
    if (meets_goal() || tolerance <= min_tolerance || has_stalled) break;
    last_width = found.width();
    tolerance = std::max(std::min(tolerance, 0.1) / 100, min_tolerance);
  }
  const bool is_limited_by_rounding =
      has_fine_bounds() || (is_probability(asked.query) && solution_.bounds.width() <= 1e4 * min_tolerance);
  if (meets_goal()) {
    solution_.is_final = true;
  } else if (failure_ && !solution_.has_faults && !has_fine_bounds()) {
    throw InputError({*failure_});
  } else if (is_limited_by_rounding || solution_.has_faults || needs_solver(asked.query)) {
    solution_.is_final = true;
    if (!failure_ && !is_limited_by_rounding)
      solution_.warnings.emplace_back(
          "a value in it is undefined, or too close to a threshold to be compared");
  } else {
    give_up("rounding or an undefined condition keeps its bounds apart", false);
  }
}

void QuestionSolver::explore_without_counter(Work work) {
  if (!std::exchange(may_drop_counter_, false)) return;
  try {
    if (!without_counter_)
      without_counter_.emplace(problem_, std::vector{question_}, budget_, nullptr, RewardBounds::AsCosts);
    StateSpace& space = without_counter_->space();
    for (const Work end = budget_.spent() + work; !space.is_complete() && budget_.spent() < end;)
      space.expand_breadth_first();
    may_drop_counter_ = !space.is_complete();
    if (may_drop_counter_) return;
    // An error of the model may be beyond the bound, and only the counter can tell.
    if (!space.first_failure()) {
      set_tolerance(std::min(first_tolerance(), 1e-9), 0);
      check(*without_counter_, question_, Exploration::Complete);
      solution_.is_final = meets_goal();
    }
  } catch (const Unsupported&) {
    may_drop_counter_ = false;  // The counter works for any rewards.
  }
  without_counter_.reset();
}

void QuestionSolver::explore_guided(Work exploration_work) {
  const std::optional<logic::SimplePath> path = as_unbounded_until(question_.query);
  if (!path || !question_.query.reward_bounds.empty() || problem_.model.tick()) return;
  if (!guided_) {
    auto explored = std::make_unique<ExploredModel>(problem_, std::vector{question_}, budget_);
    const bool is_maximum = (question_.optimum != Optimum::Minimum) != path->is_negated;
    const ir::ExprId goal = condition_of(explored->model().expressions, path->goal);
    auto exploration = std::make_unique<GuidedExploration>(explored->space(), 0, goal, is_maximum, budget_);
    guided_ = {std::move(explored), std::move(exploration)};
  }
  const double width_before = solution_.bounds.width();
  for (const Work end = budget_.spent() + guided_->share * exploration_work;
       is_open() && budget_.spent() < end;) {
    // The runs may keep going to a state about which nothing can be learnt, such as an error of the model.
    if (guided_->vain_rounds == max_vain_rounds) break;
    const StateId size_before = guided_->explored->space().size();
    guided_->exploration->explore(guided_->next_work);
    guided_->vain_rounds = guided_->explored->space().size() == size_before ? guided_->vain_rounds + 1 : 0;
    if (guided_->explored->space().is_complete()) {
      const std::unique_ptr<ExploredModel> complete = std::move(guided_->explored);
      solve(*complete, question_);
      return;
    }
    set_tolerance(std::min(first_tolerance(), 0.01), 0);
    Vector<Bounds> values = check(*guided_->explored, question_, Exploration::Guided);
    if (path->is_negated)
      std::ranges::transform(values, values.begin(), [](const Bounds& value) { return complement(value); });
    guided_->exploration->correct_estimates(values);
    guided_->next_work *= 1.3;
    accept_if_good_enough();
  }
  guided_->share = solution_.bounds.width() < 0.8 * width_before ? 1 : 0.125;
}

}  // namespace assay::numeric
