#pragma once

#include "kernel/tesl/run.h"

/// Formats one run of a TESL specification as a table, a trace file or a timing diagram. Each function shows
/// `clocks` in the given order. Clock names need no escaping, except in TeX.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *cube* says which clocks tick at one instant. A clock is *killed*
/// if it can never tick again. The *model* is the compiled form of the constraints in force.
namespace assay::tesl {

/// Diagrams and tables are truncated to these numbers of instants.
inline constexpr std::size_t max_instants_drawn = 200;
inline constexpr std::size_t max_instants_printed = 1000;

std::string as_table(const TeslRun& run, const ClockIds& clocks);
/// Each tick is a VCD event, and each instant lasts one second.
std::string as_vcd(const TeslRun& run, const ClockIds& clocks);
/// Writes only the tags, and no ticks.
std::string as_csv(const TeslRun& run, const ClockIds& clocks);
std::string as_tikz(const TeslRun& run, const ClockIds& clocks);
std::string as_tex(const TeslRun& run, const ClockIds& clocks);
std::string as_svg(const TeslRun& run, const ClockIds& clocks);

/// Returns the names of the clocks that tick, separated by spaces.
std::string describe_ticks(std::string_view cube, const TeslModel& model);

}  // namespace assay::tesl
