#pragma once

#include "kernel/review/lint.h"

/// Graphs in DOT. What a finding is about is red, and is labelled with its kind.
namespace assay::review {

/// A node for each mode and an edge for each transition, and no others.
std::string draw_modes(const Anatomy& anatomy, const Findings& findings);
/// The modules that run while the mode is active, and the data that they pass to each other.
std::string draw_modules(const Anatomy& anatomy, const Findings& findings, std::size_t mode);
/// What each value that the module writes rests on.
std::string draw_variables(const Anatomy& anatomy, const Findings& findings, std::size_t module);
/// Instances and their connections.
std::string draw_architecture(const Anatomy& anatomy, const Findings& findings);

/// A sequence chart.
std::string draw_chart(const Anatomy::Scenario& scenario);

}  // namespace assay::review
