#pragma once

#include <functional>
#include <optional>
#include <string>

#include "report/files/output_file.h"

/// Renders DOT as SVG by running Graphviz.
namespace assay::report {

/// Runs `dot` on the graph, and returns the SVG. Throws MachineError.
std::string render_with_graphviz(const std::string& graph);

/// Returns a renderer for a page that is still useful without its diagrams. If `dot` fails, the renderer
/// warns once and returns nothing from then on.
std::function<std::optional<std::string>(const std::string&)> make_graphviz_renderer(WarningSink warn);

}  // namespace assay::report
