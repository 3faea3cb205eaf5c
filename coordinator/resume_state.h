#pragma once

#include "coordinator/campaign.h"

/// What a result file stores about a campaign beside the tables of its jobs, and its conversion to the Cap'n
/// Proto message of proto/campaign.capnp.
namespace assay::coordinator {

struct ResumeState {
  struct JobEntry {
    std::string name, kind;
  };

  std::string command;
  std::uint64_t seed = 0;
  std::optional<Source> file;
  CampaignState state = CampaignState::Running;
  std::vector<JobEntry> jobs;
  std::vector<Bytes>
      entries;  ///< The encoded results that are buffered, and the leases that are not returned.
  std::vector<WorkerRecord> workers;
  CampaignTiming timing;
  std::map<std::string, std::uint64_t> kept_work;
};

Bytes encode(const ResumeState& resume);
ResumeState decode_resume_state(ByteView bytes);

}  // namespace assay::coordinator
