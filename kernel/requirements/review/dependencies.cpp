#include "kernel/requirements/review/dependencies.h"

#include <algorithm>
#include <ranges>

#include "kernel/ir/effects.h"
#include "kernel/requirements/review/mode_graph.h"

namespace assay::review {
namespace {

using Access = InstrumentedModel::Access;
// What a value is computed from. Each entry is a variable or port, and whether its past value is meant.
using DataSources = std::set<std::pair<std::size_t, bool>>;
using DataItemSet = std::set<std::size_t>;

class DependencyAnalysis {
 public:
  explicit DependencyAnalysis(const InstrumentedModel& instrumented)
      : instrumented_(instrumented), model_(instrumented.model) {
    for (std::size_t i = 0; i < instrumented.data.size(); ++i) {
      const InstrumentedModel::Datum& item = instrumented.data[i];
      for (std::uint32_t k = 0; k < item.variables.size; ++k) item_of_variable_[item.variables[k]] = i;
      if (item.present) item_of_variable_[*item.present] = i;
    }
    const auto* script = std::get_if<ir::Script>(&model_.behaviour);
    if (script == nullptr) return;
    // The step begins by updating the history variables. A history variable that reads another is updated
    // before that other one, so the statements are visited in reverse.
    for (const ir::Statement& statement : std::views::reverse(model_[script->step].body)) {
      for (const ir::VarId id : written_variables(model_, std::holds_alternative<ir::Call>(statement.node)
                                                              ? ir::Block{}
                                                              : ir::Block{statement})) {
        for (const auto& [item, is_past] : sources_of(expressions_of(statement)))
          indirect_sources_[id].emplace(item, true);
      }
    }
  }

  ModuleDependencies analyze(const InstrumentedModel::Module& module) {
    result_ = {};
    if (!module.procedure) return {};
    const ir::Block& body = model_[*module.procedure].body;
    // The module's body ends in `if (precondition) {...}`. The first walk records the dependencies. The
    // second finds what is always written, and skips the precondition, or else every output would look
    // stateful.
    walk(body, {});
    const DataItemSet always_written = walk(std::get<ir::If>(body.back().node).then, {});
    EdgeList edges;
    DataItemSet in_cycle;
    for (const ModuleDependencies::DataEdge& edge : result_.edges) {
      edges.emplace_back(edge.from, edge.to);
      if (edge.from == edge.to) in_cycle.insert(edge.from);
    }
    for (const std::vector<std::size_t>& cycle : nontrivial_sccs(edges))
      in_cycle.insert(cycle.begin(), cycle.end());
    std::map<std::size_t, bool> is_read_first;
    for (const Access& access : module.accesses) {
      if (access.kind != Access::Kind::Call)
        is_read_first.try_emplace(access.target, access.kind != Access::Kind::Write);
    }
    for (const std::size_t item : result_.written) {
      if (!always_written.contains(item) || (is_read_first[item] && in_cycle.contains(item)))
        result_.stateful.insert(item);
    }
    return result_;
  }

 private:
  DataSources sources_of(const std::vector<ir::ExprId>& expressions) {
    DataSources sources;
    for (const ir::VarId id : model_.expressions.variables_read(expressions)) {
      if (item_of_variable_.contains(id)) {
        sources.emplace(item_of_variable_.at(id), false);
      } else {
        sources.insert(indirect_sources_[id].begin(), indirect_sources_[id].end());
      }
    }
    return sources;
  }

  /// Records the block's dependencies, and returns what it writes on every path. `control` has the sources of
  /// the conditions that enclose the block.
  DataItemSet walk(const ir::Block& block, const DataSources& control) {
    DataItemSet always_written;
    for (const ir::Statement& statement : block) {
      DataSources sources = sources_of(expressions_of(statement));
      sources.insert(control.begin(), control.end());
      if (const auto* plain = std::get_if<ir::Assignment>(&statement.node)) {
        record_write(plain->variable, sources);
        if (item_of_variable_.contains(plain->variable))
          always_written.insert(item_of_variable_.at(plain->variable));
      } else if (const auto* indexed = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < indexed->target.array.size; ++i)
          record_write(indexed->target.array[i], sources);
      } else if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) {
        record_write(draw->variable, sources);
      } else if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
        const DataItemSet then = walk(branch->then, sources);
        std::ranges::set_intersection(then, walk(branch->otherwise, sources),
                                      std::inserter(always_written, always_written.end()));
      }
    }
    return always_written;
  }

  void record_write(ir::VarId id, const DataSources& sources) {
    if (!item_of_variable_.contains(id)) {
      indirect_sources_[id].insert(sources.begin(), sources.end());
      return;
    }
    result_.written.insert(item_of_variable_.at(id));
    for (const auto& [from, is_past] : sources)
      result_.edges.insert({from, item_of_variable_.at(id), is_past});
  }

  const InstrumentedModel& instrumented_;
  const ir::Model& model_;
  std::map<ir::VarId, std::size_t> item_of_variable_;
  std::map<ir::VarId, DataSources> indirect_sources_;  // The sources of each internal variable.
  ModuleDependencies result_;
};

void add_calls(const InstrumentedModel& instrumented, const std::vector<Access>& accesses,
               std::vector<std::size_t>& modules, std::set<std::size_t>& seen) {
  for (const Access& access : accesses) {
    if (access.kind != Access::Kind::Call || !seen.insert(access.target).second) continue;
    modules.push_back(access.target);
    add_calls(instrumented, instrumented.modules[access.target].accesses, modules, seen);
  }
}

}  // namespace

std::vector<ModuleDependencies> dependencies_of(const InstrumentedModel& instrumented) {
  DependencyAnalysis analysis(instrumented);
  std::vector<ModuleDependencies> all(instrumented.modules.size());
  std::ranges::transform(instrumented.modules, all.begin(),
                         [&](const InstrumentedModel::Module& module) { return analysis.analyze(module); });
  return all;
}

std::vector<std::size_t> modules_called(const InstrumentedModel& instrumented,
                                        const std::vector<Access>& accesses) {
  std::vector<std::size_t> modules;
  std::set<std::size_t> seen;
  add_calls(instrumented, accesses, modules, seen);
  return modules;
}

std::vector<Access> accesses_in(const InstrumentedModel& instrumented, std::size_t mode) {
  std::vector<Access> accesses;
  for (const std::size_t active : path_from_root(instrumented, mode))
    std::ranges::copy(instrumented.modes[active].accesses, std::back_inserter(accesses));
  return accesses;
}

}  // namespace assay::review
