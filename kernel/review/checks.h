#pragma once

#include "kernel/reach/inquest.h"
#include "kernel/review/mode_graph.h"

/// The parts of lint.
namespace assay::review {

using reach::Inquest;

/// Draws its conclusions once the inquest is settled.
using Conclusion = std::function<void(Findings&)>;
using Conclusions = std::vector<Conclusion>;

/// That Z3 has run out of budget on whether that is so.
Finding undecided(std::vector<std::string> subjects, const Span& span, const std::string& whether);

void ask_of_overlaps(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
/// Returns, for each transition, the question whether it fires.
std::vector<const Inquest::Question*> ask_of_transitions(Anatomy& anatomy, Inquest& inquest,
                                                         Conclusions& conclusions);
void ask_of_branches(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
void ask_of_ranges(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);
/// Gives a model with moves a script, with probes.
void ask_of_commands(Anatomy& anatomy, Inquest& inquest, Conclusions& conclusions);

void check_modes(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings);
void check_data_flow(const Anatomy& anatomy, const ModeGraph& graph, Findings& findings);
void check_circles(const Anatomy& anatomy, Findings& findings);

/// Adds what `// review` comments say, and applies `// waive` comments.
void heed_remarks(const Anatomy& anatomy, Findings& findings);

}  // namespace assay::review
