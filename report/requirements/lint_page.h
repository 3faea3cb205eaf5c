#pragma once

#include <functional>
#include <optional>
#include <span>

#include "report/requirements/lint_text.h"

namespace assay::report {

/// Turns DOT into an SVG document, if it can.
using DotRenderer = std::function<std::optional<std::string>(const std::string&)>;

/// Findings, diagrams and sources, as one HTML document.
std::string lint_page(std::span<const LintReport> reviews, const DotRenderer& draw);

}  // namespace assay::report
