#include "kernel/simulation/jit/sparse_plan.h"

#include <algorithm>
#include <map>

#include "kernel/ir/abstract_state.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_dependencies = 4'000'000;

template <class Visit>
void for_each_command(const ir::GuardedCommands& commands, ir::MoveId move, const Visit& visit) {
  match(
      commands[move], [&](const ir::Command& command) { visit(command); },
      [&](const auto& group) {
        for (const ir::MoveId part : group.parts) for_each_command(commands, part, visit);
      });
}

/// What one option reads and writes.
struct OptionEffects {
  OptionEffects(const ir::Model& model, ir::MoveId option) : enabled(model) {
    enabled.assume_enabled(model.commands(), option);
    std::vector<ir::ExprId> evaluated;
    for_each_command(model.commands(), option, [&](const ir::Command& command) {
      evaluated.push_back(command.guard);
      const bool may_be_self_loop = !std::ranges::all_of(command.branches, [&](const ir::Branch& branch) {
        return always_changes_state(model, command.guard, branch, ir::AbstractState(model));
      });
      for (const ir::Branch& branch : command.branches) {
        if (may_be_self_loop || model.time() == ir::Time::Continuous) evaluated.push_back(branch.weight);
        for (const auto& [variable, value, span] : branch.update) {
          assigned[variable].push_back(enabled.range_of(value));
          if (!may_be_self_loop) continue;
          evaluated.push_back(value);
          read.push_back(variable);
        }
      }
      can_fail = can_fail || model.expressions[command.guard].range.may_fail;
    });
    std::ranges::copy(model.expressions.variables_read(evaluated), std::back_inserter(read));
  }

  /// The ranges of a variable's values before and after the option is taken.
  std::vector<ir::Range> values_of(ir::VarId variable) const {
    const auto given = assigned.find(variable);
    std::vector<ir::Range> ranges = given != assigned.end() ? given->second : std::vector<ir::Range>();
    ranges.push_back(enabled.range_of(variable));
    return ranges;
  }

  ir::AbstractState enabled;
  // The variables that decide the weight, and whether the option is a self-loop.
  std::vector<ir::VarId> read;
  std::map<ir::VarId, std::vector<ir::Range>> assigned;
  bool can_fail = false;  // Evaluating a guard may fail, even where the option is disabled.
};

/// The options that read one variable. An option that needs one value of some variable, such as a program
/// counter, is filed under that value. A step before and after which the counter differs cannot affect it.
class Readers {
 public:
  void add(std::uint32_t option, const OptionEffects& effects, const ir::Model& model) {
    std::optional<ir::VarId> counter;
    const auto values = [&](ir::VarId id) { return model[id].range.high - model[id].range.low; };
    for (const auto& [variable, range] : effects.enabled.bounds()) {
      if (range.is_point() && (!counter || values(variable) > values(*counter))) counter = variable;
    }
    if (!counter || effects.can_fail) {
      unconditional_.push_back(option);
    } else {
      by_counter_[*counter].emplace(effects.enabled.range_of(*counter).low, option);
    }
  }

  void collect_affected_by(const OptionEffects& taken, std::vector<std::uint32_t>& affected) const {
    affected.insert(affected.end(), unconditional_.begin(), unconditional_.end());
    for (const auto& [counter, by_value] : by_counter_) {
      for (const ir::Range& range : taken.values_of(counter)) {
        for (auto entry = by_value.lower_bound(range.low); entry != by_value.upper_bound(range.high); ++entry)
          affected.push_back(entry->second);
      }
    }
  }

 private:
  std::vector<std::uint32_t> unconditional_;
  std::map<ir::VarId, std::multimap<ir::Value, std::uint32_t>> by_counter_;
};

}  // namespace

double SparsePlan::mean_affected() const {
  double sum = 0;
  for (const std::vector<std::uint32_t>& options : affected) sum += static_cast<double>(options.size());
  return sum / static_cast<double>(affected.size());
}

std::optional<SparsePlan> plan_sparse(const ir::Program& program) {
  const ir::Model& model = program.model;
  const auto* commands = std::get_if<ir::GuardedCommands>(&model.behaviour);
  if (commands == nullptr || commands->choices.parts.empty() || !commands->derived_values.empty())
    return std::nullopt;
  const std::vector<ir::VarId> transients = model.variables_of(ir::Role::Transient);
  std::vector<OptionEffects> options;
  std::vector<Readers> readers(model.variables.size());
  for (const ir::MoveId option : commands->choices.parts) {
    OptionEffects& effects = options.emplace_back(model, option);
    for (const ir::VarId id : transients) effects.assigned[id].push_back(model[id].range);
    for (const ir::VarId id : effects.read)
      readers[index(id)].add(static_cast<std::uint32_t>(options.size() - 1), effects, model);
  }
  SparsePlan plan;
  std::size_t dependencies = 0;
  for (const OptionEffects& taken : options) {
    std::vector<std::uint32_t>& affected = plan.affected.emplace_back();
    for (const auto& [variable, ranges] : taken.assigned)
      readers[index(variable)].collect_affected_by(taken, affected);
    std::ranges::sort(affected);
    affected.erase(std::ranges::unique(affected).begin(), affected.end());
    dependencies += affected.size();
    if (dependencies > max_dependencies) return std::nullopt;
  }
  return plan;
}

}  // namespace assay::jit
