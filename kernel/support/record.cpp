#include "kernel/support/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay {

Record::Record(std::initializer_list<Entry> entries) : entries_(entries) {}

void Record::reserve(std::size_t count) { entries_.reserve(count); }

void Record::add(std::string name, FieldValue value) {
  entries_.emplace_back(std::move(name), std::move(value));
}

void Record::update(Record other) {
  for (Entry& entry : other.entries_) {
    const auto same = std::ranges::find(entries_, entry.first, &Entry::first);
    if (same == entries_.end()) {
      entries_.push_back(std::move(entry));
    } else {
      same->second = std::move(entry.second);
    }
  }
}

FieldValue::FieldValue(double number) : node_(std::in_place_type<double>, number) {}
FieldValue::FieldValue(std::string text) : node_(std::in_place_type<std::string>, std::move(text)) {}
FieldValue::FieldValue(std::string_view text) : node_(std::in_place_type<std::string>, text) {}
FieldValue::FieldValue(const char* text) : node_(std::in_place_type<std::string>, text) {}
FieldValue::FieldValue(const std::vector<std::string>& texts)
    : node_(std::in_place_type<FieldList>, texts.begin(), texts.end()) {}
FieldValue::FieldValue(FieldList list) : node_(std::in_place_type<FieldList>, std::move(list)) {}
FieldValue::FieldValue(Record record) : node_(std::in_place_type<Record>, std::move(record)) {}
FieldValue::FieldValue(StreamedList list) : node_(std::in_place_type<StreamedList>, std::move(list)) {}
FieldValue::FieldValue(DeferredValue value) : node_(std::in_place_type<DeferredValue>, std::move(value)) {}

std::string format_cell(const FieldValue& value, std::string_view null_text) {
  return match(
      value.node(), [&](std::monostate) { return std::string(null_text); },
      [&](double number) { return std::isnan(number) ? std::string(null_text) : fmt::to_string(number); },
      [](const std::string& text) { return text; },
      []<class T>(const T& other) -> std::string {
        if constexpr (std::integral<T>) return fmt::format("{}", other);
        throw InternalError("a nested value does not fit in a cell");
      });
}

std::string join_remarks(std::vector<std::string> remarks, const std::vector<std::string>& assumptions) {
  for (const std::string& assumption : assumptions) remarks.push_back("assuming " + assumption);
  std::erase(remarks, "");
  return fmt::format("{}", fmt::join(remarks, "; "));
}

}  // namespace assay
