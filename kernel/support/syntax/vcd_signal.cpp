#include "kernel/support/syntax/vcd_signal.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "kernel/support/text.h"

namespace assay::syntax {
namespace {

std::optional<std::int32_t> parse_integer(std::string_view text) {
  std::int32_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<BitSelect> remove_bit_select(std::string& name) {
  const std::size_t open = name.rfind('[');
  if (open == std::string::npos || !name.ends_with(']')) return std::nullopt;
  const std::string_view inside = std::string_view(name).substr(open + 1, name.size() - open - 2);
  const std::size_t colon = inside.find(':');
  const std::optional<std::int32_t> left = parse_integer(inside.substr(0, colon));
  const std::optional<std::int32_t> right = parse_integer(inside.substr(colon + 1));  // npos + 1 is 0.
  if (!left || !right) return std::nullopt;
  name.resize(open);
  return BitSelect{*left, *right};
}

}  // namespace

std::string VcdSignal::indexed_name() const {
  return select && select->left == select->right ? fmt::format("{}[{}]", name, select->left) : name;
}

bool VcdSignal::is_signed() const {
  return kind == "integer" || kind == "int" || kind == "shortint" || kind == "longint" || kind == "byte";
}

bool VcdSignal::is_real() const { return kind.find("real") != std::string::npos; }

std::optional<std::string> VcdSignal::extend_to_width(std::string_view value) const {
  // VHDL simulators write all nine values of std_logic.
  constexpr std::string_view written = "01lhxzuw-";
  constexpr std::string_view meant = "0101xxxxx";
  std::string bits = lower_case(value);
  for (char& bit : bits) {
    const std::size_t place = written.find(bit);
    if (place == std::string_view::npos) return std::nullopt;
    bit = meant[place];
  }
  if (bits.size() > width) bits.erase(0, std::min(bits.find_first_not_of('0'), bits.size() - width));
  if (bits.empty() || bits.size() > width) return std::nullopt;
  return bits.insert(0, width - bits.size(), bits.front() == 'x' ? 'x' : '0');
}

std::optional<VcdSignal> read_vcd_declaration(std::span<const std::string> words) {
  const std::optional<std::int32_t> width = words.size() < 4 ? std::nullopt : parse_integer(words[1]);
  if (!width || *width < 0) return std::nullopt;
  VcdSignal signal{lower_case(words[0]), static_cast<std::size_t>(*width), words[2]};
  for (const std::string& word : words.subspan(3)) signal.name += word;
  if (signal.name.starts_with('\\')) signal.name.erase(0, 1);  // An escaped identifier.
  signal.select = remove_bit_select(signal.name);
  return signal;
}

VcdValueChange read_vcd_value_change(std::string_view word) {
  const char kind = lower_case(word.substr(0, 1)).front();
  if (kind == 'b' || kind == 'r' || kind == 's') return {kind, word.substr(1), std::nullopt};
  return {'b', word.substr(0, 1), word.substr(1)};
}

}  // namespace assay::syntax
