#pragma once

#include "cli/options.h"
#include "coordinator/campaign.h"

/// Where a test suite is written. For `testgen` and `resume`, --out may name a suite instead of a result
/// file.
namespace assay::cli {

/// Whether --out asks for JSON or CSV, and not for a result file.
bool is_suite_file(const OutputOptions& output);
/// Adds the suite file that --out names to the exports. Throws InputError.
void export_suite_to(const std::string& file, ExportOptions& exports);

/// Returns the command's options. If the campaign makes a suite and they name no file for it, the file of the
/// campaign's original command is used. Throws InputError.
SessionOptions with_suite_exports(const ResumeCommand& command, const coordinator::Campaign& campaign);

}  // namespace assay::cli
