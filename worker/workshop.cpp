#include "worker/workshop.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "kernel/base/stopwatch.h"
#include "kernel/parallel/memory.h"

namespace assay::worker {
namespace {

/// A runner holds compiled machine code, so a campaign of a thousand models cannot keep all runners.
constexpr std::size_t max_benches = 16;

/// The rest of the memory is left for code, buffers and other programs.
constexpr double usable_share = 0.8;
constexpr double bytes_for_code = 100e6;

}  // namespace

Workshop::Workshop(unsigned sharers) {
  const double share = static_cast<double>(available_memory()) / sharers;
  memory_ = static_cast<std::uint64_t>(std::max(usable_share * share - bytes_for_code, share / 10));
}

Bytes Workshop::take_news() {
  const std::scoped_lock lock(news_mutex_);
  return std::exchange(news_, {});
}

jobs::Runner& Workshop::runner_for(std::uint32_t job) {
  if (const auto known = std::ranges::find(benches_, job, &Bench::job); known != benches_.end()) {
    benches_.splice(benches_.begin(), benches_, known);
  } else {
    const proto::Setup& setup = setups_.at(job);
    benches_.push_front({job, jobs::make_runner(setup.kind, setup.description)});
    if (benches_.size() > max_benches) benches_.pop_back();
  }
  return *benches_.front().runner;
}

proto::Result Workshop::fulfil(const proto::Lease& lease, const std::atomic<bool>& cancelled) {
  const Stopwatch stopwatch;
  if (lease.setup) setups_.try_emplace(lease.batch.job, *lease.setup);
  if (!team_) team_.emplace(setups_.at(lease.batch.job).threads);
  jobs::Runner& runner = runner_for(lease.batch.job);
  runner.prepare(lease.batch.strand, lease.payload);
  const Seconds preparing = stopwatch.elapsed();

  const auto tell = [&](Bytes news) {
    const std::scoped_lock lock(news_mutex_);
    news_ = std::move(news);
  };
  Bytes payload = runner.run(lease.batch.units, lease.payload, {*team_, cancelled, memory_, tell});
  take_news();
  return {lease.id,
          lease.batch,
          std::move(payload),
          {.threads = team_->size(),
           .work_seconds = (stopwatch.elapsed() - preparing).count(),
           .compile_seconds = preparing.count(),
           .cpu_seconds = static_cast<double>(std::clock()) / CLOCKS_PER_SEC}};
}

}  // namespace assay::worker
