#include "kernel/jobs/tuning_wire.h"

#include "proto/encoding.h"

namespace assay::jobs {
namespace {

std::optional<methods::SchedulerId> scheduler_from(std::int64_t stored) {
  return stored < 0 ? std::nullopt : std::optional<methods::SchedulerId>(stored);
}

void write_search(wire::Tuning::Search::Builder out, const methods::Search& search) {
  out.setStepCap(search.step_cap);
  out.setRunsPerTrial(search.runs_per_trial);
  out.setRound(search.round);
  out.setTrialsPerRound(search.trials_per_round);
  out.setTrialsMade(search.trials_made);
  wire::fill(out.initCandidates(wire::size_of(search.candidates)), search.candidates);
  wire::fill(out.initScores(wire::size_of(search.scores)), search.scores);
}

methods::Search search_from(wire::Tuning::Search::Reader in) {
  return {in.getStepCap(),
          in.getRunsPerTrial(),
          in.getRound(),
          in.getTrialsPerRound(),
          in.getTrialsMade(),
          wire::to_vector(in.getCandidates()),
          wire::to_vector(in.getScores())};
}

}  // namespace

void write_options(wire::MethodOptions::Builder out, const methods::Options& options) {
  out.setIsRare(options.is_rare);
  out.setRareMethod(static_cast<std::uint8_t>(options.rare_method.value_or(stats::Sampling::Plain)));
  if (options.scheduler) out.setScheduler(static_cast<std::int64_t>(*options.scheduler));
  out.setLength(options.length.value_or(0));
  out.setEffort(options.effort);
}

methods::Options options_from(wire::MethodOptions::Reader in) {
  return {in.getIsRare(),
          in.getRareMethod() == 0 ? std::nullopt : std::optional(stats::Sampling{in.getRareMethod()}),
          scheduler_from(in.getScheduler()),
          in.getLength() == 0 ? std::nullopt : std::optional(in.getLength()), in.getEffort()};
}

void write_tuning(wire::Tuning::Builder out, const methods::Tuning& tuning) {
  auto stages = out.initStages(wire::size_of(tuning.stages));
  for (unsigned i = 0; i < stages.size(); ++i) stages.set(i, static_cast<std::uint8_t>(tuning.stages[i]));
  out.setUnits(tuning.units);
  if (tuning.scheduler) out.setScheduler(static_cast<std::int64_t>(*tuning.scheduler));
  write_search(out.initSearch(), tuning.search);
  out.setBatchLength(tuning.batch_length);
  out.setSampling(static_cast<std::uint8_t>(tuning.sampling));
  out.setIsComplement(tuning.is_complement);
  out.setIsElusive(tuning.is_elusive);
  out.setImportance(static_cast<std::uint8_t>(tuning.importance));
  wire::fill(out.initLevels(wire::size_of(tuning.levels)), tuning.levels,
             [](wire::Tuning::Level::Builder to, const methods::Level& level) {
               to.setBar(level.bar);
               to.setRuns(level.runs);
             });
  out.setGreatestShare(tuning.greatest_share);
  out.setPlainRunsPerSample(tuning.plain_runs_per_sample);
  out.setLeastPlausible(tuning.least_plausible);
  wire::fill(out.initWarnings(wire::size_of(tuning.warnings)), tuning.warnings);
}

methods::Tuning tuning_from(wire::Tuning::Reader in) {
  return {.stages = wire::to_vector(in.getStages(), [](std::uint8_t stage) { return methods::Stage{stage}; }),
          .units = in.getUnits(),
          .scheduler = scheduler_from(in.getScheduler()),
          .search = search_from(in.getSearch()),
          .batch_length = in.getBatchLength(),
          .sampling = stats::Sampling{in.getSampling()},
          .is_complement = in.getIsComplement(),
          .is_elusive = in.getIsElusive(),
          .importance = methods::Importance{in.getImportance()},
          .levels = wire::to_vector(in.getLevels(),
                                    [](wire::Tuning::Level::Reader level) {
                                      return methods::Level{level.getBar(), level.getRuns()};
                                    }),
          .greatest_share = in.getGreatestShare(),
          .plain_runs_per_sample = in.getPlainRunsPerSample(),
          .least_plausible = in.getLeastPlausible(),
          .warnings = wire::to_vector(in.getWarnings(), wire::to_string)};
}

}  // namespace assay::jobs
