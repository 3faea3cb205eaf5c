#include "kernel/simulation/trace/heading_parser.h"

#include <algorithm>
#include <regex>

#include "kernel/frontends/time_units.h"
#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::trace {
namespace {

constexpr std::size_t max_heading_length = 500;  // std::regex recurses for each character.

/// Removes the differences that people introduce when they write a name: letter case, spaces and underscores.
std::string normalize_name(const std::string& name) {
  std::string normalized = lower_case(name);
  std::erase_if(normalized, [](char c) { return c == ' ' || c == '_'; });
  return normalized;
}

/// Removes a trailing unit in brackets. Digits in brackets are an array index, and are kept.
std::string without_unit(const std::string& text) {
  static const std::regex unit(R"(\s*[\[(](?!\d+[\])])[^\[\]()]*[\])]$)");
  return std::regex_replace(text, unit, "");
}

std::optional<double> seconds_in(const std::string& unit) {
  static const std::map<std::string, std::string> other_spellings{
      {"", "s"},      {"sec", "s"},   {"secs", "s"},          {"second", "s"},    {"seconds", "s"},
      {"msec", "ms"}, {"usec", "us"}, {"milliseconds", "ms"}, {"\u00B5s", "us"},  {"\u03BCs", "us"},
      {"hours", "h"}, {"hr", "h"},    {"microseconds", "us"}, {"minutes", "min"}, {"mins", "min"}};
  const auto other = other_spellings.find(unit);
  return frontends::seconds_per_unit(other == other_spellings.end() ? unit : other->second);
}

/// Parses the heading of a built-in column, which holds no variable.
ColumnHeading read_builtin(const std::string& text) {
  static const std::regex steps("(step|tick)s?");
  static const std::regex time(R"((?:time|t)(?:\s*[\[(]\s*(.*?)\s*[\])]|(?: in |\s*[ _/]\s*)(\S+))?)");
  const std::string lower = lower_case(text);
  if (lower == "action") return InformationalHeading{};
  if (std::regex_match(lower, steps)) return StepHeading{};
  std::smatch parts;
  if (!std::regex_match(lower, parts, time)) return UnknownHeading{};
  const std::string unit = parts[parts[1].matched ? 1 : 2];
  if (std::regex_match(unit, steps)) return StepHeading{};
  if (parts[2].matched && !seconds_in(unit)) return UnknownHeading{};  // For example "t_max".
  return TimeHeading{unit, seconds_in(unit)};
}

}  // namespace

HeadingParser::HeadingParser(const ir::Program& program) {
  for (const ir::VarId id : declared_variables(program)) {
    by_name_.emplace(program.model[id].name, id);
    by_normalized_name_.emplace(normalize_name(program.model[id].name), id);
  }
}

ColumnHeading HeadingParser::read(const std::string& text) const {
  if (by_name_.contains(text)) return by_name_.at(text);
  if (text.size() > max_heading_length) return UnknownHeading{};
  if (lower_case(text) == choices_heading) return ChoicesHeading{};
  if (lower_case(text) == loop_heading) return InformationalHeading{};
  const std::string bare = text.substr(std::min(text.find_first_not_of("# "), text.size()));
  ColumnHeading builtin = read_builtin(bare);
  const auto* time = std::get_if<TimeHeading>(&builtin);
  // "Step" may loosely match a variable, but the headings that assay itself writes never do.
  if (bare == "step" || bare == "action" || (time != nullptr && time->seconds)) return builtin;

  const std::string name = without_unit(bare);
  if (by_name_.contains(name)) return by_name_.at(name);
  const auto [first, end] = by_normalized_name_.equal_range(normalize_name(name));
  if (first == end) return builtin;
  if (std::next(first) == end) return first->second;
  return AmbiguousHeading{first->second, std::next(first)->second};
}

std::string HeadingParser::suggest(const std::string& text) const {
  if (text.size() > max_heading_length) return {};
  std::vector<std::string> known = keys_of(by_name_);
  known.insert(known.end(), {"time", "step"});
  const std::string name = without_unit(text);
  return did_you_mean(by_name_.contains(name + "[0]") ? name + "[0]" : name, known);
}

}  // namespace assay::trace
