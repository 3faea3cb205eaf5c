#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The keywords and column headings of the Word template. Each has several spellings in English. The Chinese
/// spellings are those of AeroReq, another template for requirements that assay also reads.
/// docs/reference/word.md says what each keyword means.
namespace assay::word {

// clang-format off
enum class Keyword : std::uint8_t {
  Mode, Initial, Guard, Entry, Exit, Procedure, Period,
  Transitions, Transition, Priority, Weight, Condition, Action, Target,
  Module, Id, Precondition, Inputs, Outputs, Body,
  Description, Requirement, Property, Waive, Tick,
  Prose,  ///< Text that belongs to no keyword.
};

/// A column of a data dictionary.
enum class DictionaryColumn : std::uint8_t { Symbol, Name, Type, Kind, Initial, Min, Max, Range, Distribution, Description, RowNumber };
// clang-format on

inline bool is_among(Keyword key, std::initializer_list<Keyword> keys) {
  return std::ranges::count(keys, key) > 0;
}

/// Returns the spelling that messages use.
std::string_view name_of(Keyword key);

/// These two functions ignore letter case, spaces, numbering and a final colon.
std::optional<Keyword> find_keyword(std::string_view text);
std::optional<DictionaryColumn> find_column(std::string_view text);

/// Returns a hint such as "did you mean 'guard'?" if the text looks like a misspelt keyword, and otherwise an
/// empty string.
std::string did_you_mean_keyword(std::string_view text);

/// A line that begins with a keyword and a colon.
struct KeywordLine {
  Keyword key;
  std::string value;
};

std::optional<KeywordLine> split_at_keyword(std::string_view line);

}  // namespace assay::word
