#pragma once

#include <functional>
#include <optional>
#include <string>

#include "report/files/output_file.h"

/// Renders DOT as SVG by running Graphviz.
namespace assay::report {

/// Has `dot` draw a graph. Throws MachineError.
std::string render_with_graphviz(const std::string& graph);

/// The same for a page, which is worth having without its pictures: it warns once, and gives nothing.
std::function<std::optional<std::string>(const std::string&)> make_graphviz_renderer(WarningSink warn);

}  // namespace assay::report
