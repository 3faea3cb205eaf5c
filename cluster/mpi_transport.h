#pragma once

#include <algorithm>
#include <memory>

#include "proto/transport.h"

namespace assay::cluster {

/// The transport between the ranks of an MPI job. A process has at most one, and only the main thread uses
/// it.
///
/// It uses only non-blocking calls, because a send to a stopped rank never completes and MPI's blocking calls
/// busy-wait. It does not try to survive a dead rank: the campaign recovers by resuming from its journal.
class MpiTransport final : public proto::Transport {
 public:
  MpiTransport();
  ~MpiTransport() override;

  unsigned rank() const { return rank_; }
  unsigned peer_count() const override { return size_; }
  void send(proto::PeerId to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds timeout) override;

  // Both functions end the process, even if MPI hangs.

  /// Calls MPI_Finalize, which the other ranks must also call.
  [[noreturn]] static void finalize_and_exit(int status);
  /// Calls MPI_Abort, which ends all ranks.
  [[noreturn]] static void abort(int status);

 private:
  struct Transfers;

  std::optional<proto::Envelope> poll();

  unsigned rank_ = 0;
  unsigned size_ = 0;
  std::unique_ptr<Transfers> transfers_;
};

/// Exponential backoff for polling. The delays are short at first, when a reply is likely. They grow to 1 ms,
/// at which polling costs about 1% of a core.
class Backoff {
 public:
  explicit Backoff(Seconds timeout) : timeout_(timeout) {}

  /// Returns the next delay, or nullopt once the timeout has passed.
  std::optional<Seconds> next() const {
    const Seconds waited = waiting_.elapsed();
    if (waited >= timeout_) return std::nullopt;
    return std::clamp(waited / 2, Seconds{50e-6}, Seconds{1e-3});
  }

 private:
  Seconds timeout_;
  Stopwatch waiting_;
};

}  // namespace assay::cluster
