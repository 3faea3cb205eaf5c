#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/frontends/parsed_model.h"
#include "kernel/requirements/review/lint.h"

/// Reads models and lints them.
namespace assay::campaign {

struct LintOptions {
  /// A property file belongs to the model before it, and all Word files make one model.
  StringList files;
  StringList constants;
  std::optional<double> effort;
};

struct LintReport {
  frontends::Input input;
  frontends::InstrumentedModel instrumented;  ///< Empty if the model is unreadable.
  review::LintFindings findings;
};

/// Returns a report for each model. Throws InputError.
std::vector<LintReport> lint_models(const LintOptions& options, MessageSink& messages);

/// Whether the finding is an error that prevented reading part of the model.
bool is_bad_input(const review::LintFinding& finding);

/// A worse outcome is greater. Notes do not count, and neither do findings that the user has waived by a
/// comment in the model.
enum class LintOutcome : std::uint8_t { Clean, Findings, BadInput };
LintOutcome outcome_of(std::span<const LintReport> reports);

}  // namespace assay::campaign
