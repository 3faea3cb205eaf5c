#include "kernel/front/jani/expressions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/front/jani/sampling.h"
#include "kernel/front/settings.h"
#include "kernel/syntax/nesting.h"

namespace assay::jani {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;
using ir::UnaryOp;
using Kind = Node::Kind;

// These limits apply after functions have been inlined and arrays split into scalars.
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;
constexpr std::size_t max_expansions = 20'000'000;
constexpr double max_elements = 1000;

std::string_view name_of(Type type) {
  if (type == Type::Bool) return "a bool";
  return type == Type::Int ? "an int" : "a real";
}

bool is_array(const Node& type) { return type.kind == Kind::Object && type["kind"].text() == "array"; }

/// Whether the expression always has an integral value. JANI's `pow` returns a real, so that it cannot
/// overflow, but converters from PRISM use powers of ints where an int is required.
bool is_whole(const ir::ExprPool& pool, ExprId id) {
  const ir::Expr& expr = pool[id];
  if (expr.type != Type::Real) return expr.type == Type::Int;
  if (const std::optional<ir::Value> value = pool.constant_value(id)) return *value == std::floor(*value);
  if (const auto* select = std::get_if<ir::Select>(&expr.node))
    return is_whole(pool, select->yes) && is_whole(pool, select->no);
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node))
    return (unary->op == UnaryOp::ToReal || unary->op == UnaryOp::Abs || unary->op == UnaryOp::Negate) &&
           is_whole(pool, unary->operand);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (binary == nullptr) return false;
  constexpr std::array closed{BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::Min,
                              BinaryOp::Max};
  const bool keeps_whole = std::ranges::count(closed, binary->op) > 0 ||
                           (binary->op == BinaryOp::Power && pool[binary->rhs].range.low >= 0);
  return keeps_whole && is_whole(pool, binary->lhs) && is_whole(pool, binary->rhs);
}

}  // namespace

bool is_query(const Node& node) {
  const std::string_view op = node.op();
  return op == "Pmin" || op == "Pmax" || op == "Emin" || op == "Emax" || op == "Smin" || op == "Smax";
}

Type scalar_type(const Node& type) {
  static const std::map<std::string_view, Type> basics{
      {"bool", Type::Bool}, {"int", Type::Int}, {"real", Type::Real}};
  const Node& basic = type.kind == Kind::Object && type["kind"].text() == "bounded" ? type["base"] : type;
  if (basic.kind != Kind::Text || !basics.contains(basic.string))
    reject(basic.span, "this type is not supported here");
  return basics.at(basic.string);
}

Expressions::Expressions(ir::Model& model, const Node& root) : model_(model), pool_(model.expressions) {
  for (const Node* constant : root.list("constants")) {
    const Node& name = (*constant)["name"];
    if (!constants_.emplace(name.text(), constant).second)
      reject(name.span, fmt::format("there is already a constant '{}'", name.text()));
  }
}

void Expressions::set_constant(const std::string& name, ir::Value value) {
  settings_[name] = value;
  constant_values_.clear();
}

ExprId Expressions::roll(const Place& place) {
  if (place.dice->size() == dice_.size())
    dice_.push_back(model_.add({"", Type::Real, {0x1p-53, 1 - 0x1p-53}, 0.5, ir::Role::Scratch}));
  return model_.read(place.dice->emplace_back(dice_[place.dice->size()]));
}

ExprId Expressions::convert(ExprId id, Type type, const Span& span) {
  if (type == Type::Real && pool_[id].type == Type::Int) return pool_.as_real(id);
  if (type == Type::Int && pool_[id].type == Type::Real && is_whole(pool_, id))
    return pool_.unary(UnaryOp::Floor, id);
  if (pool_[id].type != type)
    reject(span, fmt::format("expected {}, but this is {}", name_of(type), name_of(pool_[id].type)));
  return id;
}

Term Expressions::convert(Term term, const Node& type, const Span& span) {
  if (term.is_array() != is_array(type))
    reject(span, term.is_array() ? "this is an array, where none is expected" : "expected an array");
  if (!term.is_array()) return {convert(term.id, scalar_type(type), span)};
  for (Term& element : term.elements) element = convert(std::move(element), type["base"], span);
  return term;
}

ExprId Expressions::scalar(const Node& node, const Place& place) {
  const Term term = lower(node, place);
  if (term.is_array()) reject(node.span, "this is an array, where none is expected");
  return term.id;
}

ExprId Expressions::number(const Node& node, const Place& place) {
  const ExprId id = scalar(node, place);
  if (pool_[id].type == Type::Bool) reject(node.span, "expected a number, but this is a bool");
  return id;
}

ExprId Expressions::lower(const Node& node, Type type, const Place& place) {
  return convert(scalar(node, place), type, node.span);
}

ir::Value Expressions::evaluate(const Node& node, Type type, const Names& names) try {
  return ir::evaluate(pool_, lower(node, type, {&names, nullptr, true}), {});
} catch (const ir::EvaluationError& error) {
  reject(node.span, error.what());
}

ir::Range Expressions::range_of(const Node& type, const Names& names) {
  const Type basic = scalar_type(type);
  ir::Range range = basic == Type::Real ? ir::Range{-ir::max_real, ir::max_real} : ir::Range::of(basic);
  for (const auto& [bound, end] : {std::pair("lower-bound", &range.low), {"upper-bound", &range.high}}) {
    if (const Node* written = type.kind == Node::Kind::Object ? type.find(bound) : nullptr)
      *end = evaluate(*written, basic, names);
  }
  return range;
}

ExprId Expressions::apply(BinaryOp op, ExprId a, ExprId b) {
  return pool_[a].type == pool_[b].type ? pool_.binary(op, a, b)
                                        : pool_.binary(op, pool_.as_real(a), pool_.as_real(b));
}

Term Expressions::choose(ExprId condition, const Term& yes, const Term& no, const Span& span) {
  if (yes.elements.size() != no.elements.size())
    reject(span, "arrays that differ in length are not supported here");
  Term result;
  for (std::size_t i = 0; i < yes.elements.size(); ++i)
    result.elements.push_back(choose(condition, yes.elements[i], no.elements[i], span));
  if (yes.is_array()) return result;
  const Type type =
      pool_[yes.id].type == Type::Int && pool_[no.id].type == Type::Real ? Type::Real : pool_[yes.id].type;
  const ExprId first = convert(yes.id, type, span);
  return {pool_.select(condition, first, convert(no.id, type, span))};
}

std::size_t Expressions::variable(const Node& name, const Names& names) const {
  for (const Names* level = &names; level != nullptr; level = level->outer) {
    if (level->variables.contains(name.text())) return level->variables.at(name.text());
  }
  std::vector<std::string> known = keys_of(constants_);
  for (const Names* level = &names; level != nullptr; level = level->outer)
    std::ranges::copy(keys_of(level->variables), std::back_inserter(known));
  if (constants_.contains(name.text())) reject(name.span, fmt::format("'{}' is a constant", name.text()));
  reject(name.span, fmt::format("unknown name '{}'", name.text()), did_you_mean(name.text(), known));
}

Term Expressions::lower_constant(const Node& declaration) {
  if (const auto known = constant_values_.find(&declaration); known != constant_values_.end())
    return known->second;
  const Node& type = declaration["type"];
  const auto setting = settings_.find(declaration["name"].text());
  const Node* value = declaration.find("value");
  if (setting == settings_.end() && value == nullptr) front::reject_unset({declaration["name"].inside()});
  const Term term = value != nullptr ? convert(lower(*value, {&globals_, nullptr, true}), type, value->span)
                                     : Term{pool_.constant(scalar_type(type), setting->second)};
  if (const auto number = term.is_array() ? std::nullopt : pool_.constant_value(term.id);
      number && type.kind == Kind::Object) {
    if (const ir::Range range = range_of(type, globals_); !range.contains(*number))
      reject(declaration["name"].span,
             fmt::format("'{}' is {}, outside its range [{}, {}]", declaration["name"].text(), *number,
                         range.low, range.high));
  }
  return constant_values_[&declaration] = term;
}

Term Expressions::lower_name(const Node& name, const Place& place) {
  for (const Names* level = place.names; level != nullptr; level = level->outer) {
    if (const auto bound = level->values.find(name.string); bound != level->values.end())
      return bound->second;
    const auto found = level->variables.find(name.string);
    if (found == level->variables.end()) continue;
    if (place.is_constant)
      reject(name.span, fmt::format("'{}' cannot be used where a constant is needed", name.string));
    if (place.jump == nullptr) return variables_[found->second].in_state;
    return place.jump->contains(found->second) ? place.jump->at(found->second)
                                               : variables_[found->second].usual;
  }
  if (!constants_.contains(name.string)) variable(name, *place.names);
  return lower_constant(*constants_.at(name.string));
}

ExprId Expressions::index_into(const Term& array, const Node& access, const Place& place) {
  if (!array.is_array()) reject(access["exp"].span, "expected an array");
  const ExprId size = pool_.constant(Type::Int, static_cast<double>(array.elements.size()));
  return pool_.binary(BinaryOp::Index, lower(access["index"], Type::Int, place), size);
}

Term Expressions::lower_array_operator(const Node& node, const Place& place) {
  if (node.op() == "aa") {
    const Term array = lower(node["exp"], place);
    const ExprId index = index_into(array, node, place);
    Term picked = array.elements.front();
    for (std::size_t i = 0; i < array.elements.size(); ++i)
      picked = choose(pool_.binary(BinaryOp::Equal, index, pool_.constant(Type::Int, static_cast<double>(i))),
                      array.elements[i], picked, node.span);
    return picked;
  }
  const bool is_listed = node.op() == "av";
  const double length = is_listed ? static_cast<double>(node.list("elements").size())
                                  : evaluate(node["length"], Type::Int, *place.names);
  if (length < 1 || length > max_elements)
    reject(node.span, fmt::format("an array has from 1 to {} elements", max_elements));
  Term array;
  for (std::size_t i = 0; i < static_cast<std::size_t>(length); ++i) {
    Names bound{place.names};
    if (!is_listed) bound.values[node["var"].text()] = {pool_.constant(Type::Int, static_cast<double>(i))};
    array.elements.push_back(
        lower(is_listed ? *node.list("elements")[i] : node["exp"], {&bound, place.jump, place.is_constant}));
  }
  return array;
}

Term Expressions::lower_call(const Node& call, const Place& place) {
  const Node& name = call["function"];
  const Names* home = place.names;
  while (home != nullptr && !home->functions.contains(name.text())) home = home->outer;
  if (home == nullptr) reject(name.span, fmt::format("unknown function '{}'", name.text()));
  const Node& function = *home->functions.at(name.text());
  const std::span parameters = function.list("parameters");
  const std::span arguments = call.list("args");
  if (arguments.size() != parameters.size())
    reject(call.span,
           fmt::format("'{}' takes {} arguments, not {}", name.text(), parameters.size(), arguments.size()));
  Names bound{home};
  for (std::size_t i = 0; i < arguments.size(); ++i)
    bound.values[(*parameters[i])["name"].text()] =
        convert(lower(*arguments[i], place), (*parameters[i])["type"], arguments[i]->span);
  return convert(lower(function["body"], {&bound, place.jump, place.is_constant}), function["type"],
                 function["body"].span);
}

/// Flattens a nested sum, conjunction or disjunction without recursion. Tools write one of n operands as a
/// tree of depth n.
ExprId Expressions::lower_chain(const Node& node, const Place& place) {
  const std::string_view op = node.op();
  std::vector<ExprId> operands;
  for (std::vector pending{&node}; !pending.empty();) {
    const Node& next = *pending.back();
    pending.pop_back();
    if (next.op() == op) {
      pending.insert(pending.end(), {&next["right"], &next["left"]});
    } else {
      operands.push_back(op == "+" ? number(next, place) : lower(next, Type::Bool, place));
    }
  }
  if (op != "+") return op == "∧" ? pool_.all_of(operands) : pool_.any_of(operands);
  if (std::ranges::any_of(operands, [&](ExprId id) { return pool_[id].type == Type::Real; })) {
    for (ExprId& id : operands) id = pool_.as_real(id);
  }
  return pool_.sum_of(operands);
}

ExprId Expressions::lower_binary(const Node& node, const Place& place) {
  static const std::map<std::string_view, BinaryOp> plain{
      {"-", BinaryOp::Subtract}, {"*", BinaryOp::Multiply}, {"min", BinaryOp::Min},
      {"max", BinaryOp::Max},    {"<", BinaryOp::Less},     {"≤", BinaryOp::LessEqual}};
  const std::string_view op = node.op();
  const Node& right = node["right"];
  if (op == "⇒") {
    const ExprId premise = lower(node["left"], Type::Bool, place);
    return pool_.either(pool_.negation(premise), lower(right, Type::Bool, place));
  }
  if (op == "=" || op == "≠") {
    const ExprId a = scalar(node["left"], place);
    return apply(op == "=" ? BinaryOp::Equal : BinaryOp::NotEqual, a,
                 pool_[a].type == Type::Bool ? lower(right, Type::Bool, place) : number(right, place));
  }
  const ExprId a = number(node["left"], place);
  const ExprId b = number(right, place);
  const auto on_reals = [&](BinaryOp real_op, ExprId x, ExprId y) {
    return pool_.binary(real_op, pool_.as_real(x), pool_.as_real(y));
  };
  const auto logarithm = [&](ExprId x) { return pool_.unary(UnaryOp::Log, pool_.as_real(x)); };
  if (plain.contains(op)) return apply(plain.at(op), a, b);
  if (op == ">" || op == "≥") return apply(op == ">" ? BinaryOp::Less : BinaryOp::LessEqual, b, a);
  if (op == "/") return on_reals(BinaryOp::Divide, a, b);
  if (op == "log") return on_reals(BinaryOp::Divide, logarithm(a), logarithm(b));
  if (op == "pow") return on_reals(BinaryOp::Power, a, b);
  if (op == "%" && is_whole(pool_, a) && is_whole(pool_, b)) {
    // JANI's % is the remainder of Euclidean division, which does not depend on the sign of the divisor.
    const ExprId dividend = convert(a, Type::Int, node["left"].span);
    const ExprId divisor = convert(b, Type::Int, right.span);
    return pool_.binary(BinaryOp::Modulo, dividend,
                        pool_[divisor].range.low < 0 ? pool_.unary(UnaryOp::Abs, divisor) : divisor);
  }
  reject(node["op"].span, fmt::format("the operator '{}' is not supported here", op));
}

ExprId Expressions::lower_unary(const Node& node, const Place& place) {
  static const std::map<std::string_view, UnaryOp> on_reals{
      {"sin", UnaryOp::Sin}, {"cos", UnaryOp::Cos}, {"tan", UnaryOp::Tan}, {"atan", UnaryOp::Atan}};
  const std::string_view op = node.op();
  if (op == "¬") return pool_.negation(lower(node["exp"], Type::Bool, place));
  const bool rounds = op == "floor" || op == "ceil" || op == "trc";
  if (!rounds && op != "abs" && op != "sgn" && !on_reals.contains(op))
    reject(node["op"].span, fmt::format("the operator '{}' is not supported here", op));
  const ExprId x = number(node["exp"], place);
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

Term Expressions::lower_node(const Node& node, const Place& place) {
  if (node.kind == Kind::Boolean) return {pool_.boolean(node.number != 0)};
  if (node.kind == Kind::Integer && ir::Range::of(Type::Int).contains(node.number))
    return {pool_.constant(Type::Int, node.number)};
  if (node.kind == Kind::Integer || node.kind == Kind::Real) return {pool_.real(node.number)};
  if (node.kind == Kind::Text) return lower_name(node, place);
  if (node.kind != Kind::Object) reject(node.span, "expected an expression");
  if (const Node* constant = node.find("constant")) {
    if (constant->text() != "e" && constant->text() != "π")
      reject(constant->span, "the constants are e and π");
    return {pool_.real(constant->text() == "e" ? std::numbers::e : std::numbers::pi)};
  }
  if (node.find("distribution") != nullptr) return {lower_sample(node, place, *this)};
  if (answers_.contains(&node)) return {answers_.at(&node)};
  if (is_query(node))
    reject(node.span, "a property inside a path formula or a reward is not supported",
           "sampling cannot decide it in every state of a run");
  const std::string_view op = node["op"].text();
  if (op == "∧" || op == "∨" || op == "+") return {lower_chain(node, place)};
  if (op == "aa" || op == "av" || op == "ac") return lower_array_operator(node, place);
  if (op == "deadlock" && !place.is_constant && place.jump == nullptr && !model_.moves.empty())
    return {ir::deadlock_condition(model_)};
  if (op == "nondet")
    reject(node.span, "nondeterministic selection is not supported", "write an edge for each value");
  if (op == "call") return lower_call(node, place);
  if (op != "ite")
    return {node.find("left") != nullptr ? lower_binary(node, place) : lower_unary(node, place)};
  const ExprId condition = lower(node["if"], Type::Bool, place);
  const Term yes = lower(node["then"], place);
  return choose(condition, yes, lower(node["else"], place), node.span);
}

Term Expressions::lower(const Node& node, const Place& place) {
  if (depth_ >= syntax::max_nesting)
    reject(node.span, fmt::format("this is defined in terms of itself, or nested deeper than the limit of {}",
                                  syntax::max_nesting));
  const syntax::Nesting nesting(depth_, node.span);
  Term term = lower_node(node, place);
  expansions_ += 1 + term.elements.size();
  if (expansions_ > max_expansions ||
      (!term.is_array() && (pool_[term.id].depth > max_depth || pool_[term.id].size > max_size)))
    reject(node.span,
           "with its functions and arrays written out, this is past the limit on the size of expressions");
  return term;
}

}  // namespace assay::jani
