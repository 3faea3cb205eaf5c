#include "kernel/simulation/jit/codegen_strategy.h"

#include <algorithm>

#include "kernel/simulation/bytecode_simulator.h"

namespace assay::jit {
namespace {

/// Estimates the fraction of time for which lanes are busy if none is refilled until all have finished.
class OccupancyEstimator final : simulation::RunFeed {
 public:
  OccupancyEstimator(const ir::Program& program, unsigned width) : width_(width) {
    const ir::Program without_bscc_checks = program.without_bscc_rules();
    simulation::make_scalar_simulator(without_bscc_checks, {.max_steps = max_run_length})
        ->simulate(*this, std::vector(program.monitors.size(), true));
  }

  double occupancy() const { return steps_ / (longest_ * width_); }

 private:
  static constexpr std::uint32_t max_run_length = 2048;

  std::optional<std::uint64_t> next() override {
    return begun_ < width_ ? std::optional(begun_++) : std::nullopt;
  }
  void record(std::uint64_t, std::span<const simulation::RunOutcome> outcomes) override {
    const double steps = 1.0 + std::ranges::max(outcomes, {}, &simulation::RunOutcome::steps).steps;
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
bool prefers_lockstep(const LockstepPlan& lockstep, const LocationChain& chain, const ir::Program& program,
                      unsigned width) {
  const auto is_lane_uniform = [&](const ControlWord::Field& field) {
    return std::ranges::binary_search(lockstep.variables, field.variable);
  };
  if (lockstep.cases.empty() || !std::ranges::all_of(chain.control.fields, is_lane_uniform)) return false;
  const std::size_t max_options =
      std::ranges::max(lockstep.cases, {}, &LockstepPlan::UniformCase::options).options;
  const bool rules_out_much = 2 * max_options <= program.model.commands().choices.parts.size();
  return OccupancyEstimator(program, width).occupancy() > (rules_out_much ? 0.5 : 0.9);
}

}  // namespace

CodegenStrategy plan_strategy(const ir::Program& program, unsigned width) {
  const LocationChain chain = plan_chain(program, width);
  const LockstepPlan lockstep = find_lockstep(program);
  if (prefers_lockstep(lockstep, chain, program, width))
    return {.is_for_plain_runs = true, .lockstep = lockstep};
  return {.is_for_plain_runs = true, .chain = chain};
}

}  // namespace assay::jit
