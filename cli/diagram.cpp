#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/check_options.h"
#include "cli/commands.h"
#include "cli/graphviz.h"
#include "cli/output_file.h"
#include "cli/words/job_kinds.h"
#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/languages/languages.h"
#include "kernel/review/diagrams.h"

namespace assay::cli {
namespace {

std::size_t place_of(const auto& items, const std::string& name, std::string_view what) {
  Words known;
  known.reserve(items.size());
  for (const auto& item : items) {
    if (item.name == name) return known.size();
    known.push_back(item.name);
  }
  const std::string near = did_you_mean(name, known);
  reject(fmt::format("there is no {} '{}'", what, name),
         near.empty() && !known.empty() ? fmt::format("there is {}", fmt::join(known, ", ")) : near);
}

/// A model is drawn in spite of its errors, which are marked, unless it cannot be parsed.
front::Anatomy anatomy_of(const DiagramCommand& command, const front::Input& input) {
  front::Anatomy anatomy = command.component ? languages::dissect_script(input, *command.component)
                                             : languages::dissect(input, "");
  if (!anatomy.model.script) reject("a PRISM model has no modes, modules or components to draw");
  if (std::ranges::count(anatomy.errors, "syntax", &Diagnostic::kind) > 0) throw InputError(anatomy.errors);
  for (const Diagnostic& error : anatomy.errors) tell(render(error));
  return anatomy;
}

std::string graph_of(const DiagramCommand& command, front::Anatomy anatomy) {
  if (command.scenario)
    return review::draw_chart(anatomy.scenarios[place_of(anatomy.scenarios, *command.scenario, "scenario")]);
  const std::size_t mode = command.mode ? place_of(anatomy.modes, *command.mode, "mode") : 0;
  const std::size_t module = command.module ? place_of(anatomy.modules, *command.module, "module") : 0;
  const review::Findings findings = review::lint(anatomy, {});
  if (command.mode) return draw_modules(anatomy, findings, mode);
  if (command.module) return draw_variables(anatomy, findings, module);
  return command.architecture ? draw_architecture(anatomy, findings) : draw_modes(anatomy, findings);
}

}  // namespace

Exit draw_diagram(const DiagramCommand& command) {
  const front::Input input = read_input(command.subject, front::Purpose::Review);
  const bool wants_svg = command.svg || lower_case(command.out.value_or("")).ends_with(".svg");
  const OutputFile file{command.out.value_or(""), wants_svg ? outputs::diagram_svg : outputs::diagram_dot,
                        command.force, files_of(input)};
  if (command.out) file.require_writable();
  std::string text = graph_of(command, anatomy_of(command, input));
  if (wants_svg) text = as_svg(text);
  if (command.out) {
    file.write(text);
  } else {
    print(text);
  }
  return Exit::Done;
}

}  // namespace assay::cli
