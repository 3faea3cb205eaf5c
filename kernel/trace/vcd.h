#pragma once

#include "kernel/trace/trace.h"

namespace assay::trace {

/// A value change dump (IEEE 1364), with GTKWave's strings for enumerators and actions. The outermost scope
/// is called `name`, and each dot in a variable's name opens another.
void write_vcd(const Trace& trace, std::string_view name, const Sink& write);

}  // namespace assay::trace
