#include "kernel/frontends/prism/open_constants.h"

#include <fmt/format.h>

#include <algorithm>

#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
std::vector<const ast::Constant*> match_settings(const std::vector<frontends::ConstantSetting>& settings,
                                                 const ast::Declarations& model_declarations,
                                                 const std::vector<ast::Properties>& property_files,
                                                 const UsedNames& used_by_queries) {
  std::map<std::string_view, const ast::Constant*> declared;
  std::vector<const ast::Constant*> needed;
  const auto collect = [&](const ast::Declarations& declarations, bool all_needed) {
    for (const ast::Constant& constant : declarations.constants) {
      declared.emplace(constant.name.text(), &constant);
      const bool is_needed = all_needed || used_by_queries.contains(constant.name.text());
      if (!constant.value && is_needed) needed.push_back(&constant);
    }
  };
  collect(model_declarations, true);
  for (const ast::Properties& file : property_files) collect(file.declarations, false);

  Diagnostics errors;
  std::vector<const ast::Constant*> matched;
  for (const frontends::ConstantSetting& setting : settings) {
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
  std::vector<Span> unset;
  for (const ast::Constant* constant : needed) {
    if (std::ranges::count(matched, constant) == 0) unset.push_back(constant->name);
  }
  if (!unset.empty()) errors.attempt([&] { frontends::reject_unset_constants(unset); });
  errors.throw_if_any();
  return matched;
}

}  // namespace assay::prism
