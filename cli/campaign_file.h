#pragma once

#include "cli/options.h"
#include "kernel/support/source.h"

namespace assay::cli {

enum class JobKind : std::uint8_t { Check, Verify, Argue, Tesl };

struct JobEntry {
  std::string name;
  Span span;
  Span constants, properties;  ///< Where those were typed, if they were.
  CheckOptions options;        ///< With the file's defaults, and paths that lead from the current folder.
  JobKind kind = JobKind::Check;
  std::string argument;
  StringList assumptions;
  OptionalValue engine, arithmetic;
  ResourceOptions budget;
  TeslOptions tesl;

  VerifyOptions as_verify() const { return {options.input, assumptions, engine, arithmetic, budget}; }
  TeslOptions as_tesl() const {
    return {tesl.file, tesl.counted, tesl.steps, options.input.seed, budget.memory};
  }
  ArgueOptions as_argue() const {
    return {argument,
            options.input.constants,
            options.input.seed,
            options.confidence,
            options.precision.epsilon,
            options.precision.runs,
            arithmetic,
            budget};
  }
};

struct CampaignFile {
  OptionalValue seed;
  bool family_wise = false;  ///< Over all jobs together.
  std::vector<JobEntry> jobs;
};

inline constexpr std::size_t max_jobs = 10'000;

/// Throws InputError, with all that is wrong with its keys and their types.
CampaignFile read_campaign_file(const Source& source);

}  // namespace assay::cli
