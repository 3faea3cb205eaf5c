#include "kernel/smc/precision.h"

#include "kernel/support/option.h"

namespace assay::smc {

stats::Precision resolve_precision(const PrecisionOptions& options) {
  const auto& [epsilon, relative, runs] = options;
  if (relative && epsilon >= 1.0)
    reject(Option::Epsilon,
           fmt::format("{} needs a number between 0 and 1, not '{}'", Option::Epsilon, *epsilon));
  if (runs && epsilon && !relative)
    reject(Option::Runs, fmt::format("{} and {} each say when to stop", Option::Runs, Option::Epsilon),
           "give one of them");
  const bool needs_default = !epsilon && (relative || !runs);
  return {needs_default ? stats::default_half_width : epsilon, relative, runs};
}

stats::Precision extend_precision(const stats::Precision& current, bool is_met, PrecisionOptions options) {
  const bool asks_for_runs = is_met && !options.epsilon && !options.relative && options.runs != current.runs;
  if (!current.relative || asks_for_runs) return resolve_precision(options);
  options.relative = true;
  stats::Precision wanted = resolve_precision(options);
  if (!options.epsilon) wanted.half_width = current.half_width;
  if (!options.runs) wanted.runs = current.runs;
  return wanted;
}

}  // namespace assay::smc
