#include "kernel/jobs/tallying.h"

#include <algorithm>

#include "kernel/methods/biasing.h"
#include "kernel/methods/splitting.h"

namespace assay::jobs {

using sim::Verdict;

/// Gives run numbers to one thread's simulator, and tallies the outcomes.
class Tallying::Feed final : public sim::BulkFeed {
 public:
  explicit Feed(Tallying& shared) : shared_(shared), instance_(shared.instance_) {
    for (std::size_t i = 0; i < shared.batch_.watched.size(); ++i) {
      if (shared.batch_.watched[i]) watched_.push_back(i);
    }
    tallies_.resize(watched_.size() * shared.batch_.cuts.size());
  }

  bool is_plain() const override { return !instance_.knob; }

  Runs claim() override {
    const std::uint64_t first =
        shared_.unclaimed_.fetch_add(shared_.runs_per_claim_, std::memory_order_relaxed);
    return {first, std::clamp(shared_.runs_.end(), first, first + shared_.runs_per_claim_)};
  }

  std::optional<std::uint64_t> next() override {
    if (claimed_.first == claimed_.end) claimed_ = claim();
    return claimed_.first == claimed_.end ? std::nullopt : std::optional(claimed_.first++);
  }

  sim::Start start_of(std::uint64_t run) override {
    return instance_.start_of(shared_.request_.rules.seed, run, setting_);
  }

  void record(std::uint64_t run, std::span<const sim::Outcome> outcomes) override {
    record_all({&run, 1}, outcomes);
  }

  void record_all(std::span<const std::uint64_t> runs, std::span<const sim::Outcome> outcomes) override {
    if (runs.empty()) return;
    const std::size_t monitors = instance_.program.monitors.size();
    for (std::size_t w = 0; w < watched_.size(); ++w) {
      const Instance::Member& member = instance_.members[watched_[w]];
      if (is_usual(member) && count_together(runs, outcomes.subspan(member.monitor), w)) continue;
      for (std::size_t i = 0; i < runs.size(); ++i) {
        count(runs[i], instance_.outcome_for(member, outcomes.subspan(i * monitors, monitors)), member,
              tallies_of(runs[i])[w], shared_.yields_[watched_[w]]);
      }
    }
  }

  bool is_cancelled() const override { return shared_.cancelled_.load(std::memory_order_relaxed); }

  /// Returns the tallies of the run's segment, as an array with one entry for each watched query.
  Tally* tallies_of(std::uint64_t run) {
    const std::vector<std::uint64_t>& cuts = shared_.batch_.cuts;
    while (run >= cuts[segment_]) ++segment_;
    while (segment_ > 0 && run < cuts[segment_ - 1]) --segment_;
    return &tallies_[segment_ * watched_.size()];
  }

  void add_to_yields() const {
    for (std::size_t i = 0; i < tallies_.size(); ++i)
      shared_.yields_[watched_[i % watched_.size()]].segments[i / watched_.size()].add(tallies_[i]);
  }

 private:
  bool has_histogram(const stats::Quantity& quantity) const {
    return quantity.has_distribution ||
           (quantity.is_reward && shared_.request_.goal.rule == stats::Rule::Dkw);
  }
  bool is_usual(const Instance::Member& member) const {
    return !member.quantity.is_weighted() && !has_histogram(member.quantity) &&
           !shared_.request_.keep_verdicts && !instance_.onlooker && !member.may_be_cut_off();
  }

  /// The fast path: a short run can take less time than counting it separately. Returns false, and counts
  /// nothing, unless all runs are in one segment, are decided without a fault, and none can be the first with
  /// its verdict. The outcome of `runs[i]` is `outcomes[i * number of monitors]`.
  bool count_together(std::span<const std::uint64_t> runs, std::span<const sim::Outcome> outcomes,
                      std::size_t w) {
    const Instance::Member& member = instance_.members[watched_[w]];
    const std::size_t stride = instance_.program.monitors.size();
    std::uint64_t successes = 0;
    std::uint64_t steps = 0;
    std::uint64_t triggered = 0;
    std::uint64_t first = UINT64_MAX;
    std::uint64_t last = 0;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const sim::Outcome& outcome = outcomes[i * stride];
      if (outcome.verdict > Verdict::Satisfied || outcome.faulted) return false;
      successes += static_cast<std::uint64_t>(outcome.verdict);
      steps += outcome.steps;
      triggered += static_cast<std::uint64_t>(outcome.triggered);
      first = std::min(first, runs[i]);
      last = std::max(last, runs[i]);
    }
    if (tallies_of(first) != tallies_of(last)) return false;
    Tally& tally = tallies_of(first)[w];
    const auto may_be_first = [&](Verdict verdict) {
      return first < tally.first_run(verdict).value_or(UINT64_MAX);
    };
    if ((successes > 0 && may_be_first(Verdict::Satisfied)) ||
        (successes < runs.size() && may_be_first(Verdict::Violated)))
      return false;
    if (member.quantity.is_reward) {
      values_.resize(runs.size());
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const sim::Outcome& outcome = outcomes[i * stride];
        if (member.is_exceeded_by(outcome)) return false;
        values_[i] = outcome.verdict == Verdict::Satisfied ? outcome.value : 0;
      }
      tally.evidence.finished.add(values_);
    }
    tally.evidence.counts.runs += runs.size();
    tally.evidence.counts.successes += successes;
    tally.steps += steps;
    tally.triggered += triggered;
    return true;
  }

  void count(std::uint64_t run, sim::Outcome outcome, const Instance::Member& member, Tally& tally,
             Yield& yield) const {
    const stats::Quantity& quantity = member.quantity;
    if (member.is_exceeded_by(outcome)) outcome.verdict = Verdict::Error;
    tally.count(run, outcome);
    if (quantity.is_weighted()) methods::weigh(outcome, quantity.is_complement).add_to(tally.evidence);
    if (quantity.is_reward && outcome.verdict == Verdict::Satisfied)
      tally.evidence.finished.add(outcome.value);
    if (quantity.is_reward && outcome.verdict == Verdict::Undecided)
      tally.evidence.unfinished.add(outcome.value);
    if (has_histogram(quantity) && outcome.verdict == member.valued)
      tally.evidence.histogram.add(outcome.value);
    if (!shared_.request_.keep_verdicts) return;
    const std::uint64_t offset = run - shared_.runs_.first;
    yield.verdicts[offset] = static_cast<std::uint8_t>(outcome.verdict);
    if (quantity.is_reward)
      yield.rewards[offset] = outcome.verdict == Verdict::Violated ? ir::infinity : outcome.value;
  }

  Tallying& shared_;
  const Instance& instance_;
  std::vector<std::size_t> watched_;
  std::vector<Tally> tallies_;  // Indexed by segment, then by watched query.
  std::size_t segment_ = 0;
  Runs claimed_;
  std::vector<double> values_;
  sim::Setting setting_{};
};

Tallying::Tallying(const CheckRequest& request, const Instance& instance, UnitRange runs, CheckBatch batch,
                   const Means& means)
    : request_(request),
      instance_(instance),
      runs_(runs),
      batch_(std::move(batch)),
      cancelled_(means.cancelled),
      runs_per_claim_(std::clamp<std::uint64_t>(runs.count / means.team.size() / 256, 1, 1024)),
      unclaimed_(runs.first),
      unclaimed_plain_(instance.tuning.plain_runs_for(runs.first)),
      watched_monitors_(instance.program.monitors.size()) {
  if (instance.onlooker) watched_monitors_[*instance.onlooker] = true;
  for (std::size_t i = 0; i < instance.members.size(); ++i) {
    Yield& yield = yields_.emplace_back();
    if (!batch_.watched[i]) continue;
    watched_monitors_[instance.members[i].monitor] = true;
    yield.segments.resize(batch_.cuts.size());
    if (request.keep_verdicts) yield.verdicts.resize(runs.count);
    if (request.keep_verdicts && instance.members[i].quantity.is_reward) yield.rewards.resize(runs.count);
  }
}

void Tallying::take_part(const std::shared_ptr<sim::Engine>& engine) {
  Feed feed(*this);
  if (instance_.tuning.sampling == stats::Sampling::Splitting) {
    replicate(feed, {instance_.program, request_.rules, engine, cancelled_});
  } else {
    engine->simulate(feed, watched_monitors_);
  }
  if (instance_.tuning.is_weighted())
    cross_check(feed, {instance_.program, request_.rules, engine, cancelled_});
  const std::scoped_lock lock(mutex_);
  feed.add_to_yields();
}

/// Simulates the plain runs that check the batch's weighted samples. A rare-event program makes plain runs if
/// its method parameter keeps its initial value.
void Tallying::cross_check(Feed& feed, methods::Rig rig) {
  const methods::Tuning& tuning = instance_.tuning;
  const sim::Verdict hit = methods::hit_verdict(tuning.is_complement);
  const std::uint64_t end = tuning.plain_runs_for(runs_.end());
  auto cut = batch_.cuts.begin();
  for (std::uint64_t first = unclaimed_plain_.fetch_add(plain_runs_per_claim); first < end;
       first = unclaimed_plain_.fetch_add(plain_runs_per_claim)) {
    for (const std::uint64_t claim_end = std::min(first + plain_runs_per_claim, end); first < claim_end;) {
      while (tuning.plain_runs_for(*cut) <= first) ++cut;
      const std::uint64_t count = std::min(claim_end, tuning.plain_runs_for(*cut)) - first;
      Tally& tally = *feed.tallies_of(*cut - 1);
      const auto start_of = [&](std::uint64_t run) {
        return sim::Start{first + run, phase_of(methods::Phase::CrossCheck)};
      };
      const auto record = [&](std::uint64_t, const sim::Outcome& outcome) {
        tally.evidence.plain.add(
            {1, outcome.verdict == hit ? 1U : 0U, outcome.verdict == Verdict::Undecided ? 1U : 0U});
      };
      try {
        rig.run(count, start_of, record);
      } catch (const InputError& error) {
        fail(*cut - 1, error, tally);
      } catch (const methods::Cancelled&) {
        return;
      }
      first += count;
    }
  }
}

void Tallying::fail(std::uint64_t sample, const InputError& error, Tally& tally) {
  std::uint64_t& first = tally.first_runs.at(static_cast<std::size_t>(Verdict::Error));
  first = std::min(first, sample);
  const std::scoped_lock lock(mutex_);
  if (sample < first_error_) yields_.front().error = error.what();
  first_error_ = std::min(first_error_, sample);
}

/// A replication is tallied as one run. It has the rare verdict if it reached the rare event, and it is
/// undecided if any of its runs is.
void Tallying::replicate(Feed& feed, methods::Rig rig) {
  const bool is_complement = instance_.tuning.is_complement;
  while (const std::optional<std::uint64_t> number = feed.next()) {
    Tally& tally = *feed.tallies_of(*number);
    try {
      const methods::Weighted sample =
          methods::replicate(rig, *instance_.knob, instance_.tuning, *number, methods::Phase::Splitting);
      const Verdict verdict = methods::hit_verdict(sample.value > 0 ? is_complement : !is_complement);
      tally.count(*number, {.verdict = sample.undecided > 0 ? Verdict::Undecided : verdict,
                            .faulted = sample.faulted});
      tally.steps += sample.steps;
      sample.add_to(tally.evidence);
    } catch (const InputError& error) {
      tally.count(*number, {Verdict::Error});
      fail(*number, error, tally);
    } catch (const methods::Cancelled&) {
      return;
    }
  }
}

}  // namespace assay::jobs
