#include "kernel/ir/effects.h"

#include <algorithm>
#include <map>
#include <set>

namespace assay::ir {
namespace {

using Variables = std::set<VarId>;

/// The data-flow summary of a block.
struct UseDef {
  Variables upward_exposed;  ///< The block may read these before it writes them.
  Variables always_written;  ///< The block writes these on every path.
};

class UseDefAnalysis {
 public:
  UseDefAnalysis(const Model& model, const std::vector<VarId>& observed)
      : model_(model), observed_(observed) {}

  UseDef analyze(const Block& block) {
    UseDef use;
    for (const Statement& statement : block) {
      add_reads(use, model_.expressions.variables_read(expressions_of(statement)));
      if (may_fail(model_, statement)) add_reads(use, observed_);
      if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
        use.always_written.insert(assignment->variable);
      } else if (const auto* draw = std::get_if<Draw>(&statement.node)) {
        use.always_written.insert(draw->variable);
      } else if (const auto* call = std::get_if<Call>(&statement.node)) {
        const UseDef& called = analyze(call->procedure);
        add_reads(use, called.upward_exposed);
        if (!call->on_failure)
          use.always_written.insert(called.always_written.begin(), called.always_written.end());
      } else if (const auto* loop = std::get_if<While>(&statement.node)) {
        add_reads(use, analyze(loop->body).upward_exposed);
      } else if (const auto* branch = std::get_if<If>(&statement.node)) {
        const UseDef then = analyze(branch->then);
        const UseDef otherwise = analyze(branch->otherwise);
        add_reads(use, then.upward_exposed);
        add_reads(use, otherwise.upward_exposed);
        std::ranges::set_intersection(then.always_written, otherwise.always_written,
                                      std::inserter(use.always_written, use.always_written.end()));
      }
    }
    return use;
  }

  static void add_reads(UseDef& use, const auto& variables) {
    for (const VarId id : variables) {
      if (!use.always_written.contains(id)) use.upward_exposed.insert(id);
    }
  }

 private:
  const UseDef& analyze(ProcedureId procedure) {
    const auto known = procedures_.find(procedure);
    return known != procedures_.end() ? known->second
                                      : procedures_[procedure] = analyze(model_[procedure].body);
  }

  const Model& model_;
  const std::vector<VarId>& observed_;
  std::map<ProcedureId, UseDef> procedures_;
};

BranchingEstimate estimate_branching(const Model& model, const Block& block,
                                     std::map<ProcedureId, BranchingEstimate>& known) {
  BranchingEstimate all;
  double widest_branch = 1;
  for (const Statement& statement : block) {
    BranchingEstimate one;
    if (const auto* draw = std::get_if<Draw>(&statement.node)) {
      one = {1, draw->distribution == DrawDistribution::Bernoulli ? 2 : infinity};
      if (draw->distribution == DrawDistribution::UniformInt)
        one.outcomes = std::max(1.0, model.expressions[*draw->parameter].range.high);
    } else if (const auto* call = std::get_if<Call>(&statement.node)) {
      if (!known.contains(call->procedure))
        known[call->procedure] = estimate_branching(model, model[call->procedure].body, known);
      one = known[call->procedure];
    } else if (const auto* branch = std::get_if<If>(&statement.node)) {
      const BranchingEstimate then = estimate_branching(model, branch->then, known);
      const BranchingEstimate otherwise = estimate_branching(model, branch->otherwise, known);
      one.draws = std::max(then.draws, otherwise.draws);
      widest_branch = std::max({widest_branch, then.outcomes, otherwise.outcomes});
    }
    all = {all.draws + one.draws, all.outcomes * one.outcomes};
  }
  return {all.draws, all.outcomes * widest_branch};
}

void for_each_monitor_statement(const Program& program, const std::function<void(const Statement&)>& visit) {
  for (const Monitor& monitor : program.monitors) {
    for (const Block* block : {&monitor.on_state, &monitor.on_halt, &monitor.on_jump, &monitor.on_fault})
      for_each_statement(*block, visit);
  }
}

}  // namespace

bool may_fail(const Model& model, const Statement& statement) {
  const ExprPool& pool = model.expressions;
  if (std::ranges::any_of(expressions_of(statement), [&](ExprId id) { return pool[id].range.may_fail; }))
    return true;
  if (const auto* assignment = std::get_if<Assignment>(&statement.node))
    return !model[assignment->variable].range.contains(pool[assignment->value].range);
  if (const auto* indexed = std::get_if<ElementAssignment>(&statement.node))
    return !model[indexed->target.array.first].range.contains(pool[indexed->value].range);
  return std::holds_alternative<Check>(statement.node);
}

std::vector<VarId> targets_of(const Statement& statement) {
  if (const auto* assignment = std::get_if<Assignment>(&statement.node)) return {assignment->variable};
  if (const auto* draw = std::get_if<Draw>(&statement.node)) return {draw->variable};
  if (const auto* call = std::get_if<Call>(&statement.node); call != nullptr && call->on_failure)
    return {*call->on_failure};
  const auto* indexed = std::get_if<ElementAssignment>(&statement.node);
  std::vector<VarId> elements(indexed != nullptr ? indexed->target.array.size : 0);
  for (std::uint32_t i = 0; i < elements.size(); ++i) elements[i] = indexed->target.array[i];
  return elements;
}

void for_each_reachable_statement(const Model& model, const Block& block,
                                  const std::function<void(const Statement&)>& visit) {
  std::set<ProcedureId> seen;
  for (std::vector<const Block*> pending{&block}; !pending.empty();) {
    const Block& next = *pending.back();
    pending.pop_back();
    for_each_statement(next, [&](const Statement& statement) {
      visit(statement);
      const auto* call = std::get_if<Call>(&statement.node);
      if (call != nullptr && seen.insert(call->procedure).second)
        pending.push_back(&model[call->procedure].body);
    });
  }
}

std::set<ProcedureId> reachable_procedures(const Model& model, const std::vector<ProcedureId>& roots) {
  Block calls;
  for (const ProcedureId root : roots) calls.push_back({Call{root}});
  std::set<ProcedureId> reached;
  for_each_reachable_statement(model, calls, [&](const Statement& statement) {
    if (const auto* call = std::get_if<Call>(&statement.node)) reached.insert(call->procedure);
  });
  return reached;
}

std::vector<VarId> written_variables(const Model& model, const Block& block) {
  Variables written;
  for_each_reachable_statement(model, block, [&](const Statement& statement) {
    if (!std::holds_alternative<Draw>(statement.node))
      std::ranges::copy(targets_of(statement), std::inserter(written, written.end()));
  });
  return {written.begin(), written.end()};
}

std::vector<VarId> read_by_monitors(const Program& program) {
  std::vector<ExprId> expressions;
  for_each_monitor_statement(program, [&](const Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
  });
  return program.model.expressions.variables_read(expressions);
}

std::vector<VarId> written_by_monitors(const Program& program) {
  Variables written;
  for_each_monitor_statement(program, [&](const Statement& statement) {
    std::ranges::copy(targets_of(statement), std::inserter(written, written.end()));
  });
  return {written.begin(), written.end()};
}

std::vector<VarId> carried_variables(const Model& model, const Block& start, const Block& step,
                                     const std::vector<VarId>& observed) {
  UseDef use = UseDefAnalysis(model, observed).analyze(step);
  UseDefAnalysis::add_reads(use, observed);
  std::vector<VarId> carried = written_variables(model, start + step);
  std::erase_if(
      carried, [&](VarId id) { return !use.upward_exposed.contains(id) || model[id].role == Role::Scratch; });
  return carried;
}

BranchingEstimate estimate_branching(const Model& model, const Block& block) {
  std::map<ProcedureId, BranchingEstimate> known;
  return estimate_branching(model, block, known);
}

}  // namespace assay::ir
