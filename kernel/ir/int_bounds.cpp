#include "kernel/ir/int_bounds.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/ir/interval_evaluator.h"

namespace assay::ir {
namespace {

/// Widening: a range that has grown this often probably belongs to a counter, and is replaced by the declared
/// range.
constexpr int max_enlargements = 8;
constexpr double max_analysed_size = 1000;

/// A statement that writes an int, or any element of an array of ints.
struct IntWrite {
  Array target;
  ExprId value;
  /// The statement draws an int in [0, value), and does not assign the value itself.
  bool is_uniform_draw = false;
};

std::vector<IntWrite> int_writes(const Model& model) {
  std::vector<IntWrite> writes;
  const Block start_and_step{{Call{model.script().start}}, {Call{model.script().step}}};
  for_each_reachable_statement(model, start_and_step, [&](const Statement& statement) {
    if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
      writes.push_back({{assignment->variable, 1}, assignment->value});
    } else if (const auto* indexed = std::get_if<ElementAssignment>(&statement.node)) {
      writes.push_back({indexed->target.array, indexed->value});
    } else if (const auto* draw = std::get_if<Draw>(&statement.node); draw != nullptr && draw->parameter) {
      writes.push_back({{draw->variable, 1}, *draw->parameter, true});
    }
  });
  std::erase_if(writes, [&](const IntWrite& write) { return model[write.target.first].type != Type::Int; });
  return writes;
}

Range range_given(const ExprPool& pool, ExprId id, const std::vector<Range>& ranges) {
  const Expr& expr = pool[id];
  if (expr.type != Type::Int || expr.size > max_analysed_size) return expr.range;
  if (const auto* read = std::get_if<Read>(&expr.node)) return ranges[index(read->variable)];
  if (const auto* element = std::get_if<Element>(&expr.node)) return hull_of_elements(element->array, ranges);
  return range_from_operands(expr, [&](ExprId operand) { return range_given(pool, operand, ranges); });
}

}  // namespace

void narrow_int_ranges(Program& program) {
  Model& model = program.model;
  std::vector<Range> ranges = declared_ranges(model);
  for (std::size_t i = 0; i < program.state_size; ++i) {
    const Variable& variable = model.variables[i];
    if (variable.type == Type::Int && variable.role != Role::Parameter)
      ranges[i] = Range::exactly(variable.initial);
  }
  for (const VarId id : written_by_monitors(program)) ranges[index(id)] = model[id].range;

  const std::vector<IntWrite> writes = int_writes(model);
  std::map<VarId, std::vector<std::size_t>> readers;
  std::set<std::size_t> worklist;
  for (std::size_t i = 0; i < writes.size(); ++i) {
    for (const VarId read : model.expressions.variables_read({writes[i].value})) readers[read].push_back(i);
    worklist.insert(i);
  }
  std::vector<int> enlargements(ranges.size());
  while (!worklist.empty()) {
    const auto& [target, value, is_uniform_draw] = writes[worklist.extract(worklist.begin()).value()];
    Range written = range_given(model.expressions, value, ranges);
    if (is_uniform_draw) written = {0, std::max(written.high - 1, 0.0)};
    for (std::uint32_t i = 0; i < target.size; ++i) {
      const VarId id = target[i];
      // A value outside the declared range causes a fault and is never stored.
      const Range stored = clamp_range(written, model[id].range);
      Range& range = ranges[index(id)];
      if (range.contains(stored)) continue;
      range = ++enlargements[index(id)] > max_enlargements ? model[id].range : hull(range, stored);
      worklist.insert(readers[id].begin(), readers[id].end());
    }
  }
  for (std::size_t i = 0; i < program.state_size; ++i) {
    // A scratch variable starts with a value that is never read, and that may be outside its declared range.
    Variable& variable = model.variables[i];
    if (variable.type == Type::Int) variable.range = clamp_range(ranges[i], variable.range);
  }
}

}  // namespace assay::ir
