#include "kernel/argument/step_builder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/logic/horizon.h"
#include "kernel/verify/sampler.h"
#include "kernel/verify/side_conditions.h"
#include "kernel/verify/verifier.h"

namespace assay::argument {

using logic::Clause;
using verify::Conjecture;

std::vector<const Step*> StepBuilder::premises() const {
  std::vector<const Step*> steps;
  steps.reserve(claim.premises.size());
  for (const std::size_t premise : claim.premises) steps.push_back(&earlier_[premise]);
  return steps;
}

Clause StepBuilder::no_fault() const {
  return {!logic::atom(step.stage->model->read(step.stage->fault)), "no fault", claim.where};
}

std::vector<Clause> StepBuilder::promises_of(const Step& claimed) const {
  std::vector<Clause> promises = clauses_of(claimed.assertions);
  if (rules_out_faults(claimed))
    promises.push_back({always(pool(), no_fault().formula), "G !fault", claim.where});
  return promises;
}

Clause StepBuilder::formula(const Span& written, std::string_view role) const {
  const Statement& statement = (*step.stage)[written];
  if (statement.quantifier == logic::Quantifier::Every) return statement.clause;
  reject(written, fmt::format("{} may not be {}",
                              statement.quantifier == logic::Quantifier::Some ? "a formula with E"
                                                                              : "a probability or threshold",
                              role));
}

Conjecture StepBuilder::conjecture(Clause hypothesis, Clause property) const {
  if (!property.span.source) property.span = claim.where;
  return {.model = step.stage->model,
          .hypothesis = std::move(hypothesis),
          .property = std::move(property),
          .engine = claim.engine,
          .arithmetic = settings_.arithmetic};
}

Conjecture StepBuilder::lemma(Clause hypothesis, Clause property) const {
  Conjecture made = conjecture(std::move(hypothesis), std::move(property));
  made.is_wary = false;
  made.fault = step.stage->fault;
  const double lookahead = lookahead_of(made.hypothesis.formula && made.property.formula);
  if (lookahead != ir::infinity) {
    made.engine = verify::Engine::Bmc;
    made.depth = static_cast<std::uint64_t>(lookahead);
  }
  return made;
}

TaskId StepBuilder::add(std::string_view kind, const Conjecture& conjecture,
                        std::function<std::unique_ptr<verify::Task>()> make, bool has_new_meaning) {
  has_new_meaning = has_new_meaning || verify::refines_flows(*conjecture.model);
  std::vector<std::string> pinned;
  pinned.reserve(conjecture.pinned.size());
  for (const ir::VarId id : conjecture.pinned) pinned.push_back((*conjecture.model)[id].name);
  const std::string question =
      fmt::format("{}{}", conjecture.is_existential ? "some run: " : "", conjecture.property.text);
  return docket_.add(
      {fmt::format("{}\n{}\n{}\n{}\n{} {} {} {}", kind, step.stage->identity, conjecture.hypothesis.text,
                   question, name_of(conjecture.engine, conjecture.arithmetic),
                   conjecture.origin == logic::Origin::Anywhere, conjecture.is_wary, fmt::join(pinned, ",")),
       claim.name, std::move(make), [has_new_meaning] { return has_new_meaning; }, conjecture.is_trial});
}

TaskId StepBuilder::add_search(const Conjecture& conjecture) {
  return add(conjecture.is_trial ? "trial" : "search", conjecture,
             [conjecture] { return make_verifier(conjecture); });
}

TaskId StepBuilder::add_sample(const Conjecture& conjecture) {
  const logic::Formula asked = conjecture.hypothesis.formula && conjecture.property.formula;
  const bool passes_horizon = claim.horizon && judged_steps(asked, *claim.horizon).last > *claim.horizon;
  return add(
      fmt::format("{} {} {}", conjecture.is_trial ? "trial sample" : "sample", settings_.seed,
                  claim.horizon ? std::to_string(*claim.horizon) : "-"),
      conjecture,
      [conjecture, horizon = claim.horizon, seed = settings_.seed] {
        return make_sampler(conjecture, horizon, seed);
      },
      passes_horizon);
}

void StepBuilder::require_entailed(const std::vector<Clause>& given, std::vector<Clause> wanted,
                                   std::string name, const std::string& failure) {
  std::erase_if(wanted, [&](const Clause& clause) {
    return std::ranges::any_of(given,
                               [&](const Clause& known) { return say_the_same(known.text, clause.text); });
  });
  if (wanted.empty()) return;
  const Conjecture entailment = lemma(all_of(given), all_of(wanted));
  require(std::move(name), failure + ": " + entailment.property.text,
          add("entailment", entailment, [entailment] { return make_entailment(entailment); }));
}

void StepBuilder::require_justification() {
  if (claim.justification.find_first_not_of(" \t\r\n") == std::string::npos) {
    object("it rests on a justification, and has none");
  } else {
    step.supports.push_back(
        {claim.rule == Rule::Fact ? "fact" : "justification", claim.name, claim.justification});
  }
}

bool StepBuilder::require_one_model() {
  for (const Step* premise : premises()) {
    if (premise->stage != step.stage)
      object(fmt::format("{} is about another model, or has other constants", premise->claim.name));
  }
  return step.objection.empty();
}

void StepBuilder::object(std::string reason) {
  if (step.objection.empty()) step.objection = std::move(reason);
}

std::vector<Clause> clauses_of(const std::vector<Statement>& statements) {
  std::vector<Clause> clauses;
  clauses.reserve(statements.size());
  for (const Statement& statement : statements) clauses.push_back(statement.clause);
  return clauses;
}

bool rules_out_faults(const Step& step) {
  return !step.assertions.empty() && (std::ranges::none_of(step.assertions, &Statement::speaks_of_fault) ||
                                      find_alike(step.assertions, "G !fault"));
}

bool is_cut(const logic::Formula& formula, const Claim& claim) {
  return claim.horizon && judged_steps(formula, *claim.horizon).is_cut;
}

bool differ_by_horizon(const Step& step, const Step& premise, const Statement& chance) {
  const logic::Formula asked = chance.clause.formula && step.hypothesis->formula;
  if (step.claim.horizon != premise.claim.horizon &&
      (is_cut(asked, step.claim) || is_cut(asked, premise.claim)))
    return true;
  // A lemma about infinite runs may be false of a run that the horizon truncates.
  return std::ranges::any_of(premise.assumptions, [&](const Statement& assumed) {
    const std::optional<logic::Formula> body = body_of_always(step.stage->pool(), assumed.clause.formula);
    const bool is_invariant = body && !(*body)->is_temporal;
    return is_cut(assumed.clause.formula, premise.claim) && !is_invariant &&
           !find_alike(step.assumptions, assumed.clause.text);
  });
}

bool say_the_same(std::string_view a, std::string_view b) {
  const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; };
  const auto squeezed = [&](std::string_view text) {
    std::string kept;
    bool follows_space = false;
    for (const char c : text) {
      const bool is_space = std::isspace(static_cast<unsigned char>(c)) != 0;
      // Keep one space between two words, because `F x` is not `Fx`.
      if (follows_space && is_in_word(c) && !kept.empty() && is_in_word(kept.back())) kept += ' ';
      if (!is_space) kept += c;
      follows_space = is_space;
    }
    return kept;
  };
  return squeezed(a) == squeezed(b);
}

std::optional<std::size_t> find_alike(const std::vector<Statement>& statements, std::string_view text) {
  const auto found = std::ranges::find_if(
      statements, [&](const Statement& one) { return say_the_same(one.clause.text, text); });
  return found != statements.end() ? std::optional<std::size_t>(found - statements.begin()) : std::nullopt;
}

double lookahead_of(const logic::Formula& formula) {
  double inner = 0;
  for (const logic::Formula& operand : formula->operands) inner = std::max(inner, lookahead_of(operand));
  if (formula->kind == logic::Formula::Kind::Until) return inner + formula->window.latest;
  return formula->kind == logic::Formula::Kind::Next ? inner + 1 : inner;
}

}  // namespace assay::argument
