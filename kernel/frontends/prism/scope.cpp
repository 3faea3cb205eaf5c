#include "kernel/frontends/prism/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "kernel/frontends/prism/typing.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::prism {
namespace {

using ExpressionKind = ast::Expression::Kind;

// These limits apply to an expression after its formulas have been expanded.
constexpr int max_expanded_nesting = 2 * syntax::max_nesting;
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;

constexpr PrismContext constant_context{.allows_variables = false};

[[noreturn]] void reject_variable(const Span& written, const Span& name) {
  reject(written, fmt::format("the variable '{}' cannot be used where a constant is needed", name.text()));
}

}  // namespace

Renaming::Renaming(const std::vector<ast::Rename>& renames) {
  for (const auto& [from, to] : renames) {
    if (!new_names_.emplace(from.text(), to).second)
      reject(from, fmt::format("'{}' is renamed twice", from.text()));
  }
}

void PrismScope::set_constant(const ast::Constant& constant, ir::Value value) {
  open_constants_[&constant] = value;
  expansions_.clear();
}

void PrismScope::declare(const ast::Declarations& declarations, Diagnostics& errors) {
  for (const ast::Constant& constant : declarations.constants) {
    errors.attempt([&] { declare(constant.name, &constant); });
  }
  for (const ast::Definition& formula : declarations.formulas) {
    errors.attempt([&] { declare(formula.name, &formula); });
  }
  for (const ast::Definition& label : declarations.labels) {
    errors.attempt([&] {
      const std::string_view name = label.name.text();
      if (name == "init" || name == "deadlock")
        reject(label.name, fmt::format("the label \"{}\" is built in", name));
      if (!labels_.emplace(name, &label).second) {
        reject(label.name, fmt::format("the label \"{}\" is already defined", name));
      }
    });
  }
}

void PrismScope::declare(const Span& name, Symbol symbol) {
  const auto [entry, is_new] = symbols_.emplace(name.text(), symbol);
  if (is_new) return;
  reject(name, fmt::format("'{}' is already the name of a {}", name.text(),
                           match(
                               entry->second, [](const ast::Constant*) { return "constant"; },
                               [](const ast::Definition*) { return "formula"; },
                               [](Variable) { return "variable"; })));
}

void PrismScope::declare_variable(const Span& name) { declare(name, Variable{}); }

void PrismScope::define_variable(const Span& name, ir::VarId id) { symbols_.at(name.text()) = Variable{id}; }

void PrismScope::check(const ast::Declarations& declarations, Diagnostics& errors) {
  for (const ast::Constant& constant : declarations.constants) {
    errors.attempt([&] { lower_constant(constant); });
  }
  for (const ast::Definition& formula : declarations.formulas) {
    errors.attempt([&] { lower_formula(formula, property_context); });
  }
  for (const ast::Definition& label : declarations.labels) {
    errors.attempt([&] { lower_label(label.name, property_context); });
  }
}

const PrismScope::Symbol& PrismScope::find(const Span& name) const {
  const auto found = symbols_.find(name.text());
  if (found != symbols_.end()) return found->second;
  std::vector<std::string> known = keys_of(symbols_);
  std::ranges::copy(keys_of(foreign_names_), std::back_inserter(known));
  const bool is_label = labels_.contains(name.text()) || built_in_labels_.contains(name.text());
  reject(name, fmt::format("unknown name '{}'", name.text()),
         is_label ? fmt::format("a label needs its quotation marks: \"{}\"", name.text())
                  : did_you_mean(name.text(), known));
}

ir::VarId PrismScope::variable(const Span& name) const {
  const auto* found = std::get_if<Variable>(&find(name));
  if (found == nullptr) reject(name, fmt::format("'{}' is not a variable, so it cannot be set", name.text()));
  return found->id;
}

ir::ExprId PrismScope::lower(const ast::Expression& expression, ir::Type type, const PrismContext& context) {
  return convert(model_.expressions, {lower(expression, context), expression.span}, type);
}

ir::Value PrismScope::evaluate(const ast::Expression& expression, ir::Type type, const Renaming* renaming) {
  const ir::ExprId id = lower(expression, type, {.renaming = renaming, .allows_variables = false});
  try {
    return ir::evaluate(model_.expressions, id, {});
  } catch (const ir::EvaluationError& error) {
    reject(expression.span, error.what());
  }
}

ir::ExprId PrismScope::lower(const ast::Expression& expression, const PrismContext& context) {
  const syntax::NestingGuard nesting(depth_, expression.span, max_expanded_nesting);
  ir::ExprPool& pool = model_.expressions;
  const auto terms = [&] {
    std::vector<PrismTerm> result;
    result.reserve(expression.operands.size());
    for (const ast::Expression& operand : expression.operands)
      result.push_back({lower(operand, context), operand.span});
    return result;
  };
  const auto limited = [&](ir::ExprId id) {
    if (pool[id].depth <= max_depth && pool[id].size <= max_size) return id;
    reject(expression.span,
           fmt::format("written out, this expression is past the limit of {} operators in a row "
                       "or {:.0f} in all",
                       max_depth, max_size));
  };
  switch (expression.kind) {
    case ExpressionKind::Integer:
    case ExpressionKind::Real:
    case ExpressionKind::Boolean: return lower_literal(expression);
    case ExpressionKind::Name: return lower_name(expression.span, context);
    case ExpressionKind::Quoted: return lower_label(expression.tokens.front(), context);
    case ExpressionKind::Call: return limited(apply_function(pool, expression.tokens.front(), terms()));
    case ExpressionKind::Prefix:
      return limited(apply_prefix(pool, expression.tokens.front().text(), terms().front()));
    case ExpressionKind::Chain: return limited(apply_chain(pool, expression.tokens, terms()));
    case ExpressionKind::Conditional: return limited(apply_conditional(pool, terms()));
    case ExpressionKind::Temporal:
      reject(expression.tokens.front(), "a temporal operator is not supported here",
             "path formulas belong in P=? [ ... ], and combine only with !, &, |, => and <=>");
    case ExpressionKind::Query:
      if (!context.allows_variables)
        reject(expression.span, "a query cannot be used where a constant is needed");
      if (const auto query_value = query_values_.find(expression.span.text().data());
          query_value != query_values_.end())
        return query_value->second;
      reject(expression.span, "a query inside a path formula or a declaration is not supported here",
             "check takes one inside a property");
    case ExpressionKind::Index:
    case ExpressionKind::List:
    case ExpressionKind::Duration: break;
  }
  unreachable();
}

ir::ExprId PrismScope::lower_literal(const ast::Expression& literal) {
  const std::string_view text = literal.span.text();
  if (literal.kind == ExpressionKind::Boolean) return model_.expressions.boolean(text == "true");
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) {
    reject(literal.span, "this number is outside the range of a double");
  }
  if (literal.kind == ExpressionKind::Real) return model_.expressions.real(value);
  if (value > ir::max_int) reject(literal.span, "this int does not fit in 32 bits", "for a double, add .0");
  return model_.expressions.constant(ir::Type::Int, value);
}

ir::ExprId PrismScope::lower_name(const Span& written, const PrismContext& context) {
  if (const auto foreign = foreign_names_.find(written.text()); foreign != foreign_names_.end()) {
    const ir::ExprId value = foreign->second();
    if (!context.allows_variables && !model_.expressions.constant_value(value))
      reject_variable(written, written);
    return value;
  }
  // Formulas are expanded before renaming. So a renaming applies inside a formula, but not to its name.
  const auto unrenamed = symbols_.find(written.text());
  const bool is_formula =
      unrenamed != symbols_.end() && std::holds_alternative<const ast::Definition*>(unrenamed->second);
  const Span name = is_formula || context.renaming == nullptr ? written : (*context.renaming)(written);
  return match(
      find(name), [&](const ast::Constant* constant) { return lower_constant(*constant); },
      [&](const ast::Definition* formula) {
        return lower_formula(
            *formula, is_formula ? context : PrismContext{.allows_variables = context.allows_variables});
      },
      [&](Variable variable) {
        if (!context.allows_variables) reject_variable(written, name);
        return model_.read(variable.id);
      });
}

ir::ExprId PrismScope::lower_label(const Span& name, const PrismContext& context) {
  if (!context.allows_labels) reject(name, "a label can be used only in the formula of a property");
  if (const auto built_in = built_in_labels_.find(name.text()); built_in != built_in_labels_.end()) {
    return built_in->second;
  }
  if (foreign_names_.contains(name.text())) return lower_name(name, context);
  const auto found = labels_.find(name.text());
  if (found == labels_.end()) {
    std::vector<std::string> known = keys_of(labels_);
    std::ranges::copy(keys_of(built_in_labels_), std::back_inserter(known));
    std::ranges::copy(keys_of(foreign_names_), std::back_inserter(known));
    reject(name, fmt::format("unknown label \"{}\"", name.text()),
           symbols_.contains(name.text()) ? "it is a name of the model: leave out the quotation marks"
                                          : did_you_mean(name.text(), known));
  }
  const ast::Definition& label = *found->second;
  return expand(label.name, context, [&] { return lower(label.body, ir::Type::Bool, context); });
}

ir::ExprId PrismScope::lower_formula(const ast::Definition& formula, const PrismContext& context) {
  return expand(formula.name, context, [&] { return lower(formula.body, context); });
}

ir::ExprId PrismScope::lower_constant(const ast::Constant& constant) {
  return expand(constant.name, constant_context, [&] {
    if (constant.value)
      return model_.expressions.constant(constant.type, evaluate(*constant.value, constant.type));
    return model_.expressions.constant(constant.type, open_constants_.at(&constant));
  });
}

template <class Lower>
ir::ExprId PrismScope::expand(const Span& name, const PrismContext& context, Lower lower) {
  const auto [entry, is_new] = expansions_.try_emplace({&name, context});
  if (!is_new && !entry->second) reject(name, fmt::format("'{}' is defined in terms of itself", name.text()));
  if (!is_new) return *entry->second;
  try {
    return entry->second.emplace(lower());
  } catch (const InputError&) {
    expansions_.erase(entry);
    throw;
  }
}

}  // namespace assay::prism
