#include "campaign/option_parsers.h"

#include <bit>
#include <map>

#include "kernel/smc/methods/lightweight_scheduler.h"
#include "kernel/smc/stats/proportion_bounds.h"
#include "kernel/support/text.h"

namespace assay::campaign {

std::uint64_t parse_natural(const OptionValue& value) { return value.as_integer(0, UINT64_MAX); }
double parse_positive(const OptionValue& value) { return value.as_real(0, ir::infinity); }
double parse_fraction(const OptionValue& value) { return value.as_real(0, 1); }

std::uint64_t parse_runs(const OptionValue& value) { return value.as_integer(1, stats::max_runs); }

std::uint32_t parse_max_steps(const OptionValue& value) {
  return static_cast<std::uint32_t>(value.as_integer(1, max_step_cap));
}

std::uint64_t parse_scheduler(const OptionValue& value) {
  return value.as_integer(0, methods::max_scheduler);
}
double parse_indifference(const OptionValue& value) { return value.as_real(0, 0.5); }
double parse_effort(const OptionValue& value) { return value.as_real(0, 1e4); }

unsigned parse_lanes(const OptionValue& value) {
  constexpr unsigned max_lanes = 32;
  const auto lanes = static_cast<unsigned>(value.as_integer(0, max_lanes));
  if (std::popcount(lanes) > 1) value.reject_expected("a power of two, or 0");
  return lanes;
}

Method parse_method(const OptionValue& value) {
  const std::map<std::string, Method> known{{"bernstein", stats::IntervalMethod::Default},
                                            {"dkw", stats::IntervalMethod::Dkw},
                                            {"okamoto", stats::IntervalMethod::Okamoto},
                                            {"clopper-pearson", stats::IntervalMethod::ClopperPearson},
                                            {"splitting", stats::SamplingMethod::Splitting},
                                            {"biasing", stats::SamplingMethod::FailureBiasing}};
  if (const auto found = known.find(lower_case(value.text)); found != known.end()) return found->second;
  value.reject_expected("bernstein, dkw, okamoto, clopper-pearson, splitting or biasing");
}

std::uint64_t parse_memory(const OptionValue& value) { return value.as_bytes(); }
std::uint64_t parse_search_depth(const OptionValue& value) { return value.as_integer(0, max_step_cap); }

verify::EngineKind parse_engine(const OptionValue& value) {
  using enum verify::EngineKind;
  for (const verify::EngineKind engine : {Auto, Explicit, Bmc, Induction}) {
    if (lower_case(value.text) == name_of(engine)) return engine;
  }
  value.reject_expected("explicit, bmc, induction or auto");
}

logic::Arithmetic parse_arithmetic(const OptionValue& value) {
  if (lower_case(value.text) == "float") return logic::Arithmetic::Float;
  if (lower_case(value.text) == "real") return logic::Arithmetic::Real;
  value.reject_expected("float or real");
}

std::uint64_t parse_counted_instants(const OptionValue& value) { return value.as_integer(1, 100'000); }

std::uint32_t parse_testgen_depth(const OptionValue& value) {
  return static_cast<std::uint32_t>(value.as_integer(0, 10'000));
}

}  // namespace assay::campaign
