// The worker's side of the verify and argue jobs. It computes the *leaves* of each lease, which are searches
// or batches of simulation runs. A *task* is one question about a model, and has one or more leaves.
// `make_leaf_runner` is declared in leaf_job.h.

#include <algorithm>

#include "kernel/support/lru_cache.h"
#include "kernel/support/stopwatch.h"
#include "kernel/verify/jobs/leaf_job.h"

namespace assay::verify {
namespace {

/// Only a few tasks are cached, because each holds compiled machine code.
constexpr std::size_t max_prepared_tasks = 8;
/// A leaf that finishes faster than this has written no checkpoints, so there are none to remove.
constexpr Seconds min_time_for_checkpoints{0.1};

class LeafRunner final : public JobRunner {
 public:
  explicit LeafRunner(std::vector<TaskEntry> tasks) : tasks_(std::move(tasks)) {}

  void prepare(WorkStreamId, ByteView payload) override {
    const TaskId id = decode_leaf_batch(payload).task;
    const auto make_prepared = [&] {
      std::unique_ptr<VerificationTask> task = tasks_.at(id).make();
      task->prepare();
      return task;
    };
    current_task_ = prepared_.find_or_add(id, make_prepared).get();
  }

  /// First each thread runs its own leaves, with an equal share of the memory. A leaf that runs out of memory
  /// is then run again with all threads and all memory. So no result depends on the number of threads. If
  /// that is not enough either, and the leaf cannot be split, it asks for the memory of all workers.
  Bytes run(UnitRange, ByteView payload, const WorkerContext& context) override {
    const LeafBatch batch = decode_leaf_batch(payload);
    const std::uint64_t memory = std::min(batch.limits.memory.value_or(UINT64_MAX), context.memory);
    const std::size_t threads = std::min<std::size_t>(batch.leaves.size(), context.team.size());
    std::vector<VerificationResult> leaf_results(batch.leaves.size(), {.limit = SearchLimit::Memory});
    ensure(batch.leaves.size() == 1 || context.group.communicator == nullptr, "a group has several leaves");
    if (threads > 1) {
      std::atomic<std::size_t> next{0};
      context.team.run([&](unsigned) {
        for (std::size_t i = next++; i < leaf_results.size() && !context.cancelled; i = next++)
          leaf_results[i] = run_leaf(batch, i, memory / threads, context, nullptr);
      });
    }
    LeafResults by_key;
    for (std::size_t i = 0; i < leaf_results.size() && !context.cancelled; ++i) {
      if (leaf_results[i].limit == SearchLimit::Memory)
        leaf_results[i] = run_leaf(batch, i, memory, context, &context.team);
      VerificationResult& found = leaf_results[i];
      if (found.limit == SearchLimit::Memory && found.engine == EngineKind::Explicit &&
          !found.is_splittable && context.group.has_other_workers && !batch.needs_all_workers &&
          !tasks_[batch.task].is_quick_check)
        found = {.limit = SearchLimit::Cancelled,
                 .engine = found.engine,
                 .statistics = found.statistics,
                 .needs_all_workers = true};
      by_key.emplace(batch.leaves[i].first, std::move(leaf_results[i]));
    }
    return encode(by_key);
  }

 private:
  VerificationResult run_leaf(const LeafBatch& batch, std::size_t leaf, std::uint64_t memory,
                              const WorkerContext& context, ThreadTeam* team) {
    const Stopwatch working;
    Seconds next_report_time{0.02};
    const LeafKey& key = batch.leaves[leaf].first;
    const auto report = [&](const logic::SearchStatistics& statistics) {
      const Seconds now = working.elapsed();
      if (now < next_report_time) return;
      next_report_time = now + std::min(now / 4, proto::heartbeat_interval);
      // Only the explicit engine counts initial states.
      const EngineKind engine = statistics.initial_states > 0 ? EngineKind::Explicit : EngineKind::Bmc;
      context.report_progress(encode(LeafResults{{key,
                                                  {.limit = SearchLimit::Cancelled,
                                                   .engine = engine,
                                                   .statistics = statistics,
                                                   .needs_all_workers = batch.needs_all_workers}}}));
    };
    VerificationResult leaf_result = current_task_->perform(
        batch.leaves[leaf].second, {memory, batch.limits.depth, &context.cancelled, report},
        {team, context.group, key, batch.needs_all_workers});
    // Checkpoints are kept only if this search may go on later, after an interruption or with a larger
    // budget.
    if (context.group.checkpoints != nullptr && !leaf_result.is_pending() &&
        (leaf_result.is_splittable || !leaf_result.is_over_budget()) &&
        working.elapsed() > min_time_for_checkpoints)
      context.group.checkpoints->discard(key);
    leaf_result.seconds = working.elapsed().count();
    return leaf_result;
  }

  std::vector<TaskEntry> tasks_;
  LruCache<TaskId, std::unique_ptr<VerificationTask>> prepared_{max_prepared_tasks};
  VerificationTask* current_task_ = nullptr;  // `prepare` sets this for the next `run`.
};

}  // namespace

std::unique_ptr<JobRunner> make_leaf_runner(std::vector<TaskEntry> tasks) {
  return std::make_unique<LeafRunner>(std::move(tasks));
}

}  // namespace assay::verify
