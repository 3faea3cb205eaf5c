#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "campaign/input_loader.h"
#include "cli/commands.h"
#include "kernel/frontends/input_files.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/review/diagrams.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"
#include "report/files/graphviz.h"
#include "report/files/output_file.h"

namespace assay::cli {
namespace {

std::size_t index_by_name(const auto& items, const std::string& name, std::string_view what) {
  StringList known;
  known.reserve(items.size());
  for (const auto& item : items) {
    if (item.name == name) return known.size();
    known.push_back(item.name);
  }
  const std::string near = did_you_mean(name, known);
  reject(fmt::format("there is no {} '{}'", what, name),
         near.empty() && !known.empty() ? fmt::format("there is {}", fmt::join(known, ", ")) : near);
}

/// A model with errors is still drawn, with the errors marked. Only a syntax error prevents that.
frontends::InstrumentedModel instrument_for_diagram(const DiagramCommand& command,
                                                    const frontends::Input& input) {
  frontends::InstrumentedModel instrumented = command.component
                                                  ? languages::instrument_script(input, *command.component)
                                                  : languages::instrument(input, "");
  if (std::holds_alternative<ir::GuardedCommands>(instrumented.model.behaviour))
    reject("a PRISM or JANI model has no modes, modules or components to draw");
  if (std::ranges::count(instrumented.errors, "syntax", &Diagnostic::kind) > 0)
    throw InputError(instrumented.errors);
  for (const Diagnostic& error : instrumented.errors) print_to_stderr(render(error));
  return instrumented;
}

std::string make_dot_graph(const DiagramCommand& command, frontends::InstrumentedModel instrumented) {
  if (command.scenario)
    return review::draw_chart(
        instrumented.scenarios[index_by_name(instrumented.scenarios, *command.scenario, "scenario")]);
  const std::size_t mode = command.mode ? index_by_name(instrumented.modes, *command.mode, "mode") : 0;
  const std::size_t module =
      command.module ? index_by_name(instrumented.modules, *command.module, "module") : 0;
  const review::LintFindings findings = review::lint(instrumented, {});
  if (command.mode) return draw_modules(instrumented, findings, mode);
  if (command.module) return draw_variables(instrumented, findings, module);
  return command.architecture ? draw_architecture(instrumented, findings)
                              : draw_modes(instrumented, findings);
}

}  // namespace

ExitStatus run_diagram_command(const DiagramCommand& command) {
  const frontends::Input input =
      campaign::load_input(command.input, terminal_messages(), frontends::Purpose::Review);
  const bool wants_svg = command.svg || lower_case(command.out.value_or("")).ends_with(".svg");
  const report::OutputFile file{command.out.value_or(""),
                                wants_svg ? report::outputs::diagram_svg : report::outputs::diagram_dot,
                                command.force, file_names_of(input)};
  if (command.out) file.require_writable();
  std::string text = make_dot_graph(command, instrument_for_diagram(command, input));
  if (wants_svg) text = report::render_with_graphviz(text);
  if (command.out) {
    file.write(text, warn);
  } else {
    print(text);
  }
  return ExitStatus::Done;
}

}  // namespace assay::cli
