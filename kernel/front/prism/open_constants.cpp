#include "kernel/front/prism/open_constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/front/prism/scope.h"

namespace assay::prism {
namespace {

/// Nobody means 0.30000000000000004, and as a probability 1.0000000000000002 would be an error.
double tidy(double value, double scale) {
  const int decimals = std::clamp(11 - static_cast<int>(std::floor(std::log10(scale))), 0, 320);
  const std::string text = fmt::format("{:.{}f}", value, decimals);
  double rounded = value;
  std::from_chars(text.data(), text.data() + text.size(), rounded);
  return std::abs(rounded - value) <= 1e-15 * scale ? rounded + 0.0 : value;
}

[[noreturn]] void reject_missing(const std::vector<const ast::Constant*>& missing) {
  std::vector<std::string_view> names(missing.size());
  std::ranges::transform(missing, names.begin(), [](const ast::Constant* c) { return c->name.text(); });
  reject(missing.front()->name,
         fmt::format(fmt::runtime(names.size() == 1 ? "the constant {} has no value"
                                                    : "the constants {} have no value"),
                     fmt::join(names, ", ")),
         fmt::format("add --const {}=...", fmt::join(names, "=...,")));
}

}  // namespace

std::vector<ir::Value> values_of(const ast::Setting& setting, ir::Type type, std::size_t most) {
  ir::Model no_model;
  Scope no_names(no_model);
  const double first = no_names.evaluate(setting.values.front(), type);
  if (setting.values.size() == 1) return {first};

  const Span span = setting.values.front().span.through(setting.values.back().span);
  if (type == ir::Type::Bool) reject(span, "a Boolean constant has no range");
  const double last = no_names.evaluate(setting.values.back(), type);
  const double step = setting.values.size() == 3 ? no_names.evaluate(setting.values[1], type) : 1;
  const double steps = std::floor((last - first) / step + (type == ir::Type::Real ? 1e-3 : 0));
  const bool rises = step > 0 && steps >= 0 && std::isfinite(step);
  if (!rises) reject(span, "this range is empty or does not rise", "write first:last or first:step:last");
  if (steps >= static_cast<double>(most))
    reject(span, fmt::format("this range has more than the limit of {} values", most));

  std::vector<ir::Value> values{first};
  for (std::size_t k = 1; k <= static_cast<std::size_t>(steps); ++k) {
    const double offset = static_cast<double>(k) * step;
    values.push_back(tidy(first + offset, std::max(std::abs(first), offset)));
  }
  return values;
}

std::vector<const ast::Constant*> match_settings(const std::vector<ast::Setting>& settings,
                                                 const ast::Declarations& of_model,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const Mentions& by_queries) {
  std::map<std::string_view, const ast::Constant*> declared;
  std::vector<const ast::Constant*> needed;
  const auto collect = [&](const ast::Declarations& declarations, bool all_needed) {
    for (const ast::Constant& constant : declarations.constants) {
      declared.emplace(constant.name.text(), &constant);
      const bool is_needed = all_needed || by_queries.has(constant.name.text());
      if (!constant.value && is_needed) needed.push_back(&constant);
    }
  };
  collect(of_model, true);
  for (const ast::Properties& file : property_files) collect(file.declarations, false);

  Diagnostics errors;
  std::vector<const ast::Constant*> matched;
  for (const ast::Setting& setting : settings) {
    errors.attempt([&] {
      const std::string_view name = setting.name.text();
      if (!declared.contains(name)) {
        reject(setting.name, fmt::format("there is no constant '{}'", name),
               did_you_mean(name, keys_of(declared)));
      }
      const ast::Constant* constant = declared.at(name);
      if (constant->value) {
        reject(setting.name, fmt::format("'{}' already has a value in {}", name, constant->name.source->name),
               "only a constant declared without one can be set");
      }
      if (std::ranges::count(matched, constant) > 0)
        reject(setting.name, fmt::format("'{}' is set twice", name));
      matched.push_back(constant);
    });
  }
  std::erase_if(needed,
                [&](const ast::Constant* constant) { return std::ranges::count(matched, constant) > 0; });
  if (!needed.empty()) errors.attempt([&] { reject_missing(needed); });
  errors.throw_if_any();
  return matched;
}

}  // namespace assay::prism
