#pragma once

#include "report/requirements/lint_text.h"

/// Formats lint findings as JSON.
namespace assay::report {

/// The output of `assay lint --json`.
std::string lint_json(std::span<const LintReport> reviews);

}  // namespace assay::report
