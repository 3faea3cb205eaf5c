#pragma once

#include "kernel/requirements/testgen/testgen_job.h"

/// Writes and reads test suites as JSON and CSV files. Users keep these files, so fields may be added but
/// never changed. docs/reference/testing.md describes both formats.
namespace assay::testgen {

inline constexpr int suite_format = 1;

using SuiteWarningHandler = std::function<void(const Diagnostic&)>;

std::string suite_as_json(const TestgenJob& job);
std::string suite_as_csv(const TestSuite& suite);

// These throw InputError.
TestSuite suite_from_json(const Span& text, const SuiteWarningHandler& warn);
TestSuite suite_from_csv(const Span& text, const SuiteWarningHandler& warn);

/// The warning for a suite whose generation was interrupted.
Diagnostic unfinished_suite_warning(const std::string& file);

/// Throws InputError if a later release has written the suite.
void check_suite_format(double format, const Span& where);
/// A user may add fields to a suite, and they only get a warning. But a misspelling of a known field throws
/// InputError, because a test would otherwise pass without checking what it expects.
void check_suite_field(const std::string& field, const std::vector<std::string>& known, const Span& where,
                       const SuiteWarningHandler& warn);

}  // namespace assay::testgen
