#include "kernel/jit/tactics.h"

#include <algorithm>

#include "kernel/sim/sparse_engine.h"

namespace assay::jit {
namespace {

/// Estimates the fraction of time for which lanes are busy if none is refilled until all have finished.
class Cohort final : sim::RunFeed {
 public:
  Cohort(const ir::Program& program, unsigned width) : width_(width) {
    const ir::Program unwatched = program.without_traps();
    sim::make_scalar_engine(unwatched, {.max_steps = longest_run})
        ->simulate(*this, std::vector(program.monitors.size(), true));
  }

  double occupancy() const { return steps_ / (longest_ * width_); }

 private:
  static constexpr std::uint32_t longest_run = 2048;

  std::optional<std::uint64_t> next() override {
    return begun_ < width_ ? std::optional(begun_++) : std::nullopt;
  }
  void record(std::uint64_t, std::span<const sim::Outcome> outcomes) override {
    const double steps = 1.0 + std::ranges::max(outcomes, {}, &sim::Outcome::steps).steps;
    steps_ += steps;
    longest_ = std::max(longest_, steps);
  }
  bool is_cancelled() const override { return false; }

  unsigned width_;
  std::uint64_t begun_ = 0;
  double steps_ = 0, longest_ = 0;
};

/// Lockstep wins if it covers all control variables of the chain, and if the commands that it skips outweigh
/// the time that lanes lose in waiting for each other.
bool beats(const Lockstep& lockstep, const Chain& chain, const ir::Program& program, unsigned width) {
  const auto is_common = [&](const ControlWord::Field& field) {
    return std::ranges::binary_search(lockstep.variables, field.variable);
  };
  if (lockstep.stages.empty() || !std::ranges::all_of(chain.control.fields, is_common)) return false;
  const std::size_t most_options = std::ranges::max(lockstep.stages, {}, &Lockstep::Stage::options).options;
  const bool rules_out_much = 2 * most_options <= program.model.options.parts.size();
  return Cohort(program, width).occupancy() > (rules_out_much ? 0.5 : 0.9);
}

}  // namespace

Tactics plan_tactics(const ir::Program& program, unsigned width) {
  const Chain chain = plan_chain(program, width);
  const Lockstep lockstep = find_lockstep(program);
  if (beats(lockstep, chain, program, width)) return {.is_for_plain_runs = true, .lockstep = lockstep};
  return {.is_for_plain_runs = true, .chain = chain};
}

}  // namespace assay::jit
