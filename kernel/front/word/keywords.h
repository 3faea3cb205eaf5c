#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The words of the template, in English and in AeroReq's Chinese.
namespace assay::word {

// clang-format off
enum class Key : std::uint8_t {
  Mode, Initial, Guard, Entry, Exit, Procedure, Period,
  Transitions, Transition, Priority, Weight, Condition, Action, Target,
  Module, Id, Precondition, Inputs, Outputs, Body,
  Description, Requirement, Property, Waive, Tick,
  Prose,  ///< Under no keyword.
};

/// Of a data dictionary.
enum class Column : std::uint8_t { Symbol, Name, Type, Kind, Initial, Min, Max, Range, Distribution, Remark, Number };
// clang-format on

inline bool is_among(Key key, std::initializer_list<Key> keys) { return std::ranges::count(keys, key) > 0; }

/// As messages call it.
std::string_view name_of(Key key);

/// Letter case, spaces, numbering and a colon do not matter to these two.
std::optional<Key> key_named(std::string_view text);
std::optional<Column> column_named(std::string_view text);

/// "did you mean 'guard'?" if the text is a slip of the hand away from a keyword; else empty.
std::string did_you_mean_keyword(std::string_view text);

/// A line that begins with a keyword and a colon.
struct Labelled {
  Key key;
  std::string value;
};

std::optional<Labelled> split_at_keyword(std::string_view line);

}  // namespace assay::word
