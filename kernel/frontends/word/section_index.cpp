#include "kernel/frontends/word/section_index.h"

#include <fmt/format.h>

#include "kernel/frontends/word/characters.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

/// "START Mode" and "start_mode" have the same key, and so do "_4.2", "4.2" and "module_4.2". But "4_2" and
/// "42" have different keys.
std::string lookup_key(std::string_view name) {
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

SectionIndex::SectionIndex(const std::vector<WordMode>& modes) : section_kind_("mode") {
  for (std::size_t i = 0; i < modes.size(); ++i) {
    add(modes[i].title.text(), i);
    add(modes[i].name, i);
  }
}

/// A module's generated name does not occur in the document, so it is not indexed.
SectionIndex::SectionIndex(const std::vector<WordModule>& modules) : section_kind_("module") {
  for (std::size_t i = 0; i < modules.size(); ++i) {
    add(modules[i].title.text(), i);
    if (modules[i].id) add(modules[i].id->text(), i);
  }
}

void SectionIndex::add(std::string_view name, std::size_t index) {
  indices_[lookup_key(name)].insert(index);
  names_.emplace_back(name);
}

std::optional<std::size_t> SectionIndex::find(std::string_view name) const {
  const auto found = indices_.find(lookup_key(name));
  return found != indices_.end() && found->second.size() == 1 ? std::optional(*found->second.begin())
                                                              : std::nullopt;
}

std::size_t SectionIndex::require(const Span& name) const {
  if (const std::optional<std::size_t> index = find(name.text())) return *index;
  if (indices_.contains(lookup_key(name.text())))
    reject(name, fmt::format("several {}s are called '{}'", section_kind_, name.text()));
  reject(name, fmt::format("unknown {} '{}'", section_kind_, name.text()), did_you_mean(name.text(), names_));
}

}  // namespace assay::word
