#include "kernel/requirements/review/diagrams.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/review/dependencies.h"
#include "kernel/requirements/review/dot.h"
#include "kernel/requirements/review/finding_index.h"

namespace assay::review {
namespace {

using Access = InstrumentedModel::Access;
using Positions = FindingIndex::Positions;

constexpr std::size_t label_width = 32;
constexpr std::size_t max_edge_names = 6;  // The limit for the label of one edge.

bool is_within(const Span& inner, const Span& outer) {
  return inner.source == outer.source && inner.begin >= outer.begin && inner.begin < outer.end;
}

Positions union_of(Positions some, Positions others) {
  some.merge(others);
  return some;
}

class DotGraphBuilder {
 public:
  DotGraphBuilder(const LintFindings& findings, std::string_view title, std::string_view direction)
      : findings_(findings),
        index_(findings),
        text_(fmt::format(
            "digraph {{\n  label=\"{}\"; labelloc=t; labeljust=l; rankdir={}; fontname=Helvetica;\n"
            "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", fontname=Helvetica, "
            "fontsize=11];\n"
            "  edge [fontname=Helvetica, fontsize=9];\n",
            dot_label(title), direction)) {}

  const FindingIndex& findings() const { return index_; }

  Positions filter(Positions positions, const std::function<bool(const LintFinding&)>& test) const {
    std::erase_if(positions, [&](std::size_t position) { return !test(findings_[position]); });
    return positions;
  }

  /// `element` is a node, or an edge such as "a -> b". It is marked with the findings at those positions.
  void add(const std::string& element, const std::vector<std::string>& lines, const Positions& marks,
           std::string attributes = {}) {
    std::string label;
    for (const std::string& line : lines) label += dot_label(line, label_width);
    std::set<std::string_view> kinds;
    std::string messages;
    for (const std::size_t position : marks) {
      const LintFinding& finding = findings_[position];
      if (finding.waiver) continue;
      if (kinds.insert(finding.kind).second) label += dot_label(fmt::format("[{}]", finding.kind));
      if (messages.size() < 2000) messages += dot_label(finding.message, SIZE_MAX);
    }
    if (!kinds.empty())
      attributes += fmt::format(
          R"(, color="#cf222e", fontcolor="#cf222e", fillcolor="#ffebe9", tooltip="{}")", messages);
    text_ += fmt::format("  {} [label=\"{}\"{}];\n", element, label, attributes);
  }

  void cluster(const std::string& name, std::string_view title, const std::function<void()>& fill) {
    text_ += fmt::format("  subgraph cluster_{} {{\n  label=\"{}\"; style=rounded; color=\"#8c959f\";\n",
                         name, dot_label(title));
    fill();
    text_ += "  }\n";
  }

  std::string finish() && { return text_ + "}\n"; }

 private:
  const LintFindings& findings_;
  FindingIndex index_;
  std::string text_;
};

std::vector<std::string> abridged(std::vector<std::string> names) {
  if (names.size() <= max_edge_names) return names;
  names[max_edge_names - 1] = fmt::format("and {} more", names.size() - max_edge_names + 1);
  names.resize(max_edge_names);
  return names;
}

/// For each mode or instance, those that are directly inside it.
using Children = std::vector<std::vector<std::size_t>>;

void add_modes(const InstrumentedModel& instrumented, const Children& inner,
               const std::vector<std::size_t>& modes, DotGraphBuilder& drawing) {
  for (const std::size_t i : modes) {
    const InstrumentedModel::Mode& mode = instrumented.modes[i];
    const std::size_t prefix = mode.instance == 0 ? 0 : instrumented.instances[mode.instance].name.size() + 1;
    const Positions marks =
        drawing.filter(drawing.findings().about(mode.name), [](const LintFinding& finding) {
          return finding.kind != "dead-transition" && finding.kind != "overlapping-transitions";
        });
    const auto add = [&](const char* shape) {
      drawing.add(fmt::format("m{}", i), {mode.name.substr(prefix)}, marks,
                  fmt::format("{}{}", shape, mode.is_initial ? ", peripheries=2" : ""));
    };
    if (inner[i].empty()) {
      add("");
      continue;
    }
    // A composite mode is drawn as a frame. Its own transitions attach to a node with its name.
    drawing.cluster(fmt::format("m{}", i), "", [&] {
      add(", style=\"bold,filled\"");
      add_modes(instrumented, inner, inner[i], drawing);
    });
  }
}

void add_instance(const InstrumentedModel& instrumented, const Children& inner, std::size_t instance_index,
                  DotGraphBuilder& drawing) {
  const InstrumentedModel::Instance& instance = instrumented.instances[instance_index];
  const auto add_self = [&] {
    drawing.add(
        fmt::format("i{}", instance_index), {instance.name, instance.component},
        union_of(drawing.findings().within(instance.span), drawing.findings().about_parts_of(instance.name)),
        ", shape=component, style=filled");
  };
  const auto add_inner = [&] {
    for (const std::size_t i : inner[instance_index]) add_instance(instrumented, inner, i, drawing);
  };
  if (instance_index == 0) {
    add_inner();
  } else if (inner[instance_index].empty()) {
    add_self();
  } else {
    drawing.cluster(fmt::format("i{}", instance_index), "", [&] {
      add_self();
      add_inner();
    });
  }
}

}  // namespace

std::string draw_modes(const InstrumentedModel& instrumented, const LintFindings& findings) {
  DotGraphBuilder drawing(findings, "Mode transitions", "TB");
  Children outermost(instrumented.instances.size());
  Children inner(instrumented.modes.size());
  for (std::size_t i = 0; i < inner.size(); ++i) {
    const InstrumentedModel::Mode& mode = instrumented.modes[i];
    (mode.parent ? inner[*mode.parent] : outermost[mode.instance]).push_back(i);
  }
  add_modes(instrumented, inner, outermost[0], drawing);
  for (std::size_t i = 1; i < instrumented.instances.size(); ++i)
    drawing.cluster(fmt::format("i{}", i), instrumented.instances[i].name,
                    [&] { add_modes(instrumented, inner, outermost[i], drawing); });
  for (const InstrumentedModel::Transition& transition : instrumented.transitions) {
    std::string label(transition.condition ? transition.condition->text() : "");
    if (transition.priority != ir::infinity) label = fmt::format("({}) {}", transition.priority, label);
    const std::string& source = instrumented.modes[transition.source].name;
    const std::string& target = instrumented.modes[transition.target].name;
    const auto concerns = [&](const LintFinding& finding) {
      const std::vector<std::string>& subjects = finding.subjects;
      if (subjects.size() < 2 || subjects[0] != source)
        return finding.kind == "error" && is_within(finding.span, transition.span);
      const bool is_earlier_competitor = finding.kind == "overlapping-transitions" && subjects[1] == target &&
                                         transition.span.begin < finding.span.begin;
      return is_earlier_competitor || is_within(finding.span, transition.span);
    };
    drawing.add(
        fmt::format("m{} -> m{}", transition.source, transition.target), {label},
        drawing.filter(union_of(drawing.findings().about(source), drawing.findings().within(transition.span)),
                       concerns));
  }
  return std::move(drawing).finish();
}

std::string draw_modules(const InstrumentedModel& instrumented, const LintFindings& findings,
                         std::size_t mode) {
  DotGraphBuilder drawing(findings, "Modules of " + instrumented.modes[mode].name, "LR");
  std::vector<Access> accesses = instrumented.modes[mode].entry_accesses;
  std::ranges::copy(accesses_in(instrumented, mode), std::back_inserter(accesses));
  for (std::size_t inner = mode + 1;
       inner < instrumented.modes.size() && instrumented.modes[inner].parent >= mode; ++inner) {
    for (const auto* part : {&instrumented.modes[inner].entry_accesses, &instrumented.modes[inner].accesses})
      std::ranges::copy(*part, std::back_inserter(accesses));
  }
  const std::vector<std::size_t> modules = modules_called(instrumented, accesses);
  std::map<std::size_t, std::set<std::size_t>> writers;
  for (std::size_t call_order = 0; call_order < modules.size(); ++call_order) {
    const InstrumentedModel::Module& module = instrumented.modules[modules[call_order]];
    drawing.add(fmt::format("u{}", modules[call_order]), {fmt::format("{}. {}", call_order + 1, module.name)},
                drawing.findings().about(module.name));
    for (const Access& access : module.accesses) {
      if (access.kind == Access::Kind::Write) writers[access.target].insert(modules[call_order]);
    }
  }
  for (const std::size_t reader : modules) {
    std::map<std::size_t, std::set<std::string>> passed;
    std::set<std::size_t> called;
    for (const Access& access : instrumented.modules[reader].accesses) {
      if (access.kind == Access::Kind::Call && called.insert(access.target).second)
        drawing.add(fmt::format("u{} -> u{}", reader, access.target), {"calls"}, {}, ", style=dotted");
      if (access.kind == Access::Kind::Call || access.kind == Access::Kind::Write) continue;
      const std::string& name = instrumented.data[access.target].name;
      for (const std::size_t writer : writers[access.target])
        passed[writer].insert(access.kind == Access::Kind::ReadPast ? fmt::format("last({})", name) : name);
    }
    passed.erase(reader);
    for (const auto& entry : passed) {
      drawing.add(fmt::format("u{} -> u{}", entry.first, reader),
                  abridged({entry.second.begin(), entry.second.end()}),
                  drawing.filter(drawing.findings().about(instrumented.modules[reader].name),
                                 [&](const LintFinding& finding) {
                                   return finding.kind == "circular-dependency" &&
                                          std::ranges::count(finding.subjects,
                                                             instrumented.modules[entry.first].name) > 0;
                                 }));
    }
  }
  return std::move(drawing).finish();
}

std::string draw_variables(const InstrumentedModel& instrumented, const LintFindings& findings,
                           std::size_t module) {
  const InstrumentedModel::Module& drawn = instrumented.modules[module];
  DotGraphBuilder drawing(findings, "Variables of " + drawn.name, "LR");
  const ModuleDependencies dependencies = dependencies_of(instrumented)[module];
  std::set<std::size_t> data = dependencies.written;
  for (const auto* part : {&drawn.declared_accesses, &drawn.accesses}) {
    for (const Access& access : *part) {
      if (access.kind != Access::Kind::Call) data.insert(access.target);
    }
  }
  for (const ModuleDependencies::DataEdge& edge : dependencies.edges) data.insert(edge.from);
  for (const std::size_t datum : data) {
    const std::string& name = instrumented.data[datum].name;
    const Positions marks = drawing.filter(drawing.findings().about(name), [&](const LintFinding& finding) {
      const bool is_of_another_module = finding.subjects.size() == 2 && finding.kind != "similar-names" &&
                                        finding.subjects[1] != drawn.name;
      return !is_of_another_module;
    });
    drawing.add(fmt::format("v{}", datum), {name}, marks,
                dependencies.written.contains(datum) ? ", style=\"bold,filled\"" : "");
  }
  for (const auto& [from, to, is_past] : dependencies.edges)
    drawing.add(fmt::format("v{} -> v{}", from, to), {}, {}, is_past ? ", style=dashed" : "");
  return std::move(drawing).finish();
}

std::string draw_architecture(const InstrumentedModel& instrumented, const LintFindings& findings) {
  using Kind = InstrumentedModel::Datum::Kind;
  DotGraphBuilder drawing(findings, "Architecture", "LR");
  Children inner(instrumented.instances.size());
  for (std::size_t i = 0; i < inner.size(); ++i) {
    if (const std::optional<std::size_t> parent = instrumented.instances[i].parent)
      inner[*parent].push_back(i);
  }
  add_instance(instrumented, inner, 0, drawing);
  const auto node_of = [&](std::size_t datum) {
    const std::size_t instance = instrumented.data[datum].instance;
    return instance == 0 ? fmt::format("v{}", datum) : fmt::format("i{}", instance);
  };
  for (std::size_t i = 0; i < instrumented.data.size(); ++i) {
    const InstrumentedModel::Datum& datum = instrumented.data[i];
    if (datum.instance == 0 && datum.kind != Kind::Variable && datum.kind != Kind::Constant)
      drawing.add(node_of(i), {datum.name}, drawing.findings().about(datum.name),
                  ", shape=cds, style=filled");
  }
  for (const InstrumentedModel::Connection& connection : instrumented.connections) {
    const InstrumentedModel::Datum& from = instrumented.data[connection.from];
    const InstrumentedModel::Datum& to = instrumented.data[connection.to];
    const std::string label = from.span.text() == to.span.text()
                                  ? std::string(to.span.text())
                                  : fmt::format("{} as {}", from.span.text(), to.span.text());
    drawing.add(fmt::format("{} -> {}", node_of(connection.from), node_of(connection.to)), {label},
                union_of(drawing.findings().about(from.name), drawing.findings().about(to.name)));
  }
  return std::move(drawing).finish();
}

}  // namespace assay::review
