#include "kernel/review/dependencies.h"

#include <algorithm>
#include <ranges>

#include "kernel/ir/effects.h"
#include "kernel/review/mode_graph.h"

namespace assay::review {
namespace {

using Access = Anatomy::Access;
// Each is a variable or port, and whether its past value is meant.
using Sources = std::set<std::pair<std::size_t, bool>>;
using Data = std::set<std::size_t>;

class Tracer {
 public:
  explicit Tracer(const Anatomy& anatomy) : anatomy_(anatomy), model_(anatomy.model) {
    for (std::size_t i = 0; i < anatomy.data.size(); ++i) {
      const Anatomy::Datum& datum = anatomy.data[i];
      for (std::uint32_t k = 0; k < datum.variables.size; ++k) data_[datum.variables[k]] = i;
      if (datum.present) data_[*datum.present] = i;
    }
    if (!model_.script) return;
    // The step begins by updating the history variables. A history variable that reads another is updated
    // before that other one, so the statements are visited in reverse.
    for (const ir::Statement& statement : std::views::reverse(model_[model_.script->step].body)) {
      for (const ir::VarId id : written_variables(model_, std::holds_alternative<ir::Call>(statement.node)
                                                              ? ir::Block{}
                                                              : ir::Block{statement})) {
        for (const auto& [datum, is_past] : sources_of(expressions_of(statement)))
          carried_[id].emplace(datum, true);
      }
    }
  }

  Dependencies of(const Anatomy::Module& module) {
    found_ = {};
    if (!module.procedure) return {};
    // The precondition encloses the whole body. It is skipped here, or every output would look stateful.
    const ir::Block& body = model_[*module.procedure].body;
    walk(body, {});
    const Data always = walk(std::get<ir::If>(body.back().node).then, {});
    Graph graph(anatomy_.data.size());
    for (const Dependencies::Edge& edge : found_.edges) graph[edge.from].push_back(edge.to);
    for (const std::size_t datum : found_.written) {
      const auto first = std::ranges::find_if(module.accesses, [&](const Access& a) {
        return a.kind != Access::Kind::Call && a.subject == datum;
      });
      const bool is_read_first = first != module.accesses.end() && first->kind != Access::Kind::Write;
      const auto leads_back = [&](std::size_t next) -> bool { return reached_from(graph, next)[datum]; };
      if (!always.contains(datum) || (is_read_first && std::ranges::any_of(graph[datum], leads_back)))
        found_.kept.insert(datum);
    }
    return found_;
  }

 private:
  Sources sources_of(const std::vector<ir::ExprId>& expressions) {
    Sources sources;
    for (const ir::VarId id : model_.expressions.variables_read(expressions)) {
      if (data_.contains(id)) {
        sources.emplace(data_.at(id), false);
      } else {
        sources.insert(carried_[id].begin(), carried_[id].end());
      }
    }
    return sources;
  }

  /// Records the block's dependencies, and returns what it writes on every path.
  Data walk(const ir::Block& block, const Sources& control) {
    Data always;
    for (const ir::Statement& statement : block) {
      Sources sources = sources_of(expressions_of(statement));
      sources.insert(control.begin(), control.end());
      if (const auto* plain = std::get_if<ir::Assignment>(&statement.node)) {
        note(plain->variable, sources);
        if (data_.contains(plain->variable)) always.insert(data_.at(plain->variable));
      } else if (const auto* indexed = std::get_if<ir::ElementAssignment>(&statement.node)) {
        for (std::uint32_t i = 0; i < indexed->target.array.size; ++i)
          note(indexed->target.array[i], sources);
      } else if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) {
        note(draw->variable, sources);
      } else if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
        const Data then = walk(branch->then, sources);
        std::ranges::set_intersection(then, walk(branch->otherwise, sources),
                                      std::inserter(always, always.end()));
      }
    }
    return always;
  }

  void note(ir::VarId id, const Sources& sources) {
    if (!data_.contains(id)) {
      carried_[id].insert(sources.begin(), sources.end());
      return;
    }
    found_.written.insert(data_.at(id));
    for (const auto& [from, is_past] : sources) found_.edges.insert({from, data_.at(id), is_past});
  }

  const Anatomy& anatomy_;
  const ir::Model& model_;
  std::map<ir::VarId, std::size_t> data_;
  std::map<ir::VarId, Sources> carried_;  // The sources of each internal variable.
  Dependencies found_;
};

void add_calls(const Anatomy& anatomy, const std::vector<Access>& accesses,
               std::vector<std::size_t>& modules) {
  for (const Access& access : accesses) {
    if (access.kind != Access::Kind::Call || std::ranges::count(modules, access.subject) > 0) continue;
    modules.push_back(access.subject);
    add_calls(anatomy, anatomy.modules[access.subject].accesses, modules);
  }
}

}  // namespace

std::vector<Dependencies> dependencies_of(const Anatomy& anatomy) {
  Tracer tracer(anatomy);
  std::vector<Dependencies> all(anatomy.modules.size());
  std::ranges::transform(anatomy.modules, all.begin(),
                         [&](const Anatomy::Module& module) { return tracer.of(module); });
  return all;
}

std::vector<std::size_t> modules_called(const Anatomy& anatomy, const std::vector<Access>& accesses) {
  std::vector<std::size_t> modules;
  add_calls(anatomy, accesses, modules);
  return modules;
}

std::vector<Access> accesses_in(const Anatomy& anatomy, std::size_t mode) {
  std::vector<Access> accesses;
  for (const std::size_t active : lineage_of(anatomy, mode))
    std::ranges::copy(anatomy.modes[active].accesses, std::back_inserter(accesses));
  return accesses;
}

}  // namespace assay::review
