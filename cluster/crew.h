#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/mpi_world.h"
#include "proto/local_link.h"

namespace assay::cluster {

/// The coordinator's transport to all workers. One worker is a thread of this process, so that the
/// coordinator's node also computes. Under an MPI launcher, each other rank is one more worker. Without a
/// launcher, MPI is never initialized.
class Crew final : public proto::Transport {
 public:
  Crew();

  unsigned peer_count() const override { return world_ ? world_->peer_count() : 1; }
  void send(proto::Peer to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds patience) override;

  /// Stops the workers, and returns the ranks of those that did not reply within a few seconds.
  std::vector<proto::Peer> dismiss();
  /// Ends this process and the other ranks, even if they hang. Output buffers are not flushed.
  [[noreturn]] void disband(int status) const;

 private:
  std::unique_ptr<MpiWorld> world_;
  std::shared_ptr<proto::LocalLink> link_ = std::make_shared<proto::LocalLink>();
  bool is_anyone_missing_ = false;
};

/// The main function of every rank except 0. If the worker fails, this calls `report_error` and aborts the
/// MPI job with `failure_status`.
[[noreturn]] void serve_as_worker(const std::function<void(const std::exception&)>& complain,
                                  int failure_status);

}  // namespace assay::cluster
