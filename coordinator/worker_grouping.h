#pragma once

#include "coordinator/work_scheduler.h"

/// Chooses the workers for a lease that several of them hold together (gang scheduling). These decisions
/// change no result, except that a larger group has more memory.
namespace assay::coordinator {

/// The workers of a group, in ascending order.
using Group = std::vector<proto::PeerId>;

/// How soon a worker could join a new group. The values are ordered from the best to the worst.
enum class Availability : std::uint8_t {
  Idle,
  Soon,  ///< It is starting, or its lease will end within seconds.
  Busy,
  Gone,
};

class WorkerGrouping {
 public:
  bool needs_group(const WorkAssignment& assignment) const {
    return assignment.group_demand != GroupDemand::OneWorker ||
           planned_sizes_.contains(first_unit_of(assignment));
  }
  /// Returns an empty group while some of its members are not idle yet. `workers` is indexed by worker.
  Group form_group(const WorkAssignment& assignment, std::size_t job_count,
                   const std::vector<Availability>& workers);
  /// Decides whether idle workers should join the running lease of one unit, which is one of `lease_count`.
  /// If so, the caller must cancel it, and the unit's next lease gets the larger group.
  bool plan_larger_group(const WorkAssignment& assignment, std::size_t size, std::size_t lease_count,
                         const std::vector<Availability>& workers);

 private:
  using Unit = std::pair<WorkStreamKey, std::uint64_t>;

  static Unit first_unit_of(const WorkAssignment& assignment) {
    return {assignment.key, assignment.pending.units.first};
  }

  std::map<Unit, std::size_t> planned_sizes_;
  /// The last group of each job. Its members are preferred, because they may still hold the states from which
  /// the job's next unit starts.
  std::map<std::uint32_t, Group> last_groups_;
};

}  // namespace assay::coordinator
