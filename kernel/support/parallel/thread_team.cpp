#include "kernel/support/parallel/thread_team.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>

namespace assay {

struct ThreadTeam::Arena {
  explicit Arena(int threads)
      : parallelism(tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)),
        tasks(threads) {}

  tbb::global_control parallelism;  // Without it, TBB starts no more threads than there are cores.
  tbb::global_control stack{tbb::global_control::thread_stack_size, std::size_t{8} << 20U};
  tbb::task_arena tasks;
};

unsigned available_cores() { return static_cast<unsigned>(tbb::info::default_concurrency()); }

ThreadTeam::ThreadTeam(unsigned threads)
    : arena_(std::make_unique<Arena>(static_cast<int>(threads > 0 ? threads : available_cores()))) {}

ThreadTeam::~ThreadTeam() = default;

unsigned ThreadTeam::size() const { return static_cast<unsigned>(arena_->tasks.max_concurrency()); }

void ThreadTeam::run(const std::function<void(unsigned)>& task) {
  // TBB already orders the tasks after the start of this call and before its end, but ThreadSanitizer cannot
  // see that. These atomics make the ordering visible to it.
  std::atomic<unsigned> started{0};
  std::atomic<unsigned> ended{0};
  const auto run_task = [&](unsigned number) {
    started.load(std::memory_order_acquire);
    task(number);
    ended.fetch_add(1, std::memory_order_release);
  };
  started.store(1, std::memory_order_release);
  arena_->tasks.execute([&] { tbb::parallel_for(0U, size(), run_task, tbb::simple_partitioner()); });
  ended.load(std::memory_order_acquire);
}

}  // namespace assay
