#include "kernel/front/prism/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/base/spelling.h"
#include "kernel/front/prism/typing.h"
#include "kernel/syntax/nesting.h"

namespace assay::prism {
namespace {

using Kind = ast::Expression::Kind;

// These limits apply to an expression after its formulas have been expanded.
constexpr int max_expanded_nesting = 2 * syntax::max_nesting;
constexpr std::uint32_t max_depth = 5000;
constexpr double max_size = 1e7;

constexpr Place in_constant{.sees_variables = false};

}  // namespace

Renaming::Renaming(const std::vector<ast::Rename>& renames) {
  for (const auto& [from, to] : renames) {
    if (!new_names_.emplace(from.text(), to).second)
      reject(from, fmt::format("'{}' is renamed twice", from.text()));
  }
}

void Scope::set_constant(const ast::Constant& constant, ir::Value value) {
  open_constants_[&constant] = value;
  expansions_.clear();
}

void Scope::declare(const ast::Declarations& declarations, Diagnostics& errors) {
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

void Scope::declare(const Span& name, Symbol symbol) {
  const auto [entry, is_new] = symbols_.emplace(name.text(), symbol);
  if (is_new) return;
  reject(name, fmt::format("'{}' is already the name of a {}", name.text(),
                           match(
                               entry->second, [](const ast::Constant*) { return "constant"; },
                               [](const ast::Definition*) { return "formula"; },
                               [](Variable) { return "variable"; })));
}

void Scope::declare_variable(const Span& name) { declare(name, Variable{}); }

void Scope::define_variable(const Span& name, ir::VarId id) { symbols_.at(name.text()) = Variable{id}; }

void Scope::check(const ast::Declarations& declarations, Diagnostics& errors) {
  for (const ast::Constant& constant : declarations.constants) {
    errors.attempt([&] { lower_constant(constant); });
  }
  for (const ast::Definition& formula : declarations.formulas) {
    errors.attempt([&] { lower_formula(formula, in_property); });
  }
  for (const ast::Definition& label : declarations.labels) {
    errors.attempt([&] { lower_label(label.name, in_property); });
  }
}

const Scope::Symbol& Scope::find(const Span& name) const {
  const auto found = symbols_.find(name.text());
  if (found != symbols_.end()) return found->second;
  const bool is_label = labels_.contains(name.text()) || built_in_labels_.contains(name.text());
  reject(name, fmt::format("unknown name '{}'", name.text()),
         is_label ? fmt::format("a label needs its quotation marks: \"{}\"", name.text())
                  : did_you_mean(name.text(), keys_of(symbols_)));
}

ir::VarId Scope::variable(const Span& name) const {
  const auto* found = std::get_if<Variable>(&find(name));
  if (found == nullptr) reject(name, fmt::format("'{}' is not a variable, so it cannot be set", name.text()));
  return found->id;
}

ir::ExprId Scope::lower(const ast::Expression& expression, ir::Type type, const Place& place) {
  return convert(model_.expressions, {lower(expression, place), expression.span}, type);
}

ir::Value Scope::evaluate(const ast::Expression& expression, ir::Type type, const Renaming* renaming) {
  const ir::ExprId id = lower(expression, type, {.renaming = renaming, .sees_variables = false});
  try {
    return ir::evaluate(model_.expressions, id, {});
  } catch (const ir::EvaluationError& error) {
    reject(expression.span, error.what());
  }
}

ir::ExprId Scope::lower(const ast::Expression& expression, const Place& place) {
  const syntax::Nesting nesting(depth_, expression.span, max_expanded_nesting);
  ir::ExprPool& pool = model_.expressions;
  const auto terms = [&] {
    std::vector<Term> result;
    result.reserve(expression.operands.size());
    for (const ast::Expression& operand : expression.operands)
      result.push_back({lower(operand, place), operand.span});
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
    case Kind::Integer:
    case Kind::Real:
    case Kind::Boolean: return lower_literal(expression);
    case Kind::Name: return lower_name(expression.span, place);
    case Kind::Quoted: return lower_label(expression.marks.front(), place);
    case Kind::Call: return limited(apply_function(pool, expression.marks.front(), terms()));
    case Kind::Prefix: return limited(apply_prefix(pool, expression.marks.front().text(), terms().front()));
    case Kind::Chain: return limited(apply_chain(pool, expression.marks, terms()));
    case Kind::Conditional: return limited(apply_conditional(pool, terms()));
    case Kind::Temporal:
      reject(expression.marks.front(), "a temporal operator is not supported here",
             "path formulas belong in P=? [ ... ], and combine only with !, &, |, => and <=>");
    case Kind::Query:
      if (const auto answer = answers_.find(expression.span.text().data()); answer != answers_.end())
        return answer->second;
      reject(expression.span, "a query inside a path formula is not supported",
             "sampling cannot decide it in every state of a run; put a condition on the state there");
    case Kind::Index:
    case Kind::List:
    case Kind::Duration: break;
  }
  unreachable();
}

ir::ExprId Scope::lower_literal(const ast::Expression& literal) {
  const std::string_view text = literal.span.text();
  if (literal.kind == Kind::Boolean) return model_.expressions.boolean(text == "true");
  double value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc()) {
    reject(literal.span, "this number is outside the range of a double");
  }
  if (literal.kind == Kind::Real) return model_.expressions.real(value);
  if (value > ir::max_int) reject(literal.span, "this int does not fit in 32 bits", "for a double, add .0");
  return model_.expressions.constant(ir::Type::Int, value);
}

ir::ExprId Scope::lower_name(const Span& written, const Place& place) {
  // Formulas are expanded before renaming. So a renaming applies inside a formula, but not to its name.
  const auto unrenamed = symbols_.find(written.text());
  const bool is_formula =
      unrenamed != symbols_.end() && std::holds_alternative<const ast::Definition*>(unrenamed->second);
  const Span name = is_formula || place.renaming == nullptr ? written : (*place.renaming)(written);
  return match(
      find(name), [&](const ast::Constant* constant) { return lower_constant(*constant); },
      [&](const ast::Definition* formula) {
        return lower_formula(*formula, is_formula ? place : Place{.sees_variables = place.sees_variables});
      },
      [&](Variable variable) {
        if (!place.sees_variables) {
          reject(written,
                 fmt::format("the variable '{}' cannot be used where a constant is needed", name.text()));
        }
        return model_.read(variable.id);
      });
}

ir::ExprId Scope::lower_label(const Span& name, const Place& place) {
  if (!place.sees_labels) reject(name, "a label can be used only in the formula of a property");
  if (const auto built_in = built_in_labels_.find(name.text()); built_in != built_in_labels_.end()) {
    return built_in->second;
  }
  const auto found = labels_.find(name.text());
  if (found == labels_.end()) {
    std::vector<std::string> known = keys_of(labels_);
    std::ranges::copy(keys_of(built_in_labels_), std::back_inserter(known));
    reject(name, fmt::format("unknown label \"{}\"", name.text()),
           symbols_.contains(name.text()) ? "it is a name of the model: leave out the quotation marks"
                                          : did_you_mean(name.text(), known));
  }
  const ast::Definition& label = *found->second;
  return expand(label.name, place, [&] { return lower(label.body, ir::Type::Bool, place); });
}

ir::ExprId Scope::lower_formula(const ast::Definition& formula, const Place& place) {
  return expand(formula.name, place, [&] { return lower(formula.body, place); });
}

ir::ExprId Scope::lower_constant(const ast::Constant& constant) {
  return expand(constant.name, in_constant, [&] {
    if (constant.value)
      return model_.expressions.constant(constant.type, evaluate(*constant.value, constant.type));
    return model_.expressions.constant(constant.type, open_constants_.at(&constant));
  });
}

template <class Lower>
ir::ExprId Scope::expand(const Span& name, const Place& place, Lower lower) {
  const auto [entry, is_new] = expansions_.try_emplace({&name, place});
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
