#include "kernel/simulation/trace/variable_selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::trace {
namespace {

/// For "pump.a[2]", returns that name and its prefixes "pump.a" and "pump".
std::vector<std::string> with_prefixes(std::string name) {
  std::vector<std::string> names{name};
  for (std::size_t end = name.find_last_of(".["); end != std::string::npos; end = name.find_last_of(".[")) {
    name.resize(end);
    names.push_back(name);
  }
  return names;
}

/// Escapes everything except `*`, because brackets hold an array index here and not a character class.
std::string as_glob(const std::string& pattern) {
  std::string glob;
  for (const char c : pattern) glob += c == '*' ? std::string{c} : std::string{'\\', c};
  return glob;
}

}  // namespace

std::vector<ir::VarId> declared_variables(const ir::Program& program) {
  std::vector<ir::VarId> declared;
  for (std::size_t i = 0; i < program.state_size; ++i) {
    if (program.model.variables[i].is_declared()) declared.push_back(static_cast<ir::VarId>(i));
  }
  return declared;
}

std::vector<ir::VarId> find_variables(const ir::Program& program, const std::string& pattern) {
  const std::string glob = as_glob(pattern);
  const auto fits = [&](const std::string& name) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; };
  std::vector<ir::VarId> found;
  std::vector<std::string> known;
  for (const ir::VarId id : declared_variables(program)) {
    if (program.model[id].name == pattern) return {id};
    const std::vector<std::string> names = with_prefixes(program.model[id].name);
    if (std::ranges::any_of(names, fits)) found.push_back(id);
    known.insert(known.end(), names.begin(), names.end());
  }
  if (!found.empty()) return found;
  const std::string stem = pattern.substr(0, pattern.find_last_not_of(".*") + 1);
  reject(fmt::format("the model has no variable '{}'", pattern), did_you_mean(stem, known));
}

std::vector<ir::VarId> select_variables(const ir::Program& program,
                                        const std::vector<std::string>& patterns) {
  if (patterns.empty()) return declared_variables(program);
  std::vector<ir::VarId> selected;
  std::set<ir::VarId> seen;
  Diagnostics errors;
  for (const std::string& pattern : patterns) {
    errors.attempt([&] {
      for (const ir::VarId id : find_variables(program, pattern)) {
        if (seen.insert(id).second) selected.push_back(id);
      }
    });
  }
  errors.throw_if_any();
  return selected;
}

}  // namespace assay::trace
