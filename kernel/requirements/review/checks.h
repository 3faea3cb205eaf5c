#pragma once

#include "kernel/requirements/reachability/reachability_oracle.h"
#include "kernel/requirements/review/mode_graph.h"

/// The individual lint checks. A `check_*` function is purely static. An `add_*_checks` function works in two
/// phases. It adds queries to the oracle, such as "can this condition hold at this place in the code?". It
/// also adds *reporters*, which turn the answers into findings once the oracle has solved all queries.
namespace assay::review {

using reachability::ReachabilityOracle;

/// Adds findings, once the oracle has answered its queries.
using FindingReporter = std::function<void(LintFindings&)>;
using FindingReporters = std::vector<FindingReporter>;

/// Returns the finding that a query could not be decided. `whether` completes the message "it is undecided
/// whether".
LintFinding undecided_finding(std::vector<std::string> subjects, const Span& span,
                              const std::string& whether);

void add_overlap_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                        FindingReporters& reporters);
/// Returns, for each transition, the query whether it fires.
std::vector<const ReachabilityOracle::ReachabilityQuery*> add_transition_checks(
    InstrumentedModel& instrumented, ReachabilityOracle& oracle, FindingReporters& reporters);
void add_branch_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                       FindingReporters& reporters);
void add_range_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                      FindingReporters& reporters);
/// Checks a model of guarded commands (PRISM or JANI). It lowers the model to a script, and adds probes to
/// that.
void add_command_checks(InstrumentedModel& instrumented, ReachabilityOracle& oracle,
                        FindingReporters& reporters);

void check_modes(const InstrumentedModel& instrumented, const ModeGraph& graph, LintFindings& findings);
void check_data_flow(const InstrumentedModel& instrumented, const ModeGraph& graph, LintFindings& findings);
void check_circular_dependencies(const InstrumentedModel& instrumented, LintFindings& findings);

/// Adds the findings that `// review` comments state, and applies the `// waive` comments.
void apply_directives(const InstrumentedModel& instrumented, LintFindings& findings);

}  // namespace assay::review
