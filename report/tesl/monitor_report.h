#pragma once

#include "kernel/tesl/monitor.h"

/// The result of `assay tesl --monitor`, as text and as JSON. That command checks whether a recorded trace
/// satisfies a TESL specification. kernel/tesl/script.h defines clocks, ticks, tags and instants.
namespace assay::report {

/// Returns the clocks for which the trace gives neither ticks nor tags.
std::vector<std::string> unseen_clocks(const tesl::ObservationReader& observations,
                                       const tesl::TeslScript& script);

/// `where` is the file and line of the instant that was read last.
std::string describe_monitor_result(const tesl::TeslMonitorResult& result, const std::string& where,
                                    const tesl::TeslScript& script);

std::string monitor_json(const tesl::TeslMonitorResult& result, const tesl::ObservationReader& observations,
                         const tesl::TeslScript& script);

}  // namespace assay::report
