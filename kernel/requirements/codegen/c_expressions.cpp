#include "kernel/requirements/codegen/c_expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::codegen {
namespace {

using ir::BinaryOp;
using ir::Type;
using ir::UnaryOp;

/// A C function that generated expressions may call. `needs` names the one helper that it calls itself, if
/// any. A helper that needs another can fail, and takes the state as its first argument.
struct CHelperFunction {
  std::string_view name, needs, text;
};

// A double represents exactly any sum or truncated quotient of two ints, and any product that fits in an int.
constexpr auto all_helpers = std::to_array<CHelperFunction>({
    {"fail", "",
     "static int32_t fail(State *s, const char *why) {\n  if (!s->fault) s->fault = why;\n  return 0;\n}"},
    {"to_int", "fail",
     "static int32_t to_int(State *s, double x) {\n  return x >= -2147483648.0 && x <= 2147483647.0 ? "
     "(int32_t)x : fail(s, \"an int overflows\");\n}"},
    {"quotient", "to_int",
     "static int32_t quotient(State *s, int32_t a, int32_t b) {\n  return b != 0 ? to_int(s, trunc((double)a "
     "/ b)) : fail(s, \"an int is divided by zero\");\n}"},
    {"rest", "fail",
     "static int32_t rest(State *s, int32_t a, int32_t b) {\n  return b != 0 ? (int32_t)((int64_t)a % b) : "
     "fail(s, \"an int is divided by zero\");\n}"},
    {"checked_index", "fail",
     "static int32_t checked_index(State *s, int32_t i, int32_t size) {\n  return i >= 0 && i < size ? i : "
     "fail(s, \"an index is out of bounds\");\n}"},
    {"checked_real", "fail",
     "static double checked_real(State *s, double x) {\n  return isfinite(x) ? x : fail(s, \"a value is NaN "
     "or infinite\");\n}"},
    {"recalled", "fail",
     "static bool recalled(State *s, bool had_value) {\n  return had_value || fail(s, \"a value that is "
     "looked back on had none\");\n}"},
    {"half_up", "",
     "static double half_up(double x) {\n  return x - floor(x) >= 0.5 ? floor(x) + 1 : floor(x);\n}"},
    {"single", "",
     "static double single(double x) {\n  return fabs(x) >= 0x1.ffffffp127 ? x * HUGE_VAL : (float)x;\n}"},
    {"direction", "",
     "static double direction(double y, double x) {\n  return atan2(y == 0 ? 0 : y, x == 0 ? 0 : x);\n}"},
    {"least", "", "static double least(double a, double b) {\n  return b < a || isnan(b) ? b : a;\n}"},
    {"most", "", "static double most(double a, double b) {\n  return a < b || isnan(b) ? b : a;\n}"},
    {"least_int", "", "static int32_t least_int(int32_t a, int32_t b) {\n  return b < a ? b : a;\n}"},
    {"most_int", "", "static int32_t most_int(int32_t a, int32_t b) {\n  return a < b ? b : a;\n}"},
});

}  // namespace

std::string CExpressionWriter::call_helper(std::string_view helper, const std::string& arguments) {
  const bool takes_state = !std::ranges::find(all_helpers, helper, &CHelperFunction::name)->needs.empty();
  for (std::string_view needed = helper; !needed.empty();
       needed = std::ranges::find(all_helpers, needed, &CHelperFunction::name)->needs)
    helpers_.insert(needed);
  return fmt::format("{}({}{})", helper, takes_state ? "s, " : "", arguments);
}

std::string CExpressionWriter::helpers() const {
  std::string text;
  for (const CHelperFunction& helper : all_helpers) {
    if (helpers_.contains(helper.name)) text += fmt::format("{}\n\n", helper.text);
  }
  return text;
}

std::string CExpressionWriter::element(const ir::Element& element) {
  // The placeholder for a failed subexpression may be outside the range that made the subscript safe.
  const std::string subscript = unparenthesized(element.subscript);
  const auto* outermost = std::get_if<ir::Binary>(&model_.expressions[element.subscript].node);
  const bool is_safe =
      !may_fail(element.subscript) || (outermost != nullptr && outermost->op == BinaryOp::CheckIndex);
  return fmt::format(
      "s->{}[{}]", layout_.field_of(element.array.first).name,
      is_safe ? subscript
              : call_helper("checked_index", fmt::format("{}, {}", subscript, element.array.size)));
}

std::string CExpressionWriter::unparenthesized(ir::ExprId id) {
  const std::string text = (*this)(id);
  return text.starts_with('(') ? text.substr(1, text.size() - 2) : text;
}

std::string CExpressionWriter::operator()(ir::ExprId id) {
  const ir::Expr& expr = model_.expressions[id];
  return match(
      expr.node, [&](const ir::Constant& constant) { return literal(expr.type, constant.value); },
      [&](const ir::Read& read) { return "s->" + layout_.member(read.variable); },
      [&](const ir::Element& picked) { return element(picked); },
      [](const ir::Lookup&) -> std::string { unreachable(); },
      [&](const ir::Unary& unary) { return write(unary, expr); },
      [&](const ir::Binary& binary) { return write(binary, expr); },
      [&](const ir::Select& select) {
        return fmt::format("({} ? {} : {})", (*this)(select.condition), (*this)(select.yes),
                           (*this)(select.no));
      });
}

std::string CExpressionWriter::write(const ir::Unary& unary, const ir::Expr& expr) {
  const auto call = [&](std::string_view function) {
    return fmt::format("{}({})", function, unparenthesized(unary.operand));
  };
  const auto checked_if_int = [&](const std::string& real) {
    return expr.type == Type::Int ? call_helper("to_int", real) : real;
  };
  switch (unary.op) {
    case UnaryOp::Not: return fmt::format("(!{})", (*this)(unary.operand));
    case UnaryOp::Negate:
      return checked_if_int(
          fmt::format("(-{}{})", expr.type == Type::Int ? "(double)" : "", (*this)(unary.operand)));
    case UnaryOp::ToReal: return fmt::format("((double){})", (*this)(unary.operand));
    case UnaryOp::Floor: return checked_if_int(call("floor"));
    case UnaryOp::Ceil: return checked_if_int(call("ceil"));
    case UnaryOp::Round: return checked_if_int(call_helper("half_up", unparenthesized(unary.operand)));
    case UnaryOp::Abs:
      return checked_if_int(
          fmt::format("fabs({}{})", expr.type == Type::Int ? "(double)" : "", (*this)(unary.operand)));
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined: return call_helper("recalled", unparenthesized(unary.operand));
    case UnaryOp::Log: return call("log");
    case UnaryOp::Exp: return call("exp");
    case UnaryOp::Sqrt: return call("sqrt");
    case UnaryOp::Sin: return call("sin");
    case UnaryOp::Cos: return call("cos");
    case UnaryOp::Tan: return call("tan");
    case UnaryOp::Atan: return call("atan");
    case UnaryOp::ToSingle: return call_helper("single", unparenthesized(unary.operand));
    case UnaryOp::CheckFinite: return call_helper("checked_real", unparenthesized(unary.operand));
  }
  unreachable();
}

std::string CExpressionWriter::write(const ir::Binary& binary, const ir::Expr& expr) {
  const bool is_int = expr.type == Type::Int;
  const auto both_operands = [&] {
    return fmt::format("{}, {}", unparenthesized(binary.lhs), unparenthesized(binary.rhs));
  };
  const auto infix = [&](std::string_view sign) {
    return fmt::format("({} {} {})", (*this)(binary.lhs), sign, (*this)(binary.rhs));
  };
  const auto arithmetic = [&](std::string_view sign) {
    const bool is_safe = !is_int || !expr.range.may_fail;
    return is_safe ? infix(sign)
                   : call_helper("to_int", fmt::format("(double){} {} {}", (*this)(binary.lhs), sign,
                                                       (*this)(binary.rhs)));
  };
  switch (binary.op) {
    case BinaryOp::Add: return arithmetic("+");
    case BinaryOp::Subtract: return arithmetic("-");
    case BinaryOp::Multiply: return arithmetic("*");
    case BinaryOp::Divide: return infix("/");
    case BinaryOp::Quotient: return call_helper("quotient", both_operands());
    case BinaryOp::Remainder: return call_helper("rest", both_operands());
    case BinaryOp::CheckIndex: return call_helper("checked_index", both_operands());
    case BinaryOp::Atan2: return call_helper("direction", both_operands());
    case BinaryOp::BitAnd: return infix("&");
    case BinaryOp::BitOr: return infix("|");
    case BinaryOp::BitXor: return infix("^");
    case BinaryOp::Mix: break;
    case BinaryOp::Power: return fmt::format("pow({})", both_operands());
    case BinaryOp::Min: return call_helper(is_int ? "least_int" : "least", both_operands());
    case BinaryOp::Max: return call_helper(is_int ? "most_int" : "most", both_operands());
    case BinaryOp::Less: return infix("<");
    case BinaryOp::LessEqual: return infix("<=");
    case BinaryOp::Equal: return infix("==");
    case BinaryOp::NotEqual: return infix("!=");
    case BinaryOp::And: return infix("&&");
    case BinaryOp::Or: return infix("||");
    case BinaryOp::Modulo: break;  // Scripts never use this operator.
  }
  unreachable();
}

}  // namespace assay::codegen
