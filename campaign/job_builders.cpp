#include "campaign/job_builders.h"

#include <algorithm>

#include "campaign/input_loader.h"
#include "campaign/option_validation.h"
#include "campaign/suite_loader.h"
#include "kernel/requirements/testgen/testgen_job.h"
#include "kernel/support/option.h"
#include "kernel/support/text.h"
#include "kernel/tesl/tesl_job.h"
#include "kernel/verify/jobs/argue_job.h"
#include "kernel/verify/jobs/verify_job.h"

namespace assay::campaign {
namespace {

/// Standard input can be read only once, but a job may be built twice.
const Source& standard_input() {
  static const Source input{"<stdin>", read_source("/dev/stdin").text};
  return input;
}

StringList split_clock_names(const StringList& lists) {
  StringList names;
  for (std::string list : lists) {
    std::ranges::replace(list, ',', ' ');
    for (const std::string_view name : split(list, ' ')) {
      if (!name.empty()) names.emplace_back(name);
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<Job> make_job(const VerifyOptions& options, MessageSink& messages) {
  validate(options);
  const verify::VerifyRequest request{load_input(options.input, messages), options.assumptions,
                                      options.engine.value_or(verify::EngineKind::Auto),
                                      options.arithmetic.value_or(logic::Arithmetic::Float)};
  return std::make_unique<verify::VerifyJob>(
      request, verify::ResourceLimits{options.budget.memory, options.budget.depth});
}

std::unique_ptr<Job> make_job(const ArgueOptions& options, std::uint64_t default_seed,
                              MessageSink& messages) {
  validate(options);
  verify::ArgueRequest request{read_source(options.file), options.constants};
  request.library = read_model_files(argument::read_file(request.file, request.constants));
  for (const auto& [key, input] : request.library) report_input_warnings(input, messages);
  request.seed = options.seed.value_or(default_seed);
  request.arithmetic = options.arithmetic.value_or(request.arithmetic);
  request.confidence = options.confidence.value_or(request.confidence);
  request.half_width = options.epsilon.value_or(request.half_width);
  return std::make_unique<verify::ArgueJob>(
      request, verify::ResourceLimits{options.budget.memory, options.budget.depth, options.runs});
}

std::unique_ptr<Job> make_job(const TeslOptions& options) {
  validate(options);
  tesl::TeslSettings settings{.counted_clocks = split_clock_names(options.counted),
                              .prints_instants = options.prints_instants};
  if (settings.counted_clocks.empty() == options.steps.has_value())
    reject("clocks to count and a number of steps go together",
           fmt::format("such as: {} a,b {} 10", Option::Count, Option::Steps));
  settings.counted_instants = options.steps.value_or(settings.counted_instants);
  settings.seed = options.seed.value_or(0);
  tesl::TeslRequest request{options.file ? read_source(*options.file) : standard_input(),
                            std::move(settings)};
  request.parse_strictly();
  return std::make_unique<tesl::TeslJob>(std::move(request), options.memory);
}

std::unique_ptr<Job> make_job(const TestgenOptions& options, MessageSink& messages) {
  validate(options);
  testgen::TestgenRequest request{.input = load_input(options.input, messages),
                                  .component = options.component.value_or(""),
                                  .goals = options.goals,
                                  .invariants = options.invariants,
                                  .assumptions = options.assumptions,
                                  .effort = options.effort.value_or(1)};
  request.wants_sequences =
      options.sequences || options.driver || !options.goals.empty() || !options.invariants.empty();
  if (!request.wants_sequences && (!options.assumptions.empty() || options.depth))
    reject(fmt::format("{} and {} are for {}", Option::Assume, Option::Depth, Option::Sequences));
  request.depth = options.depth.value_or(request.depth);
  if (options.driver) request.driver = load_suite(*options.driver, messages);
  if (options.driver && request.driver.cases.empty()) reject("the driving suite has no tests");
  request.seed = options.input.seed.value_or(0);
  return std::make_unique<testgen::TestgenJob>(std::move(request));
}

}  // namespace assay::campaign
