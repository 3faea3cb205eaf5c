#include "kernel/smc/methods/pilot.h"

#include "kernel/smc/methods/choice_detection.h"
#include "kernel/smc/methods/long_run_pilot.h"
#include "kernel/smc/methods/rare_event_pilot.h"
#include "kernel/smc/methods/scheduler_search.h"
#include "kernel/support/errors.h"

namespace assay::methods {

Tuning initial_tuning(const MethodOptions& options, Optimum optimum, bool is_long_run, bool is_probability) {
  Tuning tuning{.scheduler = options.scheduler};
  std::vector<PilotStage>& stages = tuning.stages;
  const bool needs_length = is_long_run && !options.length;
  if (options.length)
    tuning.batch_length = *options.length / (logic::LongRunAverage::warm_up + logic::LongRunAverage::batches);
  if (needs_length) stages.push_back(PilotStage::BatchLength);
  if (optimum != Optimum::None && !options.scheduler) {
    tuning.scheduler = 0;
    stages.insert(stages.end(), {PilotStage::SchedulerBudget, PilotStage::SchedulerSearch});
    if (needs_length)
      stages.push_back(PilotStage::BatchLength);  // The winning scheduler may mix more slowly.
  }
  if (options.is_rare && is_probability) stages.push_back(PilotStage::RareEvent);
  return tuning;
}

Tuning run_next_stage(const QueryContext& context, Tuning tuning, const SimulatorFactory& factory) {
  const PilotStage stage = tuning.stages.front();
  tuning.stages.erase(tuning.stages.begin());
  ++tuning.units;
  switch (stage) {
    case PilotStage::BatchLength: tune_batch_length(context, tuning, factory); break;
    case PilotStage::RareEvent: choose_rare_method(context, tuning, factory); break;
    case PilotStage::LearnedScheduler: keep_better_scheduler(context, tuning, factory); break;
    case PilotStage::ChoiceDetection:
      if (!has_nondeterministic_choices(context.model)) break;
      if (std::optional<Tuning> without_scheduler = avoid_scheduler(context, factory)) {
        without_scheduler->units = tuning.units;
        tuning = std::move(*without_scheduler);
      }
      break;
    case PilotStage::SchedulerSearch: unreachable();
    case PilotStage::SchedulerBudget:
      if (has_nondeterministic_choices(context.model)) {
        tuning.tournament = estimate_search_budget(context, tuning, factory);
      } else {
        std::erase(tuning.stages, PilotStage::SchedulerSearch);
        tuning.scheduler.reset();
      }
      break;
  }
  return tuning;
}

void merge_scores(Tuning& tuning, std::span<const double> scores) {
  tuning.units += scores.size();
  const std::optional<SchedulerId> winner = merge_trial_scores(tuning.tournament, scores);
  if (!winner) return;
  tuning.scheduler = winner;
  tuning.tournament = {.trials_per_round = tuning.tournament.trials_per_round};
  tuning.stages.erase(tuning.stages.begin());
}

}  // namespace assay::methods
