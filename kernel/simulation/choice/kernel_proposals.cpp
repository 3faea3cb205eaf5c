#include "kernel/simulation/choice/kernel_proposals.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <unordered_set>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/counted_rates.h"
#include "kernel/simulation/jit/transition_table.h"
#include "kernel/support/match.h"
#include "kernel/support/parallel/process_limits.h"
#include "kernel/support/parallel/thread_team.h"

// The constants here were fitted to the workloads of tests/benchmarks/, and are right within a factor of 3.

namespace assay::simulation {
namespace {

using jit::InstructionSet;

Seconds nanoseconds(double count) { return Seconds{1e-9 * count}; }
Seconds milliseconds(double count) { return Seconds{1e-3 * count}; }

/// How much slower vector code is than with AVX-512.
double slowdown(InstructionSet instructions) {
  if (instructions == InstructionSet::Avx512) return 1;
  return instructions == InstructionSet::Avx2 ? 2 : 5;
}

/// More lanes hide more latency, but spill more registers. They suit code that is short or mostly on 16-bit
/// ints.
unsigned width_for(InstructionSet instructions, bool has_few_doubles) {
  return (instructions == InstructionSet::Avx512 ? 16U : 8U) * (has_few_doubles ? 2 : 1);
}

/// Counts guards, branches and assignments.
double size_of(const ir::GuardedCommands& commands, ir::MoveId move) {
  double size = 0;
  match(
      commands[move],
      [&](const ir::Command& command) {
        size = 2;
        for (const ir::Branch& branch : command.branches)
          size += static_cast<double>(1 + branch.update.size());
      },
      [&](const auto& group) {
        for (const ir::MoveId part : group.parts) size += size_of(commands, part);
      });
  return size;
}

double size_of(const ir::GuardedCommands& commands) {
  double size = 0;
  for (const ir::MoveId option : commands.choices.parts) size += size_of(commands, option);
  return size;
}

Seconds time_to_compile_monitors(const ir::Program& program) {
  return milliseconds(20 + 2 * static_cast<double>(program.monitors.size()));
}

KernelProposal propose_dense_kernel(const ProposalRequest& request, const ir::GuardedCommands& commands) {
  const bool is_discrete = commands.time == ir::Time::Discrete;
  const bool has_int_weights = is_discrete || jit::CountedRates::find(request.program.model);
  const double size = size_of(commands);
  const auto options = static_cast<double>(commands.choices.parts.size());
  const auto nodes = static_cast<double>(request.program.model.expressions.size());
  // LLVM's compile time is quadratic in the size of a function.
  return {jit::DensePlan{}, width_for(request.instructions, has_int_weights || size < 400),
          time_to_compile_monitors(request.program) +
              milliseconds(0.05 * nodes + 0.25 * size + 5e-5 * size * size),
          slowdown(request.instructions) *
              nanoseconds((is_discrete ? 0.4 : 1.6) +
                          (has_int_weights ? 0.008 * size + 0.02 * options : 0.01 * size + 0.08 * options))};
}

KernelProposal propose_dense_kernel(const ProposalRequest& request, const ir::Script& /*script*/) {
  const ir::Model& model = request.program.model;
  const auto nodes = static_cast<double>(model.expressions.size());
  double reals = 0;
  for (std::uint32_t i = 0; i < model.expressions.size(); ++i)
    reals += model.expressions[ir::ExprId{i}].type == ir::Type::Real ? 1 : 0;
  return {jit::DensePlan{}, width_for(request.instructions, reals < nodes / 3),
          time_to_compile_monitors(request.program) + milliseconds(0.1 * nodes),
          slowdown(request.instructions) * nanoseconds(0.02 * nodes)};
}

KernelProposal propose_lockstep(const ProposalRequest& request, jit::LockstepPlan plan) {
  const auto cases = static_cast<double>(plan.cases.size());
  const auto is_command = [](const ir::Move& move) { return std::holds_alternative<ir::Command>(move); };
  double commands = 0;
  for (const jit::LockstepPlan::UniformCase& each : plan.cases)
    commands += static_cast<double>(std::ranges::count_if(each.commands.moves, is_command));
  const double size = cases + 0.5 * commands;
  return {std::move(plan), jit::max_width,
          time_to_compile_monitors(request.program) + milliseconds(size + 1e-3 * size * size),
          slowdown(request.instructions) * nanoseconds(0.1 + 0.05 * commands / cases)};
}

KernelProposal propose_sparse(const ProposalRequest& request, jit::SparsePlan plan) {
  const auto options = static_cast<double>(plan.affected.size());
  const ir::GuardedCommands& commands = request.program.model.commands();
  const double mean_size = size_of(commands) / options;
  const Seconds step_time =
      nanoseconds(5 + 3 * std::log2(options) + (1 + plan.mean_affected()) * (3 + 0.3 * mean_size));
  // The sum trees of all lanes should fit in the second-level cache.
  const unsigned width =
      std::bit_floor(static_cast<unsigned>(std::clamp<double>(16384 / options, 8, jit::max_width)));
  return {std::move(plan), width,
          time_to_compile_monitors(request.program) + milliseconds(20 + 0.05 * size_of(commands)), step_time};
}

/// Interprets some runs for about a millisecond. Returns the share of their later steps that lead to a state
/// which has not been seen before.
double rate_of_new_states(const ir::Program& program) {
  const auto steps =
      static_cast<std::uint32_t>(std::clamp(4e5 / operations_per_step(program.model), 64.0, 4096.0));
  const ir::Program without_bscc_checks = program.without_bscc_rules();
  Interpreter interpreter(without_bscc_checks, {.max_steps = steps / 4});
  std::unordered_set<std::size_t> seen;
  double visits = 0;
  double late_visits = 0;
  double late_new_states = 0;
  for (std::uint64_t run = 0; visits < steps; ++run) {
    interpreter.run({run}, std::vector(program.monitors.size(), true), [&](const VisitedState& visit) {
      const std::string_view bytes(reinterpret_cast<const char*>(visit.state.data()),
                                   visit.state.size_bytes());
      const bool is_new = seen.insert(std::hash<std::string_view>()(bytes)).second;
      if (2 * ++visits <= steps) return;
      ++late_visits;
      late_new_states += is_new ? 1 : 0;
    });
  }
  return late_new_states / late_visits;
}

KernelProposal propose_table(const ProposalRequest& request, jit::TablePlan plan) {
  constexpr double max_states = 100'000;
  const ir::Program& program = request.program;
  KernelProposal proposal{std::move(plan), jit::max_width, time_to_compile_monitors(program),
                          std::sqrt(slowdown(request.instructions)) *
                              nanoseconds(program.model.time() == ir::Time::Discrete ? 1.5 : 2.3)};
  if (rate_of_new_states(program) < 0.6) return proposal;
  double valuations = 1;
  for (const ir::Variable& variable : std::span(program.model.variables).first(program.state_size))
    valuations *=
        variable.type == ir::Type::Real ? ir::infinity : variable.range.high - variable.range.low + 1;
  proposal.is_long_shot = valuations > max_states;
  if (!proposal.is_long_shot)
    proposal.fill_time = valuations * nanoseconds(2000 + 4 * operations_per_step(program.model));
  proposal.compile_time += proposal.fill_time;
  return proposal;
}

bool has_memory_for_tables() {
  static const bool answer = available_memory() / available_cores() > 4 * jit::max_table_bytes;
  return answer;
}

}  // namespace

std::string KernelProposal::name() const {
  const std::string_view kind = match(
      method, [](const jit::DensePlan&) { return "dense"; },
      [](const jit::LocationChain&) { return "chain"; }, [](const jit::LockstepPlan&) { return "lockstep"; },
      [](const jit::TablePlan&) { return "table"; }, [](const jit::SparsePlan&) { return "sparse"; });
  return fmt::format("{} x{}", kind, width);
}

KernelProposal propose_dense_kernel(const ProposalRequest& request) {
  return std::visit([&](const auto& behaviour) { return propose_dense_kernel(request, behaviour); },
                    request.program.model.behaviour);
}

std::vector<KernelProposal> propose_analysed_kernels(const ProposalRequest& request, Seconds time) {
  const auto max_work = static_cast<std::size_t>(std::min(time / nanoseconds(1000), 1e8));
  const ir::Program& program = request.program;
  std::vector<KernelProposal> proposals;
  if (auto plan = request.starts == RunStarts::Plain ? jit::find_lockstep(program, max_work) : std::nullopt)
    proposals.push_back(propose_lockstep(request, std::move(*plan)));
  if (auto plan = jit::plan_table(program);
      plan && request.starts != RunStarts::Arbitrary && has_memory_for_tables())
    proposals.push_back(propose_table(request, std::move(*plan)));
  if (auto plan = jit::plan_sparse(program)) proposals.push_back(propose_sparse(request, std::move(*plan)));
  return proposals;
}

std::vector<KernelProposal> propose_profiled_kernels(const ProposalRequest& request) {
  KernelProposal proposal = propose_dense_kernel(request);
  auto chain =
      request.starts == RunStarts::Plain ? jit::plan_chain(request.program, proposal.width) : std::nullopt;
  if (!chain) return {};
  proposal.compile_time += milliseconds(0.15 * chain->code_size);
  proposal.step_time = slowdown(request.instructions) * nanoseconds(0.012 * chain->cost_per_step);
  proposal.method = std::move(*chain);
  return {proposal};
}

Seconds least_step_time_of_profiled_kernels(const ProposalRequest& request) {
  return slowdown(request.instructions) * nanoseconds(0.3);
}

double operations_per_step(const ir::Model& model) {
  const auto nodes = static_cast<double>(model.expressions.size());
  return match(
      model.behaviour, [&](const ir::GuardedCommands&) { return nodes; },
      [&](const ir::Script& script) {
        return std::max(nodes, ir::InterpreterCostModel(model, INT_MAX).cost_of(script.step).operations);
      });
}

}  // namespace assay::simulation
