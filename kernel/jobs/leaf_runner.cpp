#include <algorithm>
#include <list>

#include "kernel/base/stopwatch.h"
#include "kernel/jobs/leaf_job.h"

namespace assay::jobs {
namespace {

/// Few tasks are cached, because each holds compiled machine code.
constexpr std::size_t most_prepared = 8;

class LeafRunner final : public Runner {
 public:
  explicit LeafRunner(std::vector<verify::TaskEntry> tasks) : tasks_(std::move(tasks)) {}

  void prepare(StrandId, ByteView payload) override {
    const verify::TaskId id = decode_leaf_batch(payload).task;
    if (const auto known = std::ranges::find(prepared_, id, &Prepared::id); known != prepared_.end()) {
      prepared_.splice(prepared_.begin(), prepared_, known);
      return;
    }
    std::unique_ptr<verify::Task> task = tasks_.at(id).make();
    task->prepare();
    prepared_.push_front({id, std::move(task)});
    if (prepared_.size() > most_prepared) prepared_.pop_back();
  }

  /// First each thread runs its own leaves, with an equal share of the memory. A leaf that runs out of memory
  /// is then run again with all threads and all memory. So no result depends on the number of threads.
  Bytes run(UnitRange, ByteView payload, const Means& means) override {
    const LeafBatch batch = decode_leaf_batch(payload);
    const std::uint64_t memory = std::min(batch.allowance.memory.value_or(UINT64_MAX), means.memory);
    const std::size_t threads = std::min<std::size_t>(batch.leaves.size(), means.team.size());
    std::vector<verify::Outcome> outcomes(batch.leaves.size(), {.limit = verify::Limit::Memory});
    if (threads > 1) {
      std::atomic<std::size_t> next{0};
      means.team.run([&](unsigned) {
        for (std::size_t i = next++; i < outcomes.size() && !means.cancelled; i = next++)
          outcomes[i] = perform(batch, i, memory / threads, means, nullptr);
      });
    }
    verify::Outcomes by_key;
    for (std::size_t i = 0; i < outcomes.size() && !means.cancelled; ++i) {
      if (outcomes[i].limit == verify::Limit::Memory)
        outcomes[i] = perform(batch, i, memory, means, &means.team);
      by_key.emplace(batch.leaves[i].first, std::move(outcomes[i]));
    }
    return encode(by_key);
  }

 private:
  struct Prepared {
    verify::TaskId id;
    std::unique_ptr<verify::Task> task;
  };

  verify::Outcome perform(const LeafBatch& batch, std::size_t leaf, std::uint64_t memory, const Means& means,
                          ThreadTeam* team) {
    const Stopwatch working;
    Seconds news_due{0.02};
    const auto report = [&](const logic::Coverage& coverage) {
      const Seconds now = working.elapsed();
      if (now < news_due) return;
      news_due = now + std::min(now / 4, proto::heartbeat);
      const verify::Engine engine =
          coverage.initial_states > 0 ? verify::Engine::Explicit : verify::Engine::Bmc;
      means.tell(encode(
          verify::Outcomes{{batch.leaves[leaf].first,
                            {.limit = verify::Limit::Cancelled, .engine = engine, .coverage = coverage}}}));
    };
    verify::Outcome outcome = prepared_.front().task->perform(
        batch.leaves[leaf].second, {memory, batch.allowance.depth, &means.cancelled, report}, team);
    outcome.seconds = working.elapsed().count();
    return outcome;
  }

  std::vector<verify::TaskEntry> tasks_;
  std::list<Prepared> prepared_;  // An LRU cache, with the most recently used task first.
};

}  // namespace

std::unique_ptr<Runner> make_leaf_runner(std::vector<verify::TaskEntry> tasks) {
  return std::make_unique<LeafRunner>(std::move(tasks));
}

}  // namespace assay::jobs
