#include "kernel/frontends/languages/recoverable_numbers.h"

#include <algorithm>
#include <array>

#include "kernel/frontends/jani/file_name.h"
#include "kernel/frontends/jani/json_tree.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/prism/grammar.h"
#include "kernel/support/characters.h"
#include "kernel/support/syntax/token_stream.h"

namespace assay::languages {
namespace {

using syntax::Token;

constexpr std::ptrdiff_t max_digits = 8;

syntax::TokenStream tokens_of(const std::string& text) {
  return {whole_span({"", text}), prism::property_grammar()};
}

std::ptrdiff_t significant_digits(std::string_view numeral) {
  const std::string_view mantissa = numeral.substr(0, numeral.find_first_of("eE"));
  const std::size_t first = mantissa.find_first_of("123456789");
  if (first == std::string_view::npos) return 0;
  return std::ranges::count_if(mantissa.substr(first, mantissa.find_last_of("123456789") - first + 1),
                               is_digit);
}

/// A power or a logarithm can be as close to a short fraction as it likes, as pow(0.5, 2000) is to 0. An int
/// is exact, and the pool shows it if it becomes a real.
bool is_recoverable(const Token& token) {
  if (token.text == "pow" || token.text == "^" || token.text == "log") return false;
  return token.kind != Token::Kind::Real || significant_digits(token.text) <= max_digits;
}

bool is_recoverable(const jani::JsonNode& node) {
  constexpr auto inexact = std::to_array<std::string_view>({"pow", "log", "sin", "cos", "tan", "atan"});
  if (node.key == "distribution" || (node.key == "op" && std::ranges::count(inexact, node.string) > 0))
    return false;
  if (node.kind != jani::JsonNode::Kind::Real) return true;
  // The JSON parser reads 1e-400 as 0.
  const std::ptrdiff_t digits = significant_digits(node.span.text());
  return digits <= (node.number == 0 ? 0 : max_digits);
}

bool has_recoverable_nodes(const Source& model) {
  const jani::JsonTree tree(whole_span(model));
  bool passes = true;
  walk(tree.root(), [&](const jani::JsonNode& node) {
    passes = passes && is_recoverable(node);
    return passes;
  });
  return passes;
}

bool has_recoverable_tokens(const std::string& text) {
  for (syntax::TokenStream tokens = tokens_of(text); !tokens.at_end(); tokens.take()) {
    if (!is_recoverable(tokens.peek())) return false;
  }
  return true;
}

/// Such a numeral is a multiple of 1e-8, and so is each point of a range of them. A quotient of two cannot
/// underflow. So neither can be within rounding of a short fraction that it does not equal.
bool is_plain_numeral(const Token& token) {
  return (token.kind == Token::Kind::Integer || token.kind == Token::Kind::Real) &&
         token.text.find_first_of("eE") == std::string_view::npos &&
         std::ranges::count_if(token.text, is_digit) <= max_digits;
}

/// The pool gets only the result of a setting, and not its operands. So the value must be one token, one
/// quotient or a range. A range that starts below 0 would lose digits on its way up.
bool is_recoverable_value(std::span<const Token> value) {
  const bool is_negative = !value.empty() && value.front().text == "-";
  if (is_negative) value = value.subspan(1);
  if (value.size() == 1) return is_recoverable(value.front());
  const auto is_joined_by = [&](std::string_view symbol) {
    for (std::size_t i = 0; i < value.size(); ++i) {
      if (i % 2 == 0 ? !is_plain_numeral(value[i]) : value[i].text != symbol) return false;
    }
    return true;
  };
  return (value.size() == 3 && is_joined_by("/")) || (!is_negative && is_joined_by(":"));
}

bool has_recoverable_settings(const std::string& text) {
  for (syntax::TokenStream tokens = tokens_of(text); !tokens.at_end();) {
    tokens.take();
    if (!tokens.accept("=")) return false;
    std::vector<Token> value;
    for (; !tokens.at_end() && !tokens.accept(","); tokens.take()) value.push_back(tokens.peek());
    if (!is_recoverable_value(value)) return false;
  }
  return true;
}

}  // namespace

bool has_recoverable_numbers(const frontends::Input& input) {
  return !is_read_as_requirements(input.model) &&
         (jani::is_jani_file(input.model.name) ? has_recoverable_nodes(input.model)
                                               : has_recoverable_tokens(input.model.text)) &&
         (!input.property_file || has_recoverable_tokens(input.property_file->text)) &&
         std::ranges::all_of(input.properties, has_recoverable_tokens) &&
         std::ranges::all_of(input.constants, has_recoverable_settings);
}

}  // namespace assay::languages
