#include "kernel/tesl/monitor.h"

#include <cstdio>

#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {
namespace {

/// Stores the observations in a temporary file. If writing fails, a violation is still found, but its
/// explanation is not minimized.
class ObservationLog {
 public:
  void add(const InstantScenario& instant) {
    bytes_.clear();
    VarintWriter writer(bytes_);
    serialize(writer, instant);
    const std::size_t size = bytes_.size();
    if (file_ && (std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
                  std::fwrite(bytes_.data(), 1, size, file_.get()) != size))
      file_.reset();
  }

  bool is_complete() const { return file_ && std::fflush(file_.get()) == 0 && std::ferror(file_.get()) == 0; }

  void replay(const std::function<bool(const InstantRules&)>& visit) {
    if (!file_ || std::fseek(file_.get(), 0, SEEK_SET) != 0) return;
    InstantRules rules{.is_from_trace = true};
    for (std::size_t size = 0; std::fread(&size, sizeof size, 1, file_.get()) == 1; ++rules.instant) {
      bytes_.resize(size);
      if (std::fread(bytes_.data(), 1, size, file_.get()) != size) return;
      VarintReader reader(bytes_);
      rules.scenario = deserialize<InstantScenario>(reader);
      if (!visit(rules)) return;
    }
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
  std::string bytes_;
};

TeslUnsatCore explain_violation(const TeslScript& script, const ConstraintSet& full_set,
                                ObservationLog& observation_log, std::uint64_t instant) {
  BudgetedReplayer replayer(script);
  TeslUnsatCore core{instant};
  const auto is_unsatisfiable = [&](const std::vector<std::size_t>& kept) {
    ConstraintSet constraint_set{{}, full_set.given_tag_clocks};
    for (const std::size_t item : kept) constraint_set.constraints.push_back(full_set.constraints[item]);
    return replayer.proves_unsatisfiable(constraint_set,
                                         [&](const auto& visit) { observation_log.replay(visit); });
  };
  for (const std::size_t item : minimal_subset(full_set.constraints.size(), is_unsatisfiable))
    core.statements.push_back(full_set.constraints[item].statement);
  core.is_minimal = !replayer.has_given_up() && observation_log.is_complete() && !stop_condition()();
  return core;
}

}  // namespace

TeslMonitorResult monitor_trace(const TeslScript& script, ObservationReader& observations,
                                std::uint64_t memory, const std::function<bool()>& is_interrupted) {
  ConstraintSet constraint_set{.given_tag_clocks = observations.clocks_with_tags};
  const std::vector<std::uint64_t> steps = step_counts_before_statements(script);
  for (std::uint32_t number = 0; number < script.statements.size(); ++number) {
    if (script.statements[number].has_constraints())
      constraint_set.constraints.push_back({number, steps[number] + 1});
  }
  const StopScope scope(is_interrupted);
  ObservationLog observation_log;
  TeslMonitorResult result;
  try {
    StateFrontier frontier(std::make_shared<TeslModel>(script, constraint_set));
    for (InstantRules rules{.is_from_trace = true}; observations.read(rules.scenario);
         result.instants = rules.instant++) {
      observation_log.add(rules.scenario);
      frontier.step(rules, memory);
      if (frontier.size() == 0)
        return {result.instants, explain_violation(script, constraint_set, observation_log, rules.instant)};
      check_for_stop();
      result.is_certain = frontier.is_certain();
    }
  } catch (const std::bad_alloc&) {
    result.stopped_early = true;
  } catch (const SolverStopped&) {
    result.stopped_early = true;
  }
  return result;
}

}  // namespace assay::tesl
