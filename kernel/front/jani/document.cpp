#include "kernel/front/jani/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/spelling.h"
#include "kernel/front/jani/dead_parts.h"
#include "kernel/front/jani/moves.h"
#include "kernel/front/jani/query_lowering.h"
#include "kernel/front/jani/schema.h"
#include "kernel/front/jani/transient_values.h"
#include "kernel/front/prism/parse.h"
#include "kernel/front/prism/scope.h"
#include "kernel/front/settings.h"

namespace assay::jani {
namespace {

struct ModelType {
  ir::Time time;
  bool has_choices;
};

ModelType type_of(const Node& root) {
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
  const Node& type = root["type"];
  if (types.contains(type.text())) return types.at(type.text());
  reject(type.span,
         others.contains(type.text()) ? fmt::format("{} are not supported", others.at(type.text()))
                                      : "unknown type of model",
         "assay reads a dtmc, a ctmc, an mdp or an ma");
}

/// The importance function is written in PRISM syntax. It can read the scalar, non-transient variables whose
/// names are unique in the model.
ir::ExprId lower_importance(const syntax::Expression& written, Expressions& expressions) {
  std::map<std::string_view, int> uses;
  for (const Variable& variable : expressions.variables()) ++uses[(*variable.syntax)["name"].inside().text()];
  prism::Scope scope(expressions.model());
  for (const Variable& variable : expressions.variables()) {
    const Span name = (*variable.syntax)["name"].inside();
    if (variable.is_transient || variable.usual.is_array() || uses[name.text()] > 1) continue;
    scope.declare_variable(name);
    scope.define_variable(
        name, std::get<ir::Read>(expressions.model().expressions[variable.usual.id].node).variable);
  }
  return scope.lower(written, ir::Type::Real, {});
}

/// Returns all strings in these nodes and, transitively, in the values of the constants that they name. This
/// over-approximates the identifiers that the nodes use.
std::set<std::string_view> words_in(std::vector<const Node*> pending, const Node& root) {
  std::map<std::string_view, const Node*> values;
  for (const Node* constant : root.list("constants"))
    values[(*constant)["name"].text()] = constant->find("value");
  std::set<std::string_view> words;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    pending.insert(pending.end(), node->children.begin(), node->children.end());
    if (node->kind == Node::Kind::Text && words.insert(node->string).second && values.contains(node->string))
      pending.push_back(values[node->string]);
  }
  return words;
}

class Document final : public front::Document {
 public:
  explicit Document(const front::Input& input)
      : tree_(whole(input.model)), root_(tree_.root()), type_(type_of(root_)) {
    if (input.purpose != front::Purpose::Simulation)
      reject("a JANI model can be checked and simulated, but not verified or reviewed");
    if (input.property_file || !input.properties.empty())
      reject("the properties of a JANI model are in its file", "choose among them with --name");
    choose(input.names);
    if (input.importance) importance_ = prism::parse_importance(*input.importance);
    read_settings(prism::parse_settings(input.constants));
    survey_starts();
    for (const Node* property : chosen_) add_properties(*property);
  }

  const std::vector<front::Property>& properties() const override { return properties_; }
  const std::vector<front::Axis>& axes() const override { return axes_; }

  front::Reading lower(const std::vector<ir::Value>& constants,
                       const std::vector<front::Question>& questions) const override {
    front::Reading reading{{.time = type_.time}};
    Expressions expressions(reading.model, root_);
    const Network network = declare(expressions, constants);
    lower_moves(root_, network.instances, type_.has_choices, in_properties_, expressions);
    for (const front::Question& question : questions) {
      set_constants(expressions, question.constants);
      try {
        reading.queries.emplace_back(lower_query(*origins_[question.property].query, expressions));
      } catch (const InputError& error) {
        reading.queries.emplace_back(error);
      }
    }
    if (importance_) reading.importance = lower_importance(*importance_, expressions);
    return reading;
  }

  front::Combination combine(const front::Question& question) const override {
    front::Combination combination;
    Expressions expressions(combination.model, root_);
    const Network network = declare(expressions, question.constants);
    const Inquiry& inquiry = *origins_[question.property].inquiry;
    for (const Query& query : inquiry.queries)
      expressions.define_answer(*query.whole, combination.add_term(query.bound != nullptr));
    const Term value = expressions.lower(*inquiry.body, {&expressions.globals()});
    if (value.is_array()) reject(inquiry.body->span, "a property cannot be an array");
    combination.set_value(value.id, properties_[question.property].filter, inquiry.body->span);
    return combination;
  }

 private:
  struct Origin {
    const Inquiry* inquiry;
    const Query* query;  // Null for a compound property.
  };

  void set_constants(Expressions& expressions, const std::vector<ir::Value>& values) const {
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].starts.empty()) expressions.set_constant(axes_[i].name, values[i]);
    }
  }

  Network declare(Expressions& expressions, const std::vector<ir::Value>& constants) const {
    set_constants(expressions, constants);
    Network network = declare_network(root_, expressions);
    starts_.settle(expressions.model(), network.beginning, constants);
    return network;
  }

  void survey_starts() {
    ir::Model model;
    Expressions expressions(model, root_);
    set_constants(expressions, front::first_point_of(axes_));
    std::optional<Network> network;
    // Errors are dropped here, since they are reported when the model is lowered for this point.
    Diagnostics().attempt([&] { network = declare_network(root_, expressions); });
    if (network && !network->beginning.open.empty()) starts_.survey(model, network->beginning, axes_);
    starts_.check_choice();
  }

  void add_properties(const Node& written) {
    const Inquiry& inquiry = inquiries_.emplace_back(read_inquiry(written));
    const std::string& name = written["name"].text();
    const front::Filter filter = starts_.are_several() || inquiry.filter == front::Filter::Count
                                     ? inquiry.filter
                                     : front::Filter::None;
    const bool is_compound = inquiry.queries.front().whole != inquiry.body || filter != front::Filter::None;
    const front::Property whole{name, name, written["expression"].span};
    if (is_compound) {
      front::Property& compound = properties_.emplace_back(whole);
      compound.is_compound = true;
      compound.terms = inquiry.queries.size();
      compound.filter = filter;
      origins_.push_back({&inquiry, nullptr});
    }
    for (const Query& query : inquiry.queries) {
      const std::string_view op = query.subject->op();
      const auto number = &query - inquiry.queries.data() + 1;
      front::Property& property = properties_.emplace_back(
          is_compound ? front::Property{.text = fmt::format("{}, term {} of {}", op, number, name),
                                        .span = query.whole->span}
                      : whole);
      property.is_reward = !op.starts_with('P');
      if (type_.has_choices) property.optimum = op.ends_with("min") ? Optimum::Minimum : Optimum::Maximum;
      property.is_long_run = op.starts_with('S');
      property.is_term = is_compound;
      property.trigger = describe_trigger(query);
      origins_.push_back({&inquiry, &query});
    }
  }

  void choose(const std::vector<std::string>& asked) {
    const std::span all = root_.list("properties");
    std::vector<std::string> names;
    for (const Node* property : all) {
      const Node& name = (*property)["name"];
      if (std::ranges::count(names, name.text()) > 0)
        reject(name.span, fmt::format("there is already a property '{}'", name.text()));
      names.push_back(name.text());
    }
    for (const std::string& name : asked.empty() ? names : asked) {
      const Node* property = all[front::find_property(name, names)];
      if (std::ranges::count(chosen_, property) == 0) chosen_.push_back(property);
    }
    std::vector<const Node*> asking = chosen_;
    if (words_in(chosen_, root_).contains("call")) asking.push_back(root_.find("functions"));
    in_properties_ = words_in(asking, root_);
  }

  /// The values of the settings are written in PRISM syntax.
  void read_settings(std::vector<front::Setting> settings) {
    std::map<std::string_view, const Node*> open;
    for (const Node* constant : root_.list("constants")) {
      if (constant->find("value") == nullptr) open[(*constant)["name"].text()] = constant;
    }
    const std::vector<std::string> known = keys_of(open);
    const std::set<std::string_view> in_model =
        words_in({root_.find("variables"), root_.find("functions"), root_.find("restrict-initial"),
                  root_.find("automata")},
                 root_);
    ir::Model no_model;
    prism::Scope no_names(no_model);
    if (!open.contains(front::Starts::axis_name)) starts_.take_choice(settings);
    for (const front::Setting& setting : settings) {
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
           in_model.contains(name)});
    }
    std::vector<Span> unset;
    for (const auto& [name, constant] : open) {
      if (in_model.contains(name) || in_properties_.contains(name))
        unset.push_back((*constant)["name"].inside());
    }
    if (!unset.empty()) front::reject_unset(unset);
  }

  JsonTree tree_;
  const Node& root_;
  ModelType type_;
  std::vector<const Node*> chosen_;
  std::set<std::string_view> in_properties_;
  std::optional<syntax::Expression> importance_;
  front::Starts starts_;
  std::deque<Inquiry> inquiries_;
  std::vector<Origin> origins_;  // Indexed like `properties_`.
  std::vector<front::Property> properties_;
  std::vector<front::Axis> axes_;
};

}  // namespace

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return std::make_unique<Document>(input);
}

void check_keys(const Source& model) {
  const JsonTree tree(whole(model));
  // Check the type first, so that a timed automaton is rejected for its type and not for its keys.
  if (tree.root().find("type") != nullptr && tree.root().find("jani-version") != nullptr)
    type_of(tree.root());
  check_keys(tree.root());
  check_transient_values(tree.root());
}

std::vector<Diagnostic> warnings_about(const Source& model) {
  return find_dead_parts(JsonTree(whole(model)).root());
}

}  // namespace assay::jani
