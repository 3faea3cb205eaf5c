// Static data-flow checks of lint: unused names, undeclared inputs and outputs, similar names and
// uninitialised reads. checks.h declares the entry point.
//
// They work on the tables of the instrumented model. A *data item* (`Datum`) is a variable, an input, a port
// or a constant, and is identified by its index in `InstrumentedModel::data`. An *access* is a read, a write
// or a call in the code of a mode or of a module (a procedure). A *leaf* is an innermost mode.

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/requirements/review/checks.h"
#include "kernel/requirements/review/dependencies.h"
#include "kernel/support/text.h"

namespace assay::review {
namespace {

using Access = InstrumentedModel::Access;
using Accesses = std::vector<Access>;
using Datum = InstrumentedModel::Datum;
using DataItemSet = std::set<std::size_t>;

bool reads(const Access& access) {
  return access.kind == Access::Kind::Read || access.kind == Access::Kind::ReadPast;
}
bool writes(const Access& access) { return access.kind == Access::Kind::Write; }

/// Adds the accesses of the modules that are called, directly or indirectly.
Accesses with_calls(const InstrumentedModel& instrumented, Accesses accesses) {
  for (const std::size_t module : modules_called(instrumented, accesses))
    std::ranges::copy(instrumented.modules[module].accesses, std::back_inserter(accesses));
  return accesses;
}

DataItemSet data_in(const Accesses& accesses, const std::function<bool(const Access&)>& test) {
  DataItemSet data;
  for (const Access& access : accesses) {
    if (test(access)) data.insert(access.target);
  }
  return data;
}

DataItemSet written_by_enabled_code(const Accesses& accesses) {
  return data_in(accesses,
                 [](const Access& access) { return writes(access) && !access.is_disabled_by_constant; });
}

Accesses accesses_of_all_modes(const InstrumentedModel& instrumented) {
  Accesses all;
  for (const InstrumentedModel::Mode& mode : instrumented.modes) {
    for (const Accesses* part : {&mode.entry_accesses, &mode.accesses})
      std::ranges::copy(*part, std::back_inserter(all));
  }
  return all;
}

void check_module_interface(const InstrumentedModel& instrumented, const InstrumentedModel::Module& module,
                            LintFindings& findings) {
  const auto add = [&](std::string_view kind, const Access& access, std::string_view what) {
    const std::string& name = instrumented.data[access.target].name;
    findings.push_back({kind,
                        warning,
                        {name, module.name},
                        access.span,
                        fmt::format(fmt::runtime(what), module.name, name)});
  };
  // A module may read its own outputs.
  DataItemSet may_read = data_in(module.declared_accesses, [](const Access&) { return true; });
  DataItemSet may_write = data_in(module.declared_accesses, writes);
  const DataItemSet written = data_in(module.accesses, writes);
  DataItemSet written_so_far;
  for (const Access& access : module.accesses) {
    if (reads(access) && !written_so_far.contains(access.target) && may_read.insert(access.target).second)
      add("undeclared-input", access, "the module '{}' reads '{}', which is not among its inputs");
    if (writes(access) && may_write.insert(access.target).second)
      add("undeclared-output", access, "the module '{}' writes '{}', which is not among its outputs");
    if (writes(access)) written_so_far.insert(access.target);
  }
  const Accesses all = with_calls(instrumented, module.accesses);
  DataItemSet used = data_in(all, reads);
  DataItemSet set = data_in(all, writes);
  for (const Access& listed : module.declared_accesses) {
    // An output that keeps its value on some paths also counts as an input.
    if (reads(listed) && !written.contains(listed.target) && used.insert(listed.target).second)
      add("unused", listed, "the module '{}' never reads its input '{}'");
    if (writes(listed) && set.insert(listed.target).second)
      add("unused", listed, "the module '{}' never writes its output '{}'");
  }
}

void check_use(const InstrumentedModel& instrumented, LintFindings& findings) {
  const auto add = [&](const std::string& name, const Span& span, std::string_view what) {
    findings.push_back({"unused", warning, {name}, span, fmt::format(fmt::runtime(what), name)});
  };
  for (const Datum& datum : instrumented.data) {
    if (!datum.is_referenced)
      add(datum.name, datum.span,
          datum.kind == Datum::Kind::OutPort ? "nothing is ever sent on '{}'" : "nothing uses '{}'");
  }
  for (const Span& name : instrumented.unused_components)
    add(std::string(name.text()), name, "the component '{}' has no instance, so it is not checked");
  std::vector<std::size_t> called = modules_called(instrumented, accesses_of_all_modes(instrumented));
  std::ranges::sort(called);
  for (std::size_t i = 0; i < instrumented.modules.size(); ++i) {
    if (instrumented.modules[i].procedure && !std::ranges::binary_search(called, i))
      add(instrumented.modules[i].name, instrumented.modules[i].span, "no mode calls the module '{}'");
  }
}

void check_similar_names(const auto& items, LintFindings& findings) {
  std::map<std::string, std::string> first_spellings;
  for (const auto& item : items) {
    const std::string& first = first_spellings.try_emplace(lower_case(item.name), item.name).first->second;
    if (first != item.name)
      findings.push_back({"similar-names",
                          warning,
                          {item.name, first},
                          item.span,
                          fmt::format("'{}' and '{}' differ only in case", item.name, first)});
  }
}

/// Looks for reads of the *candidates*, which are the variables without an initial value. A read is reported
/// if nothing writes the variable, or if no write can come before it, in its own mode or in a mode on the way
/// there. Each variable is reported once.
class UninitializedReadCheck {
 public:
  UninitializedReadCheck(const InstrumentedModel& instrumented, const ModeGraph& graph,
                         LintFindings& findings)
      : instrumented_(instrumented), graph_(graph), findings_(findings) {
    for (std::size_t i = 0; i < instrumented.data.size(); ++i) {
      if (instrumented.data[i].kind == Datum::Kind::Variable && !instrumented.data[i].has_initial_value)
        candidates_.insert(i);
    }
  }

  void check() {
    Accesses all = accesses_of_all_modes(instrumented_);
    for (const InstrumentedModel::Module& module : instrumented_.modules)
      std::ranges::copy(module.accesses, std::back_inserter(all));
    const DataItemSet written = written_by_enabled_code(all);
    for (const Access& access : all) {
      if (reads(access) && !access.is_disabled_by_constant && !written.contains(access.target))
        add(access, "nothing writes it");
    }
    exclude_accumulators();
    const AdjacencyList backwards = reversed(graph_.next);
    std::vector<DataItemSet> writes_in(instrumented_.modes.size());
    for (const std::vector<std::size_t>& leaves : graph_.leaves) {
      for (const std::size_t leaf : leaves)
        writes_in[leaf] = written_by_enabled_code(with_calls(instrumented_, entry_and_tick_accesses(leaf)));
    }
    for (std::size_t instance = 0; instance < graph_.leaves.size(); ++instance) {
      for (const std::size_t leaf : graph_.leaves[instance]) {
        if (!graph_.is_reachable[leaf] || candidates_.empty()) continue;
        LeafWalk walk;
        follow(entry_and_tick_accesses(leaf), nullptr, walk);
        if (walk.early_reads.empty()) continue;
        const std::vector<bool> is_earlier = reached_from(graph_.next, graph_.initial[instance], leaf);
        const std::vector<bool> leads_here = reached_from(backwards, leaf);
        DataItemSet written_earlier;
        for (const std::size_t other : graph_.leaves[instance]) {
          if (is_earlier[other] && leads_here[other])
            written_earlier.insert(writes_in[other].begin(), writes_in[other].end());
        }
        for (const auto& [read, module] : walk.early_reads) {
          if (!written_earlier.contains(read->target))
            add(*read, fmt::format("is written only after '{}' has run", module->name));
        }
      }
    }
  }

 private:
  /// What the code of one leaf mode has done so far.
  struct LeafWalk {
    DataItemSet written;
    std::set<std::size_t> followed;
    /// The reads of candidates that this code has not written, with the modules that make them.
    std::vector<std::pair<const Access*, const InstrumentedModel::Module*>> early_reads;
  };

  void add(const Access& read, const std::string& why) {
    if (candidates_.erase(read.target) == 0) return;
    const std::string& name = instrumented_.data[read.target].name;
    findings_.push_back({"uninitialised",
                         warning,
                         {name},
                         read.span,
                         fmt::format("'{}' is read here, but it has no initial value and {}", name, why)});
  }

  /// A variable that is updated from its own value, like a counter or a filter, is meant to start from 0.
  void exclude_accumulators() {
    std::set<ir::VarId> accumulators;
    for (const InstrumentedModel::Flow& flow : instrumented_.flows)
      accumulators.insert(flow.variables.begin(), flow.variables.end());
    for (const ir::Procedure& procedure : instrumented_.model.procedures) {
      for_each_statement(procedure.body, [&](const ir::Statement& statement) {
        if (std::holds_alternative<ir::If>(statement.node) ||
            std::holds_alternative<ir::Call>(statement.node))
          return;
        std::ranges::set_intersection(
            written_variables(instrumented_.model, {statement}),
            instrumented_.model.expressions.variables_read(expressions_of(statement)),
            std::inserter(accumulators, accumulators.end()));
      });
    }
    std::erase_if(candidates_, [&](std::size_t datum) {
      const ir::Array& variables = instrumented_.data[datum].variables;
      return accumulators.lower_bound(variables.first) != accumulators.lower_bound(variables[variables.size]);
    });
  }

  Accesses entry_and_tick_accesses(std::size_t leaf) const {
    Accesses accesses;
    for (const std::size_t mode : path_from_root(instrumented_, leaf))
      std::ranges::copy(instrumented_.modes[mode].entry_accesses, std::back_inserter(accesses));
    std::ranges::copy(accesses_in(instrumented_, leaf), std::back_inserter(accesses));
    return accesses;
  }

  void follow(const Accesses& accesses, const InstrumentedModel::Module* module, LeafWalk& walk) const {
    for (const Access& access : accesses) {
      if (access.is_disabled_by_constant) continue;
      if (writes(access)) walk.written.insert(access.target);
      if (access.kind == Access::Kind::Call && walk.followed.insert(access.target).second)
        follow(instrumented_.modules[access.target].accesses, &instrumented_.modules[access.target], walk);
      if (access.kind == Access::Kind::Read && module != nullptr && !walk.written.contains(access.target) &&
          candidates_.contains(access.target))
        walk.early_reads.emplace_back(&access, module);
    }
  }

  const InstrumentedModel& instrumented_;
  const ModeGraph& graph_;
  LintFindings& findings_;
  DataItemSet candidates_;
};

}  // namespace

void check_data_flow(const InstrumentedModel& instrumented, const ModeGraph& graph, LintFindings& findings) {
  for (const InstrumentedModel::Module& module : instrumented.modules)
    check_module_interface(instrumented, module, findings);
  check_use(instrumented, findings);
  check_similar_names(instrumented.data, findings);
  check_similar_names(instrumented.modules, findings);
  check_similar_names(instrumented.modes, findings);
  UninitializedReadCheck(instrumented, graph, findings).check();
}

}  // namespace assay::review
