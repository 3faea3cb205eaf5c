#pragma once

#include "kernel/frontends/req/slope_analysis.h"

/// A flow is first tried with fixed steps, and is *refined* by an adaptive method only if those may have been
/// inaccurate. These are the tests that all methods with fixed steps share. Each returns code that sets the
/// flag `needs_refinement`, or leaves it alone. flow_system.h defines quantities, stages and slopes.
namespace assay::req {

/// An error below this fraction of a quantity's magnitude is no reason to refine a step.
inline constexpr double negligible_fraction = 16 * rounding_unit;

/// A step counts as smooth if the second difference of its slopes is below these shares of the first slope
/// and of the first difference. runge_kutta.cpp gives the reason.
inline constexpr double max_share_of_slope = 0.005, max_share_of_first_difference = 0.03;

ir::Block refine_unless(const FlowSystem& system, ir::VarId needs_refinement,
                        std::span<const ir::ExprId> conditions);

/// The stages sample only three times, and a cubic can vanish at all three. So this refines while a slope is
/// a polynomial in time of a degree above 2.
ir::Block refine_high_degrees(const FlowSystem& system, ir::VarId needs_refinement);

/// Refines a step that may have passed a jump, a kink or a pulse. The stage values and slopes must be those
/// at the end of the step. The code is empty if the equations can have no such event.
ir::Block refine_at_events(const FlowSystem& system, ir::VarId needs_refinement,
                           const StepEventAnalysis::IntegrationStep& step);

/// Returns the quantities whose slopes can change within a tick.
std::set<std::size_t> find_varying_slopes(const FlowSystem& system);

}  // namespace assay::req
