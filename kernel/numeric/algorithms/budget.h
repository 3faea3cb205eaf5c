#pragma once

#include <atomic>
#include <functional>
#include <memory_resource>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernel/statespace/bounded_memory_resource.h"
#include "kernel/support/parallel/thread_team.h"

/// The resources of the numerical engine. Every decision depends on counted work and never on the clock or
/// the number of threads, so that a result has the same bits on every machine.
namespace assay::numeric {

/// A vector that counts against the memory budget. Past the budget, it throws std::bad_alloc.
template <class T>
using Vector = std::pmr::vector<T>;

/// One unit of work is one multiplication by an entry of a sparse matrix, which takes about a nanosecond.
using Work = double;
/// The work of following one edge in a graph algorithm, which usually misses the cache.
inline constexpr Work work_per_edge = 8;

/// The limit of work has been reached. A later attempt with a higher limit may succeed.
struct OutOfWork : std::exception {};
struct Cancelled : std::exception {};
/// The numerical engine has no method for this model or query. The message says why.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The relative precision at which iterative methods stop. They aim at `fine` for as long as that is cheap.
struct Tolerance {
  double fine = 1e-7;
  double coarse = 1e-7;  ///< It applies once Budget::spent exceeds `fine_until`.
  Work fine_until = 0;
};

/// The work, memory, threads and tolerance of one call of the engine. Every algorithm takes the budget,
/// allocates its large vectors from it, and reports its work through `spend`. That is also where a
/// computation is stopped, by an exception.
class Budget {
 public:
  Budget(ThreadTeam& team, const std::atomic<bool>& cancelled, std::uint64_t memory_bytes)
      : team_(team), cancelled_(cancelled), memory_(memory_bytes) {}

  statespace::BoundedMemoryResource& memory() { return memory_; }
  template <class T>
  Vector<T> vector(std::size_t size = 0, const T& value = {}) {
    return Vector<T>(size, value, &memory_);
  }

  /// Throws OutOfWork or Cancelled. Only the thread that owns the budget may call it.
  void spend(Work work) {
    spent_ += work;
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
    if (spent_ > limit_) throw OutOfWork();
  }
  /// Throws OutOfWork at once if that much is not left.
  void require(Work work) const {
    if (spent_ + work > limit_) throw OutOfWork();
  }
  Work spent() const { return spent_; }
  /// The limit applies to the total `spent()`, and not to the work from now on.
  void set_limit(Work limit) { limit_ = limit; }
  /// Calls `step`, and abandons it if it needs more than that much work.
  void try_within(Work work, const std::function<void()>& step) {
    const Work outer = std::exchange(limit_, std::min(limit_, spent_ + work));
    try {
      step();
    } catch (const OutOfWork&) {
      if (std::exchange(limit_, outer) == outer) throw;
    } catch (...) {
      limit_ = outer;
      throw;
    }
    limit_ = outer;
  }

  double tolerance() const { return spent_ > tolerance_.fine_until ? tolerance_.coarse : tolerance_.fine; }
  void set_tolerance(const Tolerance& tolerance) { tolerance_ = tolerance; }

  unsigned thread_count() const { return team_.size(); }
  /// Calls `task(index, thread)` for each index below `count`, in parallel.
  void parallel_for(std::size_t count, const std::function<void(std::size_t, unsigned)>& task) {
    if (count == 1) task(0, 0);
    if (count <= 1) return;
    std::atomic<std::size_t> next = 0;
    team_.run([&](unsigned thread) {
      for (std::size_t index = next++; index < count; index = next++) task(index, thread);
    });
  }

 private:
  ThreadTeam& team_;
  const std::atomic<bool>& cancelled_;
  statespace::BoundedMemoryResource memory_;
  Work spent_ = 0, limit_ = std::numeric_limits<Work>::infinity();
  Tolerance tolerance_;
};

}  // namespace assay::numeric
