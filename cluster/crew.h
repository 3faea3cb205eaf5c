#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/mpi_world.h"
#include "proto/local_link.h"

namespace assay::cluster {

/// The coordinator's way to its workers: one on a thread of this process, so that its node does not idle,
/// and one on each other rank if there is a launcher. Without one, MPI is never started.
class Crew final : public proto::Transport {
 public:
  Crew();

  unsigned peer_count() const override { return world_ ? world_->peer_count() : 1; }
  void send(proto::Peer to, const proto::Message& message) override;
  std::optional<proto::Envelope> receive(Seconds patience) override;

  /// Stops the workers, and returns the ranks of those that did not answer in a few seconds.
  std::vector<proto::Peer> dismiss();
  /// Ends the process, and the other ranks even if they hang. Buffers are not flushed.
  [[noreturn]] void disband(int status) const;

 private:
  std::unique_ptr<MpiWorld> world_;
  std::shared_ptr<proto::LocalLink> link_ = std::make_shared<proto::LocalLink>();
  bool is_anyone_missing_ = false;
};

/// The whole life of a rank other than 0. If it fails, it tells `complain` and ends the job with that status.
[[noreturn]] void serve_as_worker(const std::function<void(const std::exception&)>& complain,
                                  int failure_status);

}  // namespace assay::cluster
