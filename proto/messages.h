#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "kernel/base/bytes.h"
#include "kernel/base/stopwatch.h"

/// The protocol between the coordinator and its workers. A worker sends Hello and receives a Lease, which is
/// a batch of units to compute. Each LeaseResult also asks for the next lease. The coordinator ends with
/// Stop, and the worker replies with Goodbye.
namespace assay::proto {

struct UnitRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t end() const { return first + count; }
};

/// Consecutive units of one work stream of one job.
struct Batch {
  std::uint32_t job = 0;
  std::uint32_t strand = 0;
  UnitRange units;
};

// Messages from the coordinator.

/// All that a worker needs to know about a job. Workers never read the user's files.
struct Setup {
  std::string kind;
  Bytes description;
  std::uint32_t threads = 0;
};

struct Lease {
  std::uint64_t id = 0;
  Batch batch;
  Bytes payload;
  std::optional<Setup> setup;  ///< Sent until the worker has returned a result for this job.
  std::uint32_t strikes = 0;   ///< The failure count that these units will have if this lease is lost.
};

/// Tells the worker to cancel its work, send Goodbye and exit.
struct Stop {};

// Messages from a worker.

/// A worker's first message. It also asks for the first lease.
struct Hello {
  std::string version;
  std::uint32_t cores = 0;
};

struct Effort {
  std::uint32_t worker = 0;  ///< Filled in by the coordinator.
  std::uint32_t threads = 0;
  double work_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;  ///< The total for the worker's process so far.
  double received_at = 0;  ///< The campaign's wall time in seconds. Filled in by the coordinator.
};

/// The result of a lease. It also asks for the next lease.
struct Result {
  std::uint64_t lease = 0;
  Batch batch;
  Bytes payload;
  Effort effort;
};

/// The worker could not compute its lease.
struct Failure {
  std::string reason;
};

/// The reason why a campaign is asked to end early.
enum class Interruption : std::uint8_t {
  Stop,       ///< The user stopped it, and will decide when to resume it.
  Pause,      ///< Its Slurm allocation is ending, and it should resume in the next one.
  Terminate,  ///< The process is about to be killed.
};

/// Forwards a signal that the worker's process received.
struct Interrupt {
  Interruption reason;
};

/// A worker's last message.
struct Goodbye {};

/// A worker sends this when it has sent nothing for `heartbeat_interval`, or has a progress report. The
/// coordinator replies with an empty one.
struct Alive {
  Bytes news;  ///< For Job::receive_progress. It may be empty.
};
inline constexpr Seconds heartbeat{1};

using Message = std::variant<Lease, Stop, Hello, Result, Failure, Interrupt, Goodbye, Alive>;

Bytes encode(const Message& message);
Message decode(ByteView bytes);

}  // namespace assay::proto
