#pragma once

#include <functional>

#include "coordinator/campaign.h"
#include "proto/transport.h"
#include "storage/store.h"

namespace assay::coordinator {

struct Conditions {
  unsigned threads = 0;  ///< Of each worker; 0 for all its cores.
  std::function<std::optional<proto::Interruption>()> interruption;
  std::function<void()> on_progress;                   ///< Called often.
  std::function<void(const std::string&)> on_failure;  ///< Of a worker that the campaign goes on without.
  /// Asked often while there is no store. It may give one, which has to outlive the call of `conduct`.
  std::function<storage::Store*()> late_store = [] { return nullptr; };
};

/// Runs a campaign in real time, until it has no more work or is interrupted, and leaves its state
/// saying which. With a store, all that it learns is on disk within a second.
/// After a MachineError the store still resumes. If only its last write failed, the state is not `Running`.
void conduct(Campaign& campaign, proto::Transport& transport, storage::Store* store,
             const Conditions& conditions);

}  // namespace assay::coordinator
