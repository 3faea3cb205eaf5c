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

  /// Every rank must call this once, before any other message. Rank 0 gets the texts of all ranks, with
  /// nullopt for those that have not come in time. The other ranks get nothing.
  std::vector<std::optional<std::string>> gather(const std::string& text, Seconds timeout);

  /// Calls MPI_Finalize, which the other ranks must also call.
  static void finalize();

  // Both functions end the process, even if MPI hangs.

  [[noreturn]] static void finalize_and_exit(int status);
  /// Calls MPI_Abort, which ends all ranks.
  [[noreturn]] static void abort(int status);

 private:
  struct Transfers;

  void send_bytes(proto::PeerId to, Bytes bytes, int tag);
  std::optional<std::pair<proto::PeerId, Bytes>> receive_bytes(int tag, Seconds timeout);
  std::optional<std::pair<proto::PeerId, Bytes>> poll(int tag);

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
