#include "cli/check_options.h"

#include <fmt/core.h>

#include <bit>

#include <random>

#include "cli/horizons.h"
#include "cli/translation_warnings.h"
#include "kernel/base/text.h"
#include "kernel/languages/languages.h"

namespace assay::cli {
namespace {

constexpr double default_half_width = 0.01;
constexpr unsigned max_lanes = 32;

}  // namespace

std::uint64_t fresh_seed() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>(0, (std::uint64_t{1} << 53U) - 1)(device);
}

std::optional<std::uint64_t> read_seed(const Option& seed) {
  return seed ? std::optional(seed->whole(0, UINT64_MAX)) : std::nullopt;
}

double read_effort(const Option& effort) { return effort ? effort->real(0, 1e4) : 1; }

front::Input read_input(const SubjectOptions& options, front::Purpose purpose) {
  Words files{options.model};
  files.insert(files.end(), options.parts.begin(), options.parts.end());
  if (options.property_file) files.push_back(*options.property_file);
  front::Input input = languages::read_files(files, purpose);
  warn_of_marks(input);
  input.properties = options.properties;
  input.names = options.names;
  input.constants = options.constants;
  return input;
}

jobs::CheckRequest read_subject(const SubjectOptions& options, std::uint64_t seed) {
  jobs::CheckRequest request{.input = read_input(options)};
  request.rules.seed = read_seed(options.seed).value_or(seed);
  if (options.horizon) {
    request.horizons = read_horizons(*options.horizon, request, largest_step_cap);
    request.rules.max_steps = std::max(request.rules.max_steps, request.horizons.back());
  }
  if (options.max_steps)
    request.rules.max_steps = static_cast<std::uint32_t>(options.max_steps->whole(1, largest_step_cap));
  return request;
}

stats::Precision read_precision(const PrecisionOptions& options) {
  stats::Precision precision{.relative = options.relative};
  if (options.runs) precision.runs = options.runs->whole(1, stats::max_runs);
  if (options.epsilon) precision.half_width = options.epsilon->real(0, options.relative ? 1 : ir::infinity);
  if (options.runs && options.epsilon && !options.relative) {
    reject(options.runs->where,
           fmt::format("{} and {} each say when to stop", options.runs->option, options.epsilon->option),
           "give one of them");
  }
  if (!options.epsilon && (options.relative || !options.runs)) precision.half_width = default_half_width;
  return precision;
}

jobs::CheckRequest read_check(const CheckOptions& options, std::uint64_t seed, bool has_time_limit) {
  jobs::CheckRequest request = read_subject(options.subject, seed);
  stats::Goal& goal = request.goal;
  if (options.precision.is_given() || !has_time_limit) goal.precision = read_precision(options.precision);
  if (options.confidence) goal.confidence = options.confidence->real(0, 1);
  if (options.family_wise) goal.family_size = jobs::CheckSubject(request).question_count();
  if (options.method) {
    const std::string method = lower_case(options.method->text);
    if (method != "dkw" && method != "bernstein") options.method->refuse("dkw or bernstein");
    goal.use_dkw = method == "dkw";
  }
  if (options.reward_bound) request.reward_bound = options.reward_bound->real(0, ir::infinity);
  request.keep_verdicts = options.keep_verdicts;
  if (options.lanes) request.lanes = static_cast<unsigned>(options.lanes->whole(0, max_lanes));
  if (std::popcount(request.lanes.value_or(0)) > 1) options.lanes->refuse("a power of two, or 0");
  return request;
}

}  // namespace assay::cli
