#include "kernel/support/syntax/lexer.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/characters.h"
#include "kernel/support/diagnostic.h"

namespace assay::syntax {
namespace {

class Lexer {
 public:
  Lexer(const Span& span, const Grammar& grammar) : span_(span), text_(span.text()), grammar_(grammar) {}

  Token next() {
    skip_blanks();
    const std::size_t begin = position_;
    try {
      const Token::Kind kind = scan();
      return {kind, text_.substr(begin, position_ - begin)};
    } catch (const InputError&) {
      if (!grammar_.tolerates_bad_tokens) throw;
      position_ = begin + 1;
      return {Token::Kind::Symbol, text_.substr(begin, 1)};
    }
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }
  bool next_is(std::string_view text) const { return text_.substr(position_).starts_with(text); }
  Span next_span(std::size_t length) const {
    return {span_.source, span_.begin + position_, span_.begin + position_ + length};
  }

  template <class Predicate>
  void skip_while(Predicate predicate) {
    while (position_ < text_.size() && predicate(text_[position_])) ++position_;
  }

  void skip_blanks() {
    for (skip_while(is_space); next_is("//") || next_is("/*"); skip_while(is_space)) {
      if (next_is("/*")) {
        skip_block_comment();
      } else {
        skip_while([](char c) { return c != '\n' && c != '\r'; });
      }
    }
  }

  void skip_block_comment() {
    if (!grammar_.has_block_comments)
      reject(next_span(2), "block comments are not part of this language", "start each line with //");
    const std::size_t close = text_.find("*/", position_ + 2);
    if (close == std::string_view::npos) reject(next_span(2), std::string(unclosed_comment_message));
    position_ = close + 2;
  }

  Token::Kind scan() {
    if (position_ == text_.size()) return Token::Kind::End;
    if (grammar_.scan_word_or_number != nullptr) {
      const std::optional<Token> token = grammar_.scan_word_or_number(text_.substr(position_));
      if (!token) return scan_symbol();
      position_ += token->text.size();
      return token->kind;
    }
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return scan_number();
    if (peek() == '"') return scan_quoted();
    if (is_identifier_start(peek())) {
      skip_while([&](char c) {
        return is_identifier_part(c) ||
               (c == '.' && grammar_.has_dotted_names && is_identifier_start(peek(1)));
      });
      return Token::Kind::Word;
    }
    return scan_symbol();
  }

  Token::Kind scan_symbol() {
    const auto symbol =
        std::ranges::find_if(grammar_.symbols, [&](std::string_view s) { return next_is(s); });
    if (symbol == grammar_.symbols.end()) reject_character();
    position_ += symbol->size();
    return Token::Kind::Symbol;
  }

  Token::Kind scan_number() {
    if (grammar_.has_hexadecimals && (next_is("0x") || next_is("0X")) && is_hex_digit(peek(2))) {
      position_ += 2;
      skip_while(is_hex_digit);
      return Token::Kind::Integer;
    }
    skip_while(is_digit);
    const std::size_t integer_end = position_;
    if (peek() == '.' && peek(1) != '.') {
      if (!is_digit(peek(1))) reject(next_span(1), "a number cannot end in a point", "add a 0 after it");
      ++position_;
      skip_while(is_digit);
    }
    const std::size_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + sign))) {
      position_ += 1 + sign;
      skip_while(is_digit);
    }
    return position_ == integer_end ? Token::Kind::Integer : Token::Kind::Real;
  }

  Token::Kind scan_quoted() {
    const std::size_t close = text_.find_first_of("\"\r\n", position_ + 1);
    if (close == std::string_view::npos || text_[close] != '"')
      reject(next_span(1), "this quotation mark is never closed");
    position_ = close + 1;
    return Token::Kind::Quoted;
  }

  [[noreturn]] void reject_character() const {
    if (peek() > ' ' && peek() <= '~') reject(next_span(1), fmt::format("unexpected character '{}'", peek()));
    reject(next_span(1), fmt::format("unexpected byte 0x{:02X}", static_cast<unsigned char>(peek())),
           is_ascii(peek()) ? "is this a text file, saved as UTF-8?"
                            : "outside comments, use plain ASCII, in a file saved as UTF-8");
  }

  const Span& span_;
  std::string_view text_;
  const Grammar& grammar_;
  std::size_t position_ = 0;
};

}  // namespace

std::vector<Token> tokenize(const Span& text, const Grammar& grammar) {
  Lexer lexer(text, grammar);
  std::vector<Token> tokens{lexer.next()};
  while (tokens.back().kind != Token::Kind::End) tokens.push_back(lexer.next());
  return tokens;
}

std::string to_single_line(const Span& text, const Grammar& grammar) {
  std::string line;
  const char* last_end = text.text().begin();
  for (const Token& token : tokenize(text, grammar)) {
    if (token.text.begin() != last_end) line += ' ';
    line += token.text;
    last_end = token.text.end();
  }
  return line;
}

}  // namespace assay::syntax
