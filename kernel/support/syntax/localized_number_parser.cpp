#include "kernel/support/syntax/localized_number_parser.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "kernel/support/diagnostic.h"

namespace assay::syntax {
namespace {

/// Replaces the Unicode minus sign by '-', and each mark that can only be a thousands separator by a space.
std::string normalize_marks(std::string text) {
  constexpr auto replacements = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\u2212", "-"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2019", " "}, {"'", " "}});
  for (const auto& [fancy, simple] : replacements) {
    for (std::size_t at = text.find(fancy); at != std::string::npos; at = text.find(fancy, at))
      text.replace(at, fancy.size(), simple);
  }
  return text;
}

/// Whether `mark` separates the digits into groups of three, as in "12,345,678".
bool is_grouped(std::string_view integer_part, char mark) {
  if (integer_part.starts_with('0') || integer_part.size() % 4 == 0) return false;
  for (std::size_t i = 0; i < integer_part.size(); ++i) {
    if ((integer_part[i] == mark) != ((integer_part.size() - i) % 4 == 0)) return false;
  }
  return true;
}

std::optional<double> read_with(char decimal_mark, std::string_view text) {
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t integer_size = std::min(text.find(decimal_mark), text.size());
  std::string digits(text.substr(0, integer_size));
  for (const char group_mark : {decimal_mark == '.' ? ',' : '.', ' '}) {
    if (digits.find(group_mark) == std::string::npos) continue;
    if (!is_grouped(digits, group_mark) || digits.find_first_of("eE") != std::string::npos)
      return std::nullopt;
    std::erase(digits, group_mark);
  }
  if (integer_size < text.size()) digits.append(".").append(text.substr(integer_size + 1));

  const std::string_view all = digits;
  double number = 0;
  const auto [end, error] = std::from_chars(all.begin(), all.end(), number);
  if (error != std::errc{} || end != all.end() || all.starts_with('-') || !std::isfinite(number))
    return std::nullopt;
  return is_negative ? -number : number;
}

struct Interpretations {
  std::optional<double> with_point, with_comma;
};

Interpretations interpretations_of(const CsvCell& cell) {
  const std::string text = normalize_marks(cell.text);
  return {read_with('.', text), read_with(',', text)};
}

}  // namespace

void LocalizedNumberParser::learn_from(const CsvCell& cell) {
  if (cell.text.find_first_of(".,") == std::string::npos) return;
  const auto [with_point, with_comma] = interpretations_of(cell);
  has_points_ = has_points_ || (with_point && !with_comma);
  has_commas_ = has_commas_ || (with_comma && !with_point);
}

std::optional<double> LocalizedNumberParser::read(const CsvCell& cell) const {
  const auto [with_point, with_comma] = interpretations_of(cell);
  if (!with_point) return with_comma;
  if (!with_comma || with_point == with_comma) return with_point;
  if (has_points_ != has_commas_) return has_points_ ? with_point : with_comma;
  if (defaults_to_point_ && !has_commas_ && cell.text.find('.') != std::string::npos) return with_point;
  reject(cell.span, fmt::format("'{}' could be {} or {}", cell.text, *with_point, *with_comma),
         "remove the thousands separator or, if this is a decimal fraction, append a 0");
}

}  // namespace assay::syntax
