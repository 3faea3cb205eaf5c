#include "kernel/support/syntax/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernel/support/match.h"

namespace assay::syntax {
namespace {

class JsonWriter {
 public:
  JsonWriter(std::size_t indent, const std::function<void(std::string_view)>& sink)
      : indent_(indent), sink_(sink), is_single_line_(indent == 0) {}

  void write_document(const Record& record) {
    write_object(record);
    sink_(buffer_ += '\n');
  }

 private:
  static constexpr std::size_t piece_bytes = 1U << 14U;

  void write(const FieldValue& value) {
    match(
        value.node(), [&](std::monostate) { buffer_ += "null"; },
        [&](bool flag) { buffer_ += flag ? "true" : "false"; },
        [&](std::int64_t number) { buffer_ += fmt::format_int(number).c_str(); },
        [&](std::uint64_t count) { buffer_ += fmt::format_int(count).c_str(); },
        [&](double number) { write_real(number); }, [&](const std::string& text) { write_string(text); },
        [&](const FieldList& list) { write_array(list); },
        [&](const Record& record) { write_object(record); },
        [&](const StreamedList& list) { write_array(list); },
        [&](const DeferredValue& deferred) { write(deferred.get()); });
  }

  void write_real(double number) {
    if (std::isinf(number)) {
      write_string(number < 0 ? "-infinity" : "infinity");
    } else {
      buffer_ += nlohmann::json(number).dump();
    }
  }

  /// Most strings need no escapes, and copying them is much faster than the library's serialiser.
  void write_string(std::string_view text) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
    if (std::ranges::all_of(text, is_plain)) {
      buffer_.append(1, '"').append(text).append(1, '"');
    } else {
      buffer_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
  }

  void write_object(const Record& record) {
    open('{');
    for (const auto& [name, value] : record.entries()) {
      begin_item();
      write_string(name);
      buffer_ += indent_ > 0 ? ": " : ":";
      write(value);
    }
    close('}');
  }

  void write_array(const FieldList& list) {
    open('[');
    for (const FieldValue& item : list) {
      begin_item();
      write(item);
    }
    close(']');
  }

  void write_array(const StreamedList& list) {
    const bool was_single_line = is_single_line_;
    if (list.has_one_item_per_line) is_single_line_ = false;
    open('[');
    list.for_each([&](const FieldValue& item) {
      begin_item();
      const bool outer = std::exchange(is_single_line_, is_single_line_ || list.has_one_item_per_line);
      write(item);
      is_single_line_ = outer;
    });
    close(']');
    is_single_line_ = was_single_line;
  }

  void open(char bracket) {
    buffer_ += bracket;
    ++depth_;
    is_empty_ = true;
  }

  void begin_item() {
    if (buffer_.size() >= piece_bytes) {
      sink_(buffer_);
      buffer_.clear();
    }
    if (!is_empty_) buffer_ += is_single_line_ && indent_ > 0 ? ", " : ",";
    is_empty_ = false;
    break_line();
  }

  void close(char bracket) {
    --depth_;
    if (!is_empty_) break_line();
    is_empty_ = false;
    buffer_ += bracket;
  }

  void break_line() {
    if (!is_single_line_) buffer_.append(1, '\n').append(depth_ * indent_, ' ');
  }

  std::size_t indent_;
  const std::function<void(std::string_view)>& sink_;
  bool is_single_line_;
  bool is_empty_ = true;  // The innermost open object or array has no item yet.
  std::size_t depth_ = 0;
  std::string buffer_;
};

}  // namespace

void write_json(const Record& record, std::size_t indent, const std::function<void(std::string_view)>& sink) {
  JsonWriter(indent, sink).write_document(record);
}

std::string format_json(const Record& record, std::size_t indent) {
  std::string text;
  write_json(record, indent, [&](std::string_view piece) { text += piece; });
  return text;
}

FieldValue parse_json_scalar(const std::string& text) {
  const nlohmann::json value = nlohmann::json::parse(text, nullptr, false);
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number_float()) return value.get<double>();
  return text;
}

}  // namespace assay::syntax
