#pragma once

#include <algorithm>
#include <memory>

#include "proto/transport.h"

namespace assay::cluster {

/// The ranks of an MPI job, as peers. One per process, for the main thread.
///
/// It uses nothing that can block: a send to a stopped rank never completes, and MPI's own waiting burns
/// a core. Nor does it try to outlive a dead rank; recovery is by resuming.
class MpiWorld final : public proto::Transport {
 public:
  MpiWorld();
  ~MpiWorld() override;

  unsigned rank() const { return rank_; }
  unsigned peer_count() const override { return size_; }
  void send(proto::Peer to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds patience) override;

  // Both end the process, even if MPI hangs.

  /// Leaves together with the other ranks.
  [[noreturn]] static void leave(int status);
  /// Ends them all.
  [[noreturn]] static void abort(int status);

 private:
  struct Transfers;

  std::optional<proto::Envelope> poll();

  unsigned rank_ = 0;
  unsigned size_ = 0;
  std::unique_ptr<Transfers> transfers_;
};

/// Sleeps that are short while an answer is likely to be near, and then cost 1% of a core.
class Naps {
 public:
  explicit Naps(Seconds patience) : patience_(patience) {}

  /// Nothing once the patience is spent.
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
