#include "kernel/simulation/trace/draw_choices.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "kernel/support/diagnostic.h"

namespace assay::trace {

std::string format_choices(const ir::DrawValues& choices) {
  return fmt::format("[{}]", fmt::join(choices, " "));
}

ir::DrawValues read_choices(std::string_view text, const Span& where) {
  ir::DrawValues choices;
  while (!(text = text.substr(std::min(text.find_first_not_of("[] _"), text.size()))).empty()) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), choices.emplace_back());
    if (error != std::errc{}) reject(where, "choices are numbers between brackets, as in [0 2 0.5]");
    text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  }
  return choices;
}

}  // namespace assay::trace
