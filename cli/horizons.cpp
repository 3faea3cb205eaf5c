#include "cli/horizons.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernel/base/text.h"
#include "kernel/front/units.h"
#include "kernel/jobs/check_subject.h"

namespace assay::cli {
namespace {

constexpr const char* examples = "such as 5000, 0:500:5000 or 0:1s:10s";

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  for (const auto& part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
  return parts;
}

class HorizonReader {
 public:
  HorizonReader(const Typed& typed, const jobs::CheckRequest& request, std::uint64_t longest)
      : typed_(typed), request_(request), longest_(longest) {}

  std::vector<std::uint32_t> read() {
    std::string text = lower_case(typed_.text);
    std::erase(text, ' ');
    std::vector<std::uint32_t> horizons;
    for (const std::string& item : split(text, ',')) {
      const std::vector<std::string> parts = split(item, ':');
      if (parts.empty() || parts.size() > 3) typed_.refuse("a length or a range of them", examples);
      const std::uint64_t first = steps_of(parts.front());
      const std::uint64_t last = steps_of(parts.back());
      const std::uint64_t stride = parts.size() == 3 ? steps_of(parts[1]) : 1;
      if (stride == 0 || last < first) typed_.refuse("a range that rises", "write first:step:last");
      if (horizons.size() + (last - first) / stride >= front::max_questions)
        typed_.refuse(fmt::format("at most {} lengths", front::max_questions));
      for (std::uint64_t steps = first; steps <= last; steps += stride)
        horizons.push_back(static_cast<std::uint32_t>(steps));
    }
    if (horizons.empty()) typed_.refuse("a length or a range of them", examples);
    std::ranges::sort(horizons);
    horizons.erase(std::ranges::unique(horizons).begin(), horizons.end());
    return horizons;
  }

 private:
  std::uint64_t steps_of(const std::string& length) {
    const std::size_t digits = length.find_last_of("0123456789") + 1;
    const std::string unit = length.substr(digits);
    const Typed number{typed_.option, length.substr(0, digits), typed_.where};
    const std::optional<double> seconds = front::seconds_in(unit);
    if (digits == 0 || !(seconds || unit.empty() || unit == "ticks"))
      typed_.refuse("a length or a range of them", examples);
    if (!seconds) return number.whole(0, longest_);
    const double steps = tick().count_in(number.real(-1e-300, ir::infinity) * *seconds);
    if (steps != std::floor(steps) || steps > static_cast<double>(longest_))
      typed_.refuse(
          fmt::format("a whole number of ticks of {} s, and at most {}", tick().seconds(), longest_));
    return static_cast<std::uint64_t>(steps);
  }

  const ir::Period& tick() {
    if (!tick_) {
      const jobs::CheckSubject subject(request_);
      tick_ = subject.common_tick();
      if (!tick_) {
        const bool has_ticks = subject.read({}).model.script.has_value();
        typed_.refuse("a number of steps",
                      has_ticks ? "the tick changes along this sweep" : "this model's steps take no time");
      }
    }
    return *tick_;
  }

  const Typed& typed_;
  const jobs::CheckRequest& request_;
  std::uint64_t longest_;
  std::optional<ir::Period> tick_;
};

}  // namespace

std::vector<std::uint32_t> read_horizons(const Typed& typed, const jobs::CheckRequest& request,
                                         std::uint64_t longest) {
  return HorizonReader(typed, request, longest).read();
}

std::uint32_t step_cap_for(const jobs::CheckRequest& request, std::uint32_t largest) {
  const std::uint32_t horizon = request.horizons.back();
  const std::uint32_t usual = sim::RunRules{}.max_steps;
  if (horizon <= usual / 2) return usual;
  // The run gets as many steps again for its bounds, which spares lowering every point of a sweep to read
  // them.
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(2 * std::uint64_t{horizon}, largest));
}

}  // namespace assay::cli
