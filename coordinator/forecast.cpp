#include "coordinator/forecast.h"

#include <algorithm>

namespace assay::coordinator {
namespace {

constexpr jobs::StrandId most_samples = 8;
constexpr Seconds trial_time{1};

Forecast try_strand(jobs::Job& job, jobs::StrandId strand, jobs::Runner& runner, Seconds budget) {
  std::optional<jobs::Outlook> outlook = job.outlook(strand);
  if (!outlook) return {0, Seconds{0}};
  if (outlook->long_units_per_thread) return {};
  runner.prepare(strand, job.payload(strand, {job.position(strand), 1}));
  ThreadTeam one_core(1);
  const std::atomic<bool> never{false};

  const Stopwatch trial;
  for (; outlook && trial.elapsed() < budget / 2; outlook = job.outlook(strand)) {
    const std::uint64_t first = job.position(strand);
    const jobs::UnitRange units{
        first, std::min({std::max(first, outlook->grain), outlook->limit - first, outlook->largest_batch})};
    job.absorb(strand, units, runner.run(units, job.payload(strand, units), {one_core, never}));
  }
  const auto made = static_cast<double>(job.position(strand));
  if (outlook && !outlook->expected) return {};
  const double needed = outlook ? *outlook->expected : made;
  return {needed, trial.elapsed() * needed / made};
}

}  // namespace

Forecast forecast(jobs::Job& job) {
  const std::unique_ptr<jobs::Runner> runner = jobs::make_runner(job.kind(), job.description());
  const jobs::StrandId strands = job.strand_count();
  const jobs::StrandId samples = std::min(strands, most_samples);
  const double weight = static_cast<double>(strands) / samples;
  Forecast all{0, Seconds{0}};
  for (jobs::StrandId i = 0; i < samples; ++i) {
    const Forecast one =
        try_strand(job, static_cast<jobs::StrandId>((i + 0.5) * weight), *runner, trial_time / samples);
    if (!one.units) return {};
    *all.units += *one.units * weight;
    *all.core_time += *one.core_time * weight;
  }
  return all;
}

}  // namespace assay::coordinator
