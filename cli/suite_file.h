#pragma once

#include "cli/options.h"
#include "kernel/requirements/testgen/testgen_job.h"

/// Test suites as files. Users keep them: docs/reference/testing.md describes both forms, and fields may be
/// added but never changed.
namespace assay::cli {

inline constexpr int suite_format = 1;

/// Whether --out asks for JSON or CSV, and not for a result file.
bool is_suite_file(const OutputOptions& output);
/// Adds the file that such an --out names. Throws InputError.
void export_suite_to(const std::string& file, ExportOptions& exports);

std::string suite_as_json(const testgen::TestgenJob& job);
std::string suite_as_csv(const testgen::TestSuite& suite);

// These throw InputError.
/// In either form, or from a result file.
testgen::TestSuite read_suite(const std::string& file);
testgen::TestSuite suite_from_json(const Span& text);
testgen::TestSuite suite_from_csv(const Span& text);
void check_suite_format(double format, const Span& where);
/// A suite may have fields of its user's own, and they get a warning. But a slip for one of `known` is an
/// error, since a test would pass without what it expects.
void check_suite_field(const std::string& field, const StringList& known, const Span& where);

}  // namespace assay::cli
