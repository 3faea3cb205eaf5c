#include "kernel/verify/outcome.h"

#include <fmt/format.h>

#include <array>

#include "kernel/base/errors.h"

namespace assay::verify {
namespace {

std::string_view words_for(Limit limit) {
  switch (limit) {
    case Limit::None: break;
    case Limit::Memory: return "the memory budget is spent";
    case Limit::Depth: return "the depth budget is spent";
    case Limit::Cancelled: return "the search has not finished";
    case Limit::Solver: return "Z3 gave up";
    case Limit::Spurious: return "Z3's runs do not replay in floating point";
    case Limit::Unbounded: return "a variable takes ever new values";
    case Limit::Rounding: return "it holds with exact reals, but is not proved in floating point";
    case Limit::Trial: return "a short search has found no counterexample";
  }
  unreachable();
}

}  // namespace

std::string_view name_of(Engine engine) {
  constexpr std::array<std::string_view, 5> names{"auto", "explicit", "bmc", "induction", "smc"};
  return names.at(static_cast<std::size_t>(engine));
}

std::string name_of(Engine engine, logic::Arithmetic arithmetic) {
  return std::string(name_of(engine)) + (arithmetic == logic::Arithmetic::Real ? " with exact reals" : "");
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"unknown", "holds", "violated"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string Outcome::reason() const {
  if (verdict != Verdict::Unknown) return {};
  if (hitch == Hitch::Fault) return "a run ends in a fault";
  if (hitch == Hitch::Vacuous) return "no run meets the assumptions, so it is vacuous";
  if (hitch == Hitch::Error) return remark.substr(0, remark.find('\n'));
  std::string text(words_for(limit));
  if (limit == Limit::Solver && !witness && !remark.empty()) text += ", since " + remark;
  if (limit == Limit::Rounding)
    return shortfall == Shortfall::Faults ? text + ", where a run may overflow or leave a range" : text;
  if (shortfall == Shortfall::Faults) return "it holds unless a run faults, which is not ruled out: " + text;
  if (shortfall == Shortfall::Run)
    return "no run is shown to meet the assumptions, so it may be vacuous: " + text;
  if (coverage.states > 0)
    text += fmt::format("; {} {} covered", coverage.states, coverage.states == 1 ? "state is" : "states are");
  if (coverage.depth > 0 && limit != Limit::Spurious)
    text += fmt::format("{} no run of up to {} steps settles it", coverage.states > 0 ? ", and" : ";",
                        coverage.depth - 1);
  return text;
}

}  // namespace assay::verify
