#include "kernel/front/requirements/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/base/spelling.h"
#include "kernel/base/text.h"
#include "kernel/front/requirements/description.h"
#include "kernel/front/requirements/expressions.h"
#include "kernel/front/requirements/file_parser.h"
#include "kernel/front/requirements/model_lowering.h"
#include "kernel/front/requirements/query_lowering.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/front/requirements/term_parser.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/front/settings.h"

namespace assay::requirements {
namespace {

constexpr std::size_t most_errors_reviewed = 1000;

class Document final : public front::Document {
 public:
  explicit Document(const front::Input& input)
      : name_(input.model.name),
        is_exhaustive_(input.purpose != front::Purpose::Simulation),
        is_review_(input.purpose == front::Purpose::Review) {
    choose(input, parse(input));
    if (specification_.components.empty()) require_model();
    for (const ast::Property* property : chosen_) {
      properties_.push_back(describe(*property, specification_.top));
      const auto* scenario = std::get_if<ast::Scenario>(&property->body);
      if (is_exhaustive_ && scenario != nullptr && scenario->premises == 0)
        properties_.back().quantifier = logic::Quantifier::Some;
    }
    if (input.importance) {
      TermParser parser(whole({"--importance", *input.importance}));
      importance_ = parser.expression();
      if (!parser.at_end()) parser.expected("an operator");
    }
    read_settings(input.constants);
  }

  const std::vector<front::Property>& properties() const override { return properties_; }
  const std::vector<front::Axis>& axes() const override { return axes_; }

  front::Reading lower(const std::vector<ir::Value>& constants,
                       const std::vector<front::Question>& questions) const override {
    require_model();
    front::Reading reading;
    Workspace workspace{specification_, reading.model, settings_for(constants), is_exhaustive_};
    Scope top(workspace);
    lower_model(top);
    for (const front::Question& question : questions) {
      workspace.settings = settings_for(question.constants);
      for (const ast::Constant* constant : set_)
        std::get<Constant>(*top.find(constant->name.text())).value.reset();
      try {
        const ast::Property& property = *chosen_[question.property];
        if (is_exhaustive_ && property.optimum != Optimum::None)
          reject(property.span, "only check takes a minimum or maximum");
        reading.queries.emplace_back(lower_query(property, top));
      } catch (const InputError& error) {
        reading.queries.emplace_back(error);
      }
    }
    if (importance_) reading.importance = lower_importance(*importance_, top);
    return reading;
  }

  std::optional<ir::Period> tick(const std::vector<ir::Value>& constants) const override {
    ir::Model no_model;
    Workspace workspace{specification_, no_model, settings_for(constants)};
    Scope top(workspace);
    workspace.errors.attempt([&] { tick_of(top, {}); });
    return workspace.tick;
  }

  front::Anatomy dissect(const std::vector<ir::Value>& constants,
                         const std::string& component) const override {
    if (component.empty() && !is_review_) require_model();
    front::Anatomy anatomy{.files = texts_};
    Survey survey(anatomy, is_review_);
    Workspace workspace{specification_, anatomy.model, settings_for(constants), true, &survey};
    workspace.errors = reading_errors_;
    Scope top(workspace);
    Scope& root = component.empty() ? top : top.isolate(component);
    lower_model(root);
    for (std::size_t i = 0; i < chosen_.size(); ++i) {
      workspace.errors.attempt([&] {
        anatomy.queries.push_back({lower_query(*chosen_[i], root), chosen_[i]->span, properties_[i].label()});
      });
    }
    if (!is_review_) workspace.errors.throw_if_any();
    anatomy.errors = workspace.errors.found();
    for (Diagnostic& error : std::span(anatomy.errors).first(reading_errors_.found().size()))
      error.kind = "syntax";
    note_unused(top, anatomy);
    return anatomy;
  }

 private:
  /// Rejects a model that has no state, since properties would hold trivially. A file with only components
  /// can still be reviewed, and each component can be isolated.
  void require_model() const {
    const ast::Component& top = specification_.top;
    if (!top.variables.empty() || !top.modes.empty() || !top.instances.empty() ||
        !reading_errors_.found().empty())
      return;
    reject(fmt::format("there is no model in '{}'", name_),
           "a model has a variable, an input, a mode or an instance");
  }

  /// Records the unused constants and components, which lowering never visits.
  void note_unused(Scope& top, front::Anatomy& anatomy) const {
    for (front::Anatomy::Datum& datum : anatomy.data) {
      if (datum.kind == front::Anatomy::Datum::Kind::Constant)
        datum.is_mentioned = is_needed(datum.span.text());
    }
    std::set<const ast::Component*> instantiated;
    top.for_each_instance([&](const Scope& scope) { instantiated.insert(&scope.syntax()); });
    for (const ast::Component& component : specification_.components) {
      if (!instantiated.contains(&component)) anatomy.spare_components.push_back(component.name);
    }
  }

  bool is_needed(std::string_view constant) const {
    return used_words_.contains(constant) || std::ranges::any_of(chosen_, [&](const ast::Property* property) {
             return mentions(*property, constant, specification_.top);
           });
  }

  /// The indices in `all_properties_` at which the property file and the values of --property begin.
  struct Origins {
    std::size_t file, typed;
  };

  Origins parse(const front::Input& input) {
    if (is_review_) reading_errors_ = Diagnostics(most_errors_reviewed);
    Diagnostics& errors = reading_errors_;
    const auto add = [&](const Source& source, FileKind kind) {
      FileContents contents = parse_file(texts_.emplace_back(whole(source)), kind, specification_, errors);
      std::ranges::move(contents.properties, std::back_inserter(all_));
      used_words_.merge(contents.used_words);
    };
    for (const Source& source : input.imports) add(source, FileKind::Model);
    add(input.model, FileKind::Model);
    Origins origins{all_.size()};
    if (input.property_file) add(*input.property_file, FileKind::Properties);
    origins.typed = all_.size();
    for (const std::string& text : input.properties) add({"--property", text}, FileKind::Properties);
    if (!is_review_) errors.throw_if_any();
    return origins;
  }

  void choose(const front::Input& input, const Origins& origins) {
    std::map<std::string_view, const ast::Property*> named;
    for (const ast::Property& property : all_) {
      if (property.name && !named.emplace(property.name->text(), &property).second)
        reject(*property.name, fmt::format("there is already a property '{}'", property.name->text()));
    }
    const auto add = [&](const ast::Property* property) {
      if (std::ranges::count(chosen_, property) == 0) chosen_.push_back(property);
    };
    const std::vector<std::string> names = keys_of(named);
    for (const std::string& name : input.names) add(named.at(names[front::find_property(name, names)]));
    std::size_t first = origins.typed;
    if (input.names.empty() && input.properties.empty()) first = input.property_file ? origins.file : 0;
    if (input.purpose == front::Purpose::Argument) first = all_.size();
    for (const ast::Property& property : std::span(all_).subspan(first)) {
      const bool is_asked_for = is_exhaustive_ || !input.properties.empty();
      if (is_asked_for || property.quantifier != logic::Quantifier::Some) add(&property);
    }
    Diagnostics errors;
    for (const Span& clause : input.clauses) {
      const auto known = named.find(front::as_name(clause));
      errors.attempt([&] { chosen_.push_back(known != named.end() ? known->second : &read_clause(clause)); });
    }
    errors.throw_if_any();
  }

  const ast::Property& read_clause(const Span& clause) {
    Diagnostics errors;
    ast::Specification declared;
    FileContents contents = parse_file(clause, FileKind::Properties, declared, errors);
    errors.throw_if_any();
    if (contents.properties.size() != 1) front::reject_clause(clause);
    return clauses_.emplace_back(std::move(contents.properties.front()));
  }

  void read_settings(const std::vector<std::string>& texts) {
    ir::Model no_model;
    Workspace workspace{specification_, no_model};
    Scope top(workspace);
    if (is_review_) workspace.errors = {};  // Instrumentation will report these errors.
    workspace.errors.throw_if_any();
    for (const std::string& text : texts) {
      TermParser parser(whole({"--const", text}));
      for (const front::Setting& setting : front::parse_settings(parser))
        workspace.errors.attempt([&] { add_axis(setting, top); });
    }
    std::vector<Span> unset;
    for (const ast::Constant& constant : specification_.top.constants) {
      if (!constant.value && is_needed(constant.name.text()) && std::ranges::count(set_, &constant) == 0)
        unset.push_back(constant.name);
    }
    if (!unset.empty()) workspace.errors.attempt([&] { front::reject_unset(unset); });
    workspace.errors.throw_if_any();
  }

  void add_axis(const front::Setting& setting, Scope& top) {
    const std::string_view name = setting.name.text();
    const Constant* constant = std::get_if<Constant>(top.find(name));
    if (constant == nullptr) {
      std::vector<std::string> known;
      known.reserve(specification_.top.constants.size());
      for (const ast::Constant& written : specification_.top.constants)
        known.emplace_back(written.name.text());
      reject(setting.name, fmt::format("there is no constant '{}'", name), did_you_mean(name, known));
    }
    if (constant->owner != &top)
      reject(setting.name, "an instance's constant cannot be set from outside",
             "give it a top-level one, as in Pump(RATE = RATE)");
    if (std::ranges::count(set_, constant->syntax) > 0)
      reject(setting.name, fmt::format("'{}' is set twice", name));
    set_.push_back(constant->syntax);
    if (!constant->syntax->type.dimensions.empty())
      reject(setting.name, "an array cannot be set from outside");

    const Type declared = lower_type(constant->syntax->type, top);
    const Type& type = declared.is_real() ? double_type : declared;
    const auto value = [&](const ast::Expression& written) {
      // Another constant would have its declared value here, even if --const also sets it.
      for_each_part(written, [&](const ast::Expression& part) {
        const bool is_constant = part.kind == ast::Expression::Kind::Name &&
                                 std::get_if<Constant>(top.find(part.span.text())) != nullptr;
        if (is_constant) reject(part.span, "a setting cannot rest on another constant");
      });
      const bool is_bare_enumerator =
          type.enumeration != nullptr && written.kind == ast::Expression::Kind::Name;
      const auto* named = is_bare_enumerator ? std::get_if<Enumerator>(top.find(fmt::format(
                                                   "{}.{}", type.enumeration->name, written.span.text())))
                                             : nullptr;
      return named != nullptr ? named->number : evaluate(written, type, {&top});
    };
    axes_.push_back(
        {std::string(name), type.in_ir(), front::values_of(setting, type.in_ir(), value),
         used_words_.contains(name),
         type.enumeration != nullptr ? *type.enumeration->enumerators : std::vector<std::string>{}});
  }

  std::map<const ast::Constant*, ir::Value> settings_for(const std::vector<ir::Value>& constants) const {
    std::map<const ast::Constant*, ir::Value> settings;
    for (std::size_t i = 0; i < set_.size(); ++i) settings[set_[i]] = constants[i];
    return settings;
  }

  std::string name_;
  bool is_exhaustive_, is_review_;
  Diagnostics reading_errors_;
  std::vector<Span> texts_;  // Keeps alive the sources that `used_words_` points into.
  ast::Specification specification_;
  std::set<std::string_view> used_words_;
  std::optional<ast::Expression> importance_;
  std::vector<ast::Property> all_;
  std::deque<ast::Property> clauses_;
  std::vector<const ast::Property*> chosen_;
  std::vector<const ast::Constant*> set_;  // Indexed by axis.
  std::vector<front::Property> properties_;
  std::vector<front::Axis> axes_;
};

}  // namespace

bool is_requirements_file(const std::filesystem::path& model) {
  return lower_case(model.extension().string()) == ".req";
}

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return std::make_unique<Document>(input);
}

}  // namespace assay::requirements
