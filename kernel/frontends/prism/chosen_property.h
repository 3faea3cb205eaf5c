#pragma once

#include "kernel/frontends/prism/query_lowering.h"
#include "kernel/frontends/prism/used_names.h"
#include "kernel/frontends/property_table.h"

namespace assay::prism {

/// A property in PRISM's syntax that the user has asked for, from its text to its queries. It takes one of
/// four forms in the list of properties:
///   - a single query that can be sampled;
///   - a compound, which is an expression over such queries, followed by those queries as its terms;
///   - one property that only the numerical engine can answer;
///   - a refusal, which keeps the error that says why the property cannot be answered.
class ChosenProperty {
 public:
  /// For a check, an error is kept for the property's result. Otherwise it throws InputError.
  ChosenProperty(const ast::Property& written, const PropertyContext& context);
  ChosenProperty(const ChosenProperty&) = delete;
  ChosenProperty& operator=(const ChosenProperty&) = delete;
  ~ChosenProperty() = default;

  void add_used_names(UsedNames& used_names) const;
  /// Returns the queries at any depth, in no particular order.
  std::vector<const ast::Query*> queries() const;

  /// Decides the form, and adds its properties to the table. Call it once, before lowering.
  void add_to(frontends::PropertyTable& table, frontends::InitialStateCount count);

  /// `property` is the index in the table of one that `add_to` has added. Both throw InputError.
  logic::Query lower(std::size_t property, const QueryTarget& target) const;
  void lower_compound(frontends::CompoundExpression& compound, PrismScope& scope) const;

 private:
  /// Removes the filters over the initial states from `part`, and collects its queries in `terms_`. Returns
  /// false if sampling from each initial state cannot give its value.
  bool collect_terms(ast::Expression& part, bool is_whole, frontends::InitialStateCount count);
  void add_sampled(frontends::PropertyTable& table);

  frontends::Property whole_;
  bool has_nondeterminism_, is_exhaustive_;
  ParsedPrismProperty parsed_{};
  std::optional<InputError> error_;

  // These describe the form that can be sampled.
  ast::Expression sampled_body_{};
  std::vector<const ast::Query*> terms_;
  logic::FilterOperator filter_ = logic::FilterOperator::None;
  std::size_t first_term_ = 0;  // Its index in the table.
};

}  // namespace assay::prism
