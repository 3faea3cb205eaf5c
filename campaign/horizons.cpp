#include "campaign/horizons.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "campaign/option_ranges.h"
#include "kernel/frontends/time_units.h"
#include "kernel/smc/query_set.h"
#include "kernel/support/text.h"

namespace assay::campaign {
namespace {

constexpr const char* horizon_examples = "such as 5000, 0:500:5000 or 0:1s:10s";

class HorizonReader {
 public:
  HorizonReader(const OptionValue& value, const smc::CheckRequest& request)
      : value_(value), request_(request) {}

  std::vector<std::uint32_t> read() {
    std::string text = lower_case(value_.text);
    std::erase(text, ' ');
    std::vector<std::uint32_t> horizons;
    for (const std::string_view item : split(text, ',')) {
      const std::vector<std::string_view> parts = split(item, ':');
      if (parts.empty() || parts.size() > 3)
        value_.reject_expected("a length or a range of them", horizon_examples);
      const std::uint64_t first = steps_of(parts.front());
      const std::uint64_t last = steps_of(parts.back());
      const std::uint64_t stride = parts.size() == 3 ? steps_of(parts[1]) : 1;
      if (stride == 0 || last < first) value_.reject_expected("a range that rises", "write first:step:last");
      if (horizons.size() + (last - first) / stride >= frontends::max_queries)
        value_.reject_expected(fmt::format("at most {} lengths", frontends::max_queries));
      for (std::uint64_t steps = first; steps <= last; steps += stride)
        horizons.push_back(static_cast<std::uint32_t>(steps));
    }
    if (horizons.empty()) value_.reject_expected("a length or a range of them", horizon_examples);
    std::ranges::sort(horizons);
    horizons.erase(std::ranges::unique(horizons).begin(), horizons.end());
    return horizons;
  }

 private:
  std::uint64_t steps_of(std::string_view length) {
    const std::size_t digits = length.find_last_of("0123456789") + 1;
    const std::string unit(length.substr(digits));
    const OptionValue number{value_.option, std::string(length.substr(0, digits)), value_.span};
    const std::optional<double> seconds = frontends::seconds_per_unit(unit);
    if (digits == 0 || !(seconds || unit.empty() || unit == "ticks"))
      value_.reject_expected("a length or a range of them", horizon_examples);
    if (!seconds) return number.as_integer(0, max_step_cap);
    const double steps = tick().periods_in(number.within(RealRange{-1e-300, ir::infinity}) * *seconds);
    if (steps != std::floor(steps) || steps > static_cast<double>(max_step_cap))
      value_.reject_expected(
          fmt::format("a whole number of ticks of {} s, and at most {}", tick().seconds(), max_step_cap));
    return static_cast<std::uint64_t>(steps);
  }

  const ir::Period& tick() {
    if (!tick_) {
      const smc::QuerySet query_set(request_);
      tick_ = query_set.common_tick();
      if (!tick_) {
        const bool has_ticks = query_set.lower({}).model.tick().has_value();
        value_.reject_expected("a number of steps", has_ticks ? "the tick changes along this sweep"
                                                              : "this model's steps take no time");
      }
    }
    return *tick_;
  }

  const OptionValue& value_;
  const smc::CheckRequest& request_;
  std::optional<ir::Period> tick_;
};

}  // namespace

std::vector<std::uint32_t> read_horizons(const OptionValue& value, const smc::CheckRequest& request) {
  return HorizonReader(value, request).read();
}

std::uint32_t step_cap_for(std::uint32_t horizon) {
  const std::uint32_t default_cap = simulation::RunRules{}.max_steps;
  if (horizon <= default_cap / 2) return default_cap;
  // Twice the horizon is a guess. To find the true bounds, every point of a sweep would have to be lowered.
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(2 * std::uint64_t{horizon}, max_step_cap));
}

}  // namespace assay::campaign
