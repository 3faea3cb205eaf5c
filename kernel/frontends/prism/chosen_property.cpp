#include "kernel/frontends/prism/chosen_property.h"

#include <algorithm>

#include "kernel/frontends/prism/grammar.h"
#include "kernel/support/match.h"
#include "kernel/support/syntax/lexer.h"

namespace assay::prism {
namespace {

using ast::Expression;
using frontends::InitialStateCount;
using logic::FilterOperator;

bool has_query(const Expression& expression) {
  return expression.kind == Expression::Kind::Query || std::ranges::any_of(expression.operands, has_query);
}

bool can_be_sampled(const ast::Query& query) {
  return query.kind != ast::Query::Kind::Total && query.kind != ast::Query::Kind::CoSafe &&
         !has_query(query.operand);
}

/// With one initial state, a filter over it changes nothing, unless it counts.
bool can_be_sampled(const ast::Filter& filter, bool is_whole, InitialStateCount count) {
  const FilterOperator op = operator_of(filter);
  if (!is_over_initial_states(filter) || op == FilterOperator::Print || op == FilterOperator::PrintAll)
    return false;
  if (count == InitialStateCount::One) return is_whole || op != FilterOperator::Count;
  if (op == FilterOperator::State)
    reject(filter.name, "this filter needs one state, but there are several initial ones",
           "use min, max or avg, or no filter for each of them");
  return is_whole && count == InitialStateCount::Several;
}

std::string text_of(const Span& span) { return syntax::to_single_line(span, property_grammar()); }

}  // namespace

ChosenProperty::ChosenProperty(const ast::Property& written, const PropertyContext& context)
    : whole_{.name = written.name ? std::string(written.name->text()) : "",
             .text = text_of(written.body.span),
             .span = written.body.span},
      has_nondeterminism_(context.has_nondeterminism),
      is_exhaustive_(context.is_exhaustive) {
  try {
    parsed_ = resolve_property(written, context);
  } catch (const InputError& error) {
    if (is_exhaustive_) throw;
    error_ = error;
  }
}

void ChosenProperty::add_used_names(UsedNames& used_names) const {
  const auto add_if_given = [&](const std::optional<Expression>& part) {
    if (part) used_names.add(*part);
  };
  used_names.add(parsed_.body);
  for (const auto& [start, parsed_operator] : parsed_.operators) {
    match(
        parsed_operator,
        [&](const ast::Query& query) {
          used_names.add(query.operand);
          add_if_given(query.reward_structure);
          add_if_given(query.bound);
        },
        [&](const ast::Filter& filter) {
          used_names.add(filter.operand);
          add_if_given(filter.states);
        });
  }
}

std::vector<const ast::Query*> ChosenProperty::queries() const {
  std::vector<const ast::Query*> all;
  for (const auto& [start, parsed_operator] : parsed_.operators) {
    if (const auto* query = std::get_if<ast::Query>(&parsed_operator)) all.push_back(query);
  }
  return all;
}

void ChosenProperty::add_to(frontends::PropertyTable& table, InitialStateCount count) {
  if (error_) {
    table.add_refused(whole_, *error_);
    return;
  }
  sampled_body_ = parsed_.body;
  try {
    whole_.needs_solver = !collect_terms(sampled_body_, true, count) || terms_.empty();
  } catch (const InputError& error) {
    table.add_refused(whole_, error);
    return;
  }
  if (!whole_.needs_solver) {
    add_sampled(table);
    return;
  }
  frontends::Property& property = table.add(whole_);
  if (const auto* query = std::get_if<ast::Query>(parsed_.find(parsed_.body)))
    describe_query(*query, has_nondeterminism_, property);
  property.trigger.clear();
}

bool ChosenProperty::collect_terms(Expression& part, bool is_whole, InitialStateCount count) {
  const ParsedPrismProperty::Operator* found = parsed_.find(part);
  if (const auto* query = std::get_if<ast::Query>(found)) {
    if (std::ranges::count(terms_, query) == 0) terms_.push_back(query);
    return is_exhaustive_ || can_be_sampled(*query);
  }
  if (const auto* filter = std::get_if<ast::Filter>(found)) {
    if (!can_be_sampled(*filter, is_whole, count)) return false;
    if (count != InitialStateCount::One || operator_of(*filter) == FilterOperator::Count)
      filter_ = operator_of(*filter);
    part = filter->operand;
    return collect_terms(part, false, count);
  }
  return std::ranges::all_of(part.operands,
                             [&](Expression& operand) { return collect_terms(operand, false, count); });
}

void ChosenProperty::add_sampled(frontends::PropertyTable& table) {
  const bool is_compound = sampled_body_.kind != Expression::Kind::Query || filter_ != FilterOperator::None;
  if (is_compound) {
    frontends::Property& compound = table.add(whole_);
    compound.is_compound = true;
    compound.term_count = terms_.size();
    compound.filter = filter_;
  }
  first_term_ = table.size();
  for (const ast::Query* query : terms_) {
    frontends::Property& property = table.add(
        is_compound ? frontends::Property{.text = text_of(query->span), .span = query->span} : whole_);
    describe_query(*query, has_nondeterminism_, property);
    property.is_term = is_compound;
  }
}

logic::Query ChosenProperty::lower(std::size_t property, const QueryTarget& target) const {
  const QueryOptions options{has_nondeterminism_, is_exhaustive_};
  return whole_.needs_solver ? lower_for_solver(parsed_, target, options)
                             : lower_query(*terms_.at(property - first_term_), target, options);
}

void ChosenProperty::lower_compound(frontends::CompoundExpression& compound, PrismScope& scope) const {
  for (const ast::Query* query : terms_)
    scope.define_query_value(query->span, compound.add_term(query->bound.has_value()));
  compound.set_value(scope.lower(sampled_body_, property_context), filter_, sampled_body_.span);
}

}  // namespace assay::prism
