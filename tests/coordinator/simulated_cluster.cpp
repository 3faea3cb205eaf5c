#include "tests/coordinator/simulated_cluster.h"

#include <algorithm>
#include <cmath>

#include "kernel/support/version.h"

namespace assay::test {
namespace {

constexpr Seconds latency{0.001};
constexpr Seconds end_of_patience{36'000};

}  // namespace

SimulatedCluster::SimulatedCluster(coordinator::Campaign campaign, const Faults& faults, std::uint32_t seed)
    : faults_(faults), random_(seed), disk_{take_snapshot(campaign)} {}

coordinator::Campaign SimulatedCluster::run(unsigned most_workers) {
  while (!start(1 + static_cast<unsigned>(random_() % most_workers))) {
    // A crash of the machine loses what was not yet synced.
    if (!faults_.deadly_unit && happens(0.3))
      disk_.entries.resize(disk_.entries.size() - std::min<std::size_t>(disk_.entries.size(), random_() % 4));
  }
  return coordinator::restore_campaign(disk_);
}

bool SimulatedCluster::start(unsigned workers) {
  ++totals_.starts;
  events_.clear();
  has_crashed_ = false;
  workers_ = std::vector<Worker>(workers);
  for (proto::PeerId peer = 0; peer < workers; ++peer) {
    workers_[peer].per_unit = Seconds{0.002 * std::exp2(4 * uniform())};
    reply(peer, proto::Hello{std::string(program_version()), 1}, Seconds{uniform()});
    beat(peer);
  }

  coordinator::Campaign campaign = coordinator::restore_campaign(disk_);
  coordinator::LeaseManager coordinator(
      campaign, *this, [&](const proto::Message& entry) { disk_.entries.push_back(encode(entry)); }, 1);
  lease_manager_ = &coordinator;
  disk_ = {take_snapshot(campaign)};
  try {
    while (!coordinator.is_done() && !has_crashed_) {
      auto event = events_.extract(events_.begin());
      coordinator.advance_time(event.key() - std::exchange(totals_.time, event.key()));
      event.mapped()();
      if (happens(0.01)) disk_ = {take_snapshot(campaign, coordinator.outstanding_leases())};
      ensure(totals_.time < end_of_patience, "the campaign hangs");
    }
  } catch (const coordinator::WorkerError&) {
    if (faults_.deadly_unit) throw;
    // Faults at random can strike one unit often enough for it to be blamed. The user then resumes.
    ++totals_.false_alarms;
    campaign.state = coordinator::CampaignState::Failed;
    disk_ = {take_snapshot(campaign)};
    has_crashed_ = true;
  }
  lease_manager_ = nullptr;
  return !has_crashed_;
}

void SimulatedCluster::carry(Seconds after, const std::function<void()>& arrival) {
  for (int copies = happens(faults_.duplicate) ? 2 : 1; copies > 0; --copies) {
    events_.emplace(totals_.time + after + latency + Seconds{happens(faults_.delay) ? 30 * uniform() : 0},
                    arrival);
  }
}

void SimulatedCluster::send(proto::PeerId to, const proto::Message& message) {
  if (!std::holds_alternative<proto::Lease>(message)) return;
  carry({}, [this, to, bytes = encode(message)] { work(to, std::get<proto::Lease>(proto::decode(bytes))); });
}

void SimulatedCluster::reply(proto::PeerId from, const proto::Message& message, Seconds after) {
  carry(after, [this, from, bytes = encode(message)] {
    lease_manager_->handle_message({from, proto::decode(bytes)});
  });
}

void SimulatedCluster::beat(proto::PeerId peer) {
  if (workers_[peer].is_lost) return;
  reply(peer, proto::Heartbeat{}, {});
  events_.emplace(totals_.time + proto::heartbeat_interval, [this, peer] { beat(peer); });
}

void SimulatedCluster::work(proto::PeerId peer, const proto::Lease& lease) {
  Worker& worker = workers_[peer];
  const proto::UnitRange units = lease.batch.units;
  // Worker 0 is a thread of the coordinator, so it is never lost alone.
  worker.is_lost = worker.is_lost || (peer > 0 && happens(faults_.lost_worker));
  if (worker.is_lost) return;
  const Seconds duration = worker.per_unit * static_cast<double>(units.count);
  if ((faults_.deadly_unit >= units.first && faults_.deadly_unit < units.end()) || happens(faults_.crash)) {
    events_.emplace(totals_.time + duration * uniform(), [this] { has_crashed_ = true; });
    return;
  }
  proto::LeaseResult result = worker.executor.execute(lease, std::atomic<bool>{false});
  result.usage = {.threads = 1, .work_seconds = duration.count()};
  totals_.units_computed += units.count;
  worker.busy_until = std::max(worker.busy_until, totals_.time) + duration;
  reply(peer, result, worker.busy_until - totals_.time);
}

}  // namespace assay::test
