#include "campaign/tolerances.h"

#include <charconv>
#include <cmath>

#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/support/option.h"

namespace assay::campaign {
namespace {

/// This allows only for the rounding of doubles, so that a float in place of a double is noticed.
constexpr trace::Tolerance default_tolerance{.absolute = 1e-9, .relative = 1e-9};

/// Sets the relative part if the amount ends in '%', and otherwise the absolute part.
void set_tolerance_from_word(trace::Tolerance& tolerance, const std::string& word) {
  std::string_view amount = std::string_view(word).substr(word.find('=') + 1);
  const bool is_relative = amount.ends_with('%');
  if (is_relative) amount.remove_suffix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(amount.begin(), amount.end(), number);
  if (error != std::errc{} || end != amount.end() || !std::isfinite(number) || number < 0)
    OptionValue{name_of(Option::Tolerance), word}.reject_expected(
        "an amount from 0 up", "such as 1e-3, 1% or N2=5; repeat it for several");
  if (is_relative) {
    tolerance.relative = number / 100;
  } else {
    tolerance.absolute = number;
  }
}

}  // namespace

trace::Tolerances read_tolerances(const StringList& words, const ir::Program& program) {
  trace::Tolerances tolerances;
  std::optional<trace::Tolerance> general;
  for (std::string word : words) {
    std::erase(word, ' ');
    if (const std::size_t equals = word.find('='); equals != std::string::npos) {
      for (const ir::VarId id : trace::find_variables(program, word.substr(0, equals)))
        set_tolerance_from_word(tolerances.per_variable[id], word);
    } else {
      set_tolerance_from_word(general ? *general : general.emplace(), word);
    }
  }
  tolerances.default_tolerance = general.value_or(default_tolerance);
  return tolerances;
}

}  // namespace assay::campaign
