#pragma once

#include "kernel/requirements/testgen/test_binding.h"

/// Implements `assay testgen --driven-by`, which gives one component realistic inputs. The component is
/// tested in isolation, but its in ports receive the messages that would arrive during the existing tests of
/// a neighbouring component. Each such sequence of inputs is a *driver*.
namespace assay::testgen {

/// Replays each test sequence of the neighbour, and returns what arrives at the component's in ports in each
/// tick. That is what the neighbour sends, one tick later, and what both receive from a common source.
///
/// `component` and `neighbour` are each lowered in isolation, and the neighbour may also be the entire model.
/// `full_model` has both, and tells which ports are connected. Throws InputError.
std::vector<reachability::InputSequence> driver_inputs_for(const InstrumentedModel& component,
                                                           const std::string& component_name,
                                                           const InstrumentedModel& neighbour,
                                                           const TestSuite& neighbour_suite,
                                                           const InstrumentedModel& full_model);

}  // namespace assay::testgen
