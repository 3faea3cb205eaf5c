#include "kernel/frontends/word/normalized_code.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/word/characters.h"
#include "kernel/support/syntax/lexer.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

constexpr std::size_t max_name_length = 200;
constexpr auto npos = std::string_view::npos;

/// Removes the comments from consecutive lines. A block comment may span several of them.
class CommentExtractor {
 public:
  bool is_in_block() const { return is_in_block_; }

  std::vector<std::string> extract(std::string& line) {
    std::vector<std::string> comments;
    std::string code;
    for (std::string_view rest = line; !rest.empty();) {
      if (is_in_block_) {
        const std::size_t close = rest.find("*/");
        comments.emplace_back(trimmed(rest.substr(0, close)));
        is_in_block_ = close == npos;
        rest.remove_prefix(is_in_block_ ? rest.size() : close + 2);
      } else if (rest.starts_with("//")) {
        comments.emplace_back(trimmed(rest.substr(2)));
        break;
      } else {
        is_in_block_ = rest.starts_with("/*");
        code += is_in_block_ ? ' ' : rest.front();
        rest.remove_prefix(is_in_block_ ? 2 : 1);
      }
    }
    line = code;
    std::erase(comments, "");
    return comments;
  }

 private:
  bool is_in_block_ = false;
};

std::string_view word_at(std::string_view text) {
  const auto* end = std::ranges::find_if(text, [](char c) { return !is_identifier_part(c) && c != '.'; });
  return {text.begin(), end};
}

/// Whether the space between two words is a typo inside one name, as in "ES_ STAND" or "N2. Fault".
bool is_split_name(const std::string& left, std::string_view right, const DeclaredNames& declared) {
  if (right.empty() || !is_identifier_start(left.front()) || left.size() > max_name_length) return false;
  if (declared.contains(left + std::string(right))) return true;
  return !declared.contains(left) && (left.ends_with('_') || left.ends_with('.') || right.starts_with('.'));
}

std::string normalize_word(std::string word, const DeclaredNames& declared) {
  if (declared.contains(word)) return word;
  if (is_digit(word.front()) && word.ends_with('.')) return word + '0';
  const std::string lower = lower_case(word);
  // Word capitalizes the first word of a paragraph, and a spreadsheet writes TRUE in capitals.
  return lower == "if" || lower == "else" || lower == "true" || lower == "false" ? lower : word;
}

std::string join_split_names(std::string_view rest, const DeclaredNames& declared) {
  std::string result;
  while (!rest.empty()) {
    std::string word(word_at(rest));
    if (word.empty()) {
      result += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    for (rest.remove_prefix(word.size());;) {
      const std::size_t gap = std::min(rest.find_first_not_of(" \t"), rest.size());
      const std::string_view next = word_at(rest.substr(gap));
      if (!is_split_name(word, next, declared)) break;
      word += next;
      rest.remove_prefix(gap + next.size());
    }
    result += normalize_word(std::move(word), declared);
  }
  return result;
}

std::string with_english_units(std::string text) {
  constexpr auto units = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"微秒", " us"}, {"毫秒", " ms"}, {"秒", " s"}});
  for (const auto& [chinese, english] : units) {
    for (std::size_t at = text.find(chinese); at != npos; at = text.find(chinese, at))
      text.replace(at, chinese.size(), english);
  }
  return text;
}

void require_lexable(const DocumentLine& line) {
  // docx_content.h marks objects with ⟨, superscripts with ↑ and subscripts with ↓.
  const auto foreign = std::ranges::find_if_not(line.text, is_ascii);
  if (foreign != line.text.end()) {
    const std::string character(foreign,
                                std::find_if_not(foreign + 1, line.text.end(), is_utf8_continuation));
    constexpr const char* hint = "write code as plain text, as in pow(x, 2), and begin a remark with //";
    if (character == "⟨") reject(span_of(line), "an equation, an object or a symbol cannot be read", hint);
    if (character == "↑") reject(span_of(line), "raised text cannot be read", hint);
    if (character == "↓") reject(span_of(line), "lowered text can be read only as the end of a name", hint);
    reject(span_of(line), fmt::format("'{}' cannot stand in code", character), hint);
  }
  syntax::tokenize(span_of(line), req::grammar());
}

/// Makes a line lexable but not parsable. Brackets are kept, so that the surrounding lines still parse as
/// intended.
void make_unparsable(std::string& text) {
  std::ranges::replace_if(
      text, [](char c) { return !is_identifier_part(c) && std::string_view(" (){};").find(c) == npos; },
      '\'');
}

}  // namespace

NormalizedCode normalize_code(std::vector<DocumentLine> lines, const DeclaredNames& declared,
                              TranslationErrors& errors) {
  NormalizedCode code;
  CommentExtractor extractor;
  std::size_t line_begin = 0;
  const DocumentLine* opener = nullptr;
  for (DocumentLine& line : lines) {
    if (!extractor.is_in_block()) opener = &line;
    for (std::string& comment : extractor.extract(line.text))
      code.comments.push_back({span_of(std::move(comment), line.origin), line_begin});
    line.text = join_split_names(with_english_units(std::move(line.text)), declared);
    if (!errors.attempt([&] { require_lexable(line); })) make_unparsable(line.text);
    line_begin += line.text.size() + 1;
  }
  if (extractor.is_in_block()) errors.add(span_of(*opener), "this comment is never closed");
  code.text = span_of(lines);
  return code;
}

}  // namespace assay::word
