#include "kernel/smc/methods/tabular_scheduler.h"

#include <algorithm>

#include "kernel/ir/maximal_progress.h"
#include "kernel/numeric/scheduler_table.h"
#include "kernel/smc/methods/model_rewriting.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprId;

/// The number of the choice in a state that the table does not list.
constexpr double unlisted = 0;

struct NumberedRow {
  std::span<const ir::Value> values;
  double choice;
};

/// Builds an expression for the number of the chosen combination: a binary search on each variable in turn.
/// The pool shares equal subtrees, which makes it a decision diagram.
class DecisionTree {
 public:
  DecisionTree(ir::Model& model, const std::vector<ir::VarId>& variables)
      : model_(model), pool_(model.expressions), variables_(variables) {}

  /// The rows are sorted, and agree on the variables before `level`.
  ExprId build(std::span<const NumberedRow> rows, std::size_t level = 0) {
    if (rows.empty()) return pool_.integer(unlisted);
    if (level == variables_.size()) return pool_.integer(rows.front().choice);
    std::vector<std::pair<ir::Value, ExprId>> cases;
    while (!rows.empty()) {
      const ir::Value value = rows.front().values[level];
      const auto count = static_cast<std::size_t>(
          std::ranges::partition_point(rows,
                                       [&](const NumberedRow& row) { return row.values[level] == value; }) -
          rows.begin());
      cases.emplace_back(value, build(rows.first(count), level + 1));
      rows = rows.subspan(count);
    }
    return search(variables_[level], cases, model_[variables_[level]].range);
  }

 private:
  ExprId select(ExprId condition, ExprId yes, ExprId no) {
    return yes == no ? yes : pool_.select(condition, yes, no);
  }

  ExprId equals(ir::VarId id, ir::Value value) {
    if (model_[id].type == ir::Type::Bool)
      return value != 0 ? model_.read(id) : pool_.negation(model_.read(id));
    return pool_.binary(BinaryOp::Equal, model_.read(id), pool_.constant(model_[id].type, value));
  }

  /// The tests above have narrowed the variable to `range`.
  ExprId search(ir::VarId id, std::span<const std::pair<ir::Value, ExprId>> cases, const ir::Range& range) {
    const ir::Type type = model_[id].type;
    if (cases.size() == 1) {
      const auto [value, subtree] = cases.front();
      return range.is_point() ? subtree : select(equals(id, value), subtree, pool_.integer(unlisted));
    }
    const std::size_t half = cases.size() / 2;
    const ir::Value pivot = cases[half].first;
    const ExprId below =
        search(id, cases.first(half), {range.low, type == ir::Type::Real ? pivot : pivot - 1});
    const ExprId rest = search(id, cases.subspan(half), {pivot, range.high});
    const ExprId is_below = type == ir::Type::Bool
                                ? equals(id, 0)
                                : pool_.binary(BinaryOp::Less, model_.read(id), pool_.constant(type, pivot));
    return select(is_below, below, rest);
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  const std::vector<ir::VarId>& variables_;
};

}  // namespace

void leave_choices_to_chance(ir::Model& model) {
  ir::apply_maximal_progress(model.expressions, model.commands());
  model.commands().nondeterministic_choices = 0;
}

// Each command occurs once in the tree of moves. So if only the commands of one combination stay enabled,
// that combination is the only choice. It was enabled before, so deadlocks and urgent states stay as they
// are.
void apply_scheduler_table(ir::Model& model, const Span& file) {
  const numeric::SchedulerFormat format(model);
  const numeric::SchedulerTable table = format.read(file);
  std::map<std::vector<ir::MoveId>, double> numbers;
  std::vector<NumberedRow> rows;
  for (const auto& [values, choice] : table)
    rows.push_back({values, numbers.try_emplace(choice.commands, numbers.size() + 1).first->second});

  leave_choices_to_chance(model);
  ir::GuardedCommands& commands = model.commands();
  ir::ExprPool& pool = model.expressions;
  const ExprId chosen =
      add_derived_value(model, commands, DecisionTree(model, format.variables()).build(rows));
  const auto is_chosen = [&](double number) {
    return pool.binary(BinaryOp::Equal, chosen, pool.integer(number));
  };
  std::vector<std::vector<ExprId>> permissions(commands.moves.size(), {is_chosen(unlisted)});
  for (const auto& [combination, number] : numbers) {
    for (const ir::MoveId command : combination) permissions[index(command)].push_back(is_chosen(number));
  }
  for (std::size_t move = 0; move < commands.moves.size(); ++move) {
    if (auto* const command = std::get_if<ir::Command>(&commands.moves[move]))
      command->guard = pool.both(pool.any_of(permissions[move]), command->guard);
  }
}

}  // namespace assay::methods
