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
class MpiWorld final : public proto::Transport {
 public:
  MpiWorld();
  ~MpiWorld() override;

  unsigned rank() const { return rank_; }
  unsigned peer_count() const override { return size_; }
  void send(proto::Peer to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds patience) override;

  // Both functions end the process, even if MPI hangs.

  /// Calls MPI_Finalize, which the other ranks must also call.
  [[noreturn]] static void leave(int status);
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
class Naps {
 public:
  explicit Naps(Seconds patience) : patience_(patience) {}

  /// Returns the next delay, or nullopt once the timeout has passed.
  std::optional<Seconds> next() const {
    const Seconds waited = waiting_.elapsed();
    if (waited >= patience_) return std::nullopt;
    return std::clamp(waited / 2, Seconds{50e-6}, Seconds{1e-3});
  }

 private:
  Seconds patience_;
  Stopwatch waiting_;
};

}  // namespace assay::cluster
