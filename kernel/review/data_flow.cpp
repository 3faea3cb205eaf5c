// Static data-flow checks: unused names, undeclared inputs and outputs, similar names and uninitialised
// reads.

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/text.h"
#include "kernel/ir/effects.h"
#include "kernel/review/checks.h"
#include "kernel/review/dependencies.h"

namespace assay::review {
namespace {

using Access = Anatomy::Access;
using Accesses = std::vector<Access>;
using Datum = Anatomy::Datum;
using Data = std::set<std::size_t>;

bool reads(const Access& access) {
  return access.kind == Access::Kind::Read || access.kind == Access::Kind::Recall;
}
bool writes(const Access& access) { return access.kind == Access::Kind::Write; }

/// Adds the accesses of the modules that are called, directly or indirectly.
Accesses with_calls(const Anatomy& anatomy, Accesses accesses) {
  for (const std::size_t module : modules_called(anatomy, accesses))
    std::ranges::copy(anatomy.modules[module].accesses, std::back_inserter(accesses));
  return accesses;
}

Data data_in(const Accesses& accesses, const std::function<bool(const Access&)>& test) {
  Data data;
  for (const Access& access : accesses) {
    if (test(access)) data.insert(access.subject);
  }
  return data;
}

Data really_written(const Accesses& accesses) {
  return data_in(accesses, [](const Access& access) { return writes(access) && !access.is_switched_off; });
}

Accesses of_all_modes(const Anatomy& anatomy) {
  Accesses all;
  for (const Anatomy::Mode& mode : anatomy.modes) {
    for (const Accesses* part : {&mode.on_entry, &mode.accesses})
      std::ranges::copy(*part, std::back_inserter(all));
  }
  return all;
}

void check_lists(const Anatomy& anatomy, const Anatomy::Module& module, Findings& findings) {
  const auto add = [&](std::string_view kind, const Access& access, std::string_view what) {
    const std::string& name = anatomy.data[access.subject].name;
    findings.push_back({kind,
                        warning,
                        {name, module.name},
                        access.span,
                        fmt::format(fmt::runtime(what), module.name, name)});
  };
  // A module may read its own outputs.
  Data may_read = data_in(module.listed, [](const Access&) { return true; });
  Data may_write = data_in(module.listed, writes);
  const Data written = data_in(module.accesses, writes);
  Data written_so_far;
  for (const Access& access : module.accesses) {
    if (reads(access) && !written_so_far.contains(access.subject) && may_read.insert(access.subject).second)
      add("undeclared-input", access, "the module '{}' reads '{}', which is not among its inputs");
    if (writes(access) && may_write.insert(access.subject).second)
      add("undeclared-output", access, "the module '{}' writes '{}', which is not among its outputs");
    if (writes(access)) written_so_far.insert(access.subject);
  }
  const Accesses all = with_calls(anatomy, module.accesses);
  Data used = data_in(all, reads);
  Data set = data_in(all, writes);
  for (const Access& listed : module.listed) {
    // An output that keeps its value on some paths also counts as an input.
    if (reads(listed) && !written.contains(listed.subject) && used.insert(listed.subject).second)
      add("unused", listed, "the module '{}' never reads its input '{}'");
    if (writes(listed) && set.insert(listed.subject).second)
      add("unused", listed, "the module '{}' never writes its output '{}'");
  }
}

void check_use(const Anatomy& anatomy, Findings& findings) {
  const auto add = [&](const std::string& name, const Span& span, std::string_view what) {
    findings.push_back({"unused", warning, {name}, span, fmt::format(fmt::runtime(what), name)});
  };
  for (const Datum& datum : anatomy.data) {
    if (!datum.is_mentioned)
      add(datum.name, datum.span,
          datum.kind == Datum::Kind::OutPort ? "nothing is ever sent on '{}'" : "nothing uses '{}'");
  }
  for (const Span& name : anatomy.spare_components)
    add(std::string(name.text()), name, "the component '{}' has no instance, so it is not checked");
  const std::vector<std::size_t> called = modules_called(anatomy, of_all_modes(anatomy));
  for (std::size_t i = 0; i < anatomy.modules.size(); ++i) {
    if (anatomy.modules[i].procedure && std::ranges::count(called, i) == 0)
      add(anatomy.modules[i].name, anatomy.modules[i].span, "no mode calls the module '{}'");
  }
}

void check_spelling(const auto& items, Findings& findings) {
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

class FirstReads {
 public:
  FirstReads(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings)
      : anatomy_(anatomy), graph_(graph), findings_(findings) {
    for (std::size_t i = 0; i < anatomy.data.size(); ++i) {
      if (anatomy.data[i].kind == Datum::Kind::Variable && !anatomy.data[i].has_initial_value)
        suspects_.insert(i);
    }
  }

  void check() {
    Accesses all = of_all_modes(anatomy_);
    for (const Anatomy::Module& module : anatomy_.modules)
      std::ranges::copy(module.accesses, std::back_inserter(all));
    const Data written = really_written(all);
    for (const Access& access : all) {
      if (reads(access) && !access.is_switched_off && !written.contains(access.subject))
        add(access, "nothing writes it");
    }
    excuse_accumulators();
    const Graph backwards = reversed(graph_.next);
    std::vector<Data> writes_in(anatomy_.modes.size());
    for (const std::vector<std::size_t>& leaves : graph_.leaves) {
      for (const std::size_t leaf : leaves)
        writes_in[leaf] = really_written(with_calls(anatomy_, whole_life_of(leaf)));
    }
    for (std::size_t instance = 0; instance < graph_.leaves.size(); ++instance) {
      for (const std::size_t leaf : graph_.leaves[instance]) {
        if (!graph_.is_reachable[leaf] || suspects_.empty()) continue;
        const std::vector<bool> is_earlier = reached_from(graph_.next, graph_.initial[instance], leaf);
        const std::vector<bool> leads_here = reached_from(backwards, leaf);
        Data so_far;
        for (const std::size_t other : graph_.leaves[instance]) {
          if (is_earlier[other] && leads_here[other])
            so_far.insert(writes_in[other].begin(), writes_in[other].end());
        }
        std::set<std::size_t> followed;
        follow(whole_life_of(leaf), nullptr, so_far, followed);
      }
    }
  }

 private:
  void add(const Access& read, const std::string& why) {
    if (suspects_.erase(read.subject) == 0) return;
    const std::string& name = anatomy_.data[read.subject].name;
    findings_.push_back({"uninitialised",
                         warning,
                         {name},
                         read.span,
                         fmt::format("'{}' is read here, but it has no initial value and {}", name, why)});
  }

  /// A variable that is updated from its own value, like a counter or a filter, is meant to start from 0.
  void excuse_accumulators() {
    std::set<ir::VarId> accumulators;
    for (const Anatomy::Flow& flow : anatomy_.flows)
      accumulators.insert(flow.variables.begin(), flow.variables.end());
    for (const ir::Procedure& procedure : anatomy_.model.procedures) {
      for_each_statement(procedure.body, [&](const ir::Statement& statement) {
        if (std::holds_alternative<ir::If>(statement.node) ||
            std::holds_alternative<ir::Call>(statement.node))
          return;
        std::ranges::set_intersection(written_variables(anatomy_.model, {statement}),
                                      anatomy_.model.expressions.variables_read(expressions_of(statement)),
                                      std::inserter(accumulators, accumulators.end()));
      });
    }
    std::erase_if(suspects_, [&](std::size_t datum) {
      const ir::Array& variables = anatomy_.data[datum].variables;
      return accumulators.lower_bound(variables.first) != accumulators.lower_bound(variables[variables.size]);
    });
  }

  Accesses whole_life_of(std::size_t leaf) const {
    Accesses accesses;
    for (const std::size_t mode : lineage_of(anatomy_, leaf))
      std::ranges::copy(anatomy_.modes[mode].on_entry, std::back_inserter(accesses));
    std::ranges::copy(accesses_in(anatomy_, leaf), std::back_inserter(accesses));
    return accesses;
  }

  void follow(const Accesses& accesses, const Anatomy::Module* module, Data& written,
              std::set<std::size_t>& followed) {
    for (const Access& access : accesses) {
      if (access.is_switched_off) continue;
      if (writes(access)) written.insert(access.subject);
      if (access.kind == Access::Kind::Call && followed.insert(access.subject).second)
        follow(anatomy_.modules[access.subject].accesses, &anatomy_.modules[access.subject], written,
               followed);
      if (access.kind == Access::Kind::Read && module != nullptr && !written.contains(access.subject))
        add(access, fmt::format("is written only after '{}' has run", module->name));
    }
  }

  const Anatomy& anatomy_;
  const ModeGraph& graph_;
  Findings& findings_;
  Data suspects_;
};

}  // namespace

void check_data_flow(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings) {
  for (const Anatomy::Module& module : anatomy.modules) check_lists(anatomy, module, findings);
  check_use(anatomy, findings);
  check_spelling(anatomy.data, findings);
  check_spelling(anatomy.modules, findings);
  check_spelling(anatomy.modes, findings);
  FirstReads(anatomy, graph, findings).check();
}

}  // namespace assay::review
