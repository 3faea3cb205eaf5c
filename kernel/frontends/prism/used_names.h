#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "kernel/frontends/prism/ast.h"

/// Finds the constants that a model or its queries depend on. This decides which open constants need a value,
/// and which points of a sweep can share runs.
namespace assay::prism {

/// The names that some expressions use, directly or through definitions.
class UsedNames {
 public:
  /// Makes later calls of `add` look inside these definitions.
  void add_definitions(const ast::Declarations& declarations);
  void add(const ast::Expression& expression);

  bool contains(std::string_view name) const { return found_.contains({ast::Expression::Kind::Name, name}); }

 private:
  using Key = std::pair<ast::Expression::Kind, std::string_view>;  // Labels have a separate name space.

  std::map<Key, const ast::Expression*> bodies_;
  std::set<Key> found_;
};

/// Returns the names that the model uses. A constant's value counts only if the model uses that constant.
UsedNames names_used_by(const ast::Model& model);

}  // namespace assay::prism
