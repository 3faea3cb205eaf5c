#include "kernel/methods/pilot.h"

#include "kernel/base/errors.h"
#include "kernel/methods/long_run.h"
#include "kernel/methods/rare.h"
#include "kernel/methods/search.h"

namespace assay::methods {

Tuning first_tuning(const Options& options, Optimum optimum, bool is_long_run, bool is_probability) {
  Tuning tuning{.scheduler = options.scheduler};
  std::vector<Stage>& stages = tuning.stages;
  const bool needs_length = is_long_run && !options.length;
  if (options.length)
    tuning.batch_length = *options.length / (logic::LongRun::warm_up + logic::LongRun::batches);
  if (needs_length) stages.push_back(Stage::Length);
  if (optimum != Optimum::None && !options.scheduler) {
    tuning.scheduler = 0;
    stages.insert(stages.end(), {Stage::Sounding, Stage::Search});
    if (needs_length) stages.push_back(Stage::Length);  // The winning scheduler may mix more slowly.
  }
  if (options.is_rare && is_probability) stages.push_back(Stage::Rare);
  return tuning;
}

Tuning after_stage(const Brief& brief, Tuning tuning, const Bench& bench) {
  const Stage stage = tuning.stages.front();
  tuning.stages.erase(tuning.stages.begin());
  ++tuning.units;
  switch (stage) {
    case Stage::Length: tune_length(brief, tuning, bench); break;
    case Stage::Rare: choose_rare_method(brief, tuning, bench); break;
    case Stage::Search: unreachable();
    case Stage::Sounding:
      if (has_free_choices(brief.model)) {
        tuning.search = sound(brief, tuning, bench);
      } else {
        std::erase(tuning.stages, Stage::Search);
        tuning.scheduler.reset();
      }
      break;
  }
  return tuning;
}

void absorb_scores(Tuning& tuning, std::span<const double> scores) {
  tuning.units += scores.size();
  const std::optional<SchedulerId> winner = absorb(tuning.search, scores);
  if (!winner) return;
  tuning.scheduler = winner;
  tuning.search = {.trials_per_round = tuning.search.trials_per_round};
  tuning.stages.erase(tuning.stages.begin());
}

}  // namespace assay::methods
