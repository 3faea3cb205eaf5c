#include "cluster/crew.h"

#include <fmt/format.h>

#include <cstdlib>
#include <set>
#include <thread>

#include "cluster/launcher.h"
#include "cluster/signals.h"
#include "worker/worker.h"

namespace assay::cluster {
namespace {

constexpr proto::Peer own_worker = 0;
constexpr Seconds time_to_say_goodbye{3};
/// This is long enough for the coordinator to read a large campaign from a slow disk.
constexpr Seconds patience_with_coordinator{120};

}  // namespace

Crew::Crew() {
  if (launched_rank()) world_ = std::make_unique<MpiWorld>();
  // The thread is detached, because compiling cannot be interrupted and the process should not wait for it.
  std::thread([link = link_] {
    worker::Worker(link->worker_end(), {.ranks_on_node = ranks_on_node()}).serve();
  }).detach();
}

void Crew::send(proto::Peer to, const proto::Message& message) {
  (to == own_worker ? link_->coordinator_end() : *world_).send(to, message);
}

std::optional<proto::Envelope> Crew::receive(Seconds patience) {
  proto::Transport& local = link_->coordinator_end();
  if (peer_count() == 1) return local.receive(patience);
  if (auto envelope = local.receive({})) return envelope;
  for (const Naps naps(patience);;) {
    if (auto envelope = world_->receive({})) return envelope;
    const std::optional<Seconds> nap = naps.next();
    if (!nap) return std::nullopt;
    if (auto envelope = local.receive(*nap)) return envelope;
  }
}

std::vector<proto::Peer> Crew::dismiss() {
  is_anyone_missing_ = true;
  std::set<proto::Peer> missing;
  for (proto::Peer peer = 0; peer < peer_count(); ++peer) {
    send(peer, proto::Stop{});
    missing.insert(peer);
  }
  for (const Stopwatch waiting; !missing.empty() && waiting.elapsed() < time_to_say_goodbye;) {
    const std::optional<proto::Envelope> envelope = receive(Seconds{0.1});
    if (envelope && std::holds_alternative<proto::Goodbye>(envelope->message)) missing.erase(envelope->from);
  }
  is_anyone_missing_ = !missing.empty();
  return {missing.begin(), missing.end()};
}

void Crew::disband(int status) const {
  if (!world_) std::_Exit(status);
  if (is_anyone_missing_) MpiWorld::abort(status);
  MpiWorld::leave(status);
}

void serve_as_worker(const std::function<void(const std::exception&)>& complain, int failure_status) {
  MpiWorld world;
  worker::Worker worker(world, {patience_with_coordinator, caught_signal, ranks_on_node()});
  try {
    worker.serve();
  } catch (const std::exception& error) {
    complain(MachineError(fmt::format("rank {}: {}", world.rank(), error.what())));
    MpiWorld::abort(failure_status);
  }
  MpiWorld::leave(0);
}

}  // namespace assay::cluster
