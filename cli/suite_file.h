#pragma once

#include "cli/options.h"
#include "kernel/requirements/testgen/suite.h"

/// The names of suite files on the command line. Their formats are in kernel/requirements/testgen/.
namespace assay::cli {

/// Whether --out asks for JSON or CSV, and not for a result file.
bool is_suite_file(const OutputOptions& output);
/// Adds the file that such an --out names. Throws InputError.
void export_suite_to(const std::string& file, ExportOptions& exports);

/// Reads a suite from a JSON file, a CSV file or a result file. Throws InputError.
testgen::TestSuite read_suite(const std::string& file);

}  // namespace assay::cli
