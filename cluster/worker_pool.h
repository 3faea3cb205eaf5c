#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/startup.h"
#include "proto/local_link.h"

namespace assay::cluster {

/// The coordinator's transport to all workers. One worker is a thread of this process, so that the
/// coordinator's node also computes. Under an MPI launcher, each other rank is one more worker.
class WorkerPool final : public proto::Transport {
 public:
  /// `mpi` is null if there are no other ranks.
  explicit WorkerPool(std::unique_ptr<MpiTransport> mpi = nullptr);

  unsigned peer_count() const override { return mpi_ ? mpi_->peer_count() : 1; }
  void send(proto::PeerId to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds timeout) override;

  /// Stops the workers, and returns the ranks of those that did not reply within a few seconds.
  std::vector<proto::PeerId> stop_workers();
  /// Ends this process and the other ranks, even if they hang. Output buffers are not flushed.
  [[noreturn]] void exit_all_ranks(int status) const;

 private:
  std::unique_ptr<MpiTransport> mpi_;
  std::shared_ptr<proto::LocalLink> link_ = std::make_shared<proto::LocalLink>();
  bool has_unresponsive_worker_ = false;
};

/// The main function of every rank except 0. If the worker fails, this reports the error and aborts the MPI
/// job.
[[noreturn]] void serve_as_worker(MpiTransport& mpi, const ErrorReporter& report_error);

}  // namespace assay::cluster
