#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "kernel/base/bytes.h"
#include "kernel/base/stopwatch.h"

namespace assay::proto {

struct UnitRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  std::uint64_t end() const { return first + count; }
};

/// Consecutive units of one strand of one job.
struct Batch {
  std::uint32_t job = 0;
  std::uint32_t strand = 0;
  UnitRange units;
};

// From the coordinator.

/// Everything that a worker needs to know of a job, so that it needs none of the user's files.
struct Setup {
  std::string kind;
  Bytes description;
  std::uint32_t threads = 0;
};

struct Lease {
  std::uint64_t id = 0;
  Batch batch;
  Bytes payload;
  std::optional<Setup> setup;  ///< Until the worker has shown that it knows the job.
  std::uint32_t strikes = 0;   ///< How often these units will have been lost, if this lease is.
};

/// Drop everything, say goodbye and leave.
struct Stop {};

// From a worker.

/// Its first message, which asks for its first lease.
struct Hello {
  std::string version;
  std::uint32_t cores = 0;
};

struct Effort {
  std::uint32_t worker = 0;  ///< Filled in by the coordinator.
  std::uint32_t threads = 0;
  double work_seconds = 0;
  double compile_seconds = 0;
  double cpu_seconds = 0;  ///< Of the worker's whole process so far.
  double received_at = 0;  ///< In seconds of the campaign. Filled in by the coordinator.
};

/// Also asks for the next lease.
struct Result {
  std::uint64_t lease = 0;
  Batch batch;
  Bytes payload;
  Effort effort;
};

/// It could not fulfil its lease.
struct Failure {
  std::string reason;
};

/// Why a campaign is asked to end early.
enum class Interruption : std::uint8_t {
  Stop,       ///< By the user, who will say when it goes on.
  Pause,      ///< Its allocation is ending, and it should go on in the next.
  Terminate,  ///< It is about to be killed.
};

/// Passes on a signal.
struct Interrupt {
  Interruption reason;
};

/// Its last message.
struct Goodbye {};

/// From a worker that has said nothing for a `heartbeat`, and from the coordinator in reply.
struct Alive {
  Bytes news;  ///< Of its lease, for the job. It is sent as it comes.
};
inline constexpr Seconds heartbeat{1};

using Message = std::variant<Lease, Stop, Hello, Result, Failure, Interrupt, Goodbye, Alive>;

Bytes encode(const Message& message);
Message decode(ByteView bytes);

}  // namespace assay::proto
