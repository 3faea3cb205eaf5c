#pragma once

#include "kernel/logic/monitor.h"

/// The monitor builders behind `add_monitor`, one for each kind of query. They add variables to the program,
/// and throw InputError for a query that they do not support.
namespace assay::logic {

/// A monitor that computes a number for each run, and the range of that number.
struct ValueMonitor {
  ir::Monitor monitor;
  ir::Range range;
};

ir::Monitor make_monitor(ir::Program& program, const Formula& formula, Horizon horizon, const Span& span);
ir::Monitor make_monitor(ir::Program& program, const SimplePath& path, const std::vector<RewardBound>& bounds,
                         Horizon horizon, const Span& span);
ValueMonitor make_monitor(ir::Program& program, const RewardQuery& query, Horizon horizon, const Span& span);
ValueMonitor make_monitor(ir::Program& program, const RunMeasure& measure, Horizon horizon, const Span& span);

}  // namespace assay::logic
