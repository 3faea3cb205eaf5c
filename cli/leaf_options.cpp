#include "cli/leaf_options.h"

#include "cli/check_options.h"
#include "cli/input_warnings.h"
#include "kernel/support/text.h"
#include "kernel/verify/jobs/argue_job.h"

namespace assay::cli {
namespace {

verify::EngineKind read_engine(const OptionalValue& option) {
  using enum verify::EngineKind;
  if (!option) return Auto;
  for (const verify::EngineKind engine : {Auto, Explicit, Bmc, Induction}) {
    if (lower_case(option->text) == name_of(engine)) return engine;
  }
  option->reject_expected("explicit, bmc, induction or auto");
}

logic::Arithmetic read_arithmetic(const OptionalValue& option) {
  if (!option || lower_case(option->text) == "float") return logic::Arithmetic::Float;
  if (lower_case(option->text) == "real") return logic::Arithmetic::Real;
  option->reject_expected("float or real");
}

}  // namespace

verify::ResourceLimits read_resource_limits(const ResourceOptions& budget, const OptionalValue& runs) {
  verify::ResourceLimits limits;
  if (budget.memory) limits.memory = budget.memory->as_bytes();
  if (budget.depth) limits.depth = budget.depth->as_integer(0, max_step_cap);
  if (runs) limits.runs = runs->as_integer(1, stats::max_runs);
  return limits;
}

std::unique_ptr<verify::VerifyJob> make_job(const VerifyOptions& options) {
  const verify::VerifyRequest request{read_input(options.input), options.assumptions,
                                      read_engine(options.engine), read_arithmetic(options.arithmetic)};
  return std::make_unique<verify::VerifyJob>(request, read_resource_limits(options.budget));
}

std::unique_ptr<verify::ArgueJob> make_job(const ArgueOptions& options, std::uint64_t seed) {
  verify::ArgueRequest request{read_source(options.file), options.constants};
  request.library = read_model_files(argument::read_file(request.file, request.constants));
  for (const auto& [key, input] : request.library) print_input_warnings(input);
  request.seed = read_seed(options.seed).value_or(seed);
  request.arithmetic = read_arithmetic(options.arithmetic);
  if (options.confidence) request.confidence = options.confidence->as_real(0, 1);
  if (options.epsilon) request.half_width = options.epsilon->as_real(0, 1);
  return std::make_unique<verify::ArgueJob>(request, read_resource_limits(options.budget, options.runs));
}

}  // namespace assay::cli
