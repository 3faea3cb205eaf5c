#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "kernel/front/prism/inquiry.h"

namespace assay::prism {

/// The names that some expressions use, directly or through definitions.
class Mentions {
 public:
  /// Definitions to follow from now on.
  void follow(const ast::Declarations& declarations);
  void add(const ast::Expression& expression);

  bool has(std::string_view name) const { return found_.contains({ast::Expression::Kind::Name, name}); }

 private:
  using Key = std::pair<ast::Expression::Kind, std::string_view>;  // Labels have names of their own.

  std::map<Key, const ast::Expression*> bodies_;
  std::set<Key> found_;
};

/// By the queries, through the definitions in property files.
Mentions mentions_of(const std::vector<Inquiry>& inquiries, const std::vector<ast::Properties>& files);
/// By anything in the model but constants that the rest of it does not use.
Mentions mentions_of(const ast::Model& model);

}  // namespace assay::prism
