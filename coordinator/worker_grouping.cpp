#include "coordinator/worker_grouping.h"

#include <algorithm>

namespace assay::coordinator {
namespace {

/// A new group must read the checkpoints again, so a smaller gain would not pay.
constexpr double min_group_growth = 1.5;

std::size_t count_up_to(Availability worst, const std::vector<Availability>& workers) {
  return static_cast<std::size_t>(
      std::ranges::count_if(workers, [&](Availability each) { return each <= worst; }));
}

}  // namespace

Group WorkerGrouping::form_group(const WorkAssignment& assignment, std::size_t job_count,
                                 const std::vector<Availability>& workers) {
  const bool needs_all = assignment.group_demand == GroupDemand::AllWorkers;
  std::size_t size = count_up_to(Availability::Busy, workers);
  if (assignment.group_demand == GroupDemand::FairShare) size = std::max<std::size_t>(size / job_count, 1);
  if (!needs_all && planned_sizes_.contains(first_unit_of(assignment)))
    size = planned_sizes_.at(first_unit_of(assignment));

  Group group;
  for (proto::PeerId peer = 0; peer < workers.size(); ++peer) {
    if (workers[peer] <= (needs_all ? Availability::Busy : Availability::Soon)) group.push_back(peer);
  }
  Group& last = last_groups_[assignment.key.job];
  std::ranges::sort(group, {}, [&](proto::PeerId peer) {
    return std::tuple(!std::ranges::binary_search(last, peer), workers[peer], peer);
  });
  group.resize(std::min({group.size(), size, std::size_t{max_group_size}}));
  if (group.empty() ||
      std::ranges::any_of(group, [&](proto::PeerId peer) { return workers[peer] != Availability::Idle; }))
    return {};
  std::ranges::sort(group);
  planned_sizes_.erase(first_unit_of(assignment));
  return last = group;
}

bool WorkerGrouping::plan_larger_group(const WorkAssignment& assignment, std::size_t size,
                                       std::size_t lease_count, const std::vector<Availability>& workers) {
  const auto larger =
      std::min({size + count_up_to(Availability::Idle, workers),
                count_up_to(Availability::Busy, workers) / lease_count, std::size_t{max_group_size}});
  if (static_cast<double>(larger) < min_group_growth * static_cast<double>(size)) return false;
  planned_sizes_[first_unit_of(assignment)] = larger;
  return true;
}

}  // namespace assay::coordinator
