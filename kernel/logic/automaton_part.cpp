#include <algorithm>

#include "kernel/logic/automaton_code.h"
#include "kernel/logic/delay_lines.h"
#include "kernel/logic/hoisting.h"
#include "kernel/logic/part.h"
#include "kernel/logic/previews.h"

// Three constructions are tried in order, until one is small enough:
// 1. An automaton that reads each state when it is entered.
// 2. An automaton that runs some steps late, and reads bounded subformulas from delay lines.
// 3. The same, after unbounded operators have been hoisted out of bounded ones.
namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::Block;
using ir::ExprId;
using ir::If;

/// The cost of a step grows with the automaton, so all constructions are tried with the small limit first.
constexpr std::array<std::size_t, 2> max_sizes{150, 3000};

/// Builds a monitor whose automaton reads each state when it is entered.
Part prompt_part(ir::Program& program, const Terms& terms, const Automaton& automaton,
                 Recurrence* recurrence) {
  ir::ExprPool& pool = program.model.expressions;
  AutomatonCode code(program.model, terms, automaton);
  const auto inputs = [&](TermId literal) { return terms[literal].condition; };
  Part part{.on_state = code.step(inputs, program.model.read(program.clock.steps)),
            .on_halt = code.finish(inputs),
            .standing = plain_standing(pool, code.is_satisfied(), code.is_violated())};
  if (recurrence == nullptr) return part;

  const auto holds = [&](ExprId Recurrence::Facts::* fact) {
    return code.would_hold([&](TermId term) { return recurrence->facts(term).*fact; });
  };
  const auto fails = [&](ExprId Recurrence::Facts::* fact) {
    return pool.negation(
        code.would_hold([&](TermId term) { return pool.negation(recurrence->facts(!term).*fact); }));
  };
  part.standing = {
      {code.is_satisfied(), holds(&Recurrence::Facts::always), holds(&Recurrence::Facts::settles)},
      {code.is_violated(), fails(&Recurrence::Facts::always), fails(&Recurrence::Facts::settles)}};
  return part;
}

/// Builds a monitor whose automaton reads lookaheads, and therefore runs some steps behind the model.
class LatePartBuilder {
 public:
  LatePartBuilder(ir::Program& program, const Terms& terms, const Automaton& automaton)
      : model_(program.model),
        pool_(model_.expressions),
        terms_(terms),
        steps_(model_.read(program.clock.steps)),
        lines_(program, terms, automaton.inputs),
        code_(model_, terms, automaton),
        delay_(pool_.constant(ir::Type::Int, lines_.delay())),
        time_(model_.add({"catching up", ir::Type::Int, {0, ir::max_int}})) {}

  Part build() {
    return {.on_state = if_open(lines_.record() + step(lines_.read(steps_), steps_)),
            .on_fault = model_.script ? if_open(settle_by_prefix()) : Block{},
            .on_halt = if_open(catch_up([&](TermId literal) { return terms_[literal].condition; })),
            .standing = plain_standing(pool_, code_.is_satisfied(), code_.is_violated())};
  }

 private:
  static AutomatonCode::Inputs inputs_of(const DelayLines::Reading& reading) {
    return [&](TermId preview) { return reading.values.at(preview); };
  }

  Block if_open(Block block) { return {{If{code_.is_open(), std::move(block)}}}; }

  Block step(const DelayLines::Reading& reading, ExprId time) {
    const ExprId has_begun = pool_.binary(BinaryOp::LessEqual, delay_, time);
    return reading.update + Block{{If{has_begun, code_.step(inputs_of(reading), time)}}};
  }

  /// Steps the automaton past the end of the run, until the lookaheads depend only on `future` and so no
  /// longer change. Then it decides.
  Block catch_up(const DelayLines::Future& future) {
    const ExprId time = model_.read(time_);
    const DelayLines::Reading reading = lines_.read(time, future);
    const ExprId is_behind =
        pool_.binary(BinaryOp::LessEqual, pool_.binary(BinaryOp::Subtract, time, steps_), delay_);
    const Block tick{
        {ir::Assignment{time_, pool_.binary(BinaryOp::Add, time, pool_.constant(ir::Type::Int, 1))}}};
    return Block{{ir::Assignment{time_, steps_}},
                 {ir::While{pool_.both(code_.is_open(), is_behind), tick + step(reading, time)}}} +
           code_.finish(inputs_of(reading));
  }

  /// A term in negation normal form is monotone in its literals. So the prefix satisfies it if it holds when
  /// all future literals are false, and violates it if it fails when all are true (Eisner et al., 2003).
  Block settle_by_prefix() {
    std::vector<ir::VarId> variables = code_.variables();
    std::ranges::copy(lines_.variables(), std::back_inserter(variables));
    Block save;
    Block restore;
    for (const ir::VarId variable : variables) {
      const ir::VarId copy = model_.add(model_[variable]);
      save.push_back({ir::Assignment{copy, model_.read(variable)}});
      restore.push_back({ir::Assignment{variable, model_.read(copy)}});
    }
    const Block at_worst = catch_up([&](TermId) { return pool_.boolean(false); });
    const Block at_best = catch_up([&](TermId) { return pool_.boolean(true); });
    return save + at_worst +
           Block{{If{code_.is_violated(), restore + at_best + Block{{If{code_.is_satisfied(), restore}}}}}};
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  const Terms& terms_;
  ExprId steps_;
  DelayLines lines_;
  AutomatonCode code_;
  ExprId delay_;
  ir::VarId time_;
};

template <class Make>
std::optional<Part> attempt(Make make) try {
  return make();
} catch (const TooLarge&) {
  return std::nullopt;
}

/// Tries shallow lookaheads first, because they give the smallest delay.
std::optional<Part> late_part(ir::Program& program, Terms& terms, TermId term, std::size_t max_size) {
  std::set<TermId> tried;
  for (int max_reach = 0; max_reach < 2 * max_delay; max_reach = 2 * max_reach + 1) {
    std::optional<Part> part = attempt([&]() -> std::optional<Part> {
      const TermId rewritten = with_previews(terms, term, std::min(max_reach, max_delay));
      if (!tried.insert(rewritten).second) return std::nullopt;
      return LatePartBuilder(program, terms, make_automaton(terms, rewritten, max_size)).build();
    });
    if (part) return part;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Part> make_automaton_part(ir::Program& program, Terms& terms, TermId term,
                                        Recurrence* recurrence) {
  // Register all atoms with the BSCC search, so that it notices one whose evaluation fails in a BSCC.
  if (recurrence != nullptr) recurrence->facts(term);
  for (const std::size_t max_size : max_sizes) {
    const auto prompt = [&] {
      return prompt_part(program, terms, make_automaton(terms, term, max_size), recurrence);
    };
    if (std::optional<Part> part = attempt(prompt)) return part;
    if (std::optional<Part> part = late_part(program, terms, term, max_size)) return part;
    const auto hoisted = [&] {
      const TermId rewritten = with_unbounded_hoisted(terms, term);
      return rewritten != term ? late_part(program, terms, rewritten, max_size) : std::nullopt;
    };
    if (std::optional<Part> part = attempt(hoisted)) return part;
  }
  return std::nullopt;
}

}  // namespace assay::logic
