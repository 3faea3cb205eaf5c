#pragma once

#include <set>

#include "kernel/requirements/review/lint.h"

/// Computes the data and control dependencies between the variables of each module. A module is a procedure
/// of a .req model. For example, in `if (c) y = x;` the variable y depends on x and on c.
namespace assay::review {

/// What each value that a module writes depends on, in the module's own statements. Variables and ports are
/// identified by their indices in the instrumented model.
struct ModuleDependencies {
  struct DataEdge {
    std::size_t from, to;
    bool is_past;  ///< The dependency goes through `last` or `duration`.

    auto operator<=>(const DataEdge&) const = default;
  };

  std::set<DataEdge> edges;
  std::set<std::size_t> written;
  /// The written variables that hold state: the module updates them from their old values, or may leave them
  /// unchanged.
  std::set<std::size_t> stateful;
};

/// Returns one entry for each module.
std::vector<ModuleDependencies> dependencies_of(const InstrumentedModel& instrumented);

/// Returns the modules that are called, directly or indirectly, in the order of their first calls.
std::vector<std::size_t> modules_called(const InstrumentedModel& instrumented,
                                        const std::vector<InstrumentedModel::Access>& accesses);
/// Returns the accesses that are made while the mode is active, by it or by the modes that contain it.
std::vector<InstrumentedModel::Access> accesses_in(const InstrumentedModel& instrumented, std::size_t mode);

}  // namespace assay::review
