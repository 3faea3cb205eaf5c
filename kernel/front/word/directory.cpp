#include "kernel/front/word/directory.h"

#include <fmt/format.h>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/front/word/characters.h"

namespace assay::word {
namespace {

/// "START Mode" and "start_mode" have the same key, and so do "_4.2", "4.2" and "module_4.2". But "4_2" and
/// "42" have different keys.
std::string key_of(std::string_view name) {
  std::string key;
  bool has_gap = false;
  for (const char c : lower_case(name)) {
    const bool is_gap = c == ' ' || c == '\t' || c == '\n' || c == '_' || c == '-';
    if (has_gap && is_digit(c) && !key.empty() && is_digit(key.back())) key += '_';
    if (!is_gap) key += c;
    has_gap = is_gap;
  }
  constexpr std::string_view prefix = "module";
  return key.starts_with(prefix) && is_digit(key[prefix.size()]) ? key.substr(prefix.size()) : key;
}

}  // namespace

Directory::Directory(const std::vector<Mode>& modes) : what_("mode") {
  for (std::size_t i = 0; i < modes.size(); ++i) {
    add(modes[i].title.text(), i);
    add(modes[i].name, i);
  }
}

/// A module's generated name does not occur in the document, so it is not indexed.
Directory::Directory(const std::vector<Module>& modules) : what_("module") {
  for (std::size_t i = 0; i < modules.size(); ++i) {
    add(modules[i].title.text(), i);
    if (modules[i].id) add(modules[i].id->text(), i);
  }
}

void Directory::add(std::string_view name, std::size_t place) {
  places_[key_of(name)].insert(place);
  names_.emplace_back(name);
}

std::optional<std::size_t> Directory::find(std::string_view name) const {
  const auto found = places_.find(key_of(name));
  return found != places_.end() && found->second.size() == 1 ? std::optional(*found->second.begin())
                                                             : std::nullopt;
}

std::size_t Directory::require(const Span& name) const {
  if (const std::optional<std::size_t> place = find(name.text())) return *place;
  if (places_.contains(key_of(name.text())))
    reject(name, fmt::format("several {}s are called '{}'", what_, name.text()));
  reject(name, fmt::format("unknown {} '{}'", what_, name.text()), did_you_mean(name.text(), names_));
}

}  // namespace assay::word
