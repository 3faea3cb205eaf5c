#pragma once

#include <functional>

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "coordinator/campaign.h"

/// Describes a campaign whose seed may still be open. If the user gives no seed, an existing result file
/// supplies it, so that the same command finds its own campaign again.
namespace assay::campaign {

using coordinator::Campaign;

/// A recipe for a campaign. `build` makes its jobs once the seed is known.
struct CampaignSpec {
  std::string stem;   ///< The beginning of the default name of its result file.
  StringList inputs;  ///< The input files, in addition to the sources of the jobs.
  std::optional<std::uint64_t> seed;
  std::function<std::vector<coordinator::NamedJob>(std::uint64_t seed)> make_jobs;
  std::optional<Source> campaign_file;
  /// It gets a result file from the start, because it is large or has results that only a file can hold.
  bool needs_result_file = false;

  /// Throws InputError.
  Campaign build(std::uint64_t default_seed) const;
};

/// Returns a random seed, which is below 2^53 so that JSON parsers keep every digit. The environment variable
/// ASSAY_SEED overrides it.
std::uint64_t fresh_seed();

// Each describes a campaign of one job. `messages` must outlive the spec.
CampaignSpec make_spec(const CheckOptions& options, bool has_time_limit, MessageSink& messages);
CampaignSpec make_spec(const VerifyOptions& options, MessageSink& messages);
CampaignSpec make_spec(const ArgueOptions& options, MessageSink& messages);
CampaignSpec make_spec(const TeslOptions& options);
CampaignSpec make_spec(const TestgenOptions& options, MessageSink& messages);

}  // namespace assay::campaign
