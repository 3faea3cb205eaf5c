#include "kernel/numeric/exploration/command_plan.h"

#include "kernel/ir/effects.h"
#include "kernel/numeric/algorithms/budget.h"

namespace assay::numeric {
namespace {

std::vector<ir::VarId> state_variables(const ExplorationPlan& plan) {
  const std::vector<ir::VarId> earlier_values = written_variables(plan.model, plan.history.advance);
  std::vector<ir::VarId> variables;
  for (std::uint32_t i = 0; i < plan.model.variables.size(); ++i) {
    const ir::Variable& variable = plan.model.variables[i];
    if (variable.is_declared() ||
        (variable.role == ir::Role::Hidden && !std::ranges::binary_search(earlier_values, ir::VarId{i})))
      variables.push_back(ir::VarId{i});
  }
  return variables;
}

BranchPlan plan_update(const ir::Model& model, const statespace::StateLayout& layout,
                       const std::vector<ir::Assignment>& update) {
  BranchPlan branch{};
  // A patch sets a bit if it is 1 in both, and clears it if it is 0 in both.
  std::vector<PackedWord> from_zeros(layout.size());
  std::vector<PackedWord> from_ones(layout.size(), ~PackedWord{0});
  for (const auto& [id, value, span] : update) {
    const statespace::BitField* const field = layout.find(id);
    if (field == nullptr) continue;
    const ir::Range& range = model[id].range;
    const bool fits = !range.is_finite() || range.contains(model.expressions[value].range);
    if (const std::optional<ir::Value> constant = model.expressions.constant_value(value); constant && fits) {
      field->write(from_zeros.data(), *constant);
      field->write(from_ones.data(), *constant);
    } else {
      branch.assignments.push_back({*field, value, fits ? std::nullopt : std::optional(range)});
    }
  }
  for (std::size_t word = 0; word < layout.size(); ++word) {
    const PackedWord kept = from_zeros[word] ^ from_ones[word];
    if (~kept != 0) branch.patches.push_back({word, kept, from_zeros[word]});
  }
  return branch;
}

CommandPlan plan_command(const ir::Model& model, const statespace::StateLayout& layout,
                         const ir::Command& command) {
  CommandPlan plan{true};
  double sum = 0;
  for (const ir::Branch& branch : command.branches) {
    if (!branch.random_variables.empty())
      throw Unsupported("it draws from a distribution with too many values");
    BranchPlan& planned = plan.branches.emplace_back(plan_update(model, layout, branch.update));
    planned.weight = branch.weight;
    planned.constant_weight = model.expressions.constant_value(branch.weight).value_or(NAN);
    plan.has_constant_weights = plan.has_constant_weights && planned.constant_weight >= 0;
    sum += planned.constant_weight;
  }
  const bool is_discrete = model.time() == ir::Time::Discrete;
  plan.has_constant_weights = plan.has_constant_weights && is_valid_total_weight(sum, is_discrete);
  if (!plan.has_constant_weights) return plan;
  std::erase_if(plan.branches, [](const BranchPlan& branch) { return branch.constant_weight == 0; });
  for (BranchPlan& branch : plan.branches) branch.constant_weight /= is_discrete ? sum : 1;
  return plan;
}

}  // namespace

CommandPlans::CommandPlans(const ExplorationPlan& plan)
    : state_layout(plan.model, state_variables(plan)), transition_layout(state_layout) {
  const ir::Model& model = plan.model;
  std::vector<ir::ExprId> read_on_arrival;
  for (const RewardStructure& structure : plan.rewards) {
    RewardPlan& planned = rewards.emplace_back();
    planned.by_action.resize(model.actions().size());
    for (const logic::RewardItem& item : structure.items) {
      if (item.is_on_arrival) {
        planned.on_arrival.push_back(item);
        read_on_arrival.insert(read_on_arrival.end(), {item.guard, item.value});
      } else {
        (item.action ? planned.by_action[*item.action] : planned.in_state).push_back(item);
      }
    }
  }
  std::vector<ir::VarId> further = model.expressions.variables_read(read_on_arrival);
  std::erase_if(further, [&](ir::VarId id) { return state_layout.find(id) != nullptr; });
  transition_layout.append(model, further);
  initial_transition.resize(transition_layout.size());
  transition_layout.pack(model.initial_state(), initial_transition.data());

  std::vector<ir::Assignment> recordings;
  for (const ir::Statement& statement : plan.history.advance)
    recordings.push_back(std::get<ir::Assignment>(statement.node));
  history = plan_update(model, transition_layout, recordings);
  for (const ir::Move& move : model.commands().moves) {
    const auto* const command = std::get_if<ir::Command>(&move);
    commands.push_back(command != nullptr ? plan_command(model, transition_layout, *command) : CommandPlan{});
  }
}

}  // namespace assay::numeric
