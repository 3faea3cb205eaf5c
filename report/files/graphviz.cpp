#include "report/files/graphviz.h"

#include <fmt/format.h>

#include "kernel/support/child_process.h"
#include "kernel/support/errors.h"

namespace assay::report {

std::string render_with_graphviz(const std::string& graph) {
  ChildProcess graphviz("dot -Tsvg");
  std::string picture = graphviz.filter(graph);
  if (const auto end = graphviz.finish())
    throw MachineError(fmt::format("`dot` has ended with {}; SVG needs Graphviz, and DOT does not", *end));
  return picture;
}

std::function<std::optional<std::string>(const std::string&)> make_graphviz_renderer(WarningSink warn) {
  return [has_failed = false,
          on_failure = std::move(warn)](const std::string& graph) mutable -> std::optional<std::string> {
    try {
      if (!has_failed) return render_with_graphviz(graph);
    } catch (const MachineError&) {
      has_failed = true;
      on_failure("the page lacks diagrams, since `dot` has failed: install Graphviz");
    }
    return std::nullopt;
  };
}

}  // namespace assay::report
