// `assay diagram` draws a part of a model with Graphviz.

#include "campaign/input_loader.h"
#include "cli/commands.h"
#include "kernel/frontends/input_files.h"
#include "kernel/support/text.h"
#include "report/files/graphviz.h"
#include "report/files/output_file.h"

namespace assay::cli {

ExitStatus run_diagram_command(const DiagramCommand& command) {
  const frontends::Input input =
      campaign::load_input(command.input, terminal_messages(), frontends::Purpose::Review);
  const bool wants_svg = command.svg || lower_case(command.out.value_or("")).ends_with(".svg");
  const report::OutputFile file{command.out.value_or(""),
                                wants_svg ? report::outputs::diagram_svg : report::outputs::diagram_dot,
                                command.force, file_names_of(input)};
  if (command.out) file.require_writable();
  std::string text = draw_diagram(input, command.diagram, terminal_messages());
  if (wants_svg) text = report::render_with_graphviz(text);
  if (command.out) {
    file.write(text, warn);
  } else {
    print(text);
  }
  return ExitStatus::Done;
}

}  // namespace assay::cli
