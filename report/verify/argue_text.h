#pragma once

#include "kernel/verify/jobs/argue_job.h"
#include "report/text/text_table.h"

/// Formats the results of `assay argue` as text. An argument is shown as a tree. Each node is a claim, or a
/// case or side condition that assay generated for a claim. The root is the claim that the argument sets out
/// to prove. See kernel/verify/argument/assessment.h.
namespace assay::report {

/// Shows the tree of claims with their verdicts, any counterexample, and all that is taken on trust.
std::string describe_results(const verify::ArgueJob& job);
std::string describe_warnings(const verify::ArgueJob& job);

/// Shows the root's counterexample, or else that of the first claim or condition that has one.
std::string describe_witness(const argument::Assessment& all);

/// States the joint confidence of the sampled claims. The text is empty if nothing was sampled.
std::string describe_confidence(const argument::Assessment& all);

/// Returns the word for the node's verdict. Claims and side conditions use different words.
std::string_view verdict_word(const argument::ArgumentNode& node);

/// The children of a node that there is room to show, and a line for the rest, which may be empty.
struct ShownChildren {
  std::vector<std::size_t> shown;
  std::string rest;
};
ShownChildren select_shown_children(const argument::Assessment& assessment,
                                    const argument::ArgumentNode& node);
/// Returns text such as "3 leaves, 1.2M states", or nothing if the node has no leaves.
std::string describe_effort(const argument::ArgumentNode& node);
std::string to_string(const argument::ProbabilityResult& probability);

}  // namespace assay::report
