#pragma once

#include <optional>
#include <string>

/// The options that name the files which a campaign exports.
namespace assay::report {

/// Where to write counterexamples, the graphs of arguments, test suites, and the output of TESL files.
struct ExportOptions {
  std::optional<std::string> csv, vcd, dot, folder;
  std::optional<std::string> suite;  ///< The file for a suite in JSON.
  bool prints_csv = false;
  bool force = false;
};

}  // namespace assay::report
