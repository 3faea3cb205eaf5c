#include "kernel/explore/obligations.h"

#include <algorithm>
#include <array>

namespace assay::explore {
namespace {

using logic::Obligation;

constexpr std::size_t word_bits = 32;

bool bit_of(Words letter, std::size_t place) {
  return place / word_bits < letter.size() && ((letter[place / word_bits] >> (place % word_bits)) & 1U) != 0;
}

/// The algebra for Tableau::unfold when the letter is known. A value lists the alternative ways to satisfy a
/// formula, each with its obligations for the next state. No branch in a list subsumes another.
class Ways {
 public:
  struct Way {
    std::vector<Obligation> owed;
    logic::Promises put_off = 0;
  };
  using Value = std::vector<Way>;

  Ways(const logic::Tableau& tableau, Words letter) : tableau_(tableau), letter_(letter) {}

  static Value constant(bool truth) { return Value(truth ? 1 : 0); }
  Value literal(std::uint32_t condition, bool sign) const {
    return constant(bit_of(letter_, condition) == sign);
  }
  static Value next(Obligation owed, logic::Promises put_off) { return {{{owed}, put_off}}; }

  Value either(Value ways, const Value& more) const {
    for (const Way& way : more) add(ways, way);
    return ways;
  }

  Value both(const Value& left, const Value& right) const {
    Value ways;
    for (const Way& a : left) {
      for (const Way& b : right) add(ways, joined(a, b));
    }
    return ways;
  }

 private:
  /// A formula with more branches would exceed any memory budget.
  static constexpr std::size_t most_ways = 1U << 14U;

  bool is_implied(Obligation weak, const Way& way) const {
    return std::ranges::any_of(way.owed, [&](Obligation strong) { return tableau_.implies(strong, weak); });
  }

  bool is_easier(const Way& a, const Way& b) const {
    return (a.put_off & ~b.put_off) == 0 &&
           std::ranges::all_of(a.owed, [&](Obligation owed) { return is_implied(owed, b); });
  }

  Way joined(Way way, const Way& more) const {
    way.put_off |= more.put_off;
    for (const Obligation owed : more.owed) {
      if (is_implied(owed, way)) continue;
      std::erase_if(way.owed, [&](Obligation weak) { return tableau_.implies(owed, weak); });
      way.owed.insert(std::ranges::upper_bound(way.owed, owed), owed);
    }
    return way;
  }

  void add(Value& ways, const Way& way) const {
    if (std::ranges::any_of(ways, [&](const Way& known) { return is_easier(known, way); })) return;
    std::erase_if(ways, [&](const Way& known) { return is_easier(way, known); });
    if (ways.size() == most_ways) throw std::bad_alloc();
    ways.push_back(way);
  }

  const logic::Tableau& tableau_;
  Words letter_;
};

}  // namespace

ObligationGuide::ObligationGuide(const logic::Tableau& tableau, std::size_t letter_size, Meter& meter)
    : Guide(letter_size, meter), tableau_(tableau), phases_(meter) {
  // The goal is listed twice. That makes the initial state unlike any other, so no run returns to it.
  phases_.number_of(std::array<Obligation, 3>{{{tableau.hypothesis()}, {tableau.goal()}, {tableau.goal()}}});
}

void ObligationGuide::react(NodeId phase, Words letter, Reaction& reaction) {
  has_seen_deadlock_ = has_seen_deadlock_ || bit_of(letter, tableau_.conditions().size());
  Ways algebra(tableau_, letter);
  Ways::Value ways = Ways::constant(true);
  for (const Obligation owed : phases_[phase]) ways = algebra.both(ways, tableau_.unfold(owed, algebra));
  const auto is_hypothesis = [&](Obligation owed) { return tableau_[owed.node].is_hypothesis; };
  const auto excuses_fault = [&](Obligation owed) { return tableau_.excuses_fault(owed); };
  for (const auto& [owed, put_off] : ways) {
    reaction.edges.push_back({phases_.number_of(owed), put_off});
    reaction.is_met = reaction.is_met || owed.empty();
    reaction.is_met_at_fault = reaction.is_met_at_fault || std::ranges::all_of(owed, is_hypothesis);
    reaction.minds_fault = reaction.minds_fault || std::ranges::none_of(owed, excuses_fault);
  }
}

bool is_satisfiable(const logic::Tableau& tableau, const std::vector<std::vector<bool>>& first,
                    const std::vector<std::vector<bool>>& later, Meter& meter) {
  const std::size_t letter_size = tableau.conditions().size() / word_bits + 1;
  ObligationGuide guide(tableau, letter_size, meter);
  for (NodeId phase = 0; phase < guide.phase_count(); ++phase) {
    for (const std::vector<bool>& letter : phase == 0 ? first : later) {
      std::vector<Word> question(letter_size);
      for (std::size_t i = 0; i < letter.size(); ++i)
        question[i / word_bits] |= static_cast<Word>(letter[i]) << (i % word_bits);
      question.push_back(phase);
      guide.answer(question);
    }
  }
  return std::ranges::any_of(fair_components(guide.graph(), meter),
                             [](NodeId component) { return component != no_node; });
}

}  // namespace assay::explore
