// Drives the real coordinator, with its journal and result file, in real time. The workers are simulated:
// they make no runs, and answer each lease when a node of their speed would.
//
//   assay_scale FILE.h5 WORKERS SECONDS POINTS

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>
#include <thread>

#include "coordinator/run_campaign.h"
#include "kernel/smc/check_job.h"
#include "kernel/support/version.h"
#include "tests/support/checking.h"

namespace assay::test {
namespace {

constexpr Seconds first_compile{0.1}, later_compile{0.005};
constexpr double chance = 0.3;

/// Nodes of 16 cores, of which the fastest are four times as fast as the slowest.
class SimulatedCrew final : public proto::Transport {
 public:
  SimulatedCrew(unsigned workers, std::uint64_t seed) : random_(seed), workers_(workers) {
    for (proto::PeerId peer = 0; peer < workers; ++peer) {
      workers_[peer].runs_per_second = 1e6 * std::exp2(2 * uniform());
      const Seconds launch{uniform()};
      reply(peer, launch, proto::Hello{std::string(program_version()), cores});
      beats_.emplace(launch + proto::heartbeat_interval, peer);
    }
  }

  double runs_per_second() const {
    double sum = 0;
    for (const Worker& worker : workers_) sum += worker.runs_per_second;
    return sum;
  }
  Seconds elapsed() const { return clock_.elapsed(); }
  std::uint64_t messages() const { return messages_; }

  unsigned peer_count() const override { return static_cast<unsigned>(workers_.size()); }

  void send(proto::PeerId to, const proto::Message& message) override {
    ++messages_;
    const proto::Message arrived = proto::decode(encode(message));
    if (const auto* lease = std::get_if<proto::Lease>(&arrived)) work(to, *lease);
  }

  std::optional<proto::Envelope> receive(Seconds patience) override {
    const Seconds now = elapsed();
    while (beats_.begin()->first <= now) {
      auto beat = beats_.extract(beats_.begin());
      reply(beat.mapped(), beat.key(), proto::Heartbeat{});
      beat.key() += proto::heartbeat_interval;
      beats_.insert(std::move(beat));
    }
    if (arrivals_.empty() || arrivals_.begin()->first > now) {
      std::this_thread::sleep_for(std::min(patience, Seconds{1e-3}));
      return std::nullopt;
    }
    ++messages_;
    const auto [from, bytes] = std::move(arrivals_.extract(arrivals_.begin()).mapped());
    return proto::Envelope{from, proto::decode(bytes)};
  }

 private:
  static constexpr unsigned cores = 16;

  struct Worker {
    double runs_per_second = 0;
    std::optional<WorkStreamId> stream_id;
  };

  double uniform() { return std::uniform_real_distribution()(random_); }
  /// From 50 µs to 5 ms.
  Seconds latency() { return Seconds{5e-5 * std::pow(100, uniform())}; }

  void reply(proto::PeerId from, Seconds sent_at, const proto::Message& message) {
    arrivals_.emplace(sent_at + latency(), std::pair(from, encode(message)));
  }

  void work(proto::PeerId peer, const proto::Lease& lease) {
    Worker& worker = workers_[peer];
    Seconds compiling = worker.stream_id ? later_compile : first_compile;
    if (std::exchange(worker.stream_id, lease.batch.stream) == lease.batch.stream) compiling = {};
    const Seconds working{static_cast<double>(lease.batch.units.count) / worker.runs_per_second *
                          (0.9 + 0.2 * uniform())};
    smc::BatchResult yield;
    for (std::uint64_t first = lease.batch.units.first;
         const std::uint64_t cut : smc::decode_check_batch(lease.payload).segment_ends) {
      stats::OutcomeCounts& counts = yield.segments.emplace_back().statistics.counts;
      counts.runs = cut - std::exchange(first, cut);
      counts.successes = static_cast<std::uint64_t>(chance * static_cast<double>(counts.runs) + uniform());
    }
    reply(peer, elapsed() + latency() + compiling + working,
          proto::LeaseResult{
              lease.id,
              lease.batch,
              smc::encode(std::vector{yield}),
              {.threads = cores, .work_seconds = working.count(), .compile_seconds = compiling.count()}});
  }

  std::mt19937_64 random_;
  std::vector<Worker> workers_;
  std::multimap<Seconds, std::pair<proto::PeerId, Bytes>> arrivals_;
  std::multimap<Seconds, proto::PeerId> beats_;
  std::uint64_t messages_ = 0;
  Stopwatch clock_;
};

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

/// A worker counts as busy only while it makes runs that are in the result.
void measure(const std::string& file, unsigned workers, double seconds, unsigned points) {
  SimulatedCrew crew(workers, 1);
  smc::CheckRequest request = request_for(
      fmt::format("dtmc const N; module m s : [0..N+1]; [] s=0 -> {0} : (s'=1) + 1-{0} : (s'=2); endmodule",
                  chance),
      "P=? [ F s=1 ]", fmt::format("N=1:{}", points));
  request.goal = {{.runs = static_cast<std::uint64_t>(crew.runs_per_second() * seconds / points)}};
  coordinator::Campaign campaign;
  campaign.jobs.push_back({"", std::make_unique<smc::CheckJob>(request)});
  storage::CampaignStore store(file);
  run_campaign(campaign, crew, &store, {0, [] { return std::nullopt; }, [] {}, [](const std::string&) {}});

  const double wall = crew.elapsed().count();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("| {} | {} | {:.0f} s | {:.1f}% | {:.0f} | {:.2f} | {} MB |\n", workers, points, wall,
             100 * static_cast<double>(campaign.progress().done) / (crew.runs_per_second() * wall),
             static_cast<double>(crew.messages()) / wall,
             (seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime)) / wall, usage.ru_maxrss / 1024);
}

}  // namespace
}  // namespace assay::test

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  assay::test::measure(arguments.at(0), static_cast<unsigned>(std::stoul(arguments.at(1))),
                       std::stod(arguments.at(2)), static_cast<unsigned>(std::stoul(arguments.at(3))));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
