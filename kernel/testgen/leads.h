#pragma once

#include "kernel/testgen/rig.h"

namespace assay::testgen {

/// What comes to the in ports of a component while its neighbour goes through each of its sequences: what
/// that sends, a tick later, and what both get from one source. The neighbour may also be the whole model.
/// Throws InputError.
std::vector<reach::Run> leads_for(const Anatomy& component, const std::string& its_name,
                                  const Anatomy& neighbour, const Suite& neighbours_suite,
                                  const Anatomy& whole);

}  // namespace assay::testgen
