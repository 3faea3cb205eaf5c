#include "kernel/front/jani/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "kernel/base/spelling.h"
#include "kernel/front/jani/query_lowering.h"
#include "kernel/front/prism/declaration_parser.h"
#include "kernel/front/prism/scope.h"
#include "kernel/front/settings.h"

namespace assay::jani {
namespace {

ir::Time time_of(const Node& root) {
  static const std::map<std::string_view, const char*> others{{"mdp", "MDPs"},
                                                              {"ctmdp", "CTMDPs"},
                                                              {"ma", "Markov automata"},
                                                              {"lts", "transition systems"},
                                                              {"ta", "timed automata"},
                                                              {"pta", "timed automata"},
                                                              {"sta", "timed automata"},
                                                              {"ha", "hybrid automata"},
                                                              {"pha", "hybrid automata"},
                                                              {"sha", "hybrid automata"}};
  if (root["jani-version"].number != 1)
    reject(root["jani-version"].span, "only version 1 of JANI is supported");
  const Node& type = root["type"];
  if (type.text() == "dtmc" || type.text() == "ctmc")
    return type.text() == "dtmc" ? ir::Time::Discrete : ir::Time::Continuous;
  reject(type.span,
         others.contains(type.text()) ? fmt::format("{} are not supported", others.at(type.text()))
                                      : "unknown type of model",
         "assay reads a dtmc or a ctmc");
}

/// The strings in those nodes, and in the values of the constants among them.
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
      : tree_(whole(input.model)), root_(tree_.root()), time_(time_of(root_)) {
    if (input.purpose != front::Purpose::Simulation)
      reject("a JANI model can be checked and simulated, but not verified or reviewed");
    if (input.property_file || !input.properties.empty())
      reject("the properties of a JANI model are in its file", "choose among them with --name");
    choose(input.names);
    read_settings(input.constants);
  }

  const std::vector<front::Property>& properties() const override { return properties_; }
  const std::vector<front::Axis>& axes() const override { return axes_; }

  front::Reading lower(const std::vector<ir::Value>& constants,
                       const std::vector<front::Question>& questions) const override {
    front::Reading reading{{.time = time_}};
    Expressions expressions(reading.model, root_);
    const auto set_constants = [&](const std::vector<ir::Value>& values) {
      for (std::size_t i = 0; i < axes_.size(); ++i) expressions.set_constant(axes_[i].name, values[i]);
    };
    set_constants(constants);
    const std::vector<std::vector<Effect>> effects =
        lower_moves(root_, declare_network(root_, expressions), expressions);
    for (const front::Question& question : questions) {
      set_constants(question.constants);
      try {
        reading.queries.emplace_back(
            lower_query(question_in(*chosen_[question.property]), effects, expressions));
      } catch (const InputError& error) {
        reading.queries.emplace_back(error);
      }
    }
    return reading;
  }

 private:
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
      if (std::ranges::count(chosen_, property) > 0) continue;
      chosen_.push_back(property);
      const Node& whole = (*property)["expression"];
      properties_.push_back({name, name, whole.span,
                             is_expectation(whole.op() == "filter" ? whole["values"] : whole),
                             logic::Quantifier::Chance});
    }
  }

  /// They are spelt as in PRISM.
  void read_settings(const std::vector<std::string>& texts) {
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
    for (const std::string& text : texts) {
      prism::DeclarationParser parser(whole({"--const", text}));
      for (const front::Setting& setting : front::parse_settings(parser)) {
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
    }
    const std::set<std::string_view> in_properties = words_in(chosen_, root_);
    std::vector<Span> unset;
    for (const auto& [name, constant] : open) {
      if (in_model.contains(name) || in_properties.contains(name))
        unset.push_back((*constant)["name"].inside());
    }
    if (!unset.empty()) front::reject_unset(unset);
  }

  JsonTree tree_;
  const Node& root_;
  ir::Time time_;
  std::vector<const Node*> chosen_;
  std::vector<front::Property> properties_;
  std::vector<front::Axis> axes_;
};

}  // namespace

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return std::make_unique<Document>(input);
}

}  // namespace assay::jani
