// The input is an instrumented model, because that has tables of the model's modules and ports. It also has
// code that only test generation needs: a probe at each decision (Boolean expression), and a variable that
// stores the decision's outcome. `write_c` removes that code, and then writes the header, the body and the
// test driver.

#include "kernel/requirements/codegen/codegen.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/ir/prune.h"
#include "kernel/ir/rewriting.h"
#include "kernel/ir/subexpressions.h"
#include "kernel/requirements/codegen/c_functions.h"
#include "kernel/requirements/codegen/driver.h"
#include "kernel/requirements/review/lint.h"
#include "kernel/support/option.h"

namespace assay::codegen {
namespace {

/// The variables that store the outcomes of decisions, each with whether only one branch reads it.
using DecisionVariables = std::map<ir::VarId, bool>;

constexpr double max_operators = 2e6;

/// Rejects a model with a random draw other than an input, or with a random choice between transitions. The
/// front end gives each such draw a name that contains "#draw".
void require_determinism(InstrumentedModel instrumented) {
  const ir::Model& model = instrumented.model;
  for (const ir::Variable& variable : model.variables) {
    if (const std::size_t mark = variable.name.find("#draw"); mark != std::string::npos)
      reject(
          fmt::format("'{}' draws at random, so this is not deterministic", variable.name.substr(0, mark)),
          fmt::format("make the draw an input, or choose a deterministic part with {}", Option::Component));
  }
  for (const InstrumentedModel::Transition& transition : instrumented.transitions) {
    if (transition.is_weighted)
      reject(transition.span, "this transition is taken by chance, so this is not deterministic");
  }
  for (const review::LintFinding& finding : review::find_overlaps(instrumented))
    reject(finding.span, fmt::format("this is not known to be deterministic: {}", finding.message),
           "give the transitions priorities");
}

/// Removes what only tests need. If just one branch reads a stored outcome, the condition is inlined there.
void strip_instrumentation(ir::Block& block, ir::Model& model, const DecisionVariables& decision_variables) {
  rewrite_statements(block, [&](ir::Statement& statement, ir::Block& plain) {
    const auto* assignment = std::get_if<ir::Assignment>(&statement.node);
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    const bool is_unread = assignment != nullptr && decision_variables.contains(assignment->variable) &&
                           !model.expressions.reads(assignment->variable);
    // Only the draws of inputs have no name. In C, the caller supplies the inputs.
    const bool is_input_draw = draw != nullptr && model[draw->variable].name.empty();
    if (std::holds_alternative<ir::Probe>(statement.node) || is_unread || is_input_draw)
      return ir::RewriteAction::Remove;
    if (auto* branch = std::get_if<ir::If>(&statement.node)) {
      const auto* last = plain.empty() ? nullptr : std::get_if<ir::Assignment>(&plain.back().node);
      if (last != nullptr && decision_variables.contains(last->variable) &&
          decision_variables.at(last->variable) && branch->condition == model.read(last->variable)) {
        branch->condition = last->value;
        plain.pop_back();
      }
    }
    return ir::RewriteAction::Keep;
  });
}

StructLayout layout_of(const InstrumentedModel& instrumented) {
  const ir::Model& model = instrumented.model;
  std::vector<ir::Array> indexed;
  for (const InstrumentedModel::Datum& datum : instrumented.data) {
    if (datum.variables.size > 0 && model[datum.variables.first].is_array_element)
      indexed.push_back(datum.variables);
  }
  std::set<ir::VarId> in_use;
  std::vector<ir::ExprId> expressions;

  for (const ir::Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const ir::Statement& statement) {
      std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
      if (const auto* plain = std::get_if<ir::Assignment>(&statement.node)) in_use.insert(plain->variable);
      if (const auto* element = std::get_if<ir::ElementAssignment>(&statement.node))
        indexed.push_back(element->target.array);
    });
  }
  double operators = 0;
  for (const ir::ExprId id : expressions) operators += model.expressions[id].size;
  if (operators > max_operators)
    reject(fmt::format("written out as C, this is past the limit of {:.0e} operators", max_operators));
  for (const ir::VarId id : model.expressions.variables_read(expressions)) in_use.insert(id);
  for (const ir::ExprId id : subexpressions_of(model.expressions, expressions)) {
    if (const auto* element = std::get_if<ir::Element>(&model.expressions[id].node))
      indexed.push_back(element->array);
  }
  return {model, indexed, in_use};
}

std::string write_header(const ir::Model& model, const StructLayout& layout, const std::string& name) {
  std::string inputs;
  std::string state;
  std::string internal_fields;
  std::string enumerators;
  IdentifierAllocator identifiers;
  for (const auto& [field, variables, is_array] : layout.fields()) {
    const ir::Variable& variable = model[variables.first];
    const std::string line = fmt::format("  {} {}{};\n", type_in_c(variable.type), field,
                                         is_array ? fmt::format("[{}]", variables.size) : "");
    if (variable.role == ir::Role::Input) inputs += line;
    (variable.is_declared() || variable.name.starts_with("present(") ? state : internal_fields) += line;
    if (!variable.enumerators) continue;
    enumerators += "enum {";
    for (const std::string& value : *variable.enumerators)
      enumerators += fmt::format("{} {}", enumerators.ends_with('{') ? "" : ",",
                                 identifiers.make(fmt::format("{}_{}_{}", name, field, value)));
    enumerators += " };\n";
  }
  return fmt::format(R"(#ifndef {0}_h_
#define {0}_h_

#include <stdbool.h>
#include <stdint.h>

{1}
/* The value of a port is read only if its present_ flag is set. */
typedef struct {{
{2}}} {0}_inputs;

/* The present_ flag of an out port says whether the last step has sent on it. */
typedef struct {{
{3}
  /* The rest is not for the caller. */
{4}  const char *fault;
  const {0}_inputs *given_;
}} {0}_state;

/* Reset once, and then step every {5} s. Each returns NULL, or what the fault is that has ended the run. */
const char *{0}_reset({0}_state *s);
const char *{0}_step({0}_state *s, const {0}_inputs *inputs);

/* For unit tests: give the variables their initial values, and run "call MODULE" or "tick". */
void {0}_clear({0}_state *s);
const char *{0}_run({0}_state *s, const char *unit);

#endif
)",
                     name, enumerators, inputs.empty() ? "  char none;\n" : inputs, state, internal_fields,
                     model.script().tick.seconds());
}

std::string write_body(const InstrumentedModel& instrumented, const StructLayout& layout,
                       const std::string& name) {
  const ir::Model& model = instrumented.model;
  CExpressionWriter expression_writer(model, layout);
  CFunctionWriter functions(model, layout, expression_writer);
  const std::string start = functions.define(model.script().start);
  const std::string step = functions.define(model.script().step);
  std::string units;
  const auto add_unit = [&](const std::string& unit, ir::ProcedureId procedure) {
    units += fmt::format("if (strcmp(unit, {}) == 0) {{\n    {}(s);\n  }} else ", string_literal(unit),
                         functions.define(procedure));
  };
  for (const InstrumentedModel::Instance& instance : instrumented.instances)
    add_unit(instance.name.empty() ? "tick" : "tick " + instance.name, instance.tick);
  for (const InstrumentedModel::Module& module : instrumented.modules)
    add_unit("call " + module.name, *module.procedure);
  std::string initial_values;
  for (const StructLayout::StructField& field : layout.fields()) {
    for (std::uint32_t i = 0; i < field.variables.size; ++i) {
      const ir::Variable& variable = model[field.variables[i]];
      if (variable.initial != 0)
        initial_values += fmt::format("  s->{} = {};\n", layout.member(field.variables[i]),
                                      literal(variable.type, variable.initial));
    }
  }
  return fmt::format(R"(#include "{0}.h"

#include <math.h>
#include <string.h>

/* A fused multiply-add would round unlike the model. GCC makes none under -std=c99. */
#if defined(__clang__) || !defined(__GNUC__)
#pragma STDC FP_CONTRACT OFF
#endif

typedef {0}_state State;

{1}{2}void {0}_clear(State *s) {{
  static const State zero;
  *s = zero;
{3}}}

const char *{0}_reset(State *s) {{
  {0}_clear(s);
  {4}(s);
  return s->fault;
}}

const char *{0}_step(State *s, const {0}_inputs *inputs) {{
  s->given_ = inputs;
  {5}(s);
  return s->fault;
}}

const char *{0}_run(State *s, const char *unit) {{
  {6}{{
    s->fault = "there is no such unit";
  }}
  return s->fault;
}}
)",
                     name, expression_writer.helpers(), functions.text(), initial_values, start, step, units);
}

}  // namespace

std::vector<Source> write_c(frontends::InstrumentedModel instrumented, std::string_view name) {
  require_determinism(instrumented);
  using Kind = InstrumentedModel::Decision::Kind;
  DecisionVariables decision_variables;
  for (const InstrumentedModel::Decision& decision : instrumented.decisions) {
    for (const InstrumentedModel::Evaluation& evaluation : decision.evaluations)
      decision_variables[evaluation.outcome_variable] = decision.kind == Kind::Branch ||
                                                        decision.kind == Kind::Precondition ||
                                                        decision.kind == Kind::Transition;
  }
  for (ir::Procedure& procedure : instrumented.model.procedures)
    strip_instrumentation(procedure.body, instrumented.model, decision_variables);
  prune(instrumented.model);

  const std::string stem = IdentifierAllocator().make(name);
  const StructLayout layout = layout_of(instrumented);
  const std::string notice =
      fmt::format("{} Change the model, and not this file. */\n", generated_file_marker);
  return {{stem + ".h", notice + write_header(instrumented.model, layout, stem)},
          {stem + ".c", notice + write_body(instrumented, layout, stem)},
          {stem + "_driver.c", notice + write_driver(instrumented, layout, stem)}};
}

}  // namespace assay::codegen
