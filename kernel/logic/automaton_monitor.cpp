#include <algorithm>

#include "kernel/logic/automaton_code.h"
#include "kernel/logic/delay_lines.h"
#include "kernel/logic/hoist_unbounded.h"
#include "kernel/logic/lookahead.h"
#include "kernel/logic/subformula_monitor.h"

// Builds the monitor of one subformula from an automaton (see subformula_monitor.h). Three constructions are
// tried in order, until one is small enough:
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
SubformulaMonitor immediate_monitor(ir::Program& program, const NnfTermPool& terms,
                                    const MonitorAutomaton& automaton, BsccFormulaAnalysis* bscc_analysis) {
  ir::ExprPool& pool = program.model.expressions;
  AutomatonCode code(program.model, terms, automaton);
  const auto inputs = [&](NnfTermId literal) { return terms[literal].condition; };
  SubformulaMonitor monitor{
      .on_state = code.step(inputs, program.model.read(program.counters.steps)),
      .on_halt = code.finish(inputs),
      .verdicts = simple_verdict_conditions(pool, code.is_satisfied(), code.is_violated())};
  if (bscc_analysis == nullptr) return monitor;

  const auto holds = [&](ExprId BsccFormulaAnalysis::Facts::* fact) {
    return code.evaluate_obligations([&](NnfTermId term) { return bscc_analysis->facts(term).*fact; });
  };
  const auto fails = [&](ExprId BsccFormulaAnalysis::Facts::* fact) {
    return pool.negation(code.evaluate_obligations(
        [&](NnfTermId term) { return pool.negation(bscc_analysis->facts(!term).*fact); }));
  };
  monitor.verdicts = {{code.is_satisfied(), holds(&BsccFormulaAnalysis::Facts::always),
                       holds(&BsccFormulaAnalysis::Facts::may_be_fulfilled)},
                      {code.is_violated(), fails(&BsccFormulaAnalysis::Facts::always),
                       fails(&BsccFormulaAnalysis::Facts::may_be_fulfilled)}};
  return monitor;
}

/// Builds a monitor whose automaton reads lookaheads, and therefore runs some steps behind the model.
class DelayedMonitorBuilder {
 public:
  DelayedMonitorBuilder(ir::Program& program, const NnfTermPool& terms, const MonitorAutomaton& automaton)
      : model_(program.model),
        pool_(model_.expressions),
        terms_(terms),
        steps_(model_.read(program.counters.steps)),
        lines_(program, terms, automaton.inputs),
        code_(model_, terms, automaton),
        delay_(pool_.constant(ir::Type::Int, lines_.delay())),
        time_(model_.add({"catching up", ir::Type::Int, {0, ir::max_int}})) {}

  SubformulaMonitor build() {
    return {.on_state = if_undecided(lines_.record() + step(lines_.read(steps_), steps_)),
            .on_fault = model_.fault() ? if_undecided(decide_by_prefix()) : Block{},
            .on_halt = if_undecided(catch_up([&](NnfTermId literal) { return terms_[literal].condition; })),
            .verdicts = simple_verdict_conditions(pool_, code_.is_satisfied(), code_.is_violated())};
  }

 private:
  static AutomatonCode::Inputs inputs_of(const DelayLines::Output& output) {
    return [&](NnfTermId lookahead) { return output.values.at(lookahead); };
  }

  Block if_undecided(Block block) { return {{If{code_.is_undecided(), std::move(block)}}}; }

  Block step(const DelayLines::Output& output, ExprId time) {
    const ExprId has_begun = pool_.binary(BinaryOp::LessEqual, delay_, time);
    return output.update + Block{{If{has_begun, code_.step(inputs_of(output), time)}}};
  }

  /// Steps the automaton past the end of the run, until the lookaheads depend only on `future` and so no
  /// longer change. Then it decides.
  Block catch_up(const DelayLines::FutureValues& future) {
    const ExprId time = model_.read(time_);
    const DelayLines::Output output = lines_.read(time, future);
    const ExprId is_behind =
        pool_.binary(BinaryOp::LessEqual, pool_.binary(BinaryOp::Subtract, time, steps_), delay_);
    const Block tick{
        {ir::Assignment{time_, pool_.binary(BinaryOp::Add, time, pool_.constant(ir::Type::Int, 1))}}};
    return Block{{ir::Assignment{time_, steps_}},
                 {ir::While{pool_.both(code_.is_undecided(), is_behind), tick + step(output, time)}}} +
           code_.finish(inputs_of(output));
  }

  /// A term in negation normal form is monotone in its literals. So the prefix satisfies it if it holds when
  /// all future literals are false, and violates it if it fails when all are true (Eisner et al., 2003).
  Block decide_by_prefix() {
    std::vector<ir::VarId> variables = code_.variables();
    std::ranges::copy(lines_.variables(), std::back_inserter(variables));
    Block save;
    Block restore;
    for (const ir::VarId variable : variables) {
      const ir::VarId copy = model_.add(model_[variable]);
      save.push_back({ir::Assignment{copy, model_.read(variable)}});
      restore.push_back({ir::Assignment{variable, model_.read(copy)}});
    }
    const Block at_worst = catch_up([&](NnfTermId) { return pool_.boolean(false); });
    const Block at_best = catch_up([&](NnfTermId) { return pool_.boolean(true); });
    return save + at_worst +
           Block{{If{code_.is_violated(), restore + at_best + Block{{If{code_.is_satisfied(), restore}}}}}};
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  const NnfTermPool& terms_;
  ExprId steps_;
  DelayLines lines_;
  AutomatonCode code_;
  ExprId delay_;
  ir::VarId time_;
};

template <class Make>
std::optional<SubformulaMonitor> unless_too_large(Make make) try {
  return make();
} catch (const MonitorTooLarge&) {
  return std::nullopt;
}

/// Tries shallow lookaheads first, because they give the smallest delay.
std::optional<SubformulaMonitor> delayed_monitor(ir::Program& program, NnfTermPool& terms, NnfTermId term,
                                                 std::size_t max_size) {
  std::set<NnfTermId> tried;
  for (int max_depth = 0; max_depth < 2 * max_delay; max_depth = 2 * max_depth + 1) {
    std::optional<SubformulaMonitor> monitor = unless_too_large([&]() -> std::optional<SubformulaMonitor> {
      const NnfTermId rewritten = with_lookaheads(terms, term, std::min(max_depth, max_delay));
      if (!tried.insert(rewritten).second) return std::nullopt;
      return DelayedMonitorBuilder(program, terms, make_automaton(terms, rewritten, max_size)).build();
    });
    if (monitor) return monitor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<SubformulaMonitor> make_automaton_monitor(ir::Program& program, NnfTermPool& terms,
                                                        NnfTermId term, BsccFormulaAnalysis* bscc_analysis) {
  // Register all atoms with the BSCC search, so that it notices one whose evaluation fails in a BSCC.
  if (bscc_analysis != nullptr) bscc_analysis->facts(term);
  for (const std::size_t max_size : max_sizes) {
    const auto immediate = [&] {
      return immediate_monitor(program, terms, make_automaton(terms, term, max_size), bscc_analysis);
    };
    if (std::optional<SubformulaMonitor> monitor = unless_too_large(immediate)) return monitor;
    if (std::optional<SubformulaMonitor> monitor = delayed_monitor(program, terms, term, max_size))
      return monitor;
    const auto hoisted = [&] {
      const NnfTermId rewritten = with_unbounded_hoisted(terms, term);
      return rewritten != term ? delayed_monitor(program, terms, rewritten, max_size) : std::nullopt;
    };
    if (std::optional<SubformulaMonitor> monitor = unless_too_large(hoisted)) return monitor;
  }
  return std::nullopt;
}

}  // namespace assay::logic
