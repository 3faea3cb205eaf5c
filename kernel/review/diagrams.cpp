#include "kernel/review/diagrams.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/review/dependencies.h"
#include "kernel/review/dot.h"

namespace assay::review {
namespace {

using Access = Anatomy::Access;
using Test = std::function<bool(const Finding&)>;

constexpr std::size_t label_width = 32;
constexpr std::size_t most_names = 6;  // The limit for the label of one edge.

bool is_within(const Span& inner, const Span& outer) {
  return inner.source == outer.source && inner.begin >= outer.begin && inner.begin < outer.end;
}

Test is_about(const std::string& name) {
  return [&name](const Finding& finding) { return std::ranges::count(finding.subjects, name) > 0; };
}

class Drawing {
 public:
  Drawing(const Findings& findings, std::string_view title, std::string_view direction)
      : findings_(findings),
        text_(fmt::format(
            "digraph {{\n  label=\"{}\"; labelloc=t; labeljust=l; rankdir={}; fontname=Helvetica;\n"
            "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#f6f8fa\", fontname=Helvetica, "
            "fontsize=11];\n"
            "  edge [fontname=Helvetica, fontsize=9];\n",
            paragraph(title), direction)) {}

  /// `element` is a node, or an edge such as "a -> b".
  void add(const std::string& element, const std::vector<std::string>& lines, const Test& concerns,
           std::string attributes = {}) {
    std::string label;
    for (const std::string& line : lines) label += paragraph(line, label_width);
    std::set<std::string_view> kinds;
    std::string messages;
    for (const Finding& finding : findings_) {
      if (finding.waiver || !concerns || !concerns(finding)) continue;
      if (kinds.insert(finding.kind).second) label += paragraph(fmt::format("[{}]", finding.kind));
      if (messages.size() < 2000) messages += paragraph(finding.message, SIZE_MAX);
    }
    if (!kinds.empty())
      attributes += fmt::format(
          R"(, color="#cf222e", fontcolor="#cf222e", fillcolor="#ffebe9", tooltip="{}")", messages);
    text_ += fmt::format("  {} [label=\"{}\"{}];\n", element, label, attributes);
  }

  void cluster(const std::string& name, std::string_view title, const std::function<void()>& fill) {
    text_ += fmt::format("  subgraph cluster_{} {{\n  label=\"{}\"; style=rounded; color=\"#8c959f\";\n",
                         name, paragraph(title));
    fill();
    text_ += "  }\n";
  }

  std::string finish() && { return text_ + "}\n"; }

 private:
  const Findings& findings_;
  std::string text_;
};

std::vector<std::string> abridged(std::vector<std::string> names) {
  if (names.size() <= most_names) return names;
  names[most_names - 1] = fmt::format("and {} more", names.size() - most_names + 1);
  names.resize(most_names);
  return names;
}

void add_modes(const Anatomy& anatomy, std::size_t instance, std::optional<std::size_t> parent,
               Drawing& drawing) {
  const std::size_t prefix = instance == 0 ? 0 : anatomy.instances[instance].name.size() + 1;
  for (std::size_t i = 0; i < anatomy.modes.size(); ++i) {
    const Anatomy::Mode& mode = anatomy.modes[i];
    if (mode.instance != instance || mode.parent != parent) continue;
    const Test concerns = [&](const Finding& finding) {
      const bool is_of_transition =
          finding.kind == "dead-transition" || finding.kind == "overlapping-transitions";
      return !is_of_transition && is_about(mode.name)(finding);
    };
    const auto add = [&](const char* shape) {
      drawing.add(fmt::format("m{}", i), {mode.name.substr(prefix)}, concerns,
                  fmt::format("{}{}", shape, mode.is_initial ? ", peripheries=2" : ""));
    };
    if (i + 1 == anatomy.modes.size() || anatomy.modes[i + 1].parent != i) {
      add("");
      continue;
    }
    // A composite mode is drawn as a frame. Its own transitions attach to a node with its name.
    drawing.cluster(fmt::format("m{}", i), "", [&] {
      add(", style=\"bold,filled\"");
      add_modes(anatomy, instance, i, drawing);
    });
  }
}

void add_instance(const Anatomy& anatomy, std::size_t place, Drawing& drawing) {
  const Anatomy::Instance& instance = anatomy.instances[place];
  const auto add_self = [&] {
    drawing.add(
        fmt::format("i{}", place), {instance.name, instance.component},
        [&](const Finding& finding) {
          return is_within(finding.span, instance.span) ||
                 std::ranges::any_of(finding.subjects, [&](const std::string& subject) {
                   return subject.starts_with(instance.name + ".");
                 });
        },
        ", shape=component, style=filled");
  };
  const auto add_inner = [&] {
    for (std::size_t i = 0; i < anatomy.instances.size(); ++i) {
      if (anatomy.instances[i].parent == place) add_instance(anatomy, i, drawing);
    }
  };
  if (place == 0) {
    add_inner();
  } else if (std::ranges::count(anatomy.instances, place, &Anatomy::Instance::parent) == 0) {
    add_self();
  } else {
    drawing.cluster(fmt::format("i{}", place), "", [&] {
      add_self();
      add_inner();
    });
  }
}

}  // namespace

std::string draw_modes(const Anatomy& anatomy, const Findings& findings) {
  Drawing drawing(findings, "Mode transitions", "TB");
  add_modes(anatomy, 0, {}, drawing);
  for (std::size_t i = 1; i < anatomy.instances.size(); ++i)
    drawing.cluster(fmt::format("i{}", i), anatomy.instances[i].name,
                    [&] { add_modes(anatomy, i, {}, drawing); });
  for (const Anatomy::Transition& transition : anatomy.transitions) {
    std::string label(transition.condition ? transition.condition->text() : "");
    if (transition.priority != ir::infinity) label = fmt::format("({}) {}", transition.priority, label);
    const std::string& source = anatomy.modes[transition.source].name;
    const std::string& target = anatomy.modes[transition.target].name;
    drawing.add(fmt::format("m{} -> m{}", transition.source, transition.target), {label},
                [&](const Finding& finding) {
                  const std::vector<std::string>& subjects = finding.subjects;
                  if (subjects.size() < 2 || subjects[0] != source)
                    return finding.kind == "error" && is_within(finding.span, transition.span);
                  const bool is_earlier_rival = finding.kind == "overlapping-transitions" &&
                                                subjects[1] == target &&
                                                transition.span.begin < finding.span.begin;
                  return is_earlier_rival || is_within(finding.span, transition.span);
                });
  }
  return std::move(drawing).finish();
}

std::string draw_modules(const Anatomy& anatomy, const Findings& findings, std::size_t mode) {
  Drawing drawing(findings, "Modules of " + anatomy.modes[mode].name, "LR");
  std::vector<Access> accesses = anatomy.modes[mode].on_entry;
  std::ranges::copy(accesses_in(anatomy, mode), std::back_inserter(accesses));
  for (std::size_t inner = mode + 1; inner < anatomy.modes.size() && anatomy.modes[inner].parent >= mode;
       ++inner) {
    for (const auto* part : {&anatomy.modes[inner].on_entry, &anatomy.modes[inner].accesses})
      std::ranges::copy(*part, std::back_inserter(accesses));
  }
  const std::vector<std::size_t> modules = modules_called(anatomy, accesses);
  std::map<std::size_t, std::set<std::size_t>> writers;
  for (std::size_t turn = 0; turn < modules.size(); ++turn) {
    const Anatomy::Module& module = anatomy.modules[modules[turn]];
    drawing.add(fmt::format("u{}", modules[turn]), {fmt::format("{}. {}", turn + 1, module.name)},
                is_about(module.name));
    for (const Access& access : module.accesses) {
      if (access.kind == Access::Kind::Write) writers[access.subject].insert(modules[turn]);
    }
  }
  for (const std::size_t reader : modules) {
    std::map<std::size_t, std::set<std::string>> passed;
    std::set<std::size_t> called;
    for (const Access& access : anatomy.modules[reader].accesses) {
      if (access.kind == Access::Kind::Call && called.insert(access.subject).second)
        drawing.add(fmt::format("u{} -> u{}", reader, access.subject), {"calls"}, {}, ", style=dotted");
      if (access.kind == Access::Kind::Call || access.kind == Access::Kind::Write) continue;
      const std::string& name = anatomy.data[access.subject].name;
      for (const std::size_t writer : writers[access.subject])
        passed[writer].insert(access.kind == Access::Kind::Recall ? fmt::format("last({})", name) : name);
    }
    passed.erase(reader);
    for (const auto& entry : passed) {
      drawing.add(fmt::format("u{} -> u{}", entry.first, reader),
                  abridged({entry.second.begin(), entry.second.end()}), [&](const Finding& finding) {
                    return finding.kind == "circular-dependency" &&
                           is_about(anatomy.modules[entry.first].name)(finding) &&
                           is_about(anatomy.modules[reader].name)(finding);
                  });
    }
  }
  return std::move(drawing).finish();
}

std::string draw_variables(const Anatomy& anatomy, const Findings& findings, std::size_t module) {
  const Anatomy::Module& drawn = anatomy.modules[module];
  Drawing drawing(findings, "Variables of " + drawn.name, "LR");
  const Dependencies dependencies = dependencies_of(anatomy)[module];
  std::set<std::size_t> data = dependencies.written;
  for (const auto* part : {&drawn.listed, &drawn.accesses}) {
    for (const Access& access : *part) {
      if (access.kind != Access::Kind::Call) data.insert(access.subject);
    }
  }
  for (const Dependencies::Edge& edge : dependencies.edges) data.insert(edge.from);
  for (const std::size_t datum : data) {
    const std::string& name = anatomy.data[datum].name;
    const Test concerns = [&](const Finding& finding) {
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

std::string draw_architecture(const Anatomy& anatomy, const Findings& findings) {
  using Kind = Anatomy::Datum::Kind;
  Drawing drawing(findings, "Architecture", "LR");
  add_instance(anatomy, 0, drawing);
  const auto node_of = [&](std::size_t datum) {
    const std::size_t instance = anatomy.data[datum].instance;
    return instance == 0 ? fmt::format("v{}", datum) : fmt::format("i{}", instance);
  };
  for (std::size_t i = 0; i < anatomy.data.size(); ++i) {
    const Anatomy::Datum& datum = anatomy.data[i];
    if (datum.instance == 0 && datum.kind != Kind::Variable && datum.kind != Kind::Constant)
      drawing.add(node_of(i), {datum.name}, is_about(datum.name), ", shape=cds, style=filled");
  }
  for (const Anatomy::Connection& connection : anatomy.connections) {
    const Anatomy::Datum& from = anatomy.data[connection.from];
    const Anatomy::Datum& to = anatomy.data[connection.to];
    const std::string label = from.span.text() == to.span.text()
                                  ? std::string(to.span.text())
                                  : fmt::format("{} as {}", from.span.text(), to.span.text());
    drawing.add(
        fmt::format("{} -> {}", node_of(connection.from), node_of(connection.to)), {label},
        [&](const Finding& finding) { return is_about(from.name)(finding) || is_about(to.name)(finding); });
  }
  return std::move(drawing).finish();
}

}  // namespace assay::review
