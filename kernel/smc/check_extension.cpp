// The part of CheckJob that takes a tighter goal from the user, and says whether the job is certain to end.

#include <algorithm>

#include "kernel/smc/check_job.h"
#include "kernel/smc/precision.h"
#include "kernel/smc/run_source.h"

namespace assay::smc {

bool CheckJob::is_replanned_by(const JobExtension& extension) const {
  return extension.precision.is_given() &&
         extend_precision(precision(), is_answered(), extension.precision) != precision();
}

std::optional<std::string> CheckJob::extend(const JobExtension& extension) {
  if (extension.budget.memory) state_.request.memory = extension.budget.memory;
  if (!is_replanned_by(extension)) return std::nullopt;
  extend_to(extend_precision(precision(), is_answered(), extension.precision));
  const auto has_fixed_plan = [](const QueryState& state) {
    return state.plan.fixed_runs && !state.solver.is_solved();
  };
  if (std::ranges::none_of(query_states(), has_fixed_plan)) return std::nullopt;
  return "past its planned runs, a sound interval narrows little before there are about five times as many";
}

Termination CheckJob::termination() const {
  const auto& [half_width, relative, runs] = precision();
  if (runs || query_set_.streams().empty()) return Termination::Certain;
  if (!half_width) return Termination::Never;
  if (!relative || request().methods.is_rare) return Termination::Certain;
  // A relative goal cannot be met by sampling if the value is 0. That does not matter for a long-run average,
  // whose sampling has a limit of its own, or for a query that goes to the numerical engine. If that fails, a
  // probability turns to the rare-event methods.
  const auto may_not_end = [&](std::size_t query) {
    return !query_set_.property(query).is_long_run && !query_set_.is_soon_solved(query);
  };
  return std::ranges::any_of(query_set_.sampled_queries(), may_not_end) ? Termination::UnlessZero
                                                                        : Termination::Certain;
}

std::optional<RunSource> run_source_of(const Job& job) {
  const auto* check = dynamic_cast<const CheckJob*>(&job);
  return check != nullptr ? std::optional(RunSource{check->request(), check->query_states()}) : std::nullopt;
}

}  // namespace assay::smc
