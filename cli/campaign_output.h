#pragma once

#include <optional>
#include <string>

#include "cli/terminal.h"
#include "report/text/job_kinds.h"

/// What a campaign has found, for the user.
namespace assay::cli {

using coordinator::Campaign;

/// With no name, the only job. Throws InputError.
const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name);

/// The tables of its jobs. Long ones are cut if a result file holds the rest.
std::string describe_results(const Campaign& campaign, bool is_stored);
void print_diagnostics(const Campaign& campaign, const std::optional<std::string>& result_file);
void print_warnings(const Campaign& campaign);
bool has_errors(const Campaign& campaign);
ExitStatus exit_status(const Campaign& campaign);

}  // namespace assay::cli
