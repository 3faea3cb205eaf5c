#include "kernel/logic/delay_lines.h"

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/logic/diagrams.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using Kind = Term::Kind;

constexpr std::size_t max_taps = 2000;

TermId positive(TermId id) { return is_negative(id) ? !id : id; }

}  // namespace

DelayLines::DelayLines(ir::Program& program, const Terms& terms, const std::set<TermId>& previews)
    : model_(program.model),
      pool_(model_.expressions),
      steps_(model_.read(program.clock.steps)),
      terms_(terms),
      previews_(previews) {
  for (const TermId preview : previews) delay_ = std::max(delay_, terms.reach(preview));
  std::set<Tap> seen;
  for (const TermId preview : previews) add_tap({preview, delay_}, seen);

  std::map<TermId, double> depths;
  for (const auto& [id, age] : taps_) {
    if (terms[id].kind == Kind::Literal && age > 0)
      depths[positive(id)] = std::max(depths[positive(id)], age);
  }
  double memory = 0;
  for (const auto& [id, depth] : depths) memory += depth;
  if (std::max(delay_, memory) > max_delay) throw TooLarge();

  // What a ring holds of times before 0 is outside every window that the automaton is told about.
  for (const auto& [id, depth] : depths) {
    rings_[id] =
        model_.add_array({.name = "past", .type = ir::Type::Bool, .range = {0, 1}, .role = ir::Role::Scratch},
                         static_cast<std::uint32_t>(depth) + 1);
  }
  for (const Tap& tap : taps_) {
    const Term term = terms[tap.first];
    if (term.kind == Kind::Until || term.kind == Kind::Release)
      countdowns_[tap] = model_.add({"countdown", ir::Type::Int, {0, term.steps + 1}});
  }
}

std::vector<DelayLines::Tap> DelayLines::sources(const Tap& tap) const {
  const Term term = terms_[tap.first];
  const double age = tap.second - term.steps;
  switch (term.kind) {
    case Kind::Constant:
    case Kind::Literal: return {};
    case Kind::And:
    case Kind::Or: return {{term.first, age}, {term.second, age}};
    case Kind::Next:
    case Kind::Preview: return {{term.first, age}};
    case Kind::Until:
    case Kind::Release: return {{term.second, age}};
  }
  unreachable();
}

void DelayLines::add_tap(const Tap& tap, std::set<Tap>& seen) {
  if (!seen.insert(tap).second) return;
  if (seen.size() > max_taps) throw TooLarge();
  for (const Tap& source : sources(tap)) add_tap(source, seen);
  taps_.push_back(tap);
}

std::vector<ir::VarId> DelayLines::variables() const {
  std::vector<ir::VarId> variables;
  variables.reserve(countdowns_.size());
  for (const auto& [tap, countdown] : countdowns_) variables.push_back(countdown);
  return variables;
}

ir::Block DelayLines::record() {
  ir::Block block;
  for (const auto& [id, ring] : rings_)
    block.push_back({ir::ElementAssignment{place(id, steps_), terms_[id].condition}});
  return block;
}

DelayLines::Reading DelayLines::read(ExprId time, const Future& future) {
  Reading reading;
  std::map<Tap, ExprId> values;
  const auto value_of = [&](const Tap& tap) {
    const auto source = [&, all = sources(tap)](std::size_t i) { return values.at(all[i]); };
    switch (terms_[tap.first].kind) {
      case Kind::Constant: return pool_.boolean(tap.first == TermId::True);
      case Kind::Literal: return recall(tap, time, future);
      case Kind::And: return pool_.both(source(0), source(1));
      case Kind::Or: return pool_.either(source(0), source(1));
      case Kind::Next:
      case Kind::Preview: return source(0);
      case Kind::Until: return count_down(tap, source(0), reading.update);
      case Kind::Release: return pool_.negation(count_down(tap, pool_.negation(source(0)), reading.update));
    }
    unreachable();
  };
  for (const Tap& tap : taps_) values[tap] = value_of(tap);
  for (const TermId preview : previews_) reading.values[preview] = values.at({preview, delay_});
  return reading;
}

ir::Element DelayLines::place(TermId literal, ExprId time) {
  const ir::Array ring = rings_.at(positive(literal));
  return {ring, pool_.binary(BinaryOp::Modulo, time, number(ring.size))};
}

ExprId DelayLines::recall(const Tap& tap, ExprId time, const Future& future) {
  const auto [id, age] = tap;
  if (age == 0) return future ? future(id) : terms_[id].condition;
  const ExprId then = pool_.binary(BinaryOp::Subtract, time, number(age));
  const ExprId stored = model_.read(place(id, then));
  const ExprId past = is_negative(id) ? pool_.negation(stored) : stored;
  return future ? pool_.select(pool_.binary(BinaryOp::LessEqual, then, steps_), past, future(id)) : past;
}

/// Returns whether the event is within the window of the tap's term.
ExprId DelayLines::count_down(const Tap& tap, ExprId event, ir::Block& update) {
  const ir::VarId countdown = countdowns_.at(tap);
  const ExprId left = model_.read(countdown);
  const ExprId less =
      pool_.binary(BinaryOp::Max, pool_.binary(BinaryOp::Subtract, left, number(1)), number(0));
  update.push_back(
      {ir::Assignment{countdown, pool_.select(event, number(terms_[tap.first].steps + 1), less)}});
  return pool_.binary(BinaryOp::Less, number(0), left);
}

}  // namespace assay::logic
