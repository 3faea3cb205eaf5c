#pragma once

#include <map>

#include "campaign/job_options.h"
#include "kernel/support/source.h"

/// Parses a campaign file: a TOML file with a `[[job]]` table for each job, and defaults above them.
namespace assay::campaign {

struct JobEntry {
  std::string name;
  /// The file's defaults are filled in, and paths are relative to the current folder.
  std::variant<CheckOptions, VerifyOptions, ArgueOptions, TeslOptions> options;
  Span span;
  std::map<std::string, Span, std::less<>> key_spans;  ///< Where each of its keys is written.
};

struct CampaignFile {
  std::optional<std::uint64_t> seed;
  bool family_wise = false;  ///< Whether the intervals of all checks are to hold together.
  std::vector<JobEntry> jobs;
};

inline constexpr std::size_t max_jobs = 10'000;

/// Throws one InputError that lists every wrong key and value.
CampaignFile read_campaign_file(const Source& source);

}  // namespace assay::campaign
