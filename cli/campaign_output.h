#pragma once

#include <optional>
#include <string>

#include "cli/options.h"
#include "cli/terminal.h"
#include "report/campaign_report.h"
#include "report/notice_writer.h"

/// What a campaign has found, for the user.
namespace assay::cli {

using coordinator::Campaign;

/// With no name, the only job. Throws InputError.
const coordinator::NamedJob& find_job(const Campaign& campaign, const std::optional<std::string>& name);

/// Text goes to standard output, unless that is reserved for JSON. Throws InputError.
report::NoticeWriter make_notice_writer(const SessionOptions& options);

bool has_errors(const Campaign& campaign);
ExitStatus exit_status(const Campaign& campaign);

}  // namespace assay::cli
