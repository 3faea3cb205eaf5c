#pragma once

#include <map>

#include "kernel/sim/run.h"

namespace assay::test {

/// By run, and then by monitor.
using Outcomes = std::map<std::uint64_t, std::vector<sim::Outcome>>;

/// Has the engine make so many runs, from run 0.
inline Outcomes simulate(sim::Engine& engine, const std::vector<bool>& watched, std::uint64_t runs) {
  struct Recorder final : sim::RunFeed {
    std::optional<std::uint64_t> next() override {
      return begun < wanted ? std::optional(begun++) : std::nullopt;
    }
    void record(std::uint64_t run, std::span<const sim::Outcome> seen) override {
      outcomes[run].assign(seen.begin(), seen.end());
    }
    bool is_cancelled() const override { return false; }

    std::uint64_t wanted = 0, begun = 0;
    Outcomes outcomes;
  };
  Recorder recorder;
  recorder.wanted = runs;
  engine.simulate(recorder, watched);
  return recorder.outcomes;
}

}  // namespace assay::test
