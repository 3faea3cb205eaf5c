// The frontends::ParsedModel of JANI. It keeps the JSON tree and the chosen properties. Each call of `lower`
// translates the model for one point of the sweep: first its variables (network.h), then its edges (moves.h),
// and then the queries.

#include "kernel/frontends/jani/parsed_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/jani/dead_code.h"
#include "kernel/frontends/jani/declared_names.h"
#include "kernel/frontends/jani/moves.h"
#include "kernel/frontends/jani/prism_syntax.h"
#include "kernel/frontends/jani/query_lowering.h"
#include "kernel/frontends/jani/schema.h"
#include "kernel/frontends/jani/transient_values.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/frontends/prism/scope.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/support/match.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"

namespace assay::jani {
namespace {

struct ModelType {
  ir::Time time;
  bool has_nondeterminism;
};

ModelType type_of(const JsonNode& root) {
  using enum ir::Time;
  static const std::map<std::string_view, ModelType> types{{"dtmc", {Discrete, false}},
                                                           {"ctmc", {Continuous, false}},
                                                           {"mdp", {Discrete, true}},
                                                           {"ma", {Continuous, true}}};
  static const std::map<std::string_view, const char*> others{
      {"ctmdp", "CTMDPs"},        {"lts", "transition systems"}, {"ta", "timed automata"},
      {"pta", "timed automata"},  {"sta", "timed automata"},     {"ha", "hybrid automata"},
      {"pha", "hybrid automata"}, {"sha", "hybrid automata"}};
  if (root["jani-version"].number != 1)
    reject(root["jani-version"].span, "only version 1 of JANI is supported");
  const JsonNode& type = root["type"];
  if (types.contains(type.text())) return types.at(type.text());
  reject(type.span,
         others.contains(type.text()) ? fmt::format("{} are not supported", others.at(type.text()))
                                      : "unknown type of model",
         "assay reads a dtmc, a ctmc, an mdp or an ma");
}

/// Returns all strings in these nodes and, transitively, in the values of the constants that they name. This
/// over-approximates the identifiers that the nodes use.
std::set<std::string_view> strings_used_by(std::vector<const JsonNode*> pending, const JsonNode& root) {
  std::map<std::string_view, const JsonNode*> values;
  for (const JsonNode* constant : root.list("constants"))
    values[(*constant)["name"].text()] = constant->find("value");
  std::set<std::string_view> strings;
  while (!pending.empty()) {
    const JsonNode* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    pending.insert(pending.end(), node->children.begin(), node->children.end());
    if (node->kind == JsonNode::Kind::Text && strings.insert(node->string).second &&
        values.contains(node->string))
      pending.push_back(values[node->string]);
  }
  return strings;
}

/// An argument may only ever sample its model, so it does not refuse a distribution in advance.
SamplePolicy sample_policy_for(const frontends::Input& input) {
  using enum frontends::Purpose;
  if (input.purpose == Verification || input.purpose == Review) return SamplePolicy::Enumerate;
  return input.purpose == Argument || input.follows_recording ? SamplePolicy::EnumerateIfFinite
                                                              : SamplePolicy::Draw;
}

/// Results are cached by the text of a property, so it must differ from that of any formula.
std::string text_to_verify(const std::string& name) { return fmt::format("property \"{}\"", name); }

class ParsedJaniModel final : public frontends::ParsedModel {
 public:
  explicit ParsedJaniModel(const frontends::Input& input)
      : tree_(whole_span(input.model)),
        root_(tree_.root()),
        type_(type_of(root_)),
        has_optima_(type_.has_nondeterminism && !input.has_uniform_scheduler),
        is_exhaustive_(input.purpose != frontends::Purpose::Simulation),
        keeps_all_runs_(is_exhaustive_ || input.follows_recording),
        sample_policy_(sample_policy_for(input)) {
    if (input.property_file)
      reject("the properties of a JANI model are in its file",
             fmt::format("choose among them with {}, or give {}", Option::Name, Option::Property));
    choose_properties(input);
    for (const std::string& text : input.properties)
      read_prism_properties(whole_span({name_of(Option::Property), text}));
    if (input.importance) importance_ = prism::parse_importance(*input.importance);
    read_settings(prism::parse_settings(input.constants));

    ir::Model first_model;
    const std::optional<frontends::InitialCondition> open_start = find_open_start(first_model);
    if (open_start) count_ = frontends::count_initial_states(first_model, *open_start, input.approach);
    if (is_exhaustive_) {
      // What can be verified depends on the initial states.
      if (open_start) initial_states_.enumerate(first_model, *open_start, true, axes_);
      first_traits_ = traits(!first_model.commands().initial_states.empty());
      add_all_properties(input);
    } else {
      // Whether the initial states need an axis depends on the properties.
      add_all_properties(input);
      infer_types();
      if (open_start)
        initial_states_.enumerate(first_model, *open_start, properties_.needs_initial_state_axis(), axes_);
    }
    initial_states_.check_selection();
  }

  const std::vector<frontends::Property>& properties() const override { return properties_.properties(); }
  const std::vector<frontends::SweepAxis>& axes() const override { return axes_; }

  frontends::LoweredModel lower(const std::vector<ir::Value>& constants,
                                const std::vector<frontends::QueryRequest>& requests) const override {
    frontends::LoweredModel result;
    ExpressionLowering expressions(result.model, root_);
    const AutomataNetwork network = declare(expressions, constants);
    const frontends::InitialStates::StateList states = set_initial_states(result.model, network, constants);
    lower_behaviour(expressions, network, nullptr);
    result.queries = lower_queries(requests, network, expressions);
    if (importance_) result.importance = lower_importance(*importance_, root_, network, expressions);
    if (states && properties_.needs_solver(requests)) frontends::attach_initial_states(*states, result);
    return result;
  }

  frontends::InstrumentedModel instrument(const std::vector<ir::Value>& constants,
                                          const std::string& component) const override {
    if (!component.empty()) reject("a JANI model has no components");
    frontends::InstrumentedModel instrumented{.instances = {{}}, .files = {root_.span}};
    ExpressionLowering expressions(instrumented.model, root_);
    const AutomataNetwork network = declare(expressions, constants);
    set_initial_states(instrumented.model, network, constants);
    lower_behaviour(expressions, network, &instrumented);
    instrumented.data = declared_names(root_, network);
    return instrumented;
  }

  frontends::CompoundExpression lower_compound(const frontends::QueryRequest& request) const override {
    frontends::CompoundExpression compound_expression;
    ExpressionLowering expressions(compound_expression.model, root_);
    const AutomataNetwork network = declare(expressions, request.constants);
    set_initial_states(compound_expression.model, network, request.constants);
    if (const auto* written = std::get_if<const prism::ChosenProperty*>(&origins_[request.property])) {
      lower_behaviour(expressions, network, nullptr);
      lower_prism_compound(**written, compound_expression, root_, network, expressions);
      return compound_expression;
    }
    const ParsedJaniProperty& parsed_property =
        *std::get<NumericOrigin>(origins_[request.property]).parsed_property;
    for (const JaniQuery& query : parsed_property.queries)
      expressions.define_query_value(*query.expression, compound_expression.add_term(query.bound != nullptr));
    const JaniTerm value = expressions.lower(*parsed_property.body, {&expressions.globals()});
    if (value.is_array()) reject(parsed_property.body->span, "a property cannot be an array");
    compound_expression.set_value(value.id, properties_[request.property].filter, parsed_property.body->span);
    return compound_expression;
  }

 private:
  struct NumericOrigin {
    const ParsedJaniProperty* parsed_property;
    const JaniQuery* query;  // Null if the property is a compound, needs the solver or is refused.
  };
  /// It is parsed again for each point of a sweep, because the number of initial states may vary.
  struct QualitativeOrigin {
    const JsonNode* property;
  };
  using PropertyOrigin = std::variant<NumericOrigin, QualitativeOrigin, const prism::ChosenProperty*>;

  void set_constants(ExpressionLowering& expressions, const std::vector<ir::Value>& values) const {
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].initial_states.empty()) expressions.set_constant(axes_[i].name, values[i]);
    }
  }

  AutomataNetwork declare(ExpressionLowering& expressions, const std::vector<ir::Value>& constants) const {
    set_constants(expressions, constants);
    return declare_network(root_, expressions);
  }

  /// Returns all initial states, or null if the model itself holds them.
  frontends::InitialStates::StateList set_initial_states(ir::Model& model, const AutomataNetwork& network,
                                                         const std::vector<ir::Value>& constants) const {
    if (!merges_initial_states())
      return initial_states_.set_initial_values(model, network.initial_condition, constants);
    frontends::set_all_initial_states(model, network.initial_condition);
    return nullptr;
  }

  void lower_behaviour(ExpressionLowering& expressions, const AutomataNetwork& network,
                       frontends::InstrumentedModel* instrumented) const {
    ir::Model& model = expressions.model();
    model.commands().time = type_.time;
    lower_moves(root_, network.instances,
                {type_.has_nondeterminism, observed_names_, sample_policy_, instrumented}, expressions);
    if (keeps_all_runs_ || !has_optima_) apply_maximal_progress(model.expressions, model.commands());
    if (!has_optima_) model.commands().nondeterministic_choices = 0;
    expressions.define_state_predicates(
        [&model, initial = network.initial_condition] { return is_initial_state(model, initial); });
  }

  std::vector<std::variant<logic::Query, InputError>> lower_queries(
      const std::vector<frontends::QueryRequest>& requests, const AutomataNetwork& network,
      ExpressionLowering& expressions) const {
    return properties_.lower_each(requests, [&](const frontends::QueryRequest& request) {
      set_constants(expressions, request.constants);
      return lower_property(request.property, network, expressions);
    });
  }

  void infer_types() {
    properties_.infer_types(axes_, count_, [&](const std::vector<frontends::QueryRequest>& requests) {
      frontends::LoweredModel trial;
      ExpressionLowering expressions(trial.model, root_);
      const AutomataNetwork network = declare(expressions, requests.front().constants);
      lower_behaviour(expressions, network, nullptr);
      trial.queries = lower_queries(requests, network, expressions);
      return trial;
    });
  }

  logic::Query lower_property(std::size_t property, const AutomataNetwork& network,
                              ExpressionLowering& expressions) const {
    const bool has_several_starts = !expressions.model().commands().initial_states.empty();
    logic::Query lowered = match(
        origins_[property],
        [&](const NumericOrigin& origin) {
          return origin.query != nullptr
                     ? lower_query(*origin.query, expressions)
                     : lower_for_solver(*origin.parsed_property->body, has_optima_, expressions);
        },
        [&](const QualitativeOrigin& origin) {
          return lower_query(parse_qualitative_property(*origin.property, traits(has_several_starts)),
                             expressions);
        },
        [&](const prism::ChosenProperty* written) {
          return lower_prism_query(*written, property, root_, network, expressions);
        });
    if (!is_exhaustive_ || properties_[property].quantifier != logic::Quantifier::Quantitative)
      return lowered;
    const Span& span = properties_[property].span;
    if (type_.has_nondeterminism) reject(span, "only check takes a probability or reward of an MDP");
    if (!lowered.reward_bounds.empty())
      reject(span, "only check takes reward bounds, and step bounds in continuous time");
    if (has_several_starts)
      reject(span, "this probability depends on the initial state", "choose one, as in init=0");
    return lowered;
  }

  /// Whether one model has all initial states. Otherwise they are the points of a sweep.
  bool merges_initial_states() const { return keeps_all_runs_ && !initial_states_.has_selection(); }

  ModelTraits traits(bool has_several_starts) const {
    const bool is_swept = initial_states_.has_several() && axes_.back().values.size() > 1;
    const VerdictScope of_one_start = is_swept ? VerdictScope::EachState : VerdictScope::OnlyState;
    return {type_.time, type_.has_nondeterminism,
            has_several_starts ? VerdictScope::AllStates : of_one_start};
  }

  /// Declares the variables for the first point of the sweep. Returns the initial condition if it leaves some
  /// of them open, unless the model holds all its initial states itself.
  std::optional<frontends::InitialCondition> find_open_start(ir::Model& model) const {
    ExpressionLowering expressions(model, root_);
    std::optional<AutomataNetwork> network;
    // Errors are dropped here, since they are reported when the model is lowered for this point.
    Diagnostics().attempt([&] { network = declare(expressions, frontends::first_point_of(axes_)); });
    if (!network || network->initial_condition.free_variables.empty()) return std::nullopt;
    if (!merges_initial_states()) return network->initial_condition;
    frontends::set_all_initial_states(model, network->initial_condition);
    return std::nullopt;
  }

  void add_all_properties(const frontends::Input& input) {
    for (const JsonNode* property : chosen_) {
      if (!is_exhaustive_) {
        add_or_refuse(*property);
      } else if (!input.property_names.empty() || is_qualitative(*property)) {
        add_qualitative_property(*property);
      } else {
        add_unverifiable_property(*property);
      }
    }
    add_prism_properties(0);
    for (const Span& extra_property : input.extra_properties) add_extra_property(extra_property);
  }

  bool is_qualitative(const JsonNode& written) const try {
    parse_qualitative_property(written, first_traits_);
    return true;
  } catch (const InputError&) {
    return false;
  }

  void add_qualitative_property(const JsonNode& written) {
    const QualitativeProperty parsed = parse_qualitative_property(written, first_traits_);
    const std::string& name = written["name"].text();
    properties_.add({.name = name,
                     .text = text_to_verify(name),
                     .span = written["expression"].span,
                     .quantifier = parsed.quantifier,
                     .trigger = describe_trigger(parsed)});
    origins_.emplace_back(QualitativeOrigin{&written});
  }

  /// It is listed as quantitative, so that the user is told that it was left out.
  void add_unverifiable_property(const JsonNode& written) {
    const std::string& name = written["name"].text();
    properties_.add({name, name, written["expression"].span});
    origins_.emplace_back(QualitativeOrigin{&written});
  }

  void read_prism_properties(const Span& text) {
    for (const prism::ast::Property& written : parse_prism_properties(text)) {
      prism_properties_.emplace_back(written, prism::PropertyContext{.has_nondeterminism = has_optima_,
                                                                     .is_exhaustive = is_exhaustive_});
      if (!is_exhaustive_) add_reward_names(prism_properties_.back(), root_, observed_names_);
    }
  }

  void add_prism_properties(std::size_t first) {
    for (std::size_t i = first; i < prism_properties_.size(); ++i) {
      prism_properties_[i].add_to(properties_, count_);
      origins_.resize(properties_.size(), &prism_properties_[i]);
    }
  }

  void add_extra_property(const Span& text) {
    const std::size_t first = properties_.size();
    const std::span all = root_.list("properties");
    const auto named =
        std::ranges::find(all, frontends::as_property_name(text),
                          [](const JsonNode* one) -> std::string_view { return (*one)["name"].text(); });
    if (named == all.end()) {
      const std::size_t known = prism_properties_.size();
      read_prism_properties(text);
      add_prism_properties(known);
    } else if (is_qualitative(**named) || is_path_quantifier(*split_filter(**named).body)) {
      add_qualitative_property(**named);
    } else {
      add_properties(**named);
      if (properties_[first].is_compound || properties_[first].needs_solver)
        reject(text, "only check takes a filter, an expression over queries, or what cannot be sampled");
      properties_.back().text = text_to_verify(properties_[first].name);
    }
    if (properties_.size() != first + 1) frontends::reject_extra_property(text);
  }

  void add_or_refuse(const JsonNode& written) {
    const std::string& name = written["name"].text();
    const std::size_t known = properties_.size();
    try {
      add_properties(written);
    } catch (const InputError& error) {
      if (properties_.size() > known) throw;
      properties_.add_refused({name, name, written["expression"].span}, error);
      origins_.emplace_back(NumericOrigin{});
    }
  }

  void describe_operator(const JaniQuery& query, frontends::Property& property) const {
    property.is_reward = !query.operator_node->op().starts_with('P');
    property.is_long_run = query.operator_node->op().starts_with('S');
    property.optimum = has_optima_ ? query.optimum() : Optimum::None;
  }

  void add_properties(const JsonNode& written) {
    const ParsedJaniProperty& parsed_property =
        parsed_properties_.emplace_back(parse_property(written, count_));
    const std::string& name = written["name"].text();
    const frontends::Property whole{.name = name,
                                    .text = name,
                                    .span = written["expression"].span,
                                    .needs_solver = parsed_property.needs_solver};
    if (whole.needs_solver) {
      const std::optional<JaniQuery> query = as_query(*parsed_property.body);
      properties_.add(whole);
      if (query) describe_operator(*query, properties_.back());
      origins_.emplace_back(NumericOrigin{&parsed_property, nullptr});
      return;
    }
    const bool is_compound = parsed_property.queries.front().expression != parsed_property.body ||
                             parsed_property.filter != logic::FilterOperator::None;
    if (is_compound) {
      frontends::Property& compound = properties_.add(whole);
      compound.is_compound = true;
      compound.term_count = parsed_property.queries.size();
      compound.filter = parsed_property.filter;
      origins_.emplace_back(NumericOrigin{&parsed_property, nullptr});
    }
    for (const JaniQuery& query : parsed_property.queries) {
      const std::string_view op = query.operator_node->op();
      const auto number = &query - parsed_property.queries.data() + 1;
      frontends::Property& property = properties_.add(
          is_compound ? frontends::Property{.text = fmt::format("{}, term {} of {}", op, number, name),
                                            .span = query.expression->span}
                      : whole);
      describe_operator(query, property);
      property.is_term = is_compound;
      property.trigger = describe_trigger(query);
      origins_.emplace_back(NumericOrigin{&parsed_property, &query});
    }
  }

  void choose_properties(const frontends::Input& input) {
    const std::span all = root_.list("properties");
    std::vector<std::string> names;
    std::map<std::string, const JsonNode*> not_chosen;
    for (const JsonNode* property : all) {
      const JsonNode& name = (*property)["name"];
      if (!not_chosen.emplace(name.text(), property).second)
        reject(name.span, fmt::format("there is already a property '{}'", name.text()));
      names.push_back(name.text());
    }
    const bool wants_all = input.property_names.empty() && input.properties.empty() &&
                           (!is_exhaustive_ || input.purpose == frontends::Purpose::Verification);
    for (const std::string& name : wants_all ? names : input.property_names) {
      const auto entry = not_chosen.extract(wants_all ? name : names[frontends::find_property(name, names)]);
      if (entry.empty()) continue;
      const JsonNode* property = entry.mapped();
      const JsonNode& whole = (*property)["expression"];
      if (wants_all && input.follows_recording &&
          is_path_quantifier(is_filter(whole) ? whole["values"] : whole))
        continue;
      chosen_.push_back(property);
    }
    // A search reads no rewards, and the properties that it leaves out need no values for their constants.
    if (is_exhaustive_) return;
    std::vector<const JsonNode*> roots = chosen_;
    if (strings_used_by(chosen_, root_).contains("call")) roots.push_back(root_.find("functions"));
    used_by_properties_ = observed_names_ = strings_used_by(roots, root_);
  }

  /// The values of the settings are written in PRISM syntax.
  void read_settings(std::vector<frontends::ConstantSetting> settings) {
    std::map<std::string_view, const JsonNode*> open;
    for (const JsonNode* constant : root_.list("constants")) {
      if (constant->find("value") == nullptr) open[(*constant)["name"].text()] = constant;
    }
    const std::vector<std::string> known = keys_of(open);
    const std::set<std::string_view> used_by_model =
        strings_used_by({root_.find("variables"), root_.find("functions"), root_.find("restrict-initial"),
                         root_.find("automata")},
                        root_);
    ir::Model no_model;
    prism::PrismScope no_names(no_model);
    if (!open.contains(frontends::InitialStates::axis_name)) initial_states_.extract_selection(settings);
    for (const frontends::ConstantSetting& setting : settings) {
      const std::string name(setting.name.text());
      if (std::ranges::count(known, name) == 0)
        reject(setting.name, fmt::format("the model has no open constant '{}'", name),
               did_you_mean(name, known));
      if (!open.contains(name)) reject(setting.name, fmt::format("'{}' is set twice", name));
      const ir::Type type = scalar_type((*open.extract(name).mapped())["type"]);
      axes_.push_back(
          {name, type,
           values_of(setting, type,
                     [&](const syntax::Expression& value) { return no_names.evaluate(value, type); }),
           used_by_model.contains(name)});
    }
    std::vector<Span> unset;
    for (const auto& [name, constant] : open) {
      if (used_by_model.contains(name) || used_by_properties_.contains(name))
        unset.push_back((*constant)["name"].content_span());
    }
    if (!unset.empty()) frontends::reject_unset_constants(unset);
  }

  JsonTree tree_;
  const JsonNode& root_;
  ModelType type_;
  bool has_optima_;  // The model has choices, and they are not left to chance.
  bool is_exhaustive_;
  bool keeps_all_runs_;  // No scheduler will be applied, and no sweep will be made over the initial states.
  SamplePolicy sample_policy_;
  ModelTraits first_traits_{};  // At the first point of the sweep.
  std::vector<const JsonNode*> chosen_;
  std::deque<prism::ChosenProperty> prism_properties_;
  std::set<std::string_view>
      used_by_properties_;                     // The strings in the chosen properties of the model's file.
  std::set<std::string_view> observed_names_;  // Those, and the rewards of `prism_properties_`.
  std::optional<syntax::Expression> importance_;
  frontends::InitialStates initial_states_;
  frontends::InitialStateCount count_ = frontends::InitialStateCount::One;
  std::deque<ParsedJaniProperty> parsed_properties_;
  std::vector<PropertyOrigin> origins_;  // Indexed like `properties_`.
  frontends::PropertyTable properties_;
  std::vector<frontends::SweepAxis> axes_;
};

}  // namespace

std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input) {
  return std::make_unique<ParsedJaniModel>(input);
}

void check_keys(const Source& model) {
  const JsonTree tree(whole_span(model));
  // Check the type first, so that a timed automaton is rejected for its type and not for its keys.
  if (tree.root().find("type") != nullptr && tree.root().find("jani-version") != nullptr)
    type_of(tree.root());
  check_keys(tree.root());
  check_transient_values(tree.root());
}

std::vector<Diagnostic> find_warnings(const Source& model) {
  return find_dead_code(JsonTree(whole_span(model)).root());
}

}  // namespace assay::jani
