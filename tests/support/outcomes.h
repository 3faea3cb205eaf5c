#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "kernel/simulation/simulator.h"

/// Collects the outcomes of a simulator's runs.
namespace assay::test {

/// The outcomes, indexed by run and then by monitor.
using Outcomes = std::map<std::uint64_t, std::vector<simulation::RunOutcome>>;

/// Simulates `runs` runs, starting with run 0. If they are plain and their number is even, the simulator may
/// claim them in bulk, so tests can cover both kinds of feed.
inline Outcomes simulate(simulation::Simulator& engine, const std::vector<bool>& watched, std::uint64_t runs,
                         ir::StateView origin = {}) {
  struct Recorder final : simulation::BulkRunFeed {
    std::optional<std::uint64_t> next() override {
      return begun < wanted ? std::optional(begun++) : std::nullopt;
    }
    simulation::RunStart start_of(std::uint64_t run) override {
      return {.stream = run, .resume_state = from};
    }
    void record(std::uint64_t run, std::span<const simulation::RunOutcome> seen) override {
      outcomes[run].assign(seen.begin(), seen.end());
    }
    bool is_cancelled() const override { return false; }

    bool is_plain() const override { return from.empty() && wanted % 2 == 0; }
    RunRange claim() override {
      const std::uint64_t end = std::min(wanted, begun + 1 + begun % 23);
      return {std::exchange(begun, end), end};
    }
    void record_all(std::span<const std::uint64_t> ended,
                    std::span<const simulation::RunOutcome> seen) override {
      for (std::size_t i = 0; i < ended.size(); ++i)
        record(ended[i], seen.subspan(i * seen.size() / ended.size(), seen.size() / ended.size()));
    }

    std::uint64_t wanted = 0, begun = 0;
    ir::StateView from;
    Outcomes outcomes;
  };
  Recorder recorder;
  recorder.wanted = runs;
  recorder.from = origin;
  engine.simulate(recorder, watched);
  return recorder.outcomes;
}

}  // namespace assay::test
