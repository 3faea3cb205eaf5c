#pragma once

#include <map>

#include "kernel/frontends/word/specification.h"

/// Resolves references to the modes and modules of a Word specification. Each is described in a *section* of
/// the document, and the text refers to it loosely, as in "Target: start mode" or `Call(_4.2)`.
namespace assay::word {

/// Finds a mode or a module by its title, name or id, ignoring letter case and spacing.
class SectionIndex {
 public:
  explicit SectionIndex(const std::vector<WordMode>& modes);
  explicit SectionIndex(const std::vector<WordModule>& modules);

  /// Returns its index, or nothing unless exactly one has this name.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Like `find`, but throws InputError instead of returning nothing.
  std::size_t require(const Span& name) const;

 private:
  void add(std::string_view name, std::size_t index);

  std::string_view section_kind_;
  std::map<std::string, std::set<std::size_t>> indices_;
  std::vector<std::string> names_;
};

}  // namespace assay::word
