#include "kernel/verify/verification_result.h"

#include <fmt/format.h>

#include <array>

#include "kernel/support/errors.h"

namespace assay::verify {
namespace {

std::string_view describe_limit(SearchLimit limit) {
  switch (limit) {
    case SearchLimit::None: break;
    case SearchLimit::Memory: return "the memory budget is spent";
    case SearchLimit::Depth: return "the depth budget is spent";
    case SearchLimit::Cancelled: return "the search has not finished";
    case SearchLimit::Solver: return "Z3 gave up";
    case SearchLimit::Spurious: return "Z3's runs do not replay in floating point";
    case SearchLimit::Unbounded: return "a variable takes ever new values";
    case SearchLimit::Rounding: return "it holds with exact reals, but is not proved in floating point";
    case SearchLimit::QuickSearch: return "a short search has found no counterexample";
  }
  unreachable();
}

}  // namespace

std::string_view name_of(EngineKind engine) {
  constexpr std::array<std::string_view, 5> names{"auto", "explicit", "bmc", "induction", "smc"};
  return names.at(static_cast<std::size_t>(engine));
}

std::string name_of(EngineKind engine, logic::Arithmetic arithmetic) {
  return std::string(name_of(engine)) + (arithmetic == logic::Arithmetic::Real ? " with exact reals" : "");
}

std::string_view name_of(VerificationVerdict verdict) {
  constexpr std::array<std::string_view, 3> names{"unknown", "holds", "violated"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string VerificationResult::reason() const {
  if (verdict != VerificationVerdict::Unknown) return {};
  if (unknown_reason == UnknownReason::Fault) return "a run ends in a fault";
  if (unknown_reason == UnknownReason::Vacuous) return "no run meets the assumptions, so it is vacuous";
  if (unknown_reason == UnknownReason::Error) return message.substr(0, message.find('\n'));
  std::string text(describe_limit(limit));
  if (limit == SearchLimit::Solver && !witness && !message.empty()) text += ", since " + message;
  if (limit == SearchLimit::Rounding)
    return unproved == UnprovedCondition::FaultFreedom ? text + ", where a run may overflow or leave a range"
                                                       : text;
  if (unproved == UnprovedCondition::FaultFreedom)
    return "it holds unless a run faults, which is not ruled out: " + text;
  if (unproved == UnprovedCondition::NonVacuity)
    return "no run is shown to meet the assumptions, so it may be vacuous: " + text;
  if (statistics.states > 0)
    text +=
        fmt::format("; {} {} covered", statistics.states, statistics.states == 1 ? "state is" : "states are");
  if (statistics.depth > 0 && limit != SearchLimit::Spurious)
    text += fmt::format("{} no run of up to {} steps settles it", statistics.states > 0 ? ", and" : ";",
                        statistics.depth - 1);
  return text;
}

}  // namespace assay::verify
