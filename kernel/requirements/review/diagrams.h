#pragma once

#include "kernel/requirements/review/lint.h"

/// Draws diagrams of a model in Graphviz's DOT language. An element that a lint finding is about is red, and
/// is labelled with the finding's kind.
///
/// The diagrams show the parts of a .req model. A *mode* is a state of a hierarchical state machine, a
/// *module* is a procedure, and an *instance* is one copy of a component. See docs/reference/lint.md.
namespace assay::review {

/// Draws exactly one node for each mode, and one edge for each transition.
std::string draw_modes(const InstrumentedModel& instrumented, const LintFindings& findings);
/// Draws the modules that run while the mode is active, and the data that they pass to each other.
std::string draw_modules(const InstrumentedModel& instrumented, const LintFindings& findings,
                         std::size_t mode);
/// Draws the dependencies of each value that the module writes.
std::string draw_variables(const InstrumentedModel& instrumented, const LintFindings& findings,
                           std::size_t module);
/// Draws the instances and their connections.
std::string draw_architecture(const InstrumentedModel& instrumented, const LintFindings& findings);

/// Draws a scenario as a sequence chart.
std::string draw_chart(const InstrumentedModel::Scenario& scenario);

}  // namespace assay::review
