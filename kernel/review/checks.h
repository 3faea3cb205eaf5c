#pragma once

#include "kernel/reach/inquest.h"
#include "kernel/review/mode_graph.h"

/// The individual lint checks. An `add_*_checks` function adds queries to the oracle, and reporters that turn
/// the answers into findings. A `check_*` function is purely static.
namespace assay::review {

using reach::Inquest;

/// Adds findings, once the oracle has answered its queries.
using Conclusion = std::function<void(Findings&)>;
using Conclusions = std::vector<Conclusion>;

/// Returns the finding that Z3 ran out of budget before it could decide `whether`.
Finding undecided(std::vector<std::string> subjects, const Span& span, const std::string& whether);

void ask_of_overlaps(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
/// Returns, for each transition, the query whether it fires.
std::vector<const Inquest::Question*> ask_of_transitions(Anatomy& anatomy, Inquest& inquest,
                                                         Conclusions& conclusions);
void ask_of_branches(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
void ask_of_ranges(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
/// Checks a model with moves. It lowers the model to a script, and adds probes to that.
void ask_of_commands(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);

void check_modes(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings);
void check_data_flow(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings);
void check_circles(const Anatomy& anatomy, Findings& findings);

/// Adds the findings that `// review` comments state, and applies the `// waive` comments.
void heed_remarks(const Anatomy& anatomy, Findings& findings);

}  // namespace assay::review
