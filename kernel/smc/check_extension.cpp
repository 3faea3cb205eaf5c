// The part of CheckJob that takes a tighter goal from the user, and says whether the job is certain to end.

#include <algorithm>

#include "kernel/smc/check_job.h"
#include "kernel/smc/precision.h"
#include "kernel/smc/run_source.h"

namespace assay::smc {
namespace {

/// Returns, for each property, whether it has a threshold. Only lowering shows that. The first point stands
/// for all, and a property that is in error there counts as having one.
std::vector<bool> find_thresholds(const QuerySet& query_set) {
  std::vector<bool> has_threshold(query_set.properties().size(), true);
  std::vector<std::size_t> queries = query_set.sampled_queries();
  std::erase_if(queries, [&](std::size_t query) { return query >= has_threshold.size(); });
  try {
    const frontends::LoweredModel lowered = query_set.lower(queries);
    for (std::size_t i = 0; i < queries.size(); ++i) {
      if (const auto* const query = std::get_if<logic::Query>(&lowered.queries[i]))
        has_threshold[queries[i]] = query->threshold.has_value();
    }
  } catch (const InputError&) {
    return has_threshold;  // The results at that point report the error.
  }
  return has_threshold;
}

}  // namespace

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
  // whose sampling has a limit of its own, or for a query that goes to the numerical engine first. If a later
  // turn of the engine fails, a probability turns to the rare-event methods, unless it has a threshold.
  std::vector<bool> has_threshold;
  const auto may_not_end = [&](std::size_t query) -> bool {
    if (query_set_.property(query).is_long_run || query_set_.first_solver_work(query) > 0) return false;
    if (!query_set_.is_soon_solved(query)) return true;
    if (has_threshold.empty()) has_threshold = find_thresholds(query_set_);
    return has_threshold[query % has_threshold.size()];
  };
  return std::ranges::any_of(query_set_.sampled_queries(), may_not_end) ? Termination::UnlessZero
                                                                        : Termination::Certain;
}

std::optional<RunSource> run_source_of(const Job& job) {
  const auto* check = dynamic_cast<const CheckJob*>(&job);
  return check != nullptr ? std::optional(RunSource{check->request(), check->query_states()}) : std::nullopt;
}

}  // namespace assay::smc
