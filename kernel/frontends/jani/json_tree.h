#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "kernel/support/source.h"

/// A JSON tree that keeps the source position of every value and key, for error messages.
namespace assay::jani {

/// A JSON value. An accessor throws InputError if the value is not of the kind that it expects.
struct JsonNode {
  enum class Kind : std::uint8_t { Null, Boolean, Integer, Real, Text, List, Object };

  Kind kind;
  Span span;
  double number = 0;
  std::string string;
  std::string key;  ///< Set if the value is a member of an object.
  std::size_t key_begin = 0;
  std::vector<const JsonNode*> children;  ///< Omits the members `comment` and `x-...`, which have no meaning.

  /// Returns null if the object has no such member, or if the member's value is JSON null.
  const JsonNode* find(std::string_view member) const;
  const JsonNode& operator[](std::string_view member) const;
  const std::string& text() const;
  /// Returns the span of a string without its quotation marks.
  Span content_span() const { return {span.source, span.begin + 1, span.end - 1}; }
  Span key_span() const { return {span.source, key_begin, std::min(key_begin + key.size() + 2, span.begin)}; }
  /// Returns the items of a member that is a list. A missing member counts as an empty list.
  std::span<const JsonNode* const> list(std::string_view member) const;
  bool flag(std::string_view member) const;
  /// Returns the operator of an expression, or an empty string if it has none.
  std::string_view op() const;
};

/// Visits the nodes in preorder. It skips the children of a node for which `visit` returns false.
void walk(const JsonNode& root, const std::function<bool(const JsonNode&)>& visit);

/// Owns all nodes in one flat container, so that destroying a deeply nested tree cannot overflow the stack.
class JsonTree {
 public:
  /// Throws InputError.
  explicit JsonTree(const Span& text);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;
  ~JsonTree() = default;

  const JsonNode& root() const { return nodes_.front(); }

 private:
  std::deque<JsonNode> nodes_;
};

}  // namespace assay::jani
