#pragma once

#include <filesystem>

#include "cli/options.h"

namespace assay::cli {

struct JobEntry {
  std::string name;
  Span where;
  Span constants, properties;  ///< Where those were typed, if they were.
  CheckOptions options;        ///< With the file's defaults, and paths that lead from the current folder.
};

struct CampaignFile {
  Option seed;
  bool family_wise = false;  ///< Over all jobs together.
  std::vector<JobEntry> jobs;
};

inline constexpr std::size_t max_jobs = 10'000;

/// Throws InputError, with all that is wrong with its keys and their types.
CampaignFile read_campaign_file(const std::filesystem::path& path);

}  // namespace assay::cli
