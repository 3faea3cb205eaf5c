#include "kernel/ir/slice.h"

#include <algorithm>
#include <map>

#include "kernel/ir/effects.h"
#include "kernel/ir/prune.h"

namespace assay::ir {
namespace {

/// Data and control dependences, without regard to the order of statements. A node is a variable, an
/// expression, a statement, the entry of a procedure, or all reads or all writes of an array. An edge leads
/// from a node to one that it depends on.
class Needs {
 public:
  /// Marks as needed all that is reachable from `variables` and from the statements that must be kept.
  Needs(const Model& model, const std::vector<VarId>& variables,
        std::function<bool(const Statement&)> must_stay)
      : model_(model),
        must_stay_(std::move(must_stay)),
        root_(model_.variables.size() + model_.expressions.size() + model_.procedures.size()),
        needs_(root_ + 1) {
    for (const VarId id : variables) needs_[root_].push_back(index(id));
    for (std::uint32_t i = 0; i < model_.expressions.size(); ++i) survey(ExprId{i});
    for (std::uint32_t i = 0; i < model_.procedures.size(); ++i)
      survey(model_.procedures[i].body, node_of(ProcedureId{i}));

    is_needed_.resize(needs_.size());
    for (std::vector<Node> pending{root_}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (!is_needed_[node]) pending.insert(pending.end(), needs_[node].begin(), needs_[node].end());
      is_needed_[node] = true;
    }
  }

  bool has(VarId id) const { return is_needed_[index(id)]; }

  bool writes_in_vain(const Statement& statement) {
    if (std::holds_alternative<Call>(statement.node)) return false;
    const std::optional<Node> target = target_of(statement);
    return target && !is_needed_[*target];
  }

 private:
  using Node = std::size_t;
  struct Accesses {
    Node reads, writes;
  };

  Node node_of(ExprId id) const { return model_.variables.size() + index(id); }
  Node node_of(ProcedureId procedure) const { return root_ - 1 - index(procedure); }

  Accesses accesses_of(const Array& array) {
    const auto [entry, is_new] =
        arrays_.try_emplace({array.first, array.size}, Accesses{needs_.size(), needs_.size() + 1});
    const Accesses accesses = entry->second;
    if (!is_new) return accesses;
    needs_.resize(needs_.size() + 2);
    for (std::uint32_t i = 0; i < array.size; ++i) {
      needs_[accesses.reads].push_back(index(array[i]));
      needs_[index(array[i])].push_back(accesses.writes);
    }
    return accesses;
  }

  std::optional<Node> target_of(const Statement& statement) {
    if (const auto* indexed = std::get_if<ElementAssignment>(&statement.node))
      return accesses_of(indexed->target.array).writes;
    const std::vector<VarId> targets = targets_of(statement);
    return targets.empty() ? std::nullopt : std::optional(index(targets.front()));
  }

  void note_need(Node node, Node needed) { needs_[node].push_back(needed); }

  void survey(ExprId id) {
    const Expr& expr = model_.expressions[id];
    for (const ExprId operand : operands_of(expr)) note_need(node_of(id), node_of(operand));
    if (const auto* read = std::get_if<Read>(&expr.node)) note_need(node_of(id), index(read->variable));
    if (const auto* element = std::get_if<Element>(&expr.node))
      note_need(node_of(id), accesses_of(element->array).reads);
  }

  void survey(const Block& block, Node place) {
    for (const Statement& statement : block) {
      const Node node = needs_.size();
      needs_.push_back({place});
      for (const ExprId id : expressions_of(statement)) note_need(node, node_of(id));
      if (must_stay_(statement)) note_need(root_, node);
      if (const std::optional<Node> target = target_of(statement)) note_need(*target, node);
      if (const auto* call = std::get_if<Call>(&statement.node)) note_need(node_of(call->procedure), node);
      if (const auto* branch = std::get_if<If>(&statement.node)) {
        survey(branch->then, node);
        survey(branch->otherwise, node);
      }
      if (const auto* loop = std::get_if<While>(&statement.node)) {
        note_need(root_, node);  // If what its condition depends on were removed, a loop might not end.
        survey(loop->body, node);
      }
    }
  }

  const Model& model_;
  std::function<bool(const Statement&)> must_stay_;
  Node root_;
  std::vector<std::vector<Node>> needs_;
  std::map<std::pair<VarId, std::uint32_t>, Accesses> arrays_;
  std::vector<bool> is_needed_;
};

Block sliced(Block block, const Model& model, Needs& needs) {
  Block kept;
  for (Statement& statement : block) {
    if (auto* branch = std::get_if<If>(&statement.node)) {
      branch->then = sliced(std::move(branch->then), model, needs);
      branch->otherwise = sliced(std::move(branch->otherwise), model, needs);
    } else if (auto* loop = std::get_if<While>(&statement.node)) {
      loop->body = sliced(std::move(loop->body), model, needs);
    } else if (needs.writes_in_vain(statement) && !may_fail(model, statement)) {
      auto* draw = std::get_if<Draw>(&statement.node);
      if (draw == nullptr) continue;
      // The value is unused. Uniform draws consume the same random words, and avoid the logarithm.
      if (draw->distribution == Distribution::Normal)
        kept.push_back({Draw{draw->variable, Distribution::Uniform}});
      if (draw->distribution == Distribution::Normal || draw->distribution == Distribution::Exponential)
        draw->distribution = Distribution::Uniform;
    }
    kept.push_back(std::move(statement));
  }
  return kept;
}

}  // namespace

void slice(Program& program) {
  std::vector<VarId> watched = read_by_monitors(program);
  for (const Monitor& monitor : program.monitors) {
    for (const std::optional<VarId> result : {monitor.value, monitor.triggered}) {
      if (result) watched.push_back(*result);
    }
  }
  Needs needs(program.model, watched, [&](const Statement& statement) {
    return may_fail(program.model, statement) || std::holds_alternative<Draw>(statement.node);
  });
  for (Procedure& procedure : program.model.procedures)
    procedure.body = sliced(std::move(procedure.body), program.model, needs);
  prune(program.model);
}

std::vector<bool> cone_of_influence(const Model& model, std::vector<VarId> observed) {
  for (const Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const Statement& statement) {
      if (may_fail(model, statement)) std::ranges::copy(targets_of(statement), std::back_inserter(observed));
    });
  }
  const Needs needs(model, observed, [&](const Statement& statement) { return may_fail(model, statement); });
  std::vector<bool> cone(model.variables.size());
  for (std::uint32_t i = 0; i < cone.size(); ++i) cone[i] = needs.has(VarId{i});
  return cone;
}

}  // namespace assay::ir
