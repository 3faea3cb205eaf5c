#pragma once

#include "kernel/requirements/testgen/test_binding.h"

/// Derives the inputs of one component from the test sequences of a neighbouring one, which drives it.
namespace assay::testgen {

/// Returns what arrives at the component's in ports during each of the neighbour's sequences. That is what
/// the neighbour sends, one tick later, and what both receive from a common source. The neighbour may also be
/// the whole model. Throws InputError.
std::vector<reachability::InputSequence> driver_inputs_for(const InstrumentedModel& component,
                                                           const std::string& its_name,
                                                           const InstrumentedModel& neighbour,
                                                           const TestSuite& neighbours_suite,
                                                           const InstrumentedModel& whole);

}  // namespace assay::testgen
