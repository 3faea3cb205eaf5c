#pragma once

#include <optional>
#include <string>

namespace assay::report {

/// Where to write counterexamples, the graphs of arguments, test suites, and what TESL files put out.
struct ExportOptions {
  std::optional<std::string> csv, vcd, dot, folder;
  std::optional<std::string> suite;  ///< As JSON.
  bool prints_csv = false;
  bool force = false;
};

}  // namespace assay::report
