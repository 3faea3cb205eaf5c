#include "cluster/worker_pool.h"

#include <fmt/format.h>

#include <cstdlib>
#include <set>
#include <thread>

#include "cluster/launcher.h"
#include "cluster/mpi_communicator.h"
#include "cluster/signals.h"
#include "worker/worker.h"

namespace assay::cluster {
namespace {

constexpr proto::PeerId local_worker = 0;
constexpr Seconds goodbye_timeout{3};
/// This is long enough for the coordinator to read a large campaign from a slow disk.
constexpr Seconds coordinator_timeout{120};

}  // namespace

WorkerPool::WorkerPool(std::unique_ptr<MpiTransport> mpi) : mpi_(std::move(mpi)) {
  // The thread is detached, because compiling cannot be interrupted and the process should not wait for it.
  std::thread([link = link_] {
    worker::Worker(link->worker_end(), {.ranks_on_node = ranks_on_node(), .connect_group = connect_group})
        .serve();
  }).detach();
}

void WorkerPool::send(proto::PeerId to, const proto::Message& message) {
  (to == local_worker ? link_->coordinator_end() : *mpi_).send(to, message);
}

std::optional<proto::Envelope> WorkerPool::receive(Seconds timeout) {
  proto::Transport& local = link_->coordinator_end();
  if (peer_count() == 1) return local.receive(timeout);
  if (auto envelope = local.receive({})) return envelope;
  for (const Backoff backoff(timeout);;) {
    if (auto envelope = mpi_->receive({})) return envelope;
    const std::optional<Seconds> delay = backoff.next();
    if (!delay) return std::nullopt;
    if (auto envelope = local.receive(*delay)) return envelope;
  }
}

std::vector<proto::PeerId> WorkerPool::stop_workers() {
  has_unresponsive_worker_ = true;
  std::set<proto::PeerId> missing;
  for (proto::PeerId peer = 0; peer < peer_count(); ++peer) {
    send(peer, proto::Stop{});
    missing.insert(peer);
  }
  for (const Stopwatch waiting; !missing.empty() && waiting.elapsed() < goodbye_timeout;) {
    const std::optional<proto::Envelope> envelope = receive(Seconds{0.1});
    if (envelope && std::holds_alternative<proto::Goodbye>(envelope->message)) missing.erase(envelope->from);
  }
  has_unresponsive_worker_ = !missing.empty();
  return {missing.begin(), missing.end()};
}

void WorkerPool::exit_all_ranks(int status) const {
  if (!mpi_) std::_Exit(status);
  if (has_unresponsive_worker_) MpiTransport::abort(status);
  MpiTransport::finalize_and_exit(status);
}

void serve_as_worker(MpiTransport& mpi, const ErrorReporter& report_error) {
  worker::Worker worker(mpi, {coordinator_timeout, caught_signal, ranks_on_node(), connect_group});
  try {
    worker.serve();
  } catch (const std::exception& error) {
    MpiTransport::abort(report_error(MachineError(fmt::format("rank {}: {}", mpi.rank(), error.what()))));
  }
  MpiTransport::finalize_and_exit(0);
}

}  // namespace assay::cluster
