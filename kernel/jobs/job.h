#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernel/base/table.h"
#include "kernel/parallel/thread_team.h"
#include "proto/messages.h"

namespace assay::jobs {

using proto::UnitRange;
using StrandId = std::uint32_t;

/// What a strand still needs.
struct Outlook {
  std::uint64_t limit = 0;         ///< No unit from here on is needed, as far as is known now.
  std::optional<double> expected;  ///< A guess at where it will finish.
  std::uint64_t grain = 1;         ///< Fewer units than this would not keep one thread busy.
  std::uint64_t largest_batch = UINT64_MAX;
  /// For units that may each take hours, with no sign of that beforehand: how many a thread may take at once.
  /// They are never overdue, and no trial foretells their time.
  std::optional<std::uint64_t> long_units_per_thread;
};

struct Progress {
  std::uint64_t done = 0;          ///< Units.
  std::optional<double> expected;  ///< In all.
};

/// How a job stands once it has no more work.
enum class Ending : std::uint8_t { Answered, OutOfBudget, Failed };

/// A question, cut into numbered units of work. It knows nothing of MPI, threads, files or the clock.
///
/// The units form strands, which are independent of each other. A strand takes the results of its units
/// in order, since the order of arrival favours quick ones and would bias a statistic. A job that does
/// not care gives each unit a strand of its own, and may add strands as it learns. What units yield
/// depends on nothing but the job and their numbers, so any worker can redo them in any grouping.
class Job {
 public:
  virtual ~Job() = default;

  virtual std::string kind() const = 0;
  /// What `make_runner` needs.
  virtual Bytes description() const = 0;
  /// Equal for two jobs only if they have the same answer.
  virtual Bytes identity() const = 0;

  virtual StrandId strand_count() const = 0;
  virtual bool is_finished(StrandId strand) const = 0;
  /// How many of its units it has absorbed.
  virtual std::uint64_t position(StrandId strand) const = 0;
  /// Nothing if it is finished, which it may find out only now.
  virtual std::optional<Outlook> outlook(StrandId strand) = 0;
  virtual Bytes payload(StrandId strand, UnitRange units) const = 0;
  /// The units begin at the strand's position.
  virtual void absorb(StrandId strand, UnitRange units, ByteView result) = 0;

  /// Takes what a runner tells of units that it has not finished. It changes no answer.
  virtual void hear(ByteView /*news*/) {}
  /// In the user's terms, for messages.
  virtual std::string describe(StrandId strand, UnitRange units) const = 0;
  virtual Progress progress() const = 0;
  virtual Ending ending() const = 0;
  /// The answer so far, and whatever else `restore_job` needs to go on from here.
  virtual std::vector<Table> tables() const = 0;

  /// Says which format of file its results were stored in. That is done before a journal is replayed.
  void set_format(std::uint64_t format) { format_ = format; }
  /// For results of an earlier format that this release would compute differently: a sentence for each
  /// reason, which names the results.
  virtual std::vector<std::string> outdated() const { return {}; }
  /// Forgets those results and no others, so that they are computed again.
  virtual void discard_outdated() {}

 protected:
  /// Whether its results were stored in a format before this one.
  bool predates(std::uint64_t format) const { return format_ < format; }

 private:
  std::uint64_t format_ = UINT64_MAX;
};

/// What a worker has for a runner to work with.
struct Means {
  ThreadTeam& team;
  const std::atomic<bool>& cancelled;
  std::uint64_t memory = UINT64_MAX;                      ///< In bytes: this process's share of its node's.
  std::function<void(Bytes)> tell = [](const Bytes&) {};  ///< From any thread. See Job::hear.
};

/// The side of a job that lives in a worker.
class Runner {
 public:
  virtual ~Runner() = default;
  /// Gets ready for the strand. Apart from `run`, so that its time is not taken for that of the units.
  virtual void prepare(StrandId strand, ByteView payload) = 0;
  /// A unit that fails says so in its result, for the job to record: an exception retires the worker.
  /// May give up, and return anything, once `cancelled` is set.
  virtual Bytes run(UnitRange units, ByteView payload, const Means& means) = 0;
};

// The only two functions that know every kind of job.
std::unique_ptr<Runner> make_runner(const std::string& kind, ByteView description);
std::unique_ptr<Job> restore_job(const std::string& kind, std::vector<Table> tables);

}  // namespace assay::jobs
