#include "kernel/logic/delay_lines.h"

#include <algorithm>

#include "kernel/logic/bdd_manager.h"
#include "kernel/support/errors.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using NnfTermKind = NnfTerm::Kind;

constexpr std::size_t max_taps = 2000;

NnfTermId positive(NnfTermId id) { return is_negative(id) ? !id : id; }

bool has_window(const NnfTerm& term) {
  return term.kind == NnfTermKind::Until || term.kind == NnfTermKind::Release;
}
bool needs_queue(const NnfTerm& term) { return has_window(term) && !is_constant(term.first); }

}  // namespace

DelayLines::DelayLines(ir::Program& program, const NnfTermPool& terms, const std::set<NnfTermId>& lookaheads)
    : model_(program.model),
      pool_(model_.expressions),
      steps_(model_.read(program.counters.steps)),
      terms_(terms),
      lookaheads_(lookaheads) {
  for (const NnfTermId lookahead : lookaheads) delay_ = std::max(delay_, terms.temporal_depth(lookahead));
  std::set<Tap> seen;
  for (const NnfTermId lookahead : lookaheads) add_tap({lookahead, delay_}, seen);

  double memory = 0;
  std::map<NnfTermId, double> depths;
  for (const auto& [id, age] : taps_) {
    if (needs_queue(terms[id])) memory += queue_size(terms[id]);
    if (terms[id].kind == NnfTermKind::Literal && age > 0)
      depths[positive(id)] = std::max(depths[positive(id)], age);
  }
  for (const auto& [id, depth] : depths) memory += depth;
  if (std::max(delay_, memory) > max_delay) throw MonitorTooLarge();

  // The ring buffers need no initial values, since times before 0 are outside every window that is read.
  for (const auto& [id, depth] : depths) {
    rings_[id] =
        model_.add_array({.name = "past", .type = ir::Type::Bool, .range = {0, 1}, .role = ir::Role::Scratch},
                         static_cast<std::uint32_t>(depth) + 1);
  }
  for (const Tap& tap : taps_) {
    const NnfTerm term = terms[tap.first];
    if (needs_queue(term)) {
      const ir::Variable time{.name = "time",
                              .type = ir::Type::Int,
                              .range = ir::Range::of(ir::Type::Int),
                              .role = ir::Role::Scratch};
      const ir::Variable place{"place", ir::Type::Int, {0, queue_size(term) - 1}};
      queues_[tap] = {model_.add_array(time, static_cast<std::uint32_t>(queue_size(term))), model_.add(place),
                      model_.add(place)};
    } else if (has_window(term)) {
      countdowns_[tap] = model_.add({"countdown", ir::Type::Int, {0, term.steps + 1}});
    }
  }
}

std::vector<DelayLines::Tap> DelayLines::sources(const Tap& tap) const {
  const NnfTerm term = terms_[tap.first];
  const double age = tap.second - term.steps;
  switch (term.kind) {
    case NnfTermKind::Constant:
    case NnfTermKind::Literal: return {};
    case NnfTermKind::And:
    case NnfTermKind::Or:
    case NnfTermKind::Until:
    case NnfTermKind::Release: return {{term.first, age}, {term.second, age}};
    case NnfTermKind::Next:
    case NnfTermKind::Lookahead: return {{term.first, age}};
  }
  unreachable();
}

void DelayLines::add_tap(const Tap& tap, std::set<Tap>& seen) {
  if (!seen.insert(tap).second) return;
  if (seen.size() > max_taps) throw MonitorTooLarge();
  for (const Tap& source : sources(tap)) add_tap(source, seen);
  taps_.push_back(tap);
}

std::vector<ir::VarId> DelayLines::variables() const {
  std::vector<ir::VarId> variables;
  variables.reserve(countdowns_.size() + 2 * queues_.size());
  for (const auto& [tap, countdown] : countdowns_) variables.push_back(countdown);
  for (const auto& [tap, queue] : queues_) variables.insert(variables.end(), {queue.front, queue.back});
  return variables;
}

ir::Block DelayLines::record() {
  ir::Block block;
  for (const auto& [id, ring] : rings_)
    block.push_back({ir::ElementAssignment{ring_slot(id, steps_), terms_[id].condition}});
  return block;
}

DelayLines::Output DelayLines::read(ExprId time, const FutureValues& future) {
  Output output;
  std::map<Tap, ExprId> values;
  const auto value_of = [&](const Tap& tap) {
    const auto source = [&, all = sources(tap)](std::size_t i) { return values.at(all[i]); };
    const auto until = [&](ExprId stay, ExprId goal) {
      return queues_.contains(tap) ? enqueue(tap, stay, goal, time, output.update)
                                   : count_down(tap, goal, output.update);
    };
    switch (terms_[tap.first].kind) {
      case NnfTermKind::Constant: return pool_.boolean(tap.first == NnfTermId::True);
      case NnfTermKind::Literal: return past_value(tap, time, future);
      case NnfTermKind::And: return pool_.both(source(0), source(1));
      case NnfTermKind::Or: return pool_.either(source(0), source(1));
      case NnfTermKind::Next:
      case NnfTermKind::Lookahead: return source(0);
      case NnfTermKind::Until: return until(source(0), source(1));
      case NnfTermKind::Release:
        return pool_.negation(until(pool_.negation(source(0)), pool_.negation(source(1))));
    }
    unreachable();
  };
  for (const Tap& tap : taps_) values[tap] = value_of(tap);
  for (const NnfTermId lookahead : lookaheads_) output.values[lookahead] = values.at({lookahead, delay_});
  return output;
}

ir::Element DelayLines::ring_slot(NnfTermId literal, ExprId time) {
  const ir::Array ring = rings_.at(positive(literal));
  return {ring, pool_.binary(BinaryOp::Modulo, time, integer(ring.size))};
}

ExprId DelayLines::past_value(const Tap& tap, ExprId time, const FutureValues& future) {
  const auto [id, age] = tap;
  if (age == 0) return future ? future(id) : terms_[id].condition;
  const ExprId then = pool_.binary(BinaryOp::Subtract, time, integer(age));
  const ExprId stored = model_.read(ring_slot(id, then));
  const ExprId past = is_negative(id) ? pool_.negation(stored) : stored;
  return future ? pool_.select(pool_.binary(BinaryOp::LessEqual, then, steps_), past, future(id)) : past;
}

/// Adds the countdown's update to `update`. Returns the condition that `event` occurs in the tap's window.
ExprId DelayLines::count_down(const Tap& tap, ExprId event, ir::Block& update) {
  const ir::VarId countdown = countdowns_.at(tap);
  const ExprId left = model_.read(countdown);
  const ExprId less =
      pool_.binary(BinaryOp::Max, pool_.binary(BinaryOp::Subtract, left, integer(1)), integer(0));
  update.push_back(
      {ir::Assignment{countdown, pool_.select(event, integer(terms_[tap.first].steps + 1), less)}});
  return pool_.binary(BinaryOp::Less, integer(0), left);
}

/// Adds the queue's update to `update`. Returns the condition that the wait first ends, within the tap's
/// window, by reaching the goal.
ExprId DelayLines::enqueue(const Tap& tap, ExprId stay, ExprId goal, ExprId time, ir::Block& update) {
  const Queue& queue = queues_.at(tap);
  const auto advance = [&](ir::VarId end, ExprId condition) {
    const ExprId here = model_.read(end);
    const ExprId is_last = pool_.binary(BinaryOp::Equal, here, integer(queue.times.size - 1));
    const ExprId next = pool_.select(is_last, integer(0), pool_.binary(BinaryOp::Add, here, integer(1)));
    update.push_back({ir::Assignment{end, pool_.select(condition, next, here)}});
  };
  const auto flipped = [&](ExprId entry) { return pool_.binary(BinaryOp::Subtract, integer(-1), entry); };
  const ExprId has_any = pool_.binary(BinaryOp::NotEqual, model_.read(queue.front), model_.read(queue.back));
  const ExprId oldest = model_.read({queue.times, model_.read(queue.front)});
  const ExprId opening = pool_.binary(BinaryOp::Subtract, time, integer(terms_[tap.first].steps));

  advance(queue.front,
          pool_.both(has_any, pool_.binary(BinaryOp::Less,
                                           pool_.binary(BinaryOp::Max, oldest, flipped(oldest)), opening)));
  update.push_back({ir::ElementAssignment{{queue.times, model_.read(queue.back)},
                                          pool_.select(goal, time, flipped(time))}});
  advance(queue.back, pool_.either(goal, pool_.negation(stay)));
  return pool_.both(has_any, pool_.binary(BinaryOp::LessEqual, integer(0), oldest));
}

}  // namespace assay::logic
