#include "kernel/frontends/jani/json_tree.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <utility>

#include "kernel/support/diagnostic.h"

namespace assay::jani {
namespace {

using JsonNodeKind = JsonNode::Kind;

/// Builds the tree from SAX events. The parser reports each token but not its position, so `next_token` finds
/// that by scanning from the end of the previous token.
class JsonTreeBuilder final : public nlohmann::json_sax<nlohmann::json> {
 public:
  JsonTreeBuilder(const Span& file, std::deque<JsonNode>& nodes)
      : file_(file), text_(file.source->text), nodes_(nodes) {}

  bool null() override { return add(JsonNodeKind::Null, 0); }
  bool boolean(bool value) override { return add(JsonNodeKind::Boolean, value ? 1 : 0); }
  bool number_integer(std::int64_t value) override {
    return add(JsonNodeKind::Integer, static_cast<double>(value));
  }
  bool number_unsigned(std::uint64_t value) override {
    return add(JsonNodeKind::Integer, static_cast<double>(value));
  }
  bool number_float(double value, const std::string&) override { return add(JsonNodeKind::Real, value); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(JsonNodeKind::Object); }
  bool start_array(std::size_t) override { return open(JsonNodeKind::List); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool string(std::string& value) override {
    add(JsonNodeKind::Text, 0);
    nodes_.back().string = std::move(value);
    return true;
  }

  bool key(std::string& name) override {
    const Span span = next_token();
    if (std::ranges::count(std::span(open_.back()->children)
                               .first(std::min<std::size_t>(open_.back()->children.size(), max_members)),
                           name, &JsonNode::key) > 0)
      reject(span, fmt::format("this object already has '{}'", name));
    key_ = std::move(name);
    key_begin_ = span.begin;
    return true;
  }

  bool parse_error(std::size_t position, const std::string&,
                   const nlohmann::json::exception& error) override {
    const std::size_t at = std::min(position - 1, text_.size());
    const std::string_view what = error.what();
    const std::size_t colon = what.find(": ");
    reject({file_.source, at, at},
           fmt::format("this is not JSON: {:.200}",
                       what.substr(colon != std::string_view::npos ? colon + 2 : what.find(' ') + 1)));
  }

 private:
  // Only this many members are searched for a duplicate key. No JANI object has more.
  static constexpr std::size_t max_members = 64;

  Span next_token() {
    const std::size_t begin = text_.find_first_not_of(" \t\r\n,:", end_);
    end_ = begin + 1;
    if (text_[begin] == '"') {
      while (text_[end_] != '"') end_ += text_[end_] == '\\' ? 2 : 1;
      ++end_;
    } else if (std::string_view("{}[]").find(text_[begin]) == std::string_view::npos) {
      end_ = std::min(text_.find_first_of(" \t\r\n,]}", begin), text_.size());
    }
    return {file_.source, begin, end_};
  }

  bool add(JsonNodeKind kind, double number) {
    const bool is_ignored = key_ == "comment" || key_.starts_with("x-");
    nodes_.push_back({kind, next_token(), number, {}, std::exchange(key_, {}), key_begin_});
    if (!open_.empty() && !is_ignored) open_.back()->children.push_back(&nodes_.back());
    return true;
  }

  bool open(JsonNodeKind kind) {
    add(kind, 0);
    open_.push_back(&nodes_.back());
    return true;
  }

  bool close() {
    open_.back()->span.end = next_token().end;
    open_.pop_back();
    return true;
  }

  const Span& file_;
  std::string_view text_;
  std::deque<JsonNode>& nodes_;
  std::vector<JsonNode*> open_;
  std::string key_;
  std::size_t key_begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace

const JsonNode* JsonNode::find(std::string_view member) const {
  if (kind != JsonNodeKind::Object) reject(span, "expected an object");
  const auto found = std::ranges::find(children, member, &JsonNode::key);
  return found == children.end() || (*found)->kind == JsonNodeKind::Null ? nullptr : *found;
}

const JsonNode& JsonNode::operator[](std::string_view member) const {
  const JsonNode* found = find(member);
  if (found == nullptr) reject(span, fmt::format("this object needs '{}'", member));
  return *found;
}

const std::string& JsonNode::text() const {
  if (kind != JsonNodeKind::Text) reject(span, "expected a string");
  return string;
}

std::span<const JsonNode* const> JsonNode::list(std::string_view member) const {
  const JsonNode* found = find(member);
  if (found == nullptr) return {};
  if (found->kind != JsonNodeKind::List) reject(found->span, "expected a list");
  return found->children;
}

bool JsonNode::flag(std::string_view member) const {
  const JsonNode* found = find(member);
  if (found != nullptr && found->kind != JsonNodeKind::Boolean) reject(found->span, "expected true or false");
  return found != nullptr && found->number != 0;
}

std::string_view JsonNode::op() const {
  const JsonNode* found = kind == JsonNodeKind::Object ? find("op") : nullptr;
  return found != nullptr ? std::string_view(found->text()) : std::string_view();
}

void walk(const JsonNode& root, const std::function<bool(const JsonNode&)>& visit) {
  for (std::vector pending{&root}; !pending.empty();) {
    const JsonNode& node = *pending.back();
    pending.pop_back();
    if (visit(node)) pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
  }
}

JsonTree::JsonTree(const Span& text) {
  JsonTreeBuilder builder(text, nodes_);
  nlohmann::json::sax_parse(text.text(), &builder);
}

}  // namespace assay::jani
