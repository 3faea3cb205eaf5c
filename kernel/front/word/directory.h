#pragma once

#include <map>

#include "kernel/front/word/specification.h"

namespace assay::word {

/// Finds modes or modules by what a document calls them: a title, a name or an id, however it is spaced.
class Directory {
 public:
  explicit Directory(const std::vector<Mode>& modes);
  explicit Directory(const std::vector<Module>& modules);

  /// Nothing unless just one is called so.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Throws InputError instead.
  std::size_t require(const Span& name) const;

 private:
  void add(std::string_view name, std::size_t place);

  std::string_view what_;
  std::map<std::string, std::set<std::size_t>> places_;
  std::vector<std::string> names_;
};

}  // namespace assay::word
