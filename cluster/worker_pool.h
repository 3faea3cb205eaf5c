#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/mpi_transport.h"
#include "proto/local_link.h"

namespace assay::cluster {

/// The coordinator's transport to all workers. One worker is a thread of this process, so that the
/// coordinator's node also computes. Under an MPI launcher, each other rank is one more worker. Without a
/// launcher, MPI is never initialized.
class WorkerPool final : public proto::Transport {
 public:
  WorkerPool();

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

/// The main function of every rank except 0. If the worker fails, this calls `report_error` and aborts the
/// MPI job with `failure_status`.
[[noreturn]] void serve_as_worker(const std::function<void(const std::exception&)>& report_error,
                                  int failure_status);

}  // namespace assay::cluster
