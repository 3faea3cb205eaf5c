// The part of CheckJob that gives tasks to the numerical engine and takes their results. Each task is a work
// stream of one unit, which is added while the job runs. solver_state.h explains when a query gets one.

#include <fmt/format.h>

#include "kernel/smc/check_job.h"
#include "kernel/support/option.h"

namespace assay::smc {

void CheckJob::add_later_stream(LaterStream stream) {
  state_.later_streams.push_back(std::move(stream));
  state_.positions.push_back(0);
  expected_runs_.emplace_back(0);
}

void CheckJob::add_solver_task(std::vector<std::size_t> queries, double max_work) {
  for (const std::size_t query : queries) {
    SolverState& solver = state_.query_states[query].solver;
    solver.is_pending = true;
    solver.granted_work = max_work;
  }
  add_later_stream({std::move(queries), max_work});
}

void CheckJob::add_first_solver_tasks() {
  for (const std::vector<std::size_t>& group : query_set_.solver_groups())
    add_solver_task(group, query_set_.first_solver_work(group.front()));
}

/// A later turn is for one query alone. If it took all queries that are waiting, the group would depend on
/// timing, and so would the last digits of the results.
void CheckJob::grant_solver_turn(std::size_t query) {
  const QueryState& query_state = query_states()[query];
  const SolverState& solver = query_state.solver;
  if (!query_state.error.empty() || solver.is_solved()) return;
  if (solver.wants_turn()) {
    add_solver_task({query}, solver.wanted_work);
  } else if (solver.wants_rare_method && !solver.is_pending && !query_state.tuning) {
    turn_to_rare_method(query);
  }
}

/// The query starts afresh in a stream of its own, with a pilot.
void CheckJob::turn_to_rare_method(std::size_t query) {
  QueryState fresh = initial_query_state(query);
  fresh.solver = query_states()[query].solver;
  fresh.tuning = methods::Tuning{.stages = {methods::PilotStage::RareEvent}};
  state_.query_states[query] = std::move(fresh);
  add_later_stream({{query}});
  make_plans(stream_count() - 1);
}

/// An absolute half-width says little of a tiny probability. So unless the user has chosen one, the default
/// applies relative to the value too.
numeric::PrecisionGoal CheckJob::solver_goal() const {
  const double half_width = precision().half_width.value_or(stats::default_half_width);
  const bool is_default =
      !precision().half_width || (request().goal.is_default_precision && !state_.extension);
  if (is_default) return {half_width, half_width};
  return precision().relative ? numeric::PrecisionGoal{.relative = half_width}
                              : numeric::PrecisionGoal{half_width};
}

void CheckJob::extend_solution(std::size_t query) {
  SolverState& solver = state_.query_states[query].solver;
  if (solver.is_pending || solver.solution->is_boolean || solver_goal().is_met_by(solver.solution->bounds))
    return;
  add_solver_task({query}, solver_work::unlimited);
}

void CheckJob::receive_progress(ByteView news) {
  for (auto& [query, so_far] : decode_solved_queries(news)) {
    SolverState& solver = state_.query_states.at(query).solver;
    if (!solver.is_pending || solver.is_solved()) continue;
    const bool has_runs_under_way = query_set_.stream_of(query) && !solver.holds_back_runs;
    if (so_far.is_final && !has_runs_under_way && !query_set_.horizon(query)) {
      // The task's result will say the same, but a stop may come first.
      state_.query_states[query].accept(std::move(so_far));
      solver.is_pending = false;
    } else if (!solver.solution || so_far.bounds.width() <= solver.solution->bounds.width()) {
      // A turn repeats the steps of the one before it, so its first bounds are worse.
      so_far.is_final = false;
      solver.solution = std::move(so_far);
    }
    result_cache_.update(query_set_, query_states(), query);
  }
}

void CheckJob::merge_solution(std::size_t query, numeric::Solution solution) {
  QueryState& query_state = state_.query_states[query];
  SolverState& solver = query_state.solver;
  const std::optional<WorkStreamId> runs = query_set_.stream_of(query);
  const bool was_first = std::exchange(solver.holds_back_runs, false);
  solver.is_pending = false;
  if (!query_state.error.empty()) return;
  if (solver.is_solved() && !solution.is_final && solution.error.empty()) {
    solver.solution->warnings.push_back("its bounds cannot be made as close as the new goal asks, because " +
                                        solution.obstacle);
  } else if (!solution.error.empty()) {
    query_state.fail(std::move(solution.error), std::nullopt);
  } else if (solution.is_final) {
    // Planning finds out which steps a horizon leaves to the query.
    if (runs && query_set_.horizon(query)) make_plans(*runs);
    query_state.accept(std::move(solution));
  } else if (!runs) {
    const frontends::Property& property = query_set_.property(query);
    query_state.fail(render({property.span, "this cannot be solved, because " + solution.obstacle,
                             property.needs_solver ? "sampling cannot answer this kind of property"
                                                   : query_set_.hint_at_sampling()}),
                     std::nullopt);
  } else {
    solver.solution = std::move(solution);
    if (was_first) query_state.plan_pilot_after_solver(query_set_.property(query).is_long_run);
    // The pilot of a long run may take any time before there is a forecast.
    if (was_first && query_set_.property(query).is_long_run) {
      solver.wanted_work = solver_work::last_turn;
      solver.has_raced = true;
    }
    grant_solver_turn(query);
  }
}

void CheckJob::merge_solver_result(WorkStreamId stream, ByteView result) {
  state_.positions[stream] = 1;
  for (auto& [query, solution] : decode_solved_queries(result)) {
    merge_solution(query, std::move(solution));
    result_cache_.update(query_set_, query_states(), query);
  }
  for (const WorkStreamId dependent : dependents_of(stream))
    expected_runs_[dependent] = expected_runs(dependent);
  is_halted_ = is_halted_ || has_only_errors();
}

std::vector<WorkStreamId> CheckJob::dependents_of(WorkStreamId stream) const {
  if (!is_solver_stream(stream)) return {};
  std::set<WorkStreamId> streams;
  for (const std::size_t query : later_stream(stream).queries) {
    if (const std::optional<WorkStreamId> runs = query_set_.stream_of(query)) streams.insert(*runs);
  }
  return {streams.begin(), streams.end()};
}

}  // namespace assay::smc
