#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernel/support/bytes.h"
#include "kernel/support/parallel/checkpoint_store.h"
#include "kernel/support/stopwatch.h"

/// The protocol between the coordinator and its workers. A worker sends Hello and receives a Lease, which is
/// a batch of units to compute. Each LeaseResult also asks for the next lease. The coordinator ends with
/// Stop, and the worker replies with Goodbye.
namespace assay::proto {

/// The coordinator numbers its workers from 0, by their MPI ranks.
using PeerId = unsigned;

struct UnitRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t end() const { return first + count; }
};

/// Consecutive units of one work stream of one job.
struct WorkBatch {
  std::uint32_t job = 0;
  std::uint32_t stream = 0;
  UnitRange units;
};

// Messages from the coordinator.

/// All that a worker needs to know about a job. Workers never read the user's files.
struct JobSetup {
  std::string kind;
  Bytes description;
  std::uint32_t threads = 0;
  bool has_other_workers = false;
};

struct Lease {
  std::uint64_t id = 0;
  WorkBatch batch;
  Bytes payload;
  std::optional<JobSetup> setup;  ///< Sent until the worker has returned a result for this job.
  /// How many times in a row these units will have lost their worker, if this lease is lost too.
  std::uint32_t failure_count = 0;
  /// The workers that compute this lease together. It is empty if one worker computes it alone.
  std::vector<PeerId> group;
  std::uint32_t member = 0;  ///< The receiver's index in the group.
};

/// Tells the worker to give up a lease. It still replies with a LeaseResult, whose payload is meaningless.
struct Cancel {
  std::uint64_t lease = 0;
};

/// Sent once the campaign has a result file.
struct CheckpointLocation {
  std::string folder;
};

/// Tells the worker to cancel its work, send Goodbye and exit.
struct Stop {};

// Messages from a worker.

/// A worker's first message. It also asks for the first lease.
struct Hello {
  std::string version;
  std::uint32_t cores = 0;
};

/// The simulator that made the runs of a lease. It changes no result.
struct SimulatorUse {
  std::string name;  ///< Empty if the lease had no runs.
  bool was_compilation_denied = false;
};

/// The threads and the time that a worker used for one lease.
struct ResourceUsage {
  std::uint32_t worker = 0;  ///< Filled in by the coordinator.
  std::uint32_t threads = 0;
  double work_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;  ///< The total for the worker's process so far.
  double received_at = 0;  ///< The campaign's wall time in seconds. Filled in by the coordinator.
  SimulatorUse simulator;
};

/// The result of a lease. It also asks for the next lease.
struct LeaseResult {
  std::uint64_t lease = 0;
  WorkBatch batch;
  Bytes payload;
  ResourceUsage usage;
};

/// Asks for more workers, because the sender's lease would finish sooner in a larger group.
struct WorkerRequest {};

/// The worker cannot write checkpoints, and goes on without them.
struct CheckpointFailure {
  std::string reason;
};

/// The worker could not compute its lease.
struct LeaseFailure {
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
/// coordinator replies with an empty Heartbeat.
struct Heartbeat {
  Bytes progress_report;  ///< For Job::receive_progress. It may be empty.
};
inline constexpr Seconds heartbeat_interval{1};

/// Any message of the protocol. A worker sends KeptWork after each checkpoint, to report its progress.
using Message = std::variant<Lease, Stop, Hello, LeaseResult, LeaseFailure, Interrupt, Goodbye, Heartbeat,
                             Cancel, CheckpointLocation, WorkerRequest, KeptWork, CheckpointFailure>;

Bytes encode(const Message& message);
Message decode(ByteView bytes);

}  // namespace assay::proto
