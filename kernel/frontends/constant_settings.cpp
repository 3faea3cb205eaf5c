#include "kernel/frontends/constant_settings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "kernel/frontends/parsed_model.h"
#include "kernel/support/option.h"

namespace assay::frontends {
namespace {

/// Removes the rounding error of first + k * step by rounding to 12 significant digits of `scale`. Nobody
/// means 0.30000000000000004, and 1.0000000000000002 would be an error as a probability.
double round_to_decimal(double value, double scale) {
  const int decimals = std::clamp(11 - static_cast<int>(std::floor(std::log10(scale))), 0, 320);
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  double rounded = value;
  std::from_chars(text.data(), text.data() + text.size(), rounded);
  return std::abs(rounded - value) <= 1e-15 * scale ? rounded + 0.0 : value;
}

}  // namespace

std::vector<ConstantSetting> parse_settings(syntax::ExpressionParser& parser) {
  using Kind = syntax::Token::Kind;
  std::vector<ConstantSetting> settings;
  while (!parser.at_end()) {
    if (!settings.empty() && (parser.next_is(Kind::Integer) || parser.next_is(Kind::Real))) {
      reject(parser.next_span(), "a constant takes one value or a range, not a list", "such as N=5:5:20");
    }
    // A keyword of this parser may be a name in the model's own language, as `C` is in JANI.
    Span name = parser.next_is(Kind::Word) ? parser.take() : parser.expect_name("a constant");
    parser.expect("=");
    ConstantSetting& setting = settings.emplace_back(ConstantSetting{std::move(name)});
    do {
      setting.values.push_back(parser.expression());
    } while (setting.values.size() < 3 && parser.accept(":"));
    if (!parser.at_end()) parser.expect(",");
  }
  return settings;
}

std::vector<ir::Value> values_of(const ConstantSetting& setting, ir::Type type,
                                 const std::function<ir::Value(const syntax::Expression&)>& evaluate) {
  const double first = evaluate(setting.values.front());
  if (setting.values.size() == 1) return {first};

  const Span span = setting.values.front().span.through(setting.values.back().span);
  if (type == ir::Type::Bool) reject(span, "a Boolean constant has no range");
  const double last = evaluate(setting.values.back());
  const double step = setting.values.size() == 3 ? evaluate(setting.values[1]) : 1;
  const double steps = std::floor((last - first) / step + (type == ir::Type::Real ? 1e-3 : 0));
  const bool rises = step > 0 && steps >= 0 && std::isfinite(step);
  if (!rises) reject(span, "this range is empty or does not rise", "write first:last or first:step:last");
  if (steps >= static_cast<double>(max_queries))
    reject(span, fmt::format("this range has more than the limit of {} values", max_queries));

  std::vector<ir::Value> values{first};
  for (std::size_t k = 1; k <= static_cast<std::size_t>(steps); ++k) {
    const double offset = static_cast<double>(k) * step;
    values.push_back(round_to_decimal(first + offset, std::max(std::abs(first), offset)));
  }
  return values;
}

void reject_unset_constants(const std::vector<Span>& constants) {
  std::vector<std::string_view> names(constants.size());
  std::ranges::transform(constants, names.begin(), &Span::text);
  reject(constants.front(),
         fmt::format(fmt::runtime(names.size() == 1 ? "the constant {} has no value"
                                                    : "the constants {} have no value"),
                     fmt::join(names, ", ")),
         fmt::format("add {} {}=...", Option::Const, fmt::join(names, "=...,")));
}

}  // namespace assay::frontends
