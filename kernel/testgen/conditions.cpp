#include "kernel/testgen/conditions.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace assay::testgen {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using Kind = Junction::Kind;

// Two reals are adjacent within this distance, which is relative for a bound above 1.
constexpr double margin = 1e-3;
constexpr double largest_searched = 2000;

template <class Value>
std::optional<bool> fold(const Junction& junction, const Value& value) {
  if (junction.kind == Kind::Condition) return value(junction.condition);
  std::optional<bool> result;
  for (const Junction& operand : junction.operands) {
    result = fold(operand, value);
    if (result != (junction.kind == Kind::And)) break;
  }
  return junction.kind == Kind::Not && result ? !*result : result;
}

/// Adds the constraints for this subexpression. If it contains the condition, returns the value that it then
/// has.
std::optional<bool> demand(const Junction& junction, std::size_t condition, bool value, Rest rest,
                           Demands& demands) {
  if (junction.kind == Kind::Condition) {
    if (junction.condition != condition) return std::nullopt;
    demands.emplace_back(&junction, value);
    return value;
  }
  for (const Junction& holder : junction.operands) {
    const std::optional<bool> inner = demand(holder, condition, value, rest, demands);
    if (!inner) continue;
    if (junction.kind == Kind::Not) return !*inner;
    const bool neutral = junction.kind == Kind::And;
    const bool binds_later = rest == Rest::Neutral || (rest == Rest::Yields && *inner == neutral);
    for (const Junction& sibling : junction.operands) {
      if (&sibling < &holder || (&sibling > &holder && binds_later)) demands.emplace_back(&sibling, neutral);
    }
    return inner;
  }
  return std::nullopt;
}

ExprId expression_of(const Junction& junction, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool) {
  if (junction.kind == Kind::Condition) return evaluation.conditions[junction.condition];
  std::vector<ExprId> parts(junction.operands.size());
  std::ranges::transform(junction.operands, parts.begin(),
                         [&](const Junction& part) { return expression_of(part, evaluation, pool); });
  if (junction.kind == Kind::Not) return pool.negation(parts.front());
  return junction.kind == Kind::And ? pool.all_of(parts) : pool.any_of(parts);
}

/// Finds the atoms below `!`, `&&` and `||`, including those inside a `duration`. Each is paired with the
/// condition under which it determines the outcome.
void find_atoms(ir::ExprPool& pool, ExprId id, ExprId settles,
                std::vector<std::pair<ExprId, ExprId>>& found) {
  const ir::Expr expr = pool[id];
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) {
    find_atoms(pool, unary->operand, settles, found);
  } else if (binary != nullptr && (binary->op == BinaryOp::And || binary->op == BinaryOp::Or)) {
    const auto is_neutral = [&](ExprId other) {
      return binary->op == BinaryOp::And ? other : pool.negation(other);
    };
    find_atoms(pool, binary->lhs, pool.both(settles, is_neutral(binary->rhs)), found);
    find_atoms(pool, binary->rhs, pool.both(settles, is_neutral(binary->lhs)), found);
  } else if (!pool.constant_value(id)) {
    found.emplace_back(id, settles);
  }
}

std::optional<ir::Binary> as_comparison_of_numbers(const ir::Model& model, ExprId atom) {
  const ir::ExprPool& pool = model.expressions;
  const auto is_number = [&](ExprId side) {
    const auto* read = std::get_if<ir::Read>(&pool[side].node);
    return pool[side].type != ir::Type::Bool && (read == nullptr || !model[read->variable].enumerators);
  };
  const auto* binary = std::get_if<ir::Binary>(&pool[atom].node);
  return binary != nullptr && is_number(binary->lhs) && is_number(binary->rhs) ? std::optional(*binary)
                                                                               : std::nullopt;
}

ExprId is_just_below(ExprId lower, ExprId higher, ir::ExprPool& pool) {
  const ir::Type type = pool[lower].type;
  const double size = std::abs(pool.constant_value(lower).value_or(pool.constant_value(higher).value_or(1)));
  const ExprId step = pool.constant(type, type == ir::Type::Int ? 1 : margin * std::max(size, 1.0));
  return pool.both(pool.binary(BinaryOp::Less, lower, higher),
                   pool.binary(BinaryOp::LessEqual, higher, pool.binary(BinaryOp::Add, lower, step)));
}

}  // namespace

Vector vector_at(const Decision& decision, const Anatomy::Evaluation& evaluation, const reach::Bench& bench) {
  Vector vector(decision.conditions.size());
  fold(decision.junction, [&](std::size_t i) { return vector[i] = bench.holds(evaluation.conditions[i]); });
  return vector;
}

std::optional<bool> value_of(const Junction& junction, const Vector& vector) {
  return fold(junction, [&](std::size_t i) { return vector[i]; });
}

std::optional<std::size_t> shown_by(const Decision& decision, const Vector& a, const Vector& b) {
  std::optional<std::size_t> differing;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!a[i] || !b[i] || a[i] == b[i]) continue;
    if (differing) return std::nullopt;
    differing = i;
  }
  return value_of(decision.junction, a) != value_of(decision.junction, b) ? differing : std::nullopt;
}

Demands demands_for(const Decision& decision, std::size_t condition, bool value, Rest rest) {
  Demands demands;
  demand(decision.junction, condition, value, rest, demands);
  return demands;
}

bool meets(const Vector& vector, const Demands& demands) {
  return std::ranges::all_of(
      demands, [&](const auto& demand) { return value_of(*demand.first, vector) == demand.second; });
}

ExprId condition_of(const Demands& demands, const Anatomy::Evaluation& evaluation, ir::ExprPool& pool) {
  // Keep the source order, because one condition may guard the next against being undefined.
  const std::function<std::size_t(const Junction*)> first_of = [&](const Junction* part) {
    return part->operands.empty() ? part->condition : first_of(&part->operands.front());
  };
  std::map<std::size_t, ExprId> parts;
  for (const auto& [junction, value] : demands) {
    const ExprId part = expression_of(*junction, evaluation, pool);
    parts[first_of(junction)] = value ? part : pool.negation(part);
  }
  std::vector<ExprId> in_order(parts.size());
  std::ranges::transform(parts, in_order.begin(), [](const auto& entry) { return entry.second; });
  return pool.all_of(in_order);
}

reach::Wish wish_for(const Decision& decision,
                     const std::function<ExprId(const Anatomy::Evaluation&)>& condition) {
  reach::Wish wish(decision.evaluations.size());
  std::ranges::transform(decision.evaluations, wish.begin(),
                         [&](const Anatomy::Evaluation& e) { return ir::Sight{e.site, condition(e)}; });
  return wish;
}

std::vector<Boundary> boundaries_of(const Decision& decision, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  std::vector<Boundary> boundaries;
  for (const Anatomy::Evaluation& evaluation : decision.evaluations) {
    std::vector<std::pair<ExprId, ExprId>> atoms;
    if (pool[evaluation.outcome].size <= largest_searched)
      find_atoms(pool, evaluation.outcome, pool.boolean(true), atoms);
    std::size_t next = 0;
    for (const auto& [atom, settles] : atoms) {
      const auto add = [&, settles = settles](ExprId place, bool is_exact_real = false) {
        if (next == boundaries.size()) boundaries.push_back({{}, is_exact_real});
        boundaries[next++].wish.push_back({evaluation.site, pool.both(settles, place)});
      };
      if (const std::optional<ir::Binary> sides = as_comparison_of_numbers(model, atom)) {
        add(pool.binary(BinaryOp::Equal, sides->lhs, sides->rhs), pool[sides->lhs].type == ir::Type::Real);
        add(is_just_below(sides->lhs, sides->rhs, pool));
        add(is_just_below(sides->rhs, sides->lhs, pool));
      } else {
        add(atom);
        add(pool.negation(atom));
      }
    }
  }
  return boundaries;
}

std::string text_of(const Decision& decision) {
  std::istringstream words{std::string(decision.span.text())};
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

std::string describe(const Anatomy& anatomy, const Decision& decision) {
  return fmt::format("{} in {}", text_of(decision), anatomy.name_of(decision.owner));
}

}  // namespace assay::testgen
