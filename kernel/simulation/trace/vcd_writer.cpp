#include "kernel/simulation/trace/vcd_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/support/syntax/vcd_header.h"
#include "kernel/support/version.h"

namespace assay::trace {
namespace {

/// A VCD file counts time in whole units of 10^-decimals seconds.
struct Timescale {
  static constexpr int finest = 15;
  int decimals = 0;

  double count(double seconds) const { return seconds * std::pow(10.0, decimals); }
  std::string to_string() const {
    constexpr std::array units{"s", "ms", "us", "ns", "ps", "fs"};
    const int unit = (decimals + 2) / 3;
    return fmt::format("{} {}", std::pow(10.0, 3 * unit - decimals),
                       units.at(static_cast<std::size_t>(unit)));
  }
};

/// Returns the coarsest timescale in which a tick is a whole number. In continuous time, it returns one that
/// gives the run's duration twelve digits.
Timescale timescale_of(const RunTrace& trace) {
  const bool is_continuous = trace.model().time() == ir::Time::Continuous;
  const double seconds = is_continuous ? trace.duration() : time_of_step(trace.model(), 1);
  const auto is_fine_enough = [&](double count) {
    return is_continuous ? count >= 1e11 : std::abs(count - std::round(count)) <= 1e-12 * count;
  };
  Timescale scale;
  while (scale.decimals < Timescale::finest && !is_fine_enough(scale.count(seconds))) ++scale.decimals;
  return scale;
}

/// Replaces the characters that are special in VCD: spaces separate tokens, `$` starts a keyword, and `\` an
/// escape.
std::string as_vcd_token(std::string_view text) {
  std::string word(text);
  std::ranges::replace_if(
      word, [](unsigned char c) { return c <= ' ' || c > '~' || c == '$' || c == '\\'; }, '_');
  return word;
}

/// Returns the identifier code by which value changes refer to a signal.
std::string identifier_code(std::size_t signal) {
  constexpr std::size_t digits = '~' - '%' + 1;
  const std::string last(1, static_cast<char>('%' + signal % digits));
  return signal < digits ? last : identifier_code(signal / digits) + last;
}

std::string_view vcd_type(const ir::Variable& variable) {
  if (variable.enumerators) return "string 1";
  if (variable.type == ir::Type::Bool) return "wire 1";
  return variable.type == ir::Type::Int ? "integer 32" : "real 64";
}

std::string format_value_change(const ir::Variable& variable, ir::Value value) {
  if (variable.enumerators) return fmt::format("s{} ", as_vcd_token(variable.format_value(value)));
  if (variable.type == ir::Type::Bool) return value != 0 ? "1" : "0";
  if (variable.type == ir::Type::Real) return fmt::format("r{} ", variable.format_value(value));
  return fmt::format("b{:b} ", static_cast<std::uint32_t>(static_cast<std::int32_t>(value)));
}

class VcdScope {
 public:
  void declare(std::string_view path, std::string_view kind, std::size_t signal) {
    if (const std::size_t dot = path.find('.'); dot != std::string_view::npos) {
      inner_[std::string(path.substr(0, dot))].declare(path.substr(dot + 1), kind, signal);
    } else {
      signals_ += syntax::vcd_declaration(kind, identifier_code(signal), as_vcd_token(path));
    }
  }

  std::string to_string(std::string_view name) const {
    std::string contents = signals_;
    for (const auto& [inner_name, scope] : inner_) contents += scope.to_string(inner_name);
    return syntax::vcd_scope(as_vcd_token(name), contents);
  }

 private:
  std::string signals_;
  std::map<std::string, VcdScope> inner_;
};

/// The signals are numbered in this order: the shown variables, the action, the choices and the loop.
std::string header_of(const RunTrace& trace, std::string_view name, const Timescale& scale) {
  VcdScope top;
  for (std::size_t i = 0; i < trace.shown.size(); ++i) {
    const ir::Variable& variable = trace.model()[trace.shown[i]];
    top.declare(variable.name, vcd_type(variable), i);
  }
  if (trace.has_actions())
    top.declare(builtin_heading(trace.program, "action"), "string 1", trace.shown.size());
  if (trace.has_choices()) top.declare(choices_heading, "string 1", trace.shown.size() + 1);
  if (trace.has_loop()) top.declare(loop_heading, "wire 1", trace.shown.size() + 2);
  return fmt::format("$version assay {} $end\n{}", program_version(),
                     syntax::vcd_header(scale.to_string(), top.to_string(name)));
}

}  // namespace

void write_vcd(const RunTrace& trace, std::string_view name, const TextSink& write) {
  const Timescale scale = timescale_of(trace);
  write(header_of(trace, name, scale));

  double now = 0;
  double written = -1;
  const auto write_time = [&] {
    if (now > written) write(fmt::format("#{:.0f}\n", now));
    written = now;
  };
  std::vector<std::string> latest(trace.shown.size() + 3);
  const auto set = [&](std::size_t signal, std::string change) {
    if (change == latest[signal]) return;
    write_time();
    write(change + identifier_code(signal) + '\n');
    latest[signal] = std::move(change);
  };
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    now = std::round(scale.count(trace.time_of(visit)));
    for (std::size_t i = 0; i < trace.shown.size(); ++i)
      set(i, format_value_change(trace.model()[trace.shown[i]], visit.state[index(trace.shown[i])]));
    if (trace.has_choices())
      set(trace.shown.size() + 1,
          fmt::format("s{} ", as_vcd_token(format_choices(trace.witness->steps[visit.step]))));
    if (trace.has_loop()) set(trace.shown.size() + 2, visit.step >= trace.witness->loop_start ? "1" : "0");
    if (!trace.has_actions()) return;
    const std::string& action = trace.action_of(visit);
    set(trace.shown.size(), fmt::format("s{} ", action.empty() ? "-" : as_vcd_token(action)));
  });
  write_time();
}

}  // namespace assay::trace
