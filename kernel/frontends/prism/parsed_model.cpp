#include "kernel/frontends/prism/parsed_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/support/spelling.h"

#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/prism/open_constants.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/frontends/prism/parsed_property.h"
#include "kernel/frontends/prism/query_lowering.h"
#include "kernel/support/option.h"

namespace assay::prism {
namespace {

using ChosenProperties = std::vector<const ast::Property*>;

NamedProperties by_name(const std::vector<ast::Properties>& files) {
  NamedProperties named;
  for (const ast::Properties& file : files) {
    for (const ast::Property& property : file.properties) {
      if (property.name && !named.emplace(property.name->text(), &property).second) {
        reject(*property.name, fmt::format("there is already a property \"{}\"", property.name->text()));
      }
    }
  }
  return named;
}

/// An extra property that is not the name of a property is parsed, and `extra_properties` owns the result.
ChosenProperties choose_properties(const frontends::Input& input, const std::vector<ast::Properties>& files,
                                   std::deque<ast::Property>& extra_properties) {
  ChosenProperties chosen;
  const auto add = [&](const ast::Property* property) {
    if (std::ranges::count(chosen, property) == 0) chosen.push_back(property);
  };
  const auto named = by_name(files);
  const std::vector<std::string> names = keys_of(named);
  for (const std::string& name : input.property_names)
    add(named.at(names[frontends::find_property(name, names)]));
  const bool wants_all = input.property_names.empty() && input.properties.empty() &&
                         input.purpose != frontends::Purpose::Argument;
  const bool skips_file = input.property_file && !wants_all;
  for (std::size_t i = skips_file ? 1 : 0; i < files.size(); ++i) {
    for (const ast::Property& property : files[i].properties) add(&property);
  }
  for (const Span& extra_property : input.extra_properties) {
    if (const auto known = named.find(frontends::as_property_name(extra_property)); known != named.end()) {
      chosen.push_back(known->second);
      continue;
    }
    const ast::Properties read = parse_properties(extra_property);
    if (read.properties.size() != 1) frontends::reject_extra_property(extra_property);
    chosen.push_back(&extra_properties.emplace_back(read.properties.front()));
  }
  return chosen;
}

std::vector<ParsedPrismProperty> resolve_properties(const ChosenProperties& chosen,
                                                    const NamedProperties& named,
                                                    frontends::Purpose purpose) {
  Diagnostics errors;
  std::vector<ParsedPrismProperty> parsed_properties;
  for (const ast::Property* property : chosen)
    errors.attempt([&] {
      parsed_properties.push_back(
          resolve_property(*property, named, purpose != frontends::Purpose::Simulation));
    });
  if (parsed_properties.size() < chosen.size() && !parsed_properties.empty() &&
      purpose != frontends::Purpose::Argument) {
    errors.attempt([&] {
      reject(
          fmt::format("only {} of the {} properties can be checked", parsed_properties.size(), chosen.size()),
          fmt::format("choose among them with {} or {}", Option::Name, Option::Property));
    });
  }
  errors.throw_if_any();
  return parsed_properties;
}

class ParsedPrismModel final : public frontends::ParsedModel {
 public:
  explicit ParsedPrismModel(const frontends::Input& input);

  const std::vector<frontends::Property>& properties() const override { return properties_; }
  const std::vector<frontends::SweepAxis>& axes() const override { return axes_; }
  frontends::LoweredModel lower(const std::vector<ir::Value>& constants,
                                const std::vector<frontends::QueryRequest>& requests) const override;
  frontends::CompoundExpression lower_compound(const frontends::QueryRequest& request) const override;
  frontends::InstrumentedModel instrument(const std::vector<ir::Value>& constants,
                                          const std::string& component) const override;

 private:
  struct PropertyOrigin {
    const ParsedPrismProperty* parsed_property;
    const ast::Query* query;  // Null for a compound property.
  };

  void add_axes(const std::vector<frontends::ConstantSetting>& settings);
  void enumerate_initial_states();
  void add_properties(const ast::Property& written, const ParsedPrismProperty& parsed_property);
  void set_constants(PrismScope& scope, const std::vector<ir::Value>& values) const;
  /// Lowers the model, and adds the declarations of the property files to the scope.
  std::vector<RewardStructure> lower_all(PrismScope& scope, ir::Model& model,
                                         const std::vector<ir::Value>& constants) const;

  bool is_exhaustive_;
  std::vector<Span> texts_;  // The model file, and then the property file if there is one.
  ast::Model model_;
  std::vector<ast::Properties> files_;
  std::optional<ast::Expression> importance_;
  std::vector<ParsedPrismProperty> parsed_properties_;
  std::vector<const ast::Constant*> constants_;  // Indexed by axis.
  frontends::InitialStates initial_states_;
  std::vector<frontends::Property> properties_;
  std::vector<PropertyOrigin> origins_;  // Indexed like `properties_`.
  std::vector<frontends::SweepAxis> axes_;
};

ParsedPrismModel::ParsedPrismModel(const frontends::Input& input)
    : is_exhaustive_(input.purpose != frontends::Purpose::Simulation),
      texts_{whole_span(input.model)},
      model_(parse_model(texts_.front())) {
  if (input.property_file)
    files_.push_back(parse_properties(texts_.emplace_back(whole_span(*input.property_file))));
  for (const std::string& text : input.properties)
    files_.push_back(parse_properties(whole_span({name_of(Option::Property), text})));
  if (input.importance) importance_ = parse_importance(*input.importance);
  std::deque<ast::Property> extra_properties;
  const ChosenProperties chosen = input.purpose == frontends::Purpose::Review
                                      ? ChosenProperties{}
                                      : choose_properties(input, files_, extra_properties);
  if (!chosen.empty()) parsed_properties_ = resolve_properties(chosen, by_name(files_), input.purpose);

  std::vector<frontends::ConstantSetting> settings = parse_settings(input.constants);
  initial_states_.extract_selection(settings);
  add_axes(settings);
  if (model_.initial_states && !is_exhaustive_) enumerate_initial_states();
  initial_states_.check_selection();
  for (std::size_t i = 0; i < chosen.size(); ++i) add_properties(*chosen[i], parsed_properties_[i]);
}

void ParsedPrismModel::add_axes(const std::vector<frontends::ConstantSetting>& settings) {
  UsedNames used_by_queries = names_used_by(parsed_properties_, files_);
  if (importance_) used_by_queries.add(*importance_);
  constants_ = match_settings(settings, model_.declarations, files_, used_by_queries);
  ir::Model no_model;
  PrismScope no_names(no_model);
  const UsedNames used_by_model = names_used_by(model_);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const std::string_view name = settings[i].name.text();
    const ir::Type type = constants_[i]->type;
    const auto evaluate = [&](const ast::Expression& value) { return no_names.evaluate(value, type); };
    axes_.push_back(
        {std::string(name), type, values_of(settings[i], type, evaluate), used_by_model.contains(name)});
  }
}

void ParsedPrismModel::enumerate_initial_states() {
  ir::Model model;
  PrismScope scope(model);
  set_constants(scope, frontends::first_point_of(axes_));
  const ModelLoweringResult lowered = lower_model(model_, scope, model);
  initial_states_.enumerate(model, *lowered.initial_condition, axes_);
}

void ParsedPrismModel::add_properties(const ast::Property& written,
                                      const ParsedPrismProperty& parsed_property) {
  const logic::FilterOperator filter = parsed_property.filter_for(initial_states_.has_several());
  const bool is_compound = !is_exhaustive_ && (parsed_property.body.kind != ast::Expression::Kind::Query ||
                                               filter != logic::FilterOperator::None);
  const frontends::Property whole{.name = written.name ? std::string(written.name->text()) : "",
                                  .text = syntax::to_single_line(written.body.span, grammar()),
                                  .span = written.body.span};
  if (is_compound) {
    frontends::Property& compound = properties_.emplace_back(whole);
    compound.is_compound = true;
    compound.term_count = parsed_property.queries.size();
    compound.filter = filter;
    origins_.push_back({&parsed_property, nullptr});
  }
  for (const ast::Query& query : parsed_property.queries) {
    frontends::Property& property = properties_.emplace_back(
        is_compound
            ? frontends::Property{.text = syntax::to_single_line(query.span, grammar()), .span = query.span}
            : whole);
    describe_query(query, model_.is_mdp, property);
    property.is_term = is_compound;
    origins_.push_back({&parsed_property, &query});
  }
}

void ParsedPrismModel::set_constants(PrismScope& scope, const std::vector<ir::Value>& values) const {
  for (std::size_t i = 0; i < constants_.size(); ++i) scope.set_constant(*constants_[i], values[i]);
}

std::vector<RewardStructure> ParsedPrismModel::lower_all(PrismScope& scope, ir::Model& model,
                                                         const std::vector<ir::Value>& constants) const {
  set_constants(scope, constants);
  ModelLoweringResult lowered = lower_model(model_, scope, model);
  if (lowered.initial_condition)
    initial_states_.set_initial_values(model, *lowered.initial_condition, constants);
  Diagnostics errors;
  for (const ast::Properties& file : files_) scope.declare(file.declarations, errors);
  errors.throw_if_any();
  return std::move(lowered.rewards);
}

frontends::LoweredModel ParsedPrismModel::lower(const std::vector<ir::Value>& constants,
                                                const std::vector<frontends::QueryRequest>& requests) const {
  frontends::LoweredModel result;
  PrismScope scope(result.model);
  const std::vector<RewardStructure> rewards = lower_all(scope, result.model, constants);
  for (const frontends::QueryRequest& request : requests) {
    set_constants(scope, request.constants);
    try {
      const ast::Query& query = *origins_[request.property].query;
      if (model_.is_mdp) check_nondeterminism_is_resolved(query, is_exhaustive_);
      result.queries.emplace_back(lower_query(query, rewards, scope, result.model));
    } catch (const InputError& error) {
      result.queries.emplace_back(error);
    }
  }
  if (importance_) result.importance = scope.lower(*importance_, ir::Type::Real, property_context);
  return result;
}

frontends::CompoundExpression ParsedPrismModel::lower_compound(const frontends::QueryRequest& request) const {
  frontends::CompoundExpression compound_expression;
  PrismScope scope(compound_expression.model);
  lower_all(scope, compound_expression.model, request.constants);
  const ParsedPrismProperty& parsed_property = *origins_[request.property].parsed_property;
  for (const ast::Query& query : parsed_property.queries)
    scope.define_query_value(query.span, compound_expression.add_term(query.bound.has_value()));
  compound_expression.set_value(scope.lower(parsed_property.body, property_context),
                                properties_[request.property].filter, parsed_property.body.span);
  return compound_expression;
}

frontends::InstrumentedModel ParsedPrismModel::instrument(const std::vector<ir::Value>& constants,
                                                          const std::string& component) const {
  if (!component.empty()) reject("a PRISM model has no components");
  frontends::InstrumentedModel instrumented{.instances = {{}}, .files = texts_};
  PrismScope scope(instrumented.model);
  set_constants(scope, constants);
  if (const auto initial_condition =
          lower_model(model_, scope, instrumented.model, &instrumented).initial_condition)
    initial_states_.set_initial_values(instrumented.model, *initial_condition, constants);

  std::map<std::string_view, int> token_counts;
  for (const Span& text : texts_) {
    for (const syntax::Token& token : tokenize(text, grammar())) ++token_counts[token.text];
  }
  const auto add = [&](const auto& declared) {
    instrumented.data.push_back({frontends::InstrumentedModel::Datum::Kind::Constant,
                                 std::string(declared.name.text()), declared.name});
  };
  std::ranges::for_each(model_.declarations.constants, add);
  std::ranges::for_each(model_.declarations.formulas, add);
  std::set<std::size_t> new_names;  // Their offsets in the file.
  for (const ast::Module& copy : model_.modules) {
    for (const ast::Rename& rename : copy.renames) new_names.insert(rename.to.begin);
  }
  for (frontends::InstrumentedModel::Datum& datum : instrumented.data)
    datum.is_referenced = new_names.contains(datum.span.begin) || token_counts[datum.span.text()] > 1;
  return instrumented;
}

}  // namespace

std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input) {
  return std::make_unique<ParsedPrismModel>(input);
}

}  // namespace assay::prism
