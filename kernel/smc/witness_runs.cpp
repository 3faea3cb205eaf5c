#include "kernel/smc/witness_runs.h"

#include <algorithm>

namespace assay::smc {
namespace {

/// A longer run is cut off, because a chart of a run makes the interpreter repeat it three times.
constexpr std::uint32_t max_witness_length = 100'000;
constexpr Seconds replay_time_limit{0.15};

std::optional<WitnessRun> witness_of(const CheckJob& job, std::size_t query) {
  using enum WitnessRun::Kind;
  const QueryState& query_state = job.query_states()[query];
  const frontends::Property& property = job.query_set().property(query);
  if (job.is_outdated(query)) return std::nullopt;
  // A replication of splitting is a tree of runs.
  if (!query_state.error.empty() || query_state.plan.quantity.sampling == stats::SamplingMethod::Splitting)
    return std::nullopt;
  if (const auto run = query_state.tally.first_faulted_run()) return WitnessRun{Fault, query, *run};
  if (property.is_reward || property.is_long_run) return std::nullopt;
  const bool wants_violation = property.should_hold || query_state.plan.quantity.is_complement;
  const auto run = query_state.tally.first_run(wants_violation ? simulation::RunVerdict::Violated
                                                               : simulation::RunVerdict::Satisfied);
  if (!run) return std::nullopt;
  return WitnessRun{wants_violation ? Violation : Example, query, *run};
}

}  // namespace

std::vector<WitnessRun> select_witness_runs(const CheckJob& job) {
  const std::size_t properties = job.query_set().properties().size();
  std::vector<WitnessRun> all;
  for (std::size_t property = 0; property < properties; ++property) {
    std::optional<WitnessRun> best;
    for (std::size_t query = property; query < job.query_states().size(); query += properties) {
      const std::optional<WitnessRun> next = witness_of(job, query);
      if (next && (!best || next->kind <= best->kind)) best = next;
    }
    const auto is_same_fault = [&](const WitnessRun& other) {
      return other.kind == WitnessRun::Kind::Fault && other.kind == best->kind && other.run == best->run;
    };
    if (best && std::ranges::none_of(all, is_same_fault)) all.push_back(*best);
  }
  std::ranges::sort(all, {}, [](const WitnessRun& each) { return std::pair(each.kind, each.query); });
  return all;
}

RunReplay replay_witness_run(const CheckJob& job, const WitnessRun& witness) {
  simulation::RunRules rules = job.request().rules;
  rules.max_steps = std::min(rules.max_steps, max_witness_length);
  return {job.query_set(),
          {&witness.query, 1},
          rules,
          witness.run,
          job.query_set().horizon(witness.query),
          {},
          job.query_states()[witness.query].tuning};
}

std::optional<Diagnostic> replay_first_fault(const CheckJob& job, std::size_t query,
                                             const Stopwatch& replaying) {
  if (job.is_outdated(query)) return std::nullopt;
  const QueryState& state = job.query_states()[query];
  const simulation::RunRules& rules = job.request().rules;
  for (std::uint64_t steps = job.is_answered() ? rules.max_steps : 1024;; steps *= 2) {
    const simulation::RunRules shorter{
        rules.seed, static_cast<std::uint32_t>(std::min<std::uint64_t>(steps, rules.max_steps))};
    std::optional<Diagnostic> fault =
        RunReplay(job.query_set(), {&query, 1}, shorter, state.tally.first_fault, {}, {}, state.tuning)
            .fault();
    ensure(fault || steps < rules.max_steps, "a worker met a fault that its run does not have");
    if (fault || replaying.elapsed() > replay_time_limit) return fault;
  }
}

}  // namespace assay::smc
