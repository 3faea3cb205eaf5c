#include "kernel/requirements/review/diagrams.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/review/dependencies.h"
#include "kernel/requirements/review/dot.h"

namespace assay::review {
namespace {

using Access = InstrumentedModel::Access;
using FindingPredicate = std::function<bool(const LintFinding&)>;

constexpr std::size_t label_width = 32;
constexpr std::size_t max_edge_names = 6;  // The limit for the label of one edge.

bool is_within(const Span& inner, const Span& outer) {
  return inner.source == outer.source && inner.begin >= outer.begin && inner.begin < outer.end;
}

FindingPredicate is_about(const std::string& name) {
  return [&name](const LintFinding& finding) { return std::ranges::count(finding.subjects, name) > 0; };
}

class DotGraphBuilder {
 public:
  DotGraphBuilder(const LintFindings& findings, std::string_view title, std::string_view direction)
      : findings_(findings),
        text_(fmt::format(
            "digraph {{\n  label=\"{}\"; labelloc=t; labeljust=l; rankdir={}; fontname=Helvetica;\n"
            "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", fontname=Helvetica, "
            "fontsize=11];\n"
            "  edge [fontname=Helvetica, fontsize=9];\n",
            dot_label(title), direction)) {}

  /// `element` is a node, or an edge such as "a -> b".
  void add(const std::string& element, const std::vector<std::string>& lines,
           const FindingPredicate& concerns, std::string attributes = {}) {
    std::string label;
    for (const std::string& line : lines) label += dot_label(line, label_width);
    std::set<std::string_view> kinds;
    std::string messages;
    for (const LintFinding& finding : findings_) {
      if (finding.waiver || !concerns || !concerns(finding)) continue;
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
  std::string text_;
};

std::vector<std::string> abridged(std::vector<std::string> names) {
  if (names.size() <= max_edge_names) return names;
  names[max_edge_names - 1] = fmt::format("and {} more", names.size() - max_edge_names + 1);
  names.resize(max_edge_names);
  return names;
}

void add_modes(const InstrumentedModel& instrumented, std::size_t instance, std::optional<std::size_t> parent,
               DotGraphBuilder& drawing) {
  const std::size_t prefix = instance == 0 ? 0 : instrumented.instances[instance].name.size() + 1;
  for (std::size_t i = 0; i < instrumented.modes.size(); ++i) {
    const InstrumentedModel::Mode& mode = instrumented.modes[i];
    if (mode.instance != instance || mode.parent != parent) continue;
    const FindingPredicate concerns = [&](const LintFinding& finding) {
      const bool is_of_transition =
          finding.kind == "dead-transition" || finding.kind == "overlapping-transitions";
      return !is_of_transition && is_about(mode.name)(finding);
    };
    const auto add = [&](const char* shape) {
      drawing.add(fmt::format("m{}", i), {mode.name.substr(prefix)}, concerns,
                  fmt::format("{}{}", shape, mode.is_initial ? ", peripheries=2" : ""));
    };
    if (i + 1 == instrumented.modes.size() || instrumented.modes[i + 1].parent != i) {
      add("");
      continue;
    }
    // A composite mode is drawn as a frame. Its own transitions attach to a node with its name.
    drawing.cluster(fmt::format("m{}", i), "", [&] {
      add(", style=\"bold,filled\"");
      add_modes(instrumented, instance, i, drawing);
    });
  }
}

void add_instance(const InstrumentedModel& instrumented, std::size_t instance_index,
                  DotGraphBuilder& drawing) {
  const InstrumentedModel::Instance& instance = instrumented.instances[instance_index];
  const auto add_self = [&] {
    drawing.add(
        fmt::format("i{}", instance_index), {instance.name, instance.component},
        [&](const LintFinding& finding) {
          return is_within(finding.span, instance.span) ||
                 std::ranges::any_of(finding.subjects, [&](const std::string& subject) {
                   return subject.starts_with(instance.name + ".");
                 });
        },
        ", shape=component, style=filled");
  };
  const auto add_inner = [&] {
    for (std::size_t i = 0; i < instrumented.instances.size(); ++i) {
      if (instrumented.instances[i].parent == instance_index) add_instance(instrumented, i, drawing);
    }
  };
  if (instance_index == 0) {
    add_inner();
  } else if (std::ranges::count(instrumented.instances, instance_index,
                                &InstrumentedModel::Instance::parent) == 0) {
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
  add_modes(instrumented, 0, {}, drawing);
  for (std::size_t i = 1; i < instrumented.instances.size(); ++i)
    drawing.cluster(fmt::format("i{}", i), instrumented.instances[i].name,
                    [&] { add_modes(instrumented, i, {}, drawing); });
  for (const InstrumentedModel::Transition& transition : instrumented.transitions) {
    std::string label(transition.condition ? transition.condition->text() : "");
    if (transition.priority != ir::infinity) label = fmt::format("({}) {}", transition.priority, label);
    const std::string& source = instrumented.modes[transition.source].name;
    const std::string& target = instrumented.modes[transition.target].name;
    drawing.add(fmt::format("m{} -> m{}", transition.source, transition.target), {label},
                [&](const LintFinding& finding) {
                  const std::vector<std::string>& subjects = finding.subjects;
                  if (subjects.size() < 2 || subjects[0] != source)
                    return finding.kind == "error" && is_within(finding.span, transition.span);
                  const bool is_earlier_competitor = finding.kind == "overlapping-transitions" &&
                                                     subjects[1] == target &&
                                                     transition.span.begin < finding.span.begin;
                  return is_earlier_competitor || is_within(finding.span, transition.span);
                });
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
  for (std::size_t turn = 0; turn < modules.size(); ++turn) {
    const InstrumentedModel::Module& module = instrumented.modules[modules[turn]];
    drawing.add(fmt::format("u{}", modules[turn]), {fmt::format("{}. {}", turn + 1, module.name)},
                is_about(module.name));
    for (const Access& access : module.accesses) {
      if (access.kind == Access::Kind::Write) writers[access.target].insert(modules[turn]);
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
                  abridged({entry.second.begin(), entry.second.end()}), [&](const LintFinding& finding) {
                    return finding.kind == "circular-dependency" &&
                           is_about(instrumented.modules[entry.first].name)(finding) &&
                           is_about(instrumented.modules[reader].name)(finding);
                  });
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
    const FindingPredicate concerns = [&](const LintFinding& finding) {
      const bool is_of_another_module = finding.subjects.size() == 2 && finding.kind != "similar-names" &&
                                        finding.subjects[1] != drawn.name;
      return is_about(name)(finding) && !is_of_another_module;
    };
    drawing.add(fmt::format("v{}", datum), {name}, concerns,
                dependencies.written.contains(datum) ? ", style=\"bold,filled\"" : "");
  }
  for (const auto& [from, to, is_past] : dependencies.edges)
    drawing.add(fmt::format("v{} -> v{}", from, to), {}, {}, is_past ? ", style=dashed" : "");
  return std::move(drawing).finish();
}

std::string draw_architecture(const InstrumentedModel& instrumented, const LintFindings& findings) {
  using Kind = InstrumentedModel::Datum::Kind;
  DotGraphBuilder drawing(findings, "Architecture", "LR");
  add_instance(instrumented, 0, drawing);
  const auto node_of = [&](std::size_t datum) {
    const std::size_t instance = instrumented.data[datum].instance;
    return instance == 0 ? fmt::format("v{}", datum) : fmt::format("i{}", instance);
  };
  for (std::size_t i = 0; i < instrumented.data.size(); ++i) {
    const InstrumentedModel::Datum& datum = instrumented.data[i];
    if (datum.instance == 0 && datum.kind != Kind::Variable && datum.kind != Kind::Constant)
      drawing.add(node_of(i), {datum.name}, is_about(datum.name), ", shape=cds, style=filled");
  }
  for (const InstrumentedModel::Connection& connection : instrumented.connections) {
    const InstrumentedModel::Datum& from = instrumented.data[connection.from];
    const InstrumentedModel::Datum& to = instrumented.data[connection.to];
    const std::string label = from.span.text() == to.span.text()
                                  ? std::string(to.span.text())
                                  : fmt::format("{} as {}", from.span.text(), to.span.text());
    drawing.add(fmt::format("{} -> {}", node_of(connection.from), node_of(connection.to)), {label},
                [&](const LintFinding& finding) {
                  return is_about(from.name)(finding) || is_about(to.name)(finding);
                });
  }
  return std::move(drawing).finish();
}

}  // namespace assay::review
