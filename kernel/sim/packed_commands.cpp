#include "kernel/sim/packed_commands.h"

#include <algorithm>

#include "kernel/ir/range_test.h"

namespace assay::sim {
namespace {

template <class T>
std::uint32_t end_of(const std::vector<T>& list) {
  return static_cast<std::uint32_t>(list.size());
}

std::int32_t whole(ir::Value value) { return static_cast<std::int32_t>(value); }

}  // namespace

PackedCommands::Number PackedCommands::add(const ir::Command& command) {
  Entry& entry = entries_.emplace_back(Entry{.command = &command, .tests = {end_of(tests_)}});
  for (const ir::ExprId conjunct : conjuncts_of(model_.expressions, command.guard)) {
    const std::optional<ir::RangeTest> test = as_range_test(model_, conjunct);
    if (test) tests_.push_back({test->variable, whole(test->range.low), whole(test->range.high)});
    entry.is_only_tests = entry.is_only_tests && test;
    if (model_.expressions[conjunct].range.may_fail) break;  // A later test must not hide that.
  }
  entry.tests.count = end_of(tests_) - entry.tests.first;
  pack_branches(entry);
  return end_of(entries_) - 1;
}

std::optional<PackedCommands::Effect> PackedCommands::effect_of(const ir::Assignment& assignment) const {
  const ir::ExprPool& pool = model_.expressions;
  const ir::Variable& variable = model_[assignment.variable];
  if (variable.type == ir::Type::Real) return std::nullopt;
  Effect effect{assignment.variable, whole(variable.range.low), whole(variable.range.high), 0,
                assignment.value,    Effect::Kind::General};
  const auto* sum = std::get_if<ir::Binary>(&pool[assignment.value].node);
  if (const std::optional<ir::Value> constant = pool.constant_value(assignment.value)) {
    effect.kind = Effect::Kind::Constant;
    effect.amount = whole(*constant);
  } else if (sum != nullptr && (sum->op == ir::BinaryOp::Add || sum->op == ir::BinaryOp::Subtract)) {
    const auto* read = std::get_if<ir::Read>(&pool[sum->lhs].node);
    const std::optional<ir::Value> amount = pool.constant_value(sum->rhs);
    if (read == nullptr || read->variable != assignment.variable || !amount || *amount == ir::min_int)
      return effect;
    effect.kind = Effect::Kind::Increment;
    effect.amount = whole(sum->op == ir::BinaryOp::Add ? *amount : -*amount);
  }
  return effect;
}

void PackedCommands::pack_branches(Entry& entry) try {
  const std::vector<ir::Branch>& branches = entry.command->branches;
  const auto is_simple = [&](const ir::Branch& branch) {
    return branch.dice.empty() && model_.expressions.constant_value(branch.weight) &&
           std::ranges::all_of(branch.update,
                               [&](const ir::Assignment& a) { return effect_of(a).has_value(); });
  };
  if (!std::ranges::all_of(branches, is_simple)) return;
  const std::span<const Share> shares = commands_.shares_of(*entry.command, {});
  entry.total = total(shares);
  entry.branches = {end_of(shares_), end_of(branches)};
  shares_.insert(shares_.end(), shares.begin(), shares.end());
  for (const ir::Branch& branch : branches) {
    updates_.push_back({end_of(effects_), end_of(branch.update)});
    for (const ir::Assignment& assignment : branch.update) effects_.push_back(*effect_of(assignment));
  }
} catch (const RunError&) {
  entry.branches = {};  // Improper weights are an error only in a run that meets them.
}

bool PackedCommands::is_enabled(Number number, ir::StateView state) const {
  const Entry& entry = entries_[number];
  for (const auto& [variable, low, high] : entry.tests.of(tests_)) {
    if (state[index(variable)] < low || state[index(variable)] > high) return false;
  }
  return entry.is_only_tests || evaluate_at(model_, entry.command->guard, state, entry.command->span) != 0;
}

double PackedCommands::total_rate(Number number, ir::StateView state) const {
  const Entry& entry = entries_[number];
  return entry.branches.count > 0 ? entry.total : total(commands_.shares_of(*entry.command, state));
}

void PackedCommands::take(Number number, ir::StateView state, Stream& stream,
                          std::vector<Setting>& changes) const {
  const Entry& entry = entries_[number];
  if (entry.branches.count == 0) {
    commands_.take(*entry.command, state, stream, changes);
    return;
  }
  const std::size_t branch =
      entry.branches.count == 1 ? 0 : commands_.choose_branch(entry.branches.of(shares_), stream);
  for (const Effect& effect : entry.branches.of(updates_)[branch].of(effects_)) {
    ir::Value value = effect.amount;
    if (effect.kind == Effect::Kind::Increment) value += state[index(effect.variable)];
    if (effect.kind == Effect::Kind::General) value = evaluate_at(model_, effect.value, state, {});
    if (value < effect.low || value > effect.high) throw RunError({}, "an update leaves its range");
    changes.push_back({effect.variable, value});
  }
}

}  // namespace assay::sim
