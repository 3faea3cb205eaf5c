#include "kernel/requirements/codegen/c_functions.h"

#include <fmt/format.h>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::codegen {
namespace {

constexpr std::string_view on_fault = "if (s->fault) return;";

std::string fault_unless(const std::string& condition, const std::string& message,
                         const std::string& indent) {
  return fmt::format("{0}if (!({1})) {{\n{0}  if (!s->fault) s->fault = {2};\n{0}  return;\n{0}}}\n", indent,
                     condition, string_literal(message));
}

}  // namespace

const std::string& CFunctionWriter::define(ir::ProcedureId procedure) {
  if (names_.contains(procedure)) return names_[procedure];
  const std::string body = block(model_[procedure].body, "  ");
  const std::string& name = names_[procedure] = identifiers_.make("do_" + model_[procedure].name);
  text_ += fmt::format("static void {}(State *s) {{\n{}}}\n\n", name, body.empty() ? "  (void)s;\n" : body);
  return name;
}

std::string CFunctionWriter::assignment(const std::string& target, bool index_may_fail, ir::VarId variable,
                                        ir::ExprId value, const std::string& indent) {
  const ir::Variable& declared = model_[variable];
  const bool is_input = declared.role == ir::Role::Input;
  // In the IR an input is drawn at random. In C it comes from the caller's struct, `s->given_`.
  const std::string source =
      is_input ? "s->given_->" + layout_.member(variable) : expression_writer_.unparenthesized(value);
  const bool may_fail = index_may_fail || (!is_input && expression_writer_.may_fail(value));
  const bool fits =
      declared.range.contains(is_input ? ir::Range::of(declared.type) : model_.expressions[value].range);
  if (fits && !may_fail) return fmt::format("{}{} = {};\n", indent, target, source);

  const std::string inner = indent + "  ";
  std::string text = fmt::format("{}{{\n", indent);
  if (index_may_fail)
    text += fmt::format("{}{} *const place = &{};\n", inner, type_in_c(declared.type), target);
  text += fmt::format("{}const {} value = {};\n", inner, type_in_c(declared.type), source);
  if (may_fail) text += fmt::format("{}{}\n", inner, on_fault);
  if (!fits) {
    text +=
        fault_unless(fmt::format("value >= {} && value <= {}", literal(ir::Type::Real, declared.range.low),
                                 literal(ir::Type::Real, declared.range.high)),
                     fmt::format("'{}' would leave its range", declared.name), inner);
  }
  return text + fmt::format("{}{} = value;\n{}}}\n", inner, index_may_fail ? "*place" : target, indent);
}

std::string CFunctionWriter::branch(const ir::If& branch, const std::string& indent) {
  const std::string inner = indent + "  ";
  const std::string stop =
      expression_writer_.may_fail(branch.condition) ? fmt::format("{}{}\n", inner, on_fault) : "";
  const std::string condition = expression_writer_.unparenthesized(branch.condition);
  const std::string then = block(branch.then, inner);
  const std::string otherwise = stop + block(branch.otherwise, inner);
  return fmt::format("{0}if ({1}) {{\n{2}{3}{0}}}{4}\n", indent, condition, stop, then,
                     otherwise.empty() ? "" : fmt::format(" else {{\n{}{}}}", otherwise, indent));
}

std::string CFunctionWriter::block(const ir::Block& statements, const std::string& indent) {
  std::string text;
  for (const ir::Statement& statement : statements) {
    text += match(
        statement.node,
        [&](const ir::Assignment& a) {
          return assignment("s->" + layout_.member(a.variable), false, a.variable, a.value, indent);
        },
        [&](const ir::ElementAssignment& a) {
          return assignment(expression_writer_.element(a.target),
                            expression_writer_.may_fail(a.target.subscript), a.target.array.first, a.value,
                            indent);
        },
        [&](const ir::If& i) { return branch(i, indent); },
        [&](const ir::Check& check) {
          return fault_unless(expression_writer_(check.condition) + " && !s->fault", check.message, indent);
        },
        // The only draws that are left choose among transitions of equal priority. Those are known to be
        // mutually exclusive, so the first enabled one is always taken.
        [&](const ir::Draw& choice) {
          return fmt::format("{}s->{} = true;\n", indent, layout_.member(choice.variable));
        },
        [&](const ir::While& loop) {
          ensure(!expression_writer_.may_fail(loop.condition), "the condition of a loop may fail");
          return fmt::format("{0}while ({1}) {{\n{2}{0}}}\n", indent,
                             expression_writer_.unparenthesized(loop.condition),
                             block(loop.body, indent + "  "));
        },
        [&](const ir::Call& call) {
          const std::string handler =
              call.on_failure
                  ? fmt::format("if (s->fault) {{\n{0}  s->fault = NULL;\n{0}  s->{1} = true;\n{0}}}", indent,
                                layout_.member(*call.on_failure))
                  : std::string(on_fault);
          return fmt::format("{0}{1}(s);\n{0}{2}\n", indent, define(call.procedure), handler);
        },
        [](const auto&) -> std::string { unreachable(); });
  }
  return text;
}

}  // namespace assay::codegen
