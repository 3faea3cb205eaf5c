#include "kernel/smc/batch_sampler.h"

#include <algorithm>

#include "kernel/smc/methods/failure_biasing.h"
#include "kernel/smc/methods/importance_splitting.h"

namespace assay::smc {

using simulation::RunVerdict;

/// Gives run numbers to one thread's simulator, and tallies the outcomes.
class BatchSampler::ThreadFeed final : public simulation::QueuedRunFeed {
 public:
  explicit ThreadFeed(BatchSampler& sampler)
      : QueuedRunFeed(sampler.queue_), sampler_(sampler), group_(sampler.group_) {
    for (std::size_t i = 0; i < sampler.batch_.watched.size(); ++i) {
      if (sampler.batch_.watched[i]) watched_.push_back(i);
    }
    tallies_.resize(watched_.size() * sampler.batch_.segment_ends.size());
  }

  bool is_plain() const override { return !group_.method_parameter; }

  simulation::RunStart start_of(std::uint64_t run) override {
    return group_.start_of(sampler_.request_.rules.seed, run, parameter_value_);
  }

  void record_all(std::span<const std::uint64_t> runs,
                  std::span<const simulation::RunOutcome> outcomes) override {
    if (runs.empty()) return;
    const std::size_t monitors = group_.program.monitors.size();
    for (std::size_t w = 0; w < watched_.size(); ++w) {
      const QueryGroup::Member& member = group_.members[watched_[w]];
      if (can_count_in_bulk(member) && count_in_bulk(runs, outcomes.subspan(member.monitor), w)) continue;
      for (std::size_t i = 0; i < runs.size(); ++i) {
        count_run(runs[i], group_.outcome_for(member, outcomes.subspan(i * monitors, monitors)), member,
                  tallies_of(runs[i])[w], sampler_.results_[watched_[w]]);
      }
    }
  }

  /// Sums are enough for a probability, once the first run with the same verdict is known.
  simulation::CountingScope counting_scope(RunRange runs) override {
    const Tally* const tallies = tallies_of(runs.end - 1);
    if (tallies != tallies_of(runs.first)) return {};
    simulation::CountingScope scope{segment_, std::vector(group_.program.monitors.size(), UINT32_MAX)};
    for (std::size_t w = 0; w < watched_.size(); ++w) {
      const QueryGroup::Member& member = group_.members[watched_[w]];
      if (!can_count_in_bulk(member) || member.quantity.is_reward) return {};
      const auto bit_if_seen = [&](RunVerdict verdict) {
        return tallies[w].first_run(verdict).value_or(UINT64_MAX) < runs.first
                   ? 1U << static_cast<unsigned>(verdict)
                   : 0;
      };
      scope.verdicts[member.monitor] &=
          bit_if_seen(RunVerdict::Satisfied) | bit_if_seen(RunVerdict::Violated);
    }
    return scope;
  }

  void record_sums(const simulation::CountingScope& scope, std::uint64_t runs,
                   std::span<const simulation::OutcomeSums> sums) override {
    for (std::size_t w = 0; w < watched_.size(); ++w)
      tallies_[scope.group * watched_.size() + w].add_decided_runs(runs,
                                                                   sums[group_.members[watched_[w]].monitor]);
  }

  bool is_cancelled() const override { return sampler_.cancelled_.load(std::memory_order_relaxed); }

  /// Returns the tallies of the run's segment, as an array with one entry for each watched query.
  Tally* tallies_of(std::uint64_t run) {
    const std::vector<std::uint64_t>& segment_ends = sampler_.batch_.segment_ends;
    while (run >= segment_ends[segment_]) ++segment_;
    while (segment_ > 0 && run < segment_ends[segment_ - 1]) --segment_;
    return &tallies_[segment_ * watched_.size()];
  }

  void merge_into_results() const {
    for (std::size_t i = 0; i < tallies_.size(); ++i)
      sampler_.results_[watched_[i % watched_.size()]].segments[i / watched_.size()].add(tallies_[i]);
  }

 private:
  bool has_histogram(const stats::EstimatedQuantity& quantity) const {
    return quantity.has_distribution ||
           (quantity.is_reward && sampler_.request_.goal.method == stats::IntervalMethod::Dkw);
  }
  bool can_count_in_bulk(const QueryGroup::Member& member) const {
    return !member.quantity.is_weighted() && !has_histogram(member.quantity) &&
           !sampler_.request_.keep_verdicts && !group_.horizon_monitor && !member.may_be_truncated() &&
           !group_.tuning.stops_at_choices;
  }

  /// The fast path: a short run can take less time than counting it separately. Returns false, and counts
  /// nothing, unless all runs are in one segment, are decided without a fault, and none can be the first with
  /// its verdict. The outcome of `runs[i]` is `outcomes[i * number of monitors]`.
  bool count_in_bulk(std::span<const std::uint64_t> runs, std::span<const simulation::RunOutcome> outcomes,
                     std::size_t w) {
    const QueryGroup::Member& member = group_.members[watched_[w]];
    const std::size_t stride = group_.program.monitors.size();
    std::uint64_t successes = 0;
    std::uint64_t steps = 0;
    std::uint64_t triggered = 0;
    std::uint64_t first = UINT64_MAX;
    std::uint64_t last = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const simulation::RunOutcome& outcome = outcomes[i * stride];
      if (outcome.verdict > RunVerdict::Satisfied || outcome.faulted) return false;
      successes += static_cast<std::uint64_t>(outcome.verdict);
      steps += outcome.steps;
      triggered += static_cast<std::uint64_t>(outcome.triggered);
      first = std::min(first, runs[i]);
      last = std::max(last, runs[i]);
    }
    if (tallies_of(first) != tallies_of(last)) return false;
    Tally& tally = tallies_of(first)[w];
    const auto may_be_first = [&](RunVerdict verdict) {
      return first < tally.first_run(verdict).value_or(UINT64_MAX);
    };
    if ((successes > 0 && may_be_first(RunVerdict::Satisfied)) ||
        (successes < runs.size() && may_be_first(RunVerdict::Violated)))
      return false;
    if (member.quantity.is_reward) {
      values_.resize(runs.size());
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const simulation::RunOutcome& outcome = outcomes[i * stride];
        if (member.exceeds_reward_bound(outcome)) return false;
        values_[i] = outcome.verdict == RunVerdict::Satisfied ? outcome.value : 0;
      }
      tally.statistics.decided.add(values_);
    }
    tally.add_decided_runs(runs.size(), {successes, triggered, steps});
    return true;
  }

  void count_run(std::uint64_t run, simulation::RunOutcome outcome, const QueryGroup::Member& member,
                 Tally& tally, BatchResult& batch_result) const {
    const stats::EstimatedQuantity& quantity = member.quantity;
    if (member.exceeds_reward_bound(outcome)) outcome.verdict = RunVerdict::Error;
    tally.add_run(run, outcome);
    if (quantity.is_weighted())
      methods::weighted_sample(outcome, quantity.is_complement).add_to(tally.statistics);
    if (quantity.is_reward && outcome.verdict == RunVerdict::Satisfied)
      tally.statistics.decided.add(outcome.value);
    if (quantity.is_reward && outcome.verdict == RunVerdict::Undecided)
      tally.statistics.undecided_lower.add(outcome.value);
    if (has_histogram(quantity) && outcome.verdict == member.distribution_verdict)
      tally.statistics.histogram.add(outcome.value);
    if (!sampler_.request_.keep_verdicts) return;
    const std::uint64_t offset = run - sampler_.runs_.first;
    batch_result.verdicts[offset] = static_cast<std::uint8_t>(outcome.verdict);
    if (quantity.is_reward)
      batch_result.rewards[offset] = outcome.verdict == RunVerdict::Violated ? ir::infinity : outcome.value;
  }

  BatchSampler& sampler_;
  const QueryGroup& group_;
  std::vector<std::size_t> watched_;
  std::vector<Tally> tallies_;  // Indexed by segment, then by watched query.
  std::size_t segment_ = 0;
  std::vector<double> values_;
  simulation::VariableValue parameter_value_{};
};

BatchSampler::BatchSampler(const CheckRequest& request, const QueryGroup& group, UnitRange runs,
                           CheckBatch batch, const WorkerContext& context)
    : request_(request),
      group_(group),
      runs_(runs),
      batch_(std::move(batch)),
      cancelled_(context.cancelled),
      queue_(runs.first, runs.count, context.team.size()),
      next_plain_run_(group.tuning.plain_runs_for(runs.first)),
      watched_monitors_(group.program.monitors.size()) {
  if (group.horizon_monitor) watched_monitors_[*group.horizon_monitor] = true;
  for (std::size_t i = 0; i < group.members.size(); ++i) {
    BatchResult& batch_result = results_.emplace_back();
    if (!batch_.watched[i]) continue;
    watched_monitors_[group.members[i].monitor] = true;
    batch_result.segments.resize(batch_.segment_ends.size());
    if (request.keep_verdicts) batch_result.verdicts.resize(runs.count);
    if (request.keep_verdicts && group.members[i].quantity.is_reward) batch_result.rewards.resize(runs.count);
  }
}

void BatchSampler::run_thread(const std::shared_ptr<simulation::Simulator>& simulator) {
  ThreadFeed feed(*this);
  if (group_.tuning.sampling == stats::SamplingMethod::Splitting) {
    run_splitting_replications(feed, {group_.program, request_.rules, simulator, cancelled_});
  } else {
    simulator->simulate(feed, watched_monitors_);
  }
  if (group_.tuning.is_weighted()) cross_check(feed, {group_.program, request_.rules, simulator, cancelled_});
  const std::scoped_lock lock(mutex_);
  feed.merge_into_results();
}

double BatchSampler::steps() const {
  std::uint64_t most = 0;
  for (const BatchResult& batch_result : results_) {
    std::uint64_t sum = 0;
    for (const Tally& segment : batch_result.segments) sum += segment.steps;
    most = std::max(most, sum);
  }
  return static_cast<double>(most);
}

/// Simulates the plain runs that check the batch's weighted samples. A rare-event program makes plain runs if
/// its method parameter keeps its initial value.
void BatchSampler::cross_check(ThreadFeed& feed, methods::BatchSimulator batch_simulator) {
  const methods::Tuning& tuning = group_.tuning;
  const simulation::RunVerdict hit = methods::hit_verdict(tuning.is_complement);
  const std::uint64_t end = tuning.plain_runs_for(runs_.end());
  auto segment_end = batch_.segment_ends.begin();
  for (std::uint64_t first = next_plain_run_.fetch_add(plain_runs_per_claim); first < end;
       first = next_plain_run_.fetch_add(plain_runs_per_claim)) {
    for (const std::uint64_t claim_end = std::min(first + plain_runs_per_claim, end); first < claim_end;) {
      while (tuning.plain_runs_for(*segment_end) <= first) ++segment_end;
      const std::uint64_t count = std::min(claim_end, tuning.plain_runs_for(*segment_end)) - first;
      Tally& tally = *feed.tallies_of(*segment_end - 1);
      const auto start_of = [&](std::uint64_t run) {
        return simulation::RunStart{first + run, encode_phase(methods::StreamPhase::CrossCheck)};
      };
      const auto record = [&](std::uint64_t, const simulation::RunOutcome& outcome) {
        tally.statistics.plain_counts.add(
            {1, outcome.verdict == hit ? 1U : 0U, outcome.verdict == RunVerdict::Undecided ? 1U : 0U});
      };
      try {
        batch_simulator.run(count, start_of, record);
      } catch (const InputError& error) {
        record_error(*segment_end - 1, error, tally);
      } catch (const methods::Cancelled&) {
        return;
      }
      first += count;
    }
  }
}

void BatchSampler::record_error(std::uint64_t sample, const InputError& error, Tally& tally) {
  std::uint64_t& first = tally.first_runs.at(static_cast<std::size_t>(RunVerdict::Error));
  first = std::min(first, sample);
  const std::scoped_lock lock(mutex_);
  if (sample < first_error_) results_.front().error = error.what();
  first_error_ = std::min(first_error_, sample);
}

/// A replication is tallied as one run. It has the rare verdict if it reached the rare event, and it is
/// undecided if any of its runs is.
void BatchSampler::run_splitting_replications(ThreadFeed& feed, methods::BatchSimulator batch_simulator) {
  const bool is_complement = group_.tuning.is_complement;
  while (const std::optional<std::uint64_t> number = feed.next()) {
    Tally& tally = *feed.tallies_of(*number);
    try {
      const methods::WeightedSample sample = methods::run_replication(
          batch_simulator, *group_.method_parameter, group_.tuning, *number, methods::StreamPhase::Splitting);
      const RunVerdict verdict = methods::hit_verdict(sample.value > 0 ? is_complement : !is_complement);
      tally.add_run(*number, {.verdict = sample.undecided > 0 ? RunVerdict::Undecided : verdict,
                              .faulted = sample.faulted});
      tally.steps += sample.steps;
      sample.add_to(tally.statistics);
    } catch (const InputError& error) {
      tally.add_run(*number, {RunVerdict::Error});
      record_error(*number, error, tally);
    } catch (const methods::Cancelled&) {
      return;
    }
  }
}

}  // namespace assay::smc
