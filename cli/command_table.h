#pragma once

#include <memory>
#include <vector>

#include "cli/usage.h"

/// The list of all commands. The parser, the help, the manual page and shell completion are made from it.
namespace assay::cli {

struct CommandEntry {
  const char* name;
  const char* summary;
  std::unique_ptr<CliCommand> command;  ///< The parameters in `usage` store their values here.
  CommandUsage usage;
};

std::vector<CommandEntry> command_table();

inline constexpr const char* help_examples = R"(Examples:
  assay check queue.prism queue.props --const N=20
  assay check engine.req --horizon 0:500:5000
  assay verify crush.req --const MENDED=false
  assay argue clock.argument.toml --out clock.h5
  assay tesl takeoff.tesl
  assay lint engine.docx && assay testgen engine.docx --out suite.json
  mpirun --bind-to none -np 4 assay check queue.prism queue.props --const N=20 --runs 1e9 --out queue.h5
  assay submit --nodes 4 --time 8:00:00 -- run night.toml
  assay report night.h5 --html)";

inline constexpr const char* exit_status_help =
    "0 done; 1 a violation, a fault, a finding, a failed test or an argument that is not valid;\n"
    "2 bad input, or an error in the model; 3 stopped early or over budget, and resumable; 4 the machine "
    "failed.";

}  // namespace assay::cli
