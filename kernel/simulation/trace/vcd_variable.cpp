#include "kernel/simulation/trace/vcd_variable.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "kernel/support/diagnostic.h"

namespace assay::trace {
namespace {

constexpr std::size_t max_bits = 1000;  // A double overflows at 2^1024.

std::int64_t lowest_of(const syntax::BitSelect& select) { return std::min(select.left, select.right); }
std::int64_t highest_of(const syntax::BitSelect& select) { return std::max(select.left, select.right); }

}  // namespace

void VcdVariable::add_signal(syntax::VcdSignal signal, const Span& declaration) {
  if (signal.kind == "event")
    reject(declaration, fmt::format("'{}' is an event, which has no value", variable_.name),
           "dump it as a wire");
  if (signal.is_real() || signal.kind == "string") signal.select.reset();
  for (const SignalPart& part : parts_) {
    const bool are_parts = signal.select && part.signal.select;
    if (part.signal.code == signal.code && (!are_parts || part.signal.select->left == signal.select->left))
      return;  // It is the same signal, seen from another scope.
    if (!are_parts) reject(declaration, fmt::format("this is a second signal for '{}'", variable_.name));
  }
  if (signal.select &&
      highest_of(*signal.select) - lowest_of(*signal.select) + 1 != static_cast<std::int64_t>(signal.width))
    reject(declaration, fmt::format("the size {} does not match the number of selected bits", signal.width));
  if (bits_.size() + signal.width > max_bits)
    reject(declaration, fmt::format("'{}' is past the limit of {} bits", variable_.name, max_bits));
  bits_.append(signal.width, 'x');
  parts_.push_back({std::move(signal), declaration});
}

void VcdVariable::join_signals() {
  if (!parts_.front().signal.select) return;
  std::ranges::sort(parts_, {}, [](const SignalPart& part) { return lowest_of(*part.signal.select); });
  // In [0:7], bit 0 is the most significant.
  const bool ascends = std::ranges::any_of(
      parts_, [](const SignalPart& part) { return part.signal.select->left < part.signal.select->right; });
  std::int64_t next = 0;
  for (const SignalPart& part : parts_) {
    const syntax::BitSelect& select = *part.signal.select;
    if (lowest_of(select) > next)
      reject(part.declaration, fmt::format("the dump lacks bit {} of '{}'", next, variable_.name));
    if (lowest_of(select) < next || (ascends && select.left > select.right))
      reject(part.declaration,
             fmt::format("these bits of '{}' do not go on from bit {}", variable_.name, next),
             "each bit from 0 up needs one signal, and all ranges one direction");
    next = highest_of(select) + 1;
  }
  if (!ascends) std::ranges::reverse(parts_);
  for (std::size_t offset = 0; SignalPart & part : parts_)
    part.offset = std::exchange(offset, offset + part.signal.width);
}

void VcdVariable::change(const std::string& code, char kind, std::string_view text, const Span& where) {
  unknown_bits_ = 0;
  if (kind == 's') {
    const std::vector<std::string> names =
        variable_.enumerators ? *variable_.enumerators : std::vector<std::string>{};
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) reject(where, fmt::format("'{}' has no value '{}'", variable_.name, text));
    value_ = static_cast<ir::Value>(found - names.begin());
  } else if (kind == 'r') {
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc{} || end != text.end()) reject(where, "this is not a number");
    value_ = std::isnan(number) ? std::nullopt : std::optional(number);
  } else {
    for (const SignalPart& part : parts_) {
      if (part.signal.code != code) continue;
      const std::optional<std::string> bits = part.signal.extend_to_width(text);
      if (!bits || (part.signal.is_real() && bits->find('x') == std::string::npos))
        reject(where, part.signal.is_real()
                          ? "the value of a real begins with r"
                          : fmt::format("this is not a value of {} bits", part.signal.width));
      bits_.replace(part.offset, bits->size(), *bits);
    }
    evaluate_bits();
  }
  if (value_ && variable_.is_single_precision) value_ = static_cast<float>(*value_);
}

void VcdVariable::evaluate_bits() {
  value_.reset();
  const syntax::VcdSignal& signal = parts_.front().signal;
  const std::size_t first_unknown = std::min(bits_.find('x'), bits_.size());
  if (signal.is_real() || bits_.find_first_not_of('x') == std::string::npos ||
      bits_.size() - first_unknown > std::numeric_limits<std::uint64_t>::digits)
    return;
  std::string least = bits_;
  for (std::size_t i = first_unknown; i < bits_.size(); ++i) {
    if (bits_[i] != 'x') continue;
    least[i] = i == 0 && signal.is_signed() ? '1' : '0';
    unknown_bits_ |= std::uint64_t{1} << (bits_.size() - 1 - i);
  }
  value_ = syntax::bits_to_number<ir::Value>(least, signal.is_signed());
}

void VcdVariable::set_unknown() {
  std::ranges::fill(bits_, 'x');
  value_.reset();
}

}  // namespace assay::trace
