#include "kernel/ir/range_inference.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "kernel/ir/guard_narrowing.h"
#include "kernel/ir/interval_evaluator.h"

// If all variables stay within some ranges, then each also stays within the hull of its initial value and of
// the values that can be assigned to it from those ranges. So every narrowing pass is sound, and the passes
// need not reach a fixed point.
//
// These ranges constrain the witnesses of lint and the inputs of generated tests, so any change in precision
// changes what users see. That is why this analysis learns nothing from a disjunction or from `!=`, although
// AbstractState does: its precision only affects the speed of a simulation.

namespace assay::ir {
namespace {

constexpr int narrowing_rounds = 4;
constexpr double max_narrowed_size = 1e4;

/// What is known at one point of a procedure. It keeps an undo log (a trail) of its changes, so that the cost
/// of a branch depends on what the branch changes, and not on all that was known before it.
class LocalRanges {
 public:
  using Changes = std::map<VarId, std::optional<Range>>;

  std::optional<Range> range_of(VarId id) const {
    const auto known = ranges_.find(id);
    return known != ranges_.end() ? std::optional(known->second) : std::nullopt;
  }

  void set(VarId id, const std::optional<Range>& range) {
    trail_.emplace_back(id, range_of(id));
    store(id, range);
  }

  void forget_all() {
    while (!ranges_.empty()) set(ranges_.begin()->first, std::nullopt);
    last_condition.reset();
  }

  /// Calls `change`, undoes what it has done, and returns the last state of each range that it has set.
  Changes changes_made_by(const std::function<void()>& change) {
    const std::size_t mark = trail_.size();
    const auto condition_before = last_condition;
    change();
    Changes changes;
    for (; trail_.size() > mark; trail_.pop_back()) {
      const auto& [id, before] = trail_.back();
      changes.try_emplace(id, range_of(id));
      store(id, before);
    }
    last_condition = condition_before;
    return changes;
  }

  /// Set if the last assignment stored a condition in an unnamed temporary. A branch on that temporary then
  /// narrows the ranges as a branch on the condition would.
  std::optional<std::pair<VarId, ExprId>> last_condition;

 private:
  void store(VarId id, const std::optional<Range>& range) {
    if (range) {
      ranges_[id] = *range;
    } else {
      ranges_.erase(id);
    }
  }

  std::map<VarId, Range> ranges_;
  std::vector<std::pair<VarId, std::optional<Range>>> trail_;
};

class NarrowingPass {
 public:
  NarrowingPass(const Model& model, const std::vector<Range>& ranges)
      : model_(model), pool_(model.expressions), ranges_(ranges), assigned_(ranges.size()) {}

  std::vector<Range> narrow() && {
    visit(model_.script().start);
    visit(model_.script().step);
    std::vector<Range> narrower = ranges_;
    for (std::size_t i = 0; i < narrower.size(); ++i) {
      if (assigned_[i]) narrower[i] = hull(*assigned_[i], Range::exactly(model_.variables[i].initial));
    }
    return narrower;
  }

 private:
  void visit(ProcedureId procedure) {
    LocalRanges known;
    if (visited_.insert(procedure).second) walk(model_[procedure].body, known);
  }

  void walk(const Block& block, LocalRanges& known) {
    for (const Statement& statement : block) {
      if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
        known.set(assignment->variable,
                  record_assignment(assignment->variable, range_of(assignment->value, known)));
        const bool is_condition =
            model_[assignment->variable].role == Role::Scratch && model_[assignment->variable].name.empty();
        known.last_condition =
            is_condition ? std::optional(std::pair(assignment->variable, assignment->value)) : std::nullopt;
      } else if (const auto* indexed = std::get_if<ElementAssignment>(&statement.node)) {
        const Range value = range_of(indexed->value, known);
        for (std::uint32_t i = 0; i < indexed->target.array.size; ++i)
          record_assignment(indexed->target.array[i], value);
        known.forget_all();
      } else if (const auto* draw = std::get_if<Draw>(&statement.node)) {
        known.set(draw->variable, record_assignment(draw->variable, model_[draw->variable].range));
      } else if (const auto* call = std::get_if<Call>(&statement.node)) {
        visit(call->procedure);
        known.forget_all();
      } else if (const auto* branch = std::get_if<If>(&statement.node)) {
        walk(*branch, known);
      } else if (const auto* loop = std::get_if<While>(&statement.node)) {
        known.forget_all();
        walk(loop->body, known);
        known.forget_all();
      }
    }
  }

  void walk(const If& branch, LocalRanges& known) {
    const auto changes_if = [&](bool truth) {
      return known.changes_made_by([&] {
        assume(branch.condition, truth, known);
        walk(truth ? branch.then : branch.otherwise, known);
      });
    };
    LocalRanges::Changes then = changes_if(true);
    LocalRanges::Changes otherwise = changes_if(false);
    for (const auto& [id, range] : otherwise) then.try_emplace(id, known.range_of(id));
    for (const auto& [id, one] : then) {
      const std::optional<Range> other = otherwise.try_emplace(id, known.range_of(id)).first->second;
      known.set(id, one && other ? std::optional(hull(*one, *other)) : std::nullopt);
    }
    known.last_condition.reset();
  }

  Range record_assignment(VarId id, const Range& value) {
    const Range kept = clamp_range(value, model_[id].range);
    assigned_[index(id)] = hull(assigned_[index(id)].value_or(kept), kept);
    return kept;
  }

  void assume(ExprId condition, bool truth, LocalRanges& known) const {
    if (pool_[condition].size > max_narrowed_size) return;
    for_each_implied_part(pool_, condition, truth,
                          [&](ExprId part, bool holds) { assume_part(part, holds, known); });
  }

  void assume_part(ExprId part, bool holds, LocalRanges& known) const {
    const auto* read = std::get_if<Read>(&pool_[part].node);
    if (read != nullptr && known.last_condition && known.last_condition->first == read->variable)
      assume(std::exchange(known.last_condition, std::nullopt)->second, holds, known);

    const auto* binary = std::get_if<Binary>(&pool_[part].node);
    if (binary == nullptr || binary->op == BinaryOp::NotEqual) return;
    if (const std::optional<Comparison> comparison = as_comparison(*binary, holds)) {
      for_each_implied_bound(
          pool_, *comparison, [&](ExprId id) { return range_of(id, known); },
          [&](VarId id, const Range& bound) { known.set(id, clamp_range(bound, range_of(id, known))); });
    }
  }

  Range range_of(VarId id, const LocalRanges& known) const {
    return known.range_of(id).value_or(ranges_[index(id)]);
  }

  Range range_of(ExprId id, const LocalRanges& known) const {
    const Expr& expr = pool_[id];
    if (expr.size > max_narrowed_size) return expr.range;
    if (const auto* read = std::get_if<Read>(&expr.node)) return range_of(read->variable, known);
    if (const auto* select = std::get_if<Select>(&expr.node))
      return hull(range_of(select->yes, known), range_of(select->no, known));
    return range_from_operands(expr, [&](ExprId operand) { return range_of(operand, known); });
  }

  const Model& model_;
  const ExprPool& pool_;
  const std::vector<Range>& ranges_;
  std::vector<std::optional<Range>> assigned_;
  std::set<ProcedureId> visited_;
};

}  // namespace

std::vector<Range> infer_ranges(const Model& model) {
  std::vector<Range> ranges = declared_ranges(model);
  for (int round = 0; round < narrowing_rounds; ++round) ranges = NarrowingPass(model, ranges).narrow();
  return ranges;
}

}  // namespace assay::ir
