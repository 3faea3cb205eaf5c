// The frontends::ParsedModel of the PRISM language. It parses the files once, chooses the properties and
// matches the open constants (those declared without a value) with the user's values. Each call of `lower`
// then translates the model to the IR for one point of the sweep.
//
// - A *sweep* checks the model for several values of its constants. Each constant that the user sets is an
//   *axis*, and a *point* has one value on each axis. Several initial states may form one more axis.
// - A *compound* property is computed from the results of other queries, its *terms*, as in
//   `P=? [ F a ] / P=? [ F b ]`. The terms get entries of their own in the list of properties.
// - The `Approach` says whether queries are sampled, solved numerically, or left to assay's choice. It
//   matters here because only solving can handle many initial states at once.
// - The *importance* is the user's expression that is higher in states nearer to a rare event.
// - The input's `Purpose` says what the model is loaded for: `Simulation` for `check` and `simulate`,
//   `Verification` for `verify`, `Argument` for `argue`, and `Review` for lint.

#include "kernel/frontends/prism/parsed_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/frontends/prism/chosen_property.h"
#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/prism/open_constants.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"

namespace assay::prism {
namespace {

using WrittenProperties = std::vector<const ast::Property*>;
using NamedProperties = std::map<std::string_view, const ast::Property*>;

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

/// Returns the *chosen* properties, which are those to be answered. `files` has the property file, if there
/// is one, and then one entry for each text of `input.properties`.
///
/// - The user picks properties by name in `input.property_names`, or writes new ones in `input.properties`.
///   With neither, the whole property file is chosen, except for `Purpose::Argument`.
/// - An *extra property* is one formula, or the name of one property, that a command supplies for its own
///   use, such as an assumption of `verify` or a formula in the claims of `argue` (`Purpose::Argument`). It
///   is added after the user's choice. If it is a formula, it is parsed here, and `extra_properties` owns the
///   result.
WrittenProperties choose_properties(const frontends::Input& input, const std::vector<ast::Properties>& files,
                                    std::deque<ast::Property>& extra_properties) {
  WrittenProperties chosen;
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

std::set<std::string_view> label_names(const ast::Model& model, const std::vector<ast::Properties>& files) {
  std::set<std::string_view> names{"init", "deadlock"};
  const auto add = [&](const ast::Declarations& declarations) {
    for (const ast::Definition& label : declarations.labels) names.insert(label.name.text());
  };
  add(model.declarations);
  for (const ast::Properties& file : files) add(file.declarations);
  return names;
}

void reject_syntax_errors(const std::vector<ast::Properties>& files) {
  Diagnostics errors;
  for (const ast::Properties& file : files) {
    for (const ast::Property& property : file.properties) {
      if (property.error) errors.add(*property.error);
    }
  }
  errors.throw_if_any();
}

class ParsedPrismModel final : public frontends::ParsedModel {
 public:
  explicit ParsedPrismModel(const frontends::Input& input);

  const std::vector<frontends::Property>& properties() const override { return properties_.properties(); }
  const std::vector<frontends::SweepAxis>& axes() const override { return axes_; }
  frontends::LoweredModel lower(const std::vector<ir::Value>& constants,
                                const std::vector<frontends::QueryRequest>& requests) const override;
  frontends::CompoundExpression lower_compound(const frontends::QueryRequest& request) const override;
  frontends::InstrumentedModel instrument(const std::vector<ir::Value>& constants,
                                          const std::string& component) const override;

 private:
  void parse_chosen_properties(const frontends::Input& input);
  void add_axes(const std::vector<frontends::ConstantSetting>& settings);
  void add_properties_and_initial_states(frontends::Approach approach);
  void set_constants(PrismScope& scope, const std::vector<ir::Value>& values) const;
  /// Lowers the model, and adds the declarations of the property files to the scope.
  ModelLoweringResult lower_all(PrismScope& scope, ir::Model& model,
                                const std::vector<ir::Value>& constants) const;
  std::vector<std::variant<logic::Query, InputError>> lower_queries(
      const std::vector<frontends::QueryRequest>& requests, const QueryTarget& target) const;

  bool is_exhaustive_;          // The model's runs will be searched, as by `verify` or lint, and not sampled.
  bool has_uniform_scheduler_;  // Each nondeterministic choice is made uniformly at random.
  // Every run of the model must stay possible, so no scheduler will resolve its choices. That is so in a
  // search, and in a simulation that replays a recorded list of states (`Input::follows_recording`), where
  // the recording makes the choices.
  bool keeps_all_runs_;
  std::vector<Span> texts_;  // The model file, and then the property file if there is one.
  ast::Model model_;
  std::vector<ast::Properties> files_;
  std::optional<ast::Expression> importance_;
  std::deque<ChosenProperty> chosen_;
  std::vector<const ast::Constant*> constants_;  // Indexed by axis.
  frontends::InitialStates initial_states_;
  frontends::PropertyTable properties_;
  std::vector<const ChosenProperty*> origins_;  // The source of each entry of `properties_`.
  std::vector<frontends::SweepAxis> axes_;
};

ParsedPrismModel::ParsedPrismModel(const frontends::Input& input)
    : is_exhaustive_(input.purpose != frontends::Purpose::Simulation),
      has_uniform_scheduler_(input.has_uniform_scheduler),
      keeps_all_runs_(is_exhaustive_ || input.follows_recording),
      texts_{whole_span(input.model)},
      model_(parse_model(texts_.front())) {
  if (input.property_file)
    files_.push_back(parse_properties(texts_.emplace_back(whole_span(*input.property_file))));
  for (const std::string& text : input.properties)
    files_.push_back(parse_properties(whole_span({name_of(Option::Property), text})));
  if (input.importance) importance_ = parse_importance(*input.importance);
  if (input.purpose == frontends::Purpose::Review) {
    reject_syntax_errors(files_);
  } else {
    parse_chosen_properties(input);
  }

  std::vector<frontends::ConstantSetting> settings = parse_settings(input.constants);
  initial_states_.extract_selection(settings);
  add_axes(settings);
  add_properties_and_initial_states(input.approach);
  initial_states_.check_selection();
}

void ParsedPrismModel::parse_chosen_properties(const frontends::Input& input) {
  std::deque<ast::Property> extra_properties;
  const WrittenProperties written = choose_properties(input, files_, extra_properties);
  const PropertyContext context{by_name(files_), label_names(model_, files_),
                                model_.has_nondeterminism && !has_uniform_scheduler_, is_exhaustive_};
  Diagnostics errors;
  for (const ast::Property* property : written)
    errors.attempt([&] { chosen_.emplace_back(*property, context); });
  if (chosen_.size() < written.size() && !chosen_.empty() && input.purpose != frontends::Purpose::Argument) {
    errors.attempt([&] {
      reject(fmt::format("only {} of the {} properties can be checked", chosen_.size(), written.size()),
             fmt::format("choose among them with {} or {}", Option::Name, Option::Property));
    });
  }
  errors.throw_if_any();
}

void ParsedPrismModel::add_axes(const std::vector<frontends::ConstantSetting>& settings) {
  UsedNames used_by_queries;
  for (const ast::Properties& file : files_) used_by_queries.add_definitions(file.declarations);
  for (const ChosenProperty& property : chosen_) property.add_used_names(used_by_queries);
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

void ParsedPrismModel::add_properties_and_initial_states(frontends::Approach approach) {
  ir::Model first_model;
  std::optional<frontends::InitialCondition> initial_condition;
  auto count = frontends::InitialStateCount::One;
  if (model_.initial_states && !is_exhaustive_) {
    PrismScope scope(first_model);
    set_constants(scope, frontends::first_point_of(axes_));
    initial_condition = lower_model(model_, scope, first_model).initial_condition;
    count = frontends::count_initial_states(first_model, *initial_condition, approach);
  }
  for (ChosenProperty& property : chosen_) {
    property.add_to(properties_, count);
    origins_.resize(properties_.size(), &property);
  }
  properties_.infer_types(axes_, count, [&](const std::vector<frontends::QueryRequest>& requests) {
    frontends::LoweredModel trial;
    PrismScope scope(trial.model);
    const ModelLoweringResult lowered = lower_all(scope, trial.model, requests.front().constants);
    trial.queries = lower_queries(requests, {trial.model, scope, lowered.rewards});
    return trial;
  });
  if (initial_condition)
    initial_states_.enumerate(first_model, *initial_condition, properties_.needs_initial_state_axis(), axes_);
}

void ParsedPrismModel::set_constants(PrismScope& scope, const std::vector<ir::Value>& values) const {
  for (std::size_t i = 0; i < constants_.size(); ++i) scope.set_constant(*constants_[i], values[i]);
}

ModelLoweringResult ParsedPrismModel::lower_all(PrismScope& scope, ir::Model& model,
                                                const std::vector<ir::Value>& constants) const {
  set_constants(scope, constants);
  ModelLoweringResult lowered = lower_model(model_, scope, model);
  // In a Markov automaton, immediate moves pre-empt every delay (maximal progress). The pass that applies a
  // scheduler writes this rule into the moves, so it is done here only if that pass will not run.
  if (keeps_all_runs_ || has_uniform_scheduler_) apply_maximal_progress(model.expressions, model.commands());
  if (has_uniform_scheduler_) model.commands().nondeterministic_choices = 0;
  Diagnostics errors;
  for (const ast::Properties& file : files_) scope.declare(file.declarations, errors);
  errors.throw_if_any();
  return lowered;
}

std::vector<std::variant<logic::Query, InputError>> ParsedPrismModel::lower_queries(
    const std::vector<frontends::QueryRequest>& requests, const QueryTarget& target) const {
  return properties_.lower_each(requests, [&](const frontends::QueryRequest& request) {
    set_constants(target.scope, request.constants);
    return origins_[request.property]->lower(request.property, target);
  });
}

frontends::LoweredModel ParsedPrismModel::lower(const std::vector<ir::Value>& constants,
                                                const std::vector<frontends::QueryRequest>& requests) const {
  frontends::LoweredModel result;
  PrismScope scope(result.model);
  const ModelLoweringResult lowered = lower_all(scope, result.model, constants);
  frontends::InitialStates::StateList states;
  if (lowered.initial_condition)
    states = initial_states_.set_initial_values(result.model, *lowered.initial_condition, constants);
  result.queries = lower_queries(requests, {result.model, scope, lowered.rewards});
  if (importance_) result.importance = scope.lower(*importance_, ir::Type::Real, property_context);
  if (states && properties_.needs_solver(requests)) frontends::attach_initial_states(*states, result);
  return result;
}

frontends::CompoundExpression ParsedPrismModel::lower_compound(const frontends::QueryRequest& request) const {
  frontends::CompoundExpression compound;
  PrismScope scope(compound.model);
  if (const auto initial_condition = lower_all(scope, compound.model, request.constants).initial_condition)
    initial_states_.set_initial_values(compound.model, *initial_condition, request.constants);
  origins_[request.property]->lower_compound(compound, scope);
  return compound;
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
  apply_maximal_progress(instrumented.model.expressions, instrumented.model.commands());

  std::map<std::string_view, int> token_counts;
  for (const Span& text : texts_) {
    for (const syntax::Token& token : tokenize(text, property_grammar())) ++token_counts[token.text];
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
