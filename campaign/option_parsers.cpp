#include "campaign/option_parsers.h"

#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/text.h"

namespace assay::campaign {

unsigned parse_lanes(const OptionValue& value) {
  const unsigned lanes = value.within(valid::lanes);
  if (!PowersOfTwo::contains(lanes)) value.reject_expected(PowersOfTwo::describe());
  return lanes;
}

Method parse_method(const OptionValue& value) {
  const std::map<std::string, Method> known{{"solve", frontends::Approach::Solve},
                                            {"sample", frontends::Approach::Sample},
                                            {"bernstein", stats::IntervalMethod::Default},
                                            {"dkw", stats::IntervalMethod::Dkw},
                                            {"okamoto", stats::IntervalMethod::Okamoto},
                                            {"clopper-pearson", stats::IntervalMethod::ClopperPearson},
                                            {"splitting", stats::SamplingMethod::Splitting},
                                            {"biasing", stats::SamplingMethod::FailureBiasing}};
  if (const auto found = known.find(lower_case(value.text)); found != known.end()) return found->second;
  value.reject_expected("solve, sample, bernstein, dkw, okamoto, clopper-pearson, splitting or biasing");
}

void parse_scheduler(const OptionValue& value, InputOptions& into) {
  into.has_uniform_scheduler = lower_case(value.text) == "uniform";
  into.scheduler.reset();
  into.scheduler_file.reset();
  if (into.has_uniform_scheduler) return;
  if (value.text.find_first_not_of("0123456789+-.,_eE ") != std::string::npos) {
    into.scheduler_file = value.text;
    return;
  }
  if (!Diagnostics().attempt([&] { into.scheduler = value.within(valid::scheduler); }))
    value.reject_expected(valid::scheduler.describe() + ", or uniform, or a file");
}

std::uint64_t parse_memory(const OptionValue& value) { return value.as_bytes(); }
Seconds parse_duration(const OptionValue& value) { return value.as_duration(); }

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

double parse_relative_tolerance(const OptionValue& value) {
  return value.text == "0" ? 0 : value.within(valid::fraction);
}

}  // namespace assay::campaign
