#include "kernel/jobs/check_runner.h"

#include <algorithm>
#include <mutex>

#include "kernel/jit/compiler.h"
#include "kernel/jit/lane_engine.h"
#include "kernel/jobs/check_subject.h"
#include "kernel/jobs/check_wire.h"

namespace assay::jobs {
namespace {

using sim::Verdict;

/// What the threads that work on one batch have in common.
struct SharedBatch {
  const CheckRequest& request;
  const Instance& instance;
  UnitRange runs;
  CheckBatch batch;
  const std::atomic<bool>& cancelled;
  std::uint64_t runs_per_claim;
  std::atomic<std::uint64_t> unclaimed{runs.first};
  std::vector<Yield> yields;  ///< Threads write kept verdicts straight into these, each its own runs.
};

/// Feeds one thread's engine from the batch, and tallies what comes back.
class TallyingFeed final : public sim::RunFeed {
 public:
  explicit TallyingFeed(SharedBatch& shared) : shared_(shared) {
    for (std::size_t i = 0; i < shared.batch.watched.size(); ++i) {
      if (shared.batch.watched[i]) watched_.push_back(i);
    }
    tallies_.resize(watched_.size() * shared.batch.cuts.size());
  }

  std::optional<std::uint64_t> next() override {
    if (next_ >= claim_end_) {
      next_ = shared_.unclaimed.fetch_add(shared_.runs_per_claim, std::memory_order_relaxed);
      claim_end_ = std::min(next_ + shared_.runs_per_claim, shared_.runs.end());
      if (next_ >= claim_end_) return std::nullopt;
    }
    return next_++;
  }

  void record(std::uint64_t run, std::span<const sim::Outcome> outcomes) override {
    const std::vector<std::uint64_t>& cuts = shared_.batch.cuts;
    while (run >= cuts[segment_]) ++segment_;
    while (segment_ > 0 && run < cuts[segment_ - 1]) --segment_;
    Tally* tally = &tallies_[segment_ * watched_.size()];
    for (const std::size_t question : watched_) {
      const Instance::Member& member = shared_.instance.members[question];
      count(run, shared_.instance.outcome_for(member, outcomes), member.quantity, *tally++,
            shared_.yields[question]);
    }
  }

  bool is_cancelled() const override { return shared_.cancelled.load(std::memory_order_relaxed); }

  void add_to_yields() const {
    for (std::size_t i = 0; i < tallies_.size(); ++i) {
      shared_.yields[watched_[i % watched_.size()]].segments[i / watched_.size()].add(tallies_[i]);
    }
  }

 private:
  void count(std::uint64_t run, sim::Outcome outcome, const stats::Quantity& quantity, Tally& tally,
             Yield& yield) const {
    if (has_value(outcome.verdict) && outcome.value > quantity.ceiling) outcome.verdict = Verdict::Error;
    tally.count(run, outcome);
    if (quantity.is_reward && outcome.verdict == Verdict::Satisfied) {
      tally.evidence.finished.add(outcome.value);
      if (shared_.request.goal.use_dkw) tally.evidence.histogram.add(outcome.value);
    } else if (quantity.is_reward && outcome.verdict == Verdict::Undecided) {
      tally.evidence.unfinished.add(outcome.value);
    }
    if (!shared_.request.keep_verdicts) return;
    const std::uint64_t offset = run - shared_.runs.first;
    yield.verdicts[offset] = static_cast<std::uint8_t>(outcome.verdict);
    if (quantity.is_reward)
      yield.rewards[offset] = outcome.verdict == Verdict::Violated ? ir::infinity : outcome.value;
  }

  SharedBatch& shared_;
  std::vector<std::size_t> watched_;
  std::vector<Tally> tallies_;  // By segment, then by watched question.
  std::size_t segment_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t claim_end_ = 0;
};

/// The time to compile grows with the square of a model's size. A check of a large one may be over before
/// that, so it is interpreted until that has taken a share of what compiling would.
Seconds worth_interpreting(const ir::Model& model) {
  double branches = 0;
  for (const ir::Move& move : model.moves) {
    if (const auto* command = std::get_if<ir::Command>(&move))
      branches += static_cast<double>(command->branches.size());
  }
  const Seconds compiling{1e-6 * branches * branches};
  return compiling < Seconds{0.5} ? Seconds{0} : compiling / 2;
}

class CheckRunner final : public Runner {
 public:
  explicit CheckRunner(const CheckRequest& request) : request_(request), subject_(request) {
    if (request.lanes != 0U) compiler_.emplace(jit::Target{.width = request.lanes});
  }

  void prepare(StrandId strand, ByteView) override {
    if (strand != strand_) {
      engines_.clear();
      kernel_.reset();
      instance_ = subject_.instantiate(subject_.strands().at(strand));
      strand_ = strand;
    }
    if (kernel_ || !compiler_ || interpreted_ < worth_interpreting(instance_->program.model)) return;
    engines_.clear();
    kernel_ = compiler_->compile(instance_->program);
  }

  Bytes run(UnitRange units, ByteView payload, const Means& means) override {
    ThreadTeam& team = means.team;
    const std::uint64_t runs_per_claim = std::clamp<std::uint64_t>(units.count / team.size() / 256, 1, 1024);
    SharedBatch shared{request_, *instance_, units, decode_batch(payload), means.cancelled, runs_per_claim};
    std::vector<bool> watched_monitors(instance_->program.monitors.size());
    if (instance_->onlooker) watched_monitors[*instance_->onlooker] = true;
    for (std::size_t i = 0; i < instance_->members.size(); ++i) {
      Yield& yield = shared.yields.emplace_back();
      if (!shared.batch.watched[i]) continue;
      watched_monitors[instance_->members[i].monitor] = true;
      yield.segments.resize(shared.batch.cuts.size());
      if (request_.keep_verdicts) yield.verdicts.resize(units.count);
      if (request_.keep_verdicts && instance_->members[i].quantity.is_reward)
        yield.rewards.resize(units.count);
    }

    engines_.resize(team.size());
    std::mutex yields_mutex;
    const Stopwatch working;
    team.run([&](unsigned thread) {
      if (!engines_[thread]) engines_[thread] = make_engine();
      TallyingFeed feed(shared);
      engines_[thread]->simulate(feed, watched_monitors);
      const std::scoped_lock lock(yields_mutex);
      feed.add_to_yields();
    });
    if (!kernel_) interpreted_ += working.elapsed();
    return encode(shared.yields);
  }

 private:
  std::unique_ptr<sim::Engine> make_engine() const {
    if (kernel_) return std::make_unique<jit::LaneEngine>(*kernel_, instance_->program, request_.rules);
    return std::make_unique<sim::Interpreter>(instance_->program, request_.rules);
  }

  CheckRequest request_;
  CheckSubject subject_;
  std::optional<jit::Compiler> compiler_;
  std::optional<StrandId> strand_;
  std::unique_ptr<Instance> instance_;
  std::optional<jit::Kernel> kernel_;
  Seconds interpreted_{0};
  std::vector<std::unique_ptr<sim::Engine>> engines_;  // By thread. They remember the traps they have found.
};

}  // namespace

std::unique_ptr<Runner> make_check_runner(const CheckRequest& request) {
  return std::make_unique<CheckRunner>(request);
}

}  // namespace assay::jobs
