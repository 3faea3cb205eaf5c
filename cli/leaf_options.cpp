#include "cli/leaf_options.h"

#include "cli/check_options.h"
#include "cli/translation_warnings.h"
#include "kernel/base/text.h"

namespace assay::cli {
namespace {

verify::Engine read_engine(const Option& option) {
  using enum verify::Engine;
  if (!option) return Auto;
  for (const verify::Engine engine : {Auto, Explicit, Bmc, Induction}) {
    if (lower_case(option->text) == name_of(engine)) return engine;
  }
  option->refuse("explicit, bmc, induction or auto");
}

logic::Arithmetic read_arithmetic(const Option& option) {
  if (!option || lower_case(option->text) == "float") return logic::Arithmetic::Float;
  if (lower_case(option->text) == "real") return logic::Arithmetic::Real;
  option->refuse("float or real");
}

}  // namespace

jobs::Allowance read_allowance(const BudgetOptions& budget, const Option& runs) {
  jobs::Allowance allowance;
  if (budget.memory) allowance.memory = budget.memory->bytes();
  if (budget.depth) allowance.depth = budget.depth->whole(0, largest_step_cap);
  if (runs) allowance.runs = runs->whole(1, stats::max_runs);
  return allowance;
}

std::unique_ptr<jobs::VerifyJob> make_job(const VerifyOptions& options) {
  const jobs::VerifyRequest request{read_input(options.subject), options.assumptions,
                                    read_engine(options.engine), read_arithmetic(options.arithmetic)};
  return std::make_unique<jobs::VerifyJob>(request, read_allowance(options.budget));
}

std::unique_ptr<jobs::ArgueJob> make_job(const ArgueOptions& options, std::uint64_t seed) {
  jobs::ArgueRequest request{read_source(options.file), options.constants};
  request.library = read_library(argument::read_file(request.file, request.constants));
  for (const auto& [key, input] : request.library) warn_of_marks(input);
  request.seed = read_seed(options.seed).value_or(seed);
  request.arithmetic = read_arithmetic(options.arithmetic);
  if (options.confidence) request.confidence = options.confidence->real(0, 1);
  if (options.epsilon) request.half_width = options.epsilon->real(0, 1);
  return std::make_unique<jobs::ArgueJob>(request, read_allowance(options.budget, options.runs));
}

}  // namespace assay::cli
