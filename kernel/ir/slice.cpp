#include "kernel/ir/slice.h"

#include <algorithm>
#include <map>

#include "kernel/ir/effects.h"
#include "kernel/ir/prune.h"
#include "kernel/ir/rewriting.h"

namespace assay::ir {
namespace {

/// Data and control dependences, without regard to the order of statements. A node is a variable, an
/// expression, a statement, the entry of a procedure, or all reads or all writes of an array. An edge leads
/// from a node to one that it depends on.
class ProgramDependenceGraph {
 public:
  /// Marks as needed all that is reachable from `variables` and from the statements that must be kept.
  ProgramDependenceGraph(const Model& model, const std::vector<VarId>& variables,
                         std::function<bool(const Statement&)> must_keep)
      : model_(model),
        must_keep_(std::move(must_keep)),
        root_(model_.variables.size() + model_.expressions.size() + model_.procedures.size()),
        edges_(root_ + 1) {
    for (const VarId id : variables) edges_[root_].push_back(index(id));
    for (std::uint32_t i = 0; i < model_.expressions.size(); ++i) add_dependences(ExprId{i});
    for (std::uint32_t i = 0; i < model_.procedures.size(); ++i)
      add_dependences(model_.procedures[i].body, node_of(ProcedureId{i}));

    is_needed_.resize(edges_.size());
    for (std::vector<Node> pending{root_}; !pending.empty();) {
      const Node node = pending.back();
      pending.pop_back();
      if (!is_needed_[node]) pending.insert(pending.end(), edges_[node].begin(), edges_[node].end());
      is_needed_[node] = true;
    }
  }

  bool is_needed(VarId id) const { return is_needed_[index(id)]; }

  bool is_dead_store(const Statement& statement) {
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
        arrays_.try_emplace({array.first, array.size}, Accesses{edges_.size(), edges_.size() + 1});
    const Accesses accesses = entry->second;
    if (!is_new) return accesses;
    edges_.resize(edges_.size() + 2);
    for (std::uint32_t i = 0; i < array.size; ++i) {
      edges_[accesses.reads].push_back(index(array[i]));
      edges_[index(array[i])].push_back(accesses.writes);
    }
    return accesses;
  }

  std::optional<Node> target_of(const Statement& statement) {
    if (const auto* indexed = std::get_if<ElementAssignment>(&statement.node))
      return accesses_of(indexed->target.array).writes;
    const std::vector<VarId> targets = targets_of(statement);
    return targets.empty() ? std::nullopt : std::optional(index(targets.front()));
  }

  void add_edge(Node node, Node needed) { edges_[node].push_back(needed); }

  void add_dependences(ExprId id) {
    const Expr& expr = model_.expressions[id];
    for (const ExprId operand : operands_of(expr)) add_edge(node_of(id), node_of(operand));
    if (const auto* read = std::get_if<Read>(&expr.node)) add_edge(node_of(id), index(read->variable));
    if (const auto* element = std::get_if<Element>(&expr.node))
      add_edge(node_of(id), accesses_of(element->array).reads);
  }

  void add_dependences(const Block& block, Node control_parent) {
    for (const Statement& statement : block) {
      const Node node = edges_.size();
      edges_.push_back({control_parent});
      for (const ExprId id : expressions_of(statement)) add_edge(node, node_of(id));
      if (must_keep_(statement)) add_edge(root_, node);
      if (const std::optional<Node> target = target_of(statement)) add_edge(*target, node);
      if (const auto* call = std::get_if<Call>(&statement.node)) add_edge(node_of(call->procedure), node);
      if (const auto* branch = std::get_if<If>(&statement.node)) {
        add_dependences(branch->then, node);
        add_dependences(branch->otherwise, node);
      }
      if (const auto* loop = std::get_if<While>(&statement.node)) {
        add_edge(root_, node);  // If what its condition depends on were removed, a loop might not end.
        add_dependences(loop->body, node);
      }
    }
  }

  const Model& model_;
  std::function<bool(const Statement&)> must_keep_;
  Node root_;
  std::vector<std::vector<Node>> edges_;
  std::map<std::pair<VarId, std::uint32_t>, Accesses> arrays_;
  std::vector<bool> is_needed_;
};

void remove_dead_stores(Block& block, const Model& model, ProgramDependenceGraph& graph) {
  rewrite_statements(block, [&](Statement& statement, Block& preceding) {
    if (!graph.is_dead_store(statement) || may_fail(model, statement)) return RewriteAction::Keep;
    auto* draw = std::get_if<Draw>(&statement.node);
    if (draw == nullptr) return RewriteAction::Remove;
    // The value is unused. Uniform draws consume the same random words, and avoid the logarithm.
    if (draw->distribution == DrawDistribution::Normal)
      preceding.push_back({Draw{draw->variable, DrawDistribution::Uniform}});
    if (draw->distribution == DrawDistribution::Normal || draw->distribution == DrawDistribution::Exponential)
      draw->distribution = DrawDistribution::Uniform;
    return RewriteAction::Keep;
  });
}

}  // namespace

void slice(Program& program) {
  std::vector<VarId> watched = read_by_monitors(program);
  for (const Monitor& monitor : program.monitors) {
    for (const std::optional<VarId> result : {monitor.value, monitor.triggered}) {
      if (result) watched.push_back(*result);
    }
  }
  ProgramDependenceGraph graph(program.model, watched, [&](const Statement& statement) {
    return may_fail(program.model, statement) || std::holds_alternative<Draw>(statement.node);
  });
  for (Procedure& procedure : program.model.procedures)
    remove_dead_stores(procedure.body, program.model, graph);
  prune(program.model);
}

std::vector<bool> cone_of_influence(const Model& model, std::vector<VarId> observed) {
  for (const Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const Statement& statement) {
      if (may_fail(model, statement)) std::ranges::copy(targets_of(statement), std::back_inserter(observed));
    });
  }
  const ProgramDependenceGraph graph(model, observed,
                                     [&](const Statement& statement) { return may_fail(model, statement); });
  std::vector<bool> cone(model.variables.size());
  for (std::uint32_t i = 0; i < cone.size(); ++i) cone[i] = graph.is_needed(VarId{i});
  return cone;
}

}  // namespace assay::ir
