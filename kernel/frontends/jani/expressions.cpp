#include "kernel/frontends/jani/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/jani/distributions.h"
#include "kernel/ir/expr_handle.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::jani {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;
using ir::UnaryOp;
using JsonNodeKind = JsonNode::Kind;

// These limits apply after functions have been inlined and arrays split into scalars.
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;
constexpr std::size_t max_expansions = 20'000'000;
constexpr double max_elements = 1000;

std::string_view name_of(Type type) {
  if (type == Type::Bool) return "a bool";
  return type == Type::Int ? "an int" : "a real";
}

bool is_array(const JsonNode& type) {
  return type.kind == JsonNodeKind::Object && type["kind"].text() == "array";
}

/// Whether the expression always has an integral value. JANI's `pow` returns a real, so that it cannot
/// overflow, but converters from PRISM use powers of ints where an int is required.
bool is_integral(const ir::ExprPool& pool, ExprId id) {
  const ir::Expr& expr = pool[id];
  if (expr.type != Type::Real) return expr.type == Type::Int;
  if (const std::optional<ir::Value> value = pool.constant_value(id)) return *value == std::floor(*value);
  if (const auto* select = std::get_if<ir::Select>(&expr.node))
    return is_integral(pool, select->yes) && is_integral(pool, select->no);
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node))
    return (unary->op == UnaryOp::ToReal || unary->op == UnaryOp::Abs || unary->op == UnaryOp::Negate) &&
           is_integral(pool, unary->operand);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (binary == nullptr) return false;
  constexpr std::array closed{BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::Min,
                              BinaryOp::Max};
  const bool preserves_integers = std::ranges::count(closed, binary->op) > 0 ||
                                  (binary->op == BinaryOp::Power && pool[binary->rhs].range.low >= 0);
  return preserves_integers && is_integral(pool, binary->lhs) && is_integral(pool, binary->rhs);
}

}  // namespace

bool is_query(const JsonNode& node) {
  const std::string_view op = node.op();
  return op == "Pmin" || op == "Pmax" || op == "Emin" || op == "Emax" || op == "Smin" || op == "Smax";
}

Type scalar_type(const JsonNode& type) {
  static const std::map<std::string_view, Type> basics{
      {"bool", Type::Bool}, {"int", Type::Int}, {"real", Type::Real}};
  const JsonNode& basic =
      type.kind == JsonNodeKind::Object && type["kind"].text() == "bounded" ? type["base"] : type;
  if (basic.kind != JsonNodeKind::Text || !basics.contains(basic.string))
    reject(basic.span, "this type is not supported here");
  return basics.at(basic.string);
}

ExpressionLowering::ExpressionLowering(ir::Model& model, const JsonNode& root)
    : model_(model), pool_(model.expressions) {
  for (const JsonNode* constant : root.list("constants")) {
    const JsonNode& name = (*constant)["name"];
    if (!constants_.emplace(name.text(), constant).second)
      reject(name.span, fmt::format("there is already a constant '{}'", name.text()));
  }
}

void ExpressionLowering::set_constant(const std::string& name, ir::Value value) {
  settings_[name] = value;
  constant_values_.clear();
}

ExprId ExpressionLowering::draw_uniform(const JaniContext& context) {
  if (context.random_variables->size() == random_variables_.size())
    random_variables_.push_back(model_.add({"", Type::Real, {0x1p-53, 1 - 0x1p-53}, 0.5, ir::Role::Scratch}));
  return model_.read(
      context.random_variables->emplace_back(random_variables_[context.random_variables->size()]));
}

ExprId ExpressionLowering::convert(ExprId id, Type type, const Span& span) {
  if (type == Type::Real && pool_[id].type == Type::Int) return pool_.as_real(id);
  if (type == Type::Int && pool_[id].type == Type::Real && is_integral(pool_, id))
    return pool_.unary(UnaryOp::Floor, id);
  if (pool_[id].type != type)
    reject(span, fmt::format("expected {}, but this is {}", name_of(type), name_of(pool_[id].type)));
  return id;
}

JaniTerm ExpressionLowering::convert(JaniTerm term, const JsonNode& type, const Span& span) {
  if (term.is_array() != is_array(type))
    reject(span, term.is_array() ? "this is an array, where none is expected" : "expected an array");
  if (!term.is_array()) return {convert(term.id, scalar_type(type), span)};
  for (JaniTerm& element : term.elements) element = convert(std::move(element), type["base"], span);
  return term;
}

JaniTerm ExpressionLowering::convert_within_bounds(JaniTerm term, const JsonNode& type, const Span& span) {
  term = convert(std::move(term), type, span);
  for (JaniTerm& element : term.elements)
    element = convert_within_bounds(std::move(element), type["base"], span);
  if (term.is_array() || type.kind != JsonNodeKind::Object) return term;
  const ir::Range bounds = range_of(type, globals_);
  const ir::ExprHandle value{pool_, pool_.as_real(term.id)};
  const ir::Range possible = pool_[term.id].range;
  const ir::ExprHandle always{pool_, pool_.boolean(true)};
  const ir::ExprHandle fits = (possible.low >= bounds.low ? always : bounds.low <= value) &&
                              (possible.high <= bounds.high ? always : value <= bounds.high);
  if (pool_.constant_value(fits.id) == 1) return term;
  // The limits change no value that passes the check, but they narrow the range, so that later checks can be
  // left out.
  const ExprId low = pool_.constant(scalar_type(type), bounds.low);
  const ExprId limited = apply(BinaryOp::Min, apply(BinaryOp::Max, term.id, low),
                               pool_.constant(scalar_type(type), bounds.high));
  return {pool_.select(pool_.unary(UnaryOp::CheckInBounds, fits.id), limited, low)};
}

ExprId ExpressionLowering::scalar(const JsonNode& node, const JaniContext& context) {
  const JaniTerm term = lower(node, context);
  if (term.is_array()) reject(node.span, "this is an array, where none is expected");
  return term.id;
}

ExprId ExpressionLowering::number(const JsonNode& node, const JaniContext& context) {
  const ExprId id = scalar(node, context);
  if (pool_[id].type == Type::Bool) reject(node.span, "expected a number, but this is a bool");
  return id;
}

ExprId ExpressionLowering::lower(const JsonNode& node, Type type, const JaniContext& context) {
  return convert(scalar(node, context), type, node.span);
}

ir::Value ExpressionLowering::evaluate(const JsonNode& node, Type type, const JaniScope& names) try {
  return ir::evaluate(pool_, lower(node, type, {&names, nullptr, true}), {});
} catch (const ir::EvaluationError& error) {
  reject(node.span, error.what());
}

ir::Range ExpressionLowering::range_of(const JsonNode& type, const JaniScope& names) {
  const Type basic = scalar_type(type);
  ir::Range range = basic == Type::Real ? ir::Range{-ir::max_real, ir::max_real} : ir::Range::of(basic);
  for (const auto& [bound, end] : {std::pair("lower-bound", &range.low), {"upper-bound", &range.high}}) {
    if (const JsonNode* written = type.kind == JsonNode::Kind::Object ? type.find(bound) : nullptr)
      *end = evaluate(*written, basic, names);
  }
  return range;
}

ExprId ExpressionLowering::apply(BinaryOp op, ExprId a, ExprId b) {
  return pool_[a].type == pool_[b].type ? pool_.binary(op, a, b)
                                        : pool_.binary(op, pool_.as_real(a), pool_.as_real(b));
}

ExprId ExpressionLowering::length_of(const JaniTerm& array) {
  return array.length ? *array.length : pool_.integer(static_cast<double>(array.elements.size()));
}

JaniTerm ExpressionLowering::select_term(ExprId condition, const JaniTerm& yes, const JaniTerm& no,
                                         const Span& span) {
  if (yes.is_array() != no.is_array()) reject(span, "only one of these values is an array");
  const bool is_ragged = yes.elements.size() != no.elements.size() || yes.length || no.length;
  if (const auto known = pool_.constant_value(condition); known && is_ragged) return *known != 0 ? yes : no;
  JaniTerm result = yes.elements.size() > no.elements.size() ? yes : no;
  for (std::size_t i = 0; i < std::min(yes.elements.size(), no.elements.size()); ++i)
    result.elements[i] = select_term(condition, yes.elements[i], no.elements[i], span);
  if (is_ragged) result.length = pool_.select(condition, length_of(yes), length_of(no));
  if (yes.is_array()) return result;
  const Type type =
      pool_[yes.id].type == Type::Int && pool_[no.id].type == Type::Real ? Type::Real : pool_[yes.id].type;
  const ExprId first = convert(yes.id, type, span);
  return {pool_.select(condition, first, convert(no.id, type, span))};
}

std::size_t ExpressionLowering::variable(const JsonNode& name, const JaniScope& names) const {
  for (const JaniScope* level = &names; level != nullptr; level = level->outer) {
    if (level->variables.contains(name.text())) return level->variables.at(name.text());
  }
  std::vector<std::string> known = keys_of(constants_);
  for (const JaniScope* level = &names; level != nullptr; level = level->outer)
    std::ranges::copy(keys_of(level->variables), std::back_inserter(known));
  if (constants_.contains(name.text())) reject(name.span, fmt::format("'{}' is a constant", name.text()));
  reject(name.span, fmt::format("unknown name '{}'", name.text()), did_you_mean(name.text(), known));
}

JaniTerm ExpressionLowering::lower_constant(const JsonNode& declaration) {
  if (const auto known = constant_values_.find(&declaration); known != constant_values_.end())
    return known->second;
  const JsonNode& type = declaration["type"];
  const auto setting = settings_.find(declaration["name"].text());
  const JsonNode* value = declaration.find("value");
  if (setting == settings_.end() && value == nullptr)
    frontends::reject_unset_constants({declaration["name"].content_span()});
  const JaniTerm term = value != nullptr
                            ? convert(lower(*value, {&globals_, nullptr, true}), type, value->span)
                            : JaniTerm{pool_.constant(scalar_type(type), setting->second)};
  if (const auto number = term.is_array() ? std::nullopt : pool_.constant_value(term.id);
      number && type.kind == JsonNodeKind::Object) {
    if (const ir::Range range = range_of(type, globals_); !range.contains(*number))
      reject(declaration["name"].span,
             fmt::format("'{}' is {}, outside its range [{}, {}]", declaration["name"].text(), *number,
                         range.low, range.high));
  }
  return constant_values_[&declaration] = term;
}

JaniTerm ExpressionLowering::lower_name(const JsonNode& name, const JaniContext& context) {
  for (const JaniScope* level = context.names; level != nullptr; level = level->outer) {
    if (const auto bound = level->values.find(name.string); bound != level->values.end())
      return bound->second;
    const auto found = level->variables.find(name.string);
    if (found == level->variables.end()) continue;
    if (context.is_constant)
      reject(name.span, fmt::format("'{}' cannot be used where a constant is needed", name.string));
    if (context.assignments == nullptr) return variables_[found->second].state_value;
    return context.assignments->contains(found->second) ? context.assignments->at(found->second)
                                                        : variables_[found->second].base_value;
  }
  if (!constants_.contains(name.string)) variable(name, *context.names);
  return lower_constant(*constants_.at(name.string));
}

ExprId ExpressionLowering::checked_index(const JaniTerm& array, const JsonNode& access,
                                         const JaniContext& context) {
  if (!array.is_array()) reject(access["exp"].span, "expected an array");
  const ExprId size = length_of(array);
  return pool_.binary(BinaryOp::CheckIndex, lower(access["index"], Type::Int, context), size);
}

JaniTerm ExpressionLowering::lower_array_operator(const JsonNode& node, const JaniContext& context) {
  if (node.op() == "aa") {
    const JaniTerm array = lower(node["exp"], context);
    const ExprId index = checked_index(array, node, context);
    JaniTerm picked = array.elements.front();
    for (std::size_t i = 0; i < array.elements.size(); ++i)
      picked =
          select_term(pool_.binary(BinaryOp::Equal, index, pool_.constant(Type::Int, static_cast<double>(i))),
                      array.elements[i], picked, node.span);
    return picked;
  }
  const bool is_listed = node.op() == "av";
  const double length = is_listed ? static_cast<double>(node.list("elements").size())
                                  : evaluate(node["length"], Type::Int, *context.names);
  if (length < 1 || length > max_elements)
    reject(node.span, fmt::format("an array has from 1 to {} elements", max_elements));
  JaniTerm array;
  for (std::size_t i = 0; i < static_cast<std::size_t>(length); ++i) {
    JaniScope bound{context.names};
    if (!is_listed) bound.values[node["var"].text()] = {pool_.constant(Type::Int, static_cast<double>(i))};
    array.elements.push_back(lower(is_listed ? *node.list("elements")[i] : node["exp"],
                                   {&bound, context.assignments, context.is_constant}));
  }
  return array;
}

JaniTerm ExpressionLowering::lower_call(const JsonNode& call, const JaniContext& context) {
  const JsonNode& name = call["function"];
  const JaniScope* declaring_scope = context.names;
  while (declaring_scope != nullptr && !declaring_scope->functions.contains(name.text()))
    declaring_scope = declaring_scope->outer;
  if (declaring_scope == nullptr) reject(name.span, fmt::format("unknown function '{}'", name.text()));
  const JsonNode& function = *declaring_scope->functions.at(name.text());
  const std::span parameters = function.list("parameters");
  const std::span arguments = call.list("args");
  if (arguments.size() != parameters.size())
    reject(call.span,
           fmt::format("'{}' takes {} arguments, not {}", name.text(), parameters.size(), arguments.size()));
  JaniScope bound{declaring_scope};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    bound.values[(*parameters[i])["name"].text()] =
        convert_within_bounds(lower(*arguments[i], context), (*parameters[i])["type"], arguments[i]->span);
  return convert_within_bounds(lower(function["body"], {&bound, context.assignments, context.is_constant}),
                               function["type"], function["body"].span);
}

/// Flattens a nested sum, conjunction or disjunction without recursion. Tools write one of n operands as a
/// tree of depth n.
ExprId ExpressionLowering::lower_chain(const JsonNode& node, const JaniContext& context) {
  const std::string_view op = node.op();
  std::vector<ExprId> operands;
  for (std::vector pending{&node}; !pending.empty();) {
    const JsonNode& next = *pending.back();
    pending.pop_back();
    if (next.op() == op) {
      pending.insert(pending.end(), {&next["right"], &next["left"]});
    } else {
      operands.push_back(op == "+" ? number(next, context) : lower(next, Type::Bool, context));
    }
  }
  if (op != "+") return op == "∧" ? pool_.all_of(operands) : pool_.any_of(operands);
  if (std::ranges::any_of(operands, [&](ExprId id) { return pool_[id].type == Type::Real; })) {
    for (ExprId& id : operands) id = pool_.as_real(id);
  }
  return pool_.sum_of(operands);
}

ExprId ExpressionLowering::lower_binary(const JsonNode& node, const JaniContext& context) {
  static const std::map<std::string_view, BinaryOp> plain{
      {"-", BinaryOp::Subtract}, {"*", BinaryOp::Multiply}, {"min", BinaryOp::Min},
      {"max", BinaryOp::Max},    {"<", BinaryOp::Less},     {"≤", BinaryOp::LessEqual}};
  const std::string_view op = node.op();
  const JsonNode& right = node["right"];
  if (op == "⇒") {
    const ExprId premise = lower(node["left"], Type::Bool, context);
    return pool_.either(pool_.negation(premise), lower(right, Type::Bool, context));
  }
  if (op == "=" || op == "≠") {
    const ExprId a = scalar(node["left"], context);
    return apply(op == "=" ? BinaryOp::Equal : BinaryOp::NotEqual, a,
                 pool_[a].type == Type::Bool ? lower(right, Type::Bool, context) : number(right, context));
  }
  const ExprId a = number(node["left"], context);
  const ExprId b = number(right, context);
  const auto on_reals = [&](BinaryOp real_op, ExprId x, ExprId y) {
    return pool_.binary(real_op, pool_.as_real(x), pool_.as_real(y));
  };
  const auto logarithm = [&](ExprId x) { return pool_.unary(UnaryOp::Log, pool_.as_real(x)); };
  if (plain.contains(op)) return apply(plain.at(op), a, b);
  if (op == ">" || op == "≥") return apply(op == ">" ? BinaryOp::Less : BinaryOp::LessEqual, b, a);
  if (op == "/") return on_reals(BinaryOp::Divide, a, b);
  if (op == "log") return on_reals(BinaryOp::Divide, logarithm(a), logarithm(b));
  if (op == "pow") return on_reals(BinaryOp::Power, a, b);
  if (op == "%" && is_integral(pool_, a) && is_integral(pool_, b)) {
    // JANI's % is the remainder of Euclidean division, which does not depend on the sign of the divisor.
    const ExprId dividend = convert(a, Type::Int, node["left"].span);
    const ExprId divisor = convert(b, Type::Int, right.span);
    return pool_.binary(BinaryOp::Modulo, dividend,
                        pool_[divisor].range.low < 0 ? pool_.unary(UnaryOp::Abs, divisor) : divisor);
  }
  reject(node["op"].span, fmt::format("the operator '{}' is not supported here", op));
}

ExprId ExpressionLowering::lower_unary(const JsonNode& node, const JaniContext& context) {
  static const std::map<std::string_view, UnaryOp> on_reals{
      {"sin", UnaryOp::Sin}, {"cos", UnaryOp::Cos}, {"tan", UnaryOp::Tan}, {"atan", UnaryOp::Atan}};
  const std::string_view op = node.op();
  if (op == "¬") return pool_.negation(lower(node["exp"], Type::Bool, context));
  const bool rounds = op == "floor" || op == "ceil" || op == "trc";
  if (!rounds && op != "abs" && op != "sgn" && !on_reals.contains(op))
    reject(node["op"].span, fmt::format("the operator '{}' is not supported here", op));
  const ExprId x = number(node["exp"], context);
  const auto integer = [&](double value) { return pool_.constant(Type::Int, value); };
  if (on_reals.contains(op)) return pool_.unary(on_reals.at(op), pool_.as_real(x));
  if (op == "abs") return pool_.unary(UnaryOp::Abs, x);
  const ExprId is_negative = apply(BinaryOp::Less, x, integer(0));
  if (op == "sgn")
    return pool_.select(is_negative, integer(-1),
                        pool_.select(apply(BinaryOp::Less, integer(0), x), integer(1), integer(0)));
  if (pool_[x].type == Type::Int) return x;
  if (op == "trc")
    return pool_.select(is_negative, pool_.unary(UnaryOp::Ceil, x), pool_.unary(UnaryOp::Floor, x));
  return pool_.unary(op == "floor" ? UnaryOp::Floor : UnaryOp::Ceil, x);
}

JaniTerm ExpressionLowering::lower_node(const JsonNode& node, const JaniContext& context) {
  if (node.kind == JsonNodeKind::Boolean) return {pool_.boolean(node.number != 0)};
  if (node.kind == JsonNodeKind::Integer && ir::Range::of(Type::Int).contains(node.number))
    return {pool_.constant(Type::Int, node.number)};
  if (node.kind == JsonNodeKind::Integer || node.kind == JsonNodeKind::Real) return {pool_.real(node.number)};
  if (node.kind == JsonNodeKind::Text) return lower_name(node, context);
  if (node.kind != JsonNodeKind::Object) reject(node.span, "expected an expression");
  if (const JsonNode* constant = node.find("constant")) {
    if (constant->text() != "e" && constant->text() != "π")
      reject(constant->span, "the constants are e and π");
    return {pool_.real(constant->text() == "e" ? std::numbers::e : std::numbers::pi)};
  }
  if (node.find("distribution") != nullptr) return {lower_sample(node, context, *this)};
  if (query_values_.contains(&node)) return {query_values_.at(&node)};
  if (is_query(node) || node.op() == "filter")
    reject(node.span, "a property inside a reward, a bound or the model is not supported");
  const std::string_view op = node["op"].text();
  if (op == "∧" || op == "∨" || op == "+") return {lower_chain(node, context)};
  if (op == "aa" || op == "av" || op == "ac") return lower_array_operator(node, context);
  if ((op == "deadlock" || op == "initial") && is_initial_ && !context.is_constant &&
      context.assignments == nullptr)
    return {op == "initial" ? is_initial_() : ir::deadlock_condition(pool_, model_.commands())};
  if (op == "nondet")
    reject(node.span, "nondeterministic selection is not supported", "write an edge for each value");
  if (op == "call") return lower_call(node, context);
  if (op != "ite")
    return {node.find("left") != nullptr ? lower_binary(node, context) : lower_unary(node, context)};
  const ExprId condition = lower(node["if"], Type::Bool, context);
  const JaniTerm yes = lower(node["then"], context);
  return select_term(condition, yes, lower(node["else"], context), node.span);
}

JaniTerm ExpressionLowering::lower(const JsonNode& node, const JaniContext& context) {
  if (depth_ >= syntax::max_nesting)
    reject(node.span, fmt::format("this is defined in terms of itself, or nested deeper than the limit of {}",
                                  syntax::max_nesting));
  const syntax::NestingGuard nesting(depth_, node.span);
  JaniTerm term = lower_node(node, context);
  expansions_ += 1 + term.elements.size();
  if (expansions_ > max_expansions ||
      (!term.is_array() && (pool_[term.id].depth > max_depth || pool_[term.id].size > max_size)))
    reject(node.span,
           "with its functions and arrays written out, this is past the limit on the size of expressions");
  return term;
}

}  // namespace assay::jani
