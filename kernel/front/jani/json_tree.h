#pragma once

#include <algorithm>
#include <deque>
#include <span>
#include <vector>

#include "kernel/base/source.h"

namespace assay::jani {

/// A JSON value that knows where it was written. What asks it to be something else throws InputError.
struct Node {
  enum class Kind : std::uint8_t { Null, Boolean, Integer, Real, Text, List, Object };

  Kind kind;
  Span span;
  double number = 0;
  std::string string;
  std::string key;  ///< If it is a member.
  std::size_t key_begin = 0;
  std::vector<const Node*> children;  ///< Without the members `comment` and `x-…`, which have no meaning.

  /// Null if the object has no such member, or that is null.
  const Node* find(std::string_view member) const;
  const Node& operator[](std::string_view member) const;
  const std::string& text() const;
  /// Without its quotation marks.
  Span inside() const { return {span.source, span.begin + 1, span.end - 1}; }
  Span key_span() const { return {span.source, key_begin, std::min(key_begin + key.size() + 2, span.begin)}; }
  /// The items of a member that is a list. One that is absent is empty.
  std::span<const Node* const> list(std::string_view member) const;
  bool flag(std::string_view member) const;
  /// Of an expression. Empty if it has none.
  std::string_view op() const;
};

/// It owns its nodes side by side, so that no depth of nesting is a danger.
class JsonTree {
 public:
  /// Throws InputError.
  explicit JsonTree(const Span& text);
  JsonTree(const JsonTree&) = delete;
  JsonTree& operator=(const JsonTree&) = delete;
  ~JsonTree() = default;

  const Node& root() const { return nodes_.front(); }

 private:
  std::deque<Node> nodes_;
};

}  // namespace assay::jani
