#pragma once

#include "cli/options.h"
#include "coordinator/campaign.h"

/// Where a test suite is written. For `testgen` and `resume`, --out may name a suite instead of a result
/// file.
namespace assay::cli {

/// Whether --out asks for JSON or CSV, and not for a result file.
bool is_suite_file(const OutputOptions& output);
/// Adds the file that such an --out names. Throws InputError.
void export_suite_to(const std::string& file, ExportOptions& exports);

/// Returns the options of the command. If the campaign makes a suite and they name no place for it, it goes
/// where the campaign's first command was to write it. Throws InputError.
SessionOptions with_suite_exports(const ResumeCommand& command, const coordinator::Campaign& campaign);

}  // namespace assay::cli
