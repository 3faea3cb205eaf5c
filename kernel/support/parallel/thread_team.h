#pragma once

#include <functional>
#include <memory>

/// Fork-join parallelism within one process, on top of oneTBB.
namespace assay {

/// Returns the number of cores that this process may use.
unsigned available_cores();

/// A fixed number of threads that run a task together.
class ThreadTeam {
 public:
  /// If `threads` is zero, the team has one thread for each available core.
  explicit ThreadTeam(unsigned threads);
  ~ThreadTeam();

  unsigned size() const;

  /// Calls `task(0)` to `task(size() - 1)` in parallel and waits for them all.
  void run(const std::function<void(unsigned member)>& task);

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace assay
