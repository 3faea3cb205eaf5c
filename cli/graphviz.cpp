#include "cli/graphviz.h"

#include <fmt/format.h>

#include "cli/child_process.h"
#include "cli/terminal.h"
#include "kernel/support/errors.h"

namespace assay::cli {

std::string render_with_graphviz(const std::string& graph) {
  ChildProcess graphviz("dot -Tsvg");
  std::string picture = graphviz.filter(graph);
  if (const auto end = graphviz.finish())
    throw MachineError(fmt::format("`dot` has ended with {}; SVG needs Graphviz, and DOT does not", *end));
  return picture;
}

std::function<std::optional<std::string>(const std::string&)> make_graphviz_renderer() {
  return [has_failed = false](const std::string& graph) mutable -> std::optional<std::string> {
    try {
      if (!has_failed) return render_with_graphviz(graph);
    } catch (const MachineError&) {
      has_failed = true;
      warn("the page lacks diagrams, since `dot` has failed: install Graphviz");
    }
    return std::nullopt;
  };
}

}  // namespace assay::cli
