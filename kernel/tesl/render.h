#pragma once

#include "kernel/tesl/run.h"

/// One run as text, for these clocks in this order. Their names need no escaping but in TeX.
namespace assay::tesl {

/// A picture has only so many.
inline constexpr std::size_t most_instants_drawn = 200;
inline constexpr std::size_t most_instants_printed = 1000;

std::string as_table(const Run& run, const Clocks& clocks);
/// An event for each tick, and a second for each instant.
std::string as_vcd(const Run& run, const Clocks& clocks);
/// The tags, with no ticks.
std::string as_csv(const Run& run, const Clocks& clocks);
std::string as_tikz(const Run& run, const Clocks& clocks);
std::string as_tex(const Run& run, const Clocks& clocks);
std::string as_svg(const Run& run, const Clocks& clocks);

/// The names of the clocks that tick.
std::string describe_ticks(std::string_view cube, const Model& model);

}  // namespace assay::tesl
