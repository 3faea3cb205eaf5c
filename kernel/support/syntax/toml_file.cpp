#include "kernel/support/syntax/toml_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "kernel/support/spelling.h"
#include "kernel/support/syntax/utf8.h"
#include "kernel/support/text.h"

namespace assay::syntax {

namespace {

/// toml++ limits the nesting of values, but a dotted key with too many parts overflows its stack.
void reject_deep_keys(const Span& file) {
  constexpr int max_key_parts = 200;
  const std::string_view text = file.text();
  int parts = 1;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n' || (quote == 0 && letter == ',')) {
      parts = 1;
      quote = 0;
    } else if (quote == 0 && letter == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == '"' && letter == '\\') {
      ++at;
    } else if (quote == 0 && letter == '.' && ++parts > max_key_parts) {
      reject({file.source, file.begin + at, file.begin + at + 1},
             fmt::format("this is nested deeper than the limit of {}", max_key_parts));
    }
  }
}

}  // namespace

std::string TomlField::as_string() const {
  if (!value.is_string()) reject(value_span, fmt::format("{} needs text in quotes", key));
  return *value.value<std::string>();
}

bool TomlField::as_bool() const {
  if (!value.is_boolean()) reject(value_span, fmt::format("{} needs true or false", key));
  return *value.value<bool>();
}

TomlFile::TomlFile(const Source& source) : text_(whole_span({source.name, to_valid_utf8(source.text)})) {
  const std::string_view text = text_.text();
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    line_starts_.push_back(at + 1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_utf8_continuation(text[at])) continuations_.push_back(at);
  }
  reject_deep_keys(text_);
  try {
    root_ = toml::parse(text);
  } catch (const toml::parse_error& error) {
    reject(span_of(error.source()), std::string(error.description()));
  }
}

/// toml++ counts lines and characters from 1. One line may hold a list of thousands, so it is not scanned.
std::size_t TomlFile::offset_of(toml::source_position position) const {
  const std::size_t line = line_starts_[std::clamp<std::size_t>(position.line, 1, line_starts_.size()) - 1];
  const std::size_t if_ascii = line + std::max<std::size_t>(position.column, 1) - 1;
  // Each continuation byte that comes before the character moves it by one byte.
  const auto first = std::ranges::lower_bound(continuations_, line);
  const auto last = std::partition_point(first, continuations_.end(), [&](const std::size_t& offset) {
    return offset <= if_ascii + static_cast<std::size_t>(&offset - &*first);
  });
  return text_.begin + std::min(if_ascii + static_cast<std::size_t>(last - first), text_.text().size());
}

Span TomlFile::span_of(const toml::source_region& region) const {
  return {text_.source, offset_of(region.begin), std::max(offset_of(region.begin), offset_of(region.end))};
}

std::vector<TomlField> TomlFile::fields_of(const toml::table& table) const {
  std::multimap<std::size_t, TomlField> by_offset;
  for (const auto& [key, value] : table) {
    TomlField field{lower_case(key.str()), std::string(key.str()), span_of(key.source()), value,
                    span_of(value.source())};
    std::ranges::replace(field.key, '-', '_');
    by_offset.emplace(field.key_span.begin, field);
  }
  std::vector<TomlField> fields;
  for (const auto& [place, field] : by_offset) fields.push_back(field);
  return fields;
}

void TomlFile::for_each_field(const toml::table& table, Diagnostics& errors,
                              const std::function<void(const TomlField&)>& visit) const {
  std::set<std::string> seen;
  for (const TomlField& field : fields_of(table)) {
    errors.attempt([&] {
      if (!seen.insert(field.key).second)
        reject(field.key_span, fmt::format("'{}' is given twice, in two spellings", field.key));
      visit(field);
    });
  }
}

std::vector<TomlField> TomlFile::items_of(const TomlField& field) const {
  if (!field.value.is_array()) return {field};
  std::vector<TomlField> items;
  for (const toml::node& item : *field.value.as_array())
    items.push_back({field.key, field.name, field.key_span, item, span_of(item.source())});
  return items;
}

std::vector<std::string> TomlFile::strings_of(const TomlField& field) const {
  std::vector<std::string> texts;
  for (const TomlField& item : items_of(field)) texts.push_back(item.as_string());
  return texts;
}

std::vector<std::string> TomlFile::constants_of(const TomlField& field) const {
  if (!field.value.is_table()) return strings_of(field);
  std::vector<std::string> settings;
  for (const TomlField& constant : fields_of(*field.value.as_table())) {
    if (constant.value.is_array())
      reject(constant.value_span, "a constant takes one value or a range, such as \"5:5:20\"",
             "for other values, add a job");
    std::string text =
        constant.value.is_string() ? constant.as_string() : std::string(constant.value_span.text());
    if (constant.value.is_number()) std::erase(text, '_');
    settings.push_back(fmt::format("{}={}", constant.name, text));
  }
  return settings;
}

Span TomlFile::string_content_span(const TomlField& field) const {
  const std::string text = field.as_string();
  const Span& written = field.value_span;
  if (const std::size_t at = written.text().find(text, 1); at != std::string_view::npos)
    return {written.source, written.begin + at, written.begin + at + text.size()};
  // The string contains escapes. Put the unescaped text into an otherwise blank copy of the file, so that it
  // at least starts at the same line and column.
  const auto line = std::ranges::upper_bound(line_starts_, written.begin - text_.begin) - 1;
  const std::string blank = std::string(static_cast<std::size_t>(line - line_starts_.begin()), '\n') +
                            std::string(written.begin - text_.begin - *line + 1, ' ');
  return {std::make_shared<Source>(Source{written.source->name, blank + text}), blank.size(),
          blank.size() + text.size()};
}

void reject_unknown_key(const TomlField& field, const std::vector<std::string>& known) {
  const std::string near = did_you_mean(field.key, known);
  reject(field.key_span, fmt::format("unknown key '{}'", field.key),
         near.empty() ? fmt::format("the keys here are {}", fmt::join(known, ", ")) : near);
}

}  // namespace assay::syntax
