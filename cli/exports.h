#pragma once

#include "cli/options.h"
#include "coordinator/campaign.h"

namespace assay::cli {

/// Throws InputError if one would overwrite an input of the campaign or its result file, or has no folder.
void check_exports(const coordinator::Campaign& campaign, const ExportOptions& exports,
                   const std::string& result_file);

/// The second of a kind goes to NAME-2.csv, and so on. Throws MachineError.
void write_exports(const coordinator::Campaign& campaign, const ExportOptions& exports);

}  // namespace assay::cli
