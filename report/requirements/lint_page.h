#pragma once

#include <functional>
#include <optional>
#include <span>

#include "report/requirements/lint_text.h"

/// The review page of `assay lint --html`.
namespace assay::report {

/// Renders DOT as an SVG document. It returns nothing if that fails.
using DotRenderer = std::function<std::optional<std::string>(const std::string&)>;

/// Returns one HTML document with the findings, the diagrams and the sources.
std::string lint_page(std::span<const LintReport> reviews, const DotRenderer& draw);

}  // namespace assay::report
