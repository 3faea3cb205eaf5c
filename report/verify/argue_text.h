#pragma once

#include "kernel/verify/jobs/argue_job.h"
#include "report/text/text_table.h"

/// An argument in words.
namespace assay::report {

/// The tree with its verdicts, the run that shows what is wrong, and all that the root rests on.
std::string describe_results(const verify::ArgueJob& job);
std::string describe_warnings(const verify::ArgueJob& job);

/// The run of the root or, failing that, of the first claim or condition that has one.
std::string describe_witness(const argument::Assessment& all);

/// For each thing that the root rests on: its kind, its claim and its words.
std::vector<TextRow> assumption_rows(const argument::Assessment& all);

/// Empty if nothing was sampled.
std::string describe_confidence(const argument::Assessment& all);

/// Its verdict, as it is said of such a node.
std::string_view verdict_word(const argument::ArgumentNode& node);

/// The children of a node that there is room to show, and a line for the rest, which may be empty.
struct ShownChildren {
  std::vector<std::size_t> shown;
  std::string rest;
};
ShownChildren select_shown_children(const argument::Assessment& assessment,
                                    const argument::ArgumentNode& node);
/// "3 leaves, 1.2M states". Empty if it took none.
std::string describe_effort(const argument::ArgumentNode& node);
std::string to_string(const argument::ProbabilityResult& probability);

}  // namespace assay::report
