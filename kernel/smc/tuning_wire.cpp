#include "kernel/smc/tuning_wire.h"

#include "proto/capnp_conversion.h"

namespace assay::smc {
namespace {

std::optional<methods::SchedulerId> read_scheduler(std::int64_t stored) {
  return stored < 0 ? std::nullopt : std::optional<methods::SchedulerId>(stored);
}

void write_tournament(wire::Tuning::Search::Builder out, const methods::SchedulerTournament& tournament) {
  out.setStepCap(tournament.step_cap);
  out.setRunsPerTrial(tournament.runs_per_trial);
  out.setRound(tournament.round);
  out.setTrialsPerRound(tournament.trials_per_round);
  out.setTrialsMade(tournament.trials_made);
  wire::fill(out.initCandidates(wire::size_of(tournament.candidates)), tournament.candidates);
  wire::fill(out.initScores(wire::size_of(tournament.scores)), tournament.scores);
}

methods::SchedulerTournament read_tournament(wire::Tuning::Search::Reader in) {
  return {in.getStepCap(),
          in.getRunsPerTrial(),
          in.getRound(),
          in.getTrialsPerRound(),
          in.getTrialsMade(),
          wire::to_vector(in.getCandidates()),
          wire::to_vector(in.getScores())};
}

}  // namespace

void write_method_options(wire::MethodOptions::Builder out, const methods::MethodOptions& options) {
  out.setIsRare(options.is_rare);
  out.setRareMethod(static_cast<std::uint8_t>(options.rare_method.value_or(stats::SamplingMethod::Plain)));
  if (options.scheduler) out.setScheduler(static_cast<std::int64_t>(*options.scheduler));
  out.setLength(options.length.value_or(0));
  out.setEffort(options.effort);
}

methods::MethodOptions read_method_options(wire::MethodOptions::Reader in) {
  return {in.getIsRare(),
          in.getRareMethod() == 0 ? std::nullopt : std::optional(stats::SamplingMethod{in.getRareMethod()}),
          read_scheduler(in.getScheduler()),
          in.getLength() == 0 ? std::nullopt : std::optional(in.getLength()), in.getEffort()};
}

void write_tuning(wire::Tuning::Builder out, const methods::Tuning& tuning) {
  auto stages = out.initStages(wire::size_of(tuning.stages));
  for (unsigned i = 0; i < stages.size(); ++i) stages.set(i, static_cast<std::uint8_t>(tuning.stages[i]));
  out.setUnits(tuning.units);
  if (tuning.scheduler) out.setScheduler(static_cast<std::int64_t>(*tuning.scheduler));
  write_tournament(out.initSearch(), tuning.tournament);
  out.setBatchLength(tuning.batch_length);
  out.setSampling(static_cast<std::uint8_t>(tuning.sampling));
  out.setIsComplement(tuning.is_complement);
  out.setIsElusive(tuning.pilot_found_no_path);
  out.setImportance(static_cast<std::uint8_t>(tuning.importance));
  wire::fill(out.initLevels(wire::size_of(tuning.levels)), tuning.levels,
             [](wire::Tuning::Level::Builder to, const methods::SplittingLevel& level) {
               to.setBar(level.threshold);
               to.setRuns(level.runs);
             });
  out.setGreatestShare(tuning.max_bias);
  out.setPlainRunsPerSample(tuning.plain_runs_per_sample);
  out.setLeastPlausible(tuning.pilot_lower_bound);
  wire::fill(out.initWarnings(wire::size_of(tuning.warnings)), tuning.warnings);
}

methods::Tuning read_tuning(wire::Tuning::Reader in) {
  return {.stages =
              wire::to_vector(in.getStages(), [](std::uint8_t stage) { return methods::PilotStage{stage}; }),
          .units = in.getUnits(),
          .scheduler = read_scheduler(in.getScheduler()),
          .tournament = read_tournament(in.getSearch()),
          .batch_length = in.getBatchLength(),
          .sampling = stats::SamplingMethod{in.getSampling()},
          .is_complement = in.getIsComplement(),
          .pilot_found_no_path = in.getIsElusive(),
          .importance = methods::ImportanceKind{in.getImportance()},
          .levels = wire::to_vector(in.getLevels(),
                                    [](wire::Tuning::Level::Reader level) {
                                      return methods::SplittingLevel{level.getBar(), level.getRuns()};
                                    }),
          .max_bias = in.getGreatestShare(),
          .plain_runs_per_sample = in.getPlainRunsPerSample(),
          .pilot_lower_bound = in.getLeastPlausible(),
          .warnings = wire::to_vector(in.getWarnings(), wire::to_string)};
}

}  // namespace assay::smc
