#pragma once

#include <functional>
#include <memory>

namespace assay {

/// How many cores this process may use.
unsigned available_cores();

/// The threads that one process computes with.
class ThreadTeam {
 public:
  /// Zero means one thread for each available core.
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
