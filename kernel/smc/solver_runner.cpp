#include "kernel/smc/solver_runner.h"

#include "kernel/frontends/languages/recoverable_numbers.h"
#include "kernel/numeric/exact_verdict.h"
#include "kernel/numeric/scheduler_extraction.h"
#include "kernel/smc/check_wire.h"

namespace assay::smc {
namespace {

numeric::SchedulerWanted scheduler_wanted(const QuerySet& query_set, std::size_t query,
                                          const numeric::Question& question, const ir::Model& model) {
  using enum numeric::SchedulerWanted;
  if (query_set.saves_scheduler()) return Always;
  return query_set.stream_of(query) && !obstacle_to_scheduler(question, model) ? IfPartial : Never;
}

/// The query is lowered again by itself, so that the numbers of other properties do not stand in its way.
void settle_tie(const QuerySet& query_set, const frontends::Input& input, const ir::Model& model,
                numeric::Question question, SolvedQuery& solved) {
  numeric::Solution& solution = solved.solution;
  if (!is_tie(question, solution) || !may_have_exact_verdict(model, question, solution) ||
      !languages::has_recoverable_numbers(input))
    return;
  frontends::LoweredModel alone = query_set.lower(std::array<std::size_t, 1>{solved.query});
  question.query = std::get<logic::Query>(std::move(alone.queries.front()));
  const std::optional<numeric::ExactVerdict> exact = exact_verdict(alone.model, question);
  if (!exact) return;
  solution.holds = exact->holds;
  solution.bounds = {std::min(solution.bounds.lower, exact->value.lower),
                     std::max(solution.bounds.upper, exact->value.upper)};
}

}  // namespace

std::vector<SolvedQuery> run_solver_task(const QuerySet& query_set, const frontends::Input& input,
                                         const SolverBatch& batch, const WorkerContext& context,
                                         numeric::StateSpaceCache& cache) {
  const std::vector<std::size_t> queries(batch.task.queries.begin(), batch.task.queries.end());
  std::vector<SolvedQuery> results;
  frontends::LoweredModel lowered;
  try {
    lowered = query_set.lower(queries);
  } catch (const InputError& error) {
    lowered.queries.assign(queries.size(), error);
  }
  numeric::Problem problem{std::move(lowered.model), std::move(lowered.initial_states)};
  std::vector<std::size_t> asked;  // The query of each question.
  for (std::size_t i = 0; i < queries.size(); ++i) {
    if (const auto* const error = std::get_if<InputError>(&lowered.queries[i])) {
      results.push_back({queries[i], {.error = error->what()}});
      continue;
    }
    const frontends::Property& property = query_set.property(queries[i]);
    problem.questions.push_back({std::get<logic::Query>(std::move(lowered.queries[i])), property.optimum,
                                 query_set.horizon(queries[i]), property.span});
    problem.questions.back().scheduler_wanted =
        scheduler_wanted(query_set, queries[i], problem.questions.back(), problem.model);
    asked.push_back(queries[i]);
  }

  // The rest is for the model, the buffers of the threads and whatever else the process holds.
  const std::uint64_t memory = std::min(context.memory / 10 * 9, batch.memory);
  cache.max_bytes = query_set.solver_groups().size() > 1 ? memory / 8 : 0;
  numeric::Budget budget(context.team, context.cancelled, memory - cache.max_bytes);
  const auto report = [&](std::size_t question, numeric::Solution so_far) {
    if (!query_set.saves_scheduler()) so_far.scheduler.clear();
    if (is_tie(problem.questions[question], so_far)) so_far.is_final = false;
    context.report_progress(encode(std::vector<SolvedQuery>{{asked[question], std::move(so_far)}}));
  };
  try {
    std::vector<numeric::Solution> solutions =
        solve(problem, batch.goal, batch.task.max_work, budget, report, &cache);
    for (std::size_t i = 0; i < solutions.size() && !context.cancelled; ++i) {
      if (solutions[i].is_final && !query_set.saves_scheduler()) solutions[i].scheduler.clear();
      results.push_back({asked[i], std::move(solutions[i])});
      settle_tie(query_set, input, problem.model, problem.questions[i], results.back());
    }
  } catch (const numeric::Cancelled&) {
    return {};
  }
  return results;
}

}  // namespace assay::smc
