// An *axis* is a constant that the user sets with the option `const`, perhaps to a range of values. A
// *review* is a run of lint. It keeps going after errors, and reports them as findings.

#include "kernel/frontends/req/parsed_model.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/req/expression_parser.h"
#include "kernel/frontends/req/expressions.h"
#include "kernel/frontends/req/file_parser.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/frontends/req/model_lowering.h"
#include "kernel/frontends/req/property_description.h"
#include "kernel/frontends/req/query_lowering.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/option.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::req {
namespace {

constexpr std::size_t max_errors_in_review = 1000;

class ParsedReqModel final : public frontends::ParsedModel {
 public:
  explicit ParsedReqModel(const frontends::Input& input)
      : name_(input.model.name),
        is_exhaustive_(input.purpose != frontends::Purpose::Simulation),
        is_review_(input.purpose == frontends::Purpose::Review) {
    choose_properties(input, parse(input));
    if (specification_.components.empty()) require_model();
    for (const ast::Property* property : chosen_) {
      properties_.push_back(describe_property(*property, specification_.top));
      const auto* scenario = std::get_if<ast::Scenario>(&property->body);
      if (is_exhaustive_ && scenario != nullptr && scenario->premise_count == 0)
        properties_.back().quantifier = logic::Quantifier::Exists;
    }
    if (input.importance) {
      ReqExpressionParser parser(whole_span({name_of(Option::Importance), *input.importance}));
      importance_ = parser.expression();
      if (!parser.at_end()) parser.reject_expected("an operator");
    }
    read_settings(input.constants);
  }

  const std::vector<frontends::Property>& properties() const override { return properties_; }
  const std::vector<frontends::SweepAxis>& axes() const override { return axes_; }

  frontends::LoweredModel lower(const std::vector<ir::Value>& constants,
                                const std::vector<frontends::QueryRequest>& requests) const override {
    require_model();
    frontends::LoweredModel result;
    LoweringWorkspace workspace{specification_, result.model, settings_for(constants), is_exhaustive_};
    InstanceScope top(workspace);
    lower_model(top);
    for (const frontends::QueryRequest& request : requests) {
      // A query may have other values than the model for the constants that only properties use. So their
      // cached values are dropped.
      workspace.settings = settings_for(request.constants);
      for (const ast::Constant* constant : axis_constants_)
        std::get<ConstantSymbol>(*top.find(constant->name.text())).value.reset();
      try {
        const ast::Property& property = *chosen_[request.property];
        if (is_exhaustive_ && property.optimum != Optimum::None)
          reject(property.span, "only check takes a minimum or maximum");
        result.queries.emplace_back(lower_query(property, top));
      } catch (const InputError& error) {
        result.queries.emplace_back(error);
      }
    }
    if (importance_) result.importance = lower_importance(*importance_, top);
    return result;
  }

  std::optional<ir::Period> tick(const std::vector<ir::Value>& constants) const override {
    ir::Model no_model;
    LoweringWorkspace workspace{specification_, no_model, settings_for(constants)};
    InstanceScope top(workspace);
    workspace.errors.attempt([&] { tick_period(top, {}); });
    return workspace.tick;
  }

  frontends::InstrumentedModel instrument(const std::vector<ir::Value>& constants,
                                          const std::string& component) const override {
    if (component.empty() && !is_review_) require_model();
    frontends::InstrumentedModel instrumented{.files = texts_};
    Instrumentation instrumentation(instrumented, is_review_);
    LoweringWorkspace workspace{specification_, instrumented.model, settings_for(constants), true,
                                &instrumentation};
    workspace.errors = parse_errors_;
    InstanceScope top(workspace);
    InstanceScope& root = component.empty() ? top : top.isolate(component);
    lower_model(root);
    for (std::size_t i = 0; i < chosen_.size(); ++i) {
      workspace.errors.attempt([&] {
        instrumented.queries.push_back(
            {lower_query(*chosen_[i], root), chosen_[i]->span, properties_[i].label()});
      });
    }
    if (!is_review_) workspace.errors.throw_if_any();
    instrumented.errors = workspace.errors.found();
    for (Diagnostic& error : std::span(instrumented.errors).first(parse_errors_.found().size()))
      error.kind = "syntax";
    record_unused(top, instrumented);
    return instrumented;
  }

 private:
  /// Rejects a model that has no state, since properties would hold trivially. A file with only components
  /// can still be reviewed, and each component can be isolated.
  void require_model() const {
    const ast::Component& top = specification_.top;
    if (!top.variables.empty() || !top.modes.empty() || !top.instances.empty() ||
        !parse_errors_.found().empty())
      return;
    reject(fmt::format("there is no model in '{}'", name_),
           "a model has a variable, an input, a mode or an instance");
  }

  /// Records the unused constants and components, which lowering never visits.
  void record_unused(InstanceScope& top, frontends::InstrumentedModel& instrumented) const {
    for (frontends::InstrumentedModel::Datum& item : instrumented.data) {
      if (item.kind == frontends::InstrumentedModel::Datum::Kind::Constant)
        item.is_referenced = is_needed(item.span.text());
    }
    std::set<const ast::Component*> instantiated;
    top.for_each_instance([&](const InstanceScope& scope) { instantiated.insert(&scope.syntax()); });
    for (const ast::Component& component : specification_.components) {
      if (!instantiated.contains(&component)) instrumented.unused_components.push_back(component.name);
    }
  }

  bool is_needed(std::string_view constant) const {
    return used_words_.contains(constant) || std::ranges::any_of(chosen_, [&](const ast::Property* property) {
             return mentions(*property, constant, specification_.top);
           });
  }

  /// `all_properties_` has the properties of the model, then those of the property file, and then those of
  /// the option `property`. These are the indices at which the last two groups begin.
  struct PropertyOffsets {
    std::size_t file, command_line;
  };

  PropertyOffsets parse(const frontends::Input& input) {
    if (is_review_) parse_errors_ = Diagnostics(max_errors_in_review);
    Diagnostics& errors = parse_errors_;
    const auto add = [&](const Source& source, FileKind kind) {
      FileContents contents =
          parse_file(texts_.emplace_back(whole_span(source)), kind, specification_, errors);
      std::ranges::move(contents.properties, std::back_inserter(all_properties_));
      used_words_.merge(contents.used_words);
    };
    for (const Source& source : input.imports) add(source, FileKind::Model);
    add(input.model, FileKind::Model);
    PropertyOffsets offsets{all_properties_.size()};
    if (input.property_file) add(*input.property_file, FileKind::Properties);
    offsets.command_line = all_properties_.size();
    for (const std::string& text : input.properties)
      add({name_of(Option::Property), text}, FileKind::Properties);
    if (!is_review_) errors.throw_if_any();
    return offsets;
  }

  /// Fills `chosen_`. If the user names or gives properties, those are taken. Otherwise all those of the
  /// property file are, or else all those of the model. An argument takes only its `extra_properties`.
  void choose_properties(const frontends::Input& input, const PropertyOffsets& offsets) {
    std::map<std::string_view, const ast::Property*> named;
    for (const ast::Property& property : all_properties_) {
      if (property.name && !named.emplace(property.name->text(), &property).second)
        reject(*property.name, fmt::format("there is already a property '{}'", property.name->text()));
    }
    std::set<const ast::Property*> added;
    const auto add = [&](const ast::Property* property) {
      if (added.insert(property).second) chosen_.push_back(property);
    };
    const std::vector<std::string> names = keys_of(named);
    for (const std::string& name : input.property_names)
      add(named.at(names[frontends::find_property(name, names)]));
    std::size_t first = offsets.command_line;
    if (input.property_names.empty() && input.properties.empty())
      first = input.property_file ? offsets.file : 0;
    if (input.purpose == frontends::Purpose::Argument) first = all_properties_.size();
    for (const ast::Property& property : std::span(all_properties_).subspan(first)) {
      const bool is_asked_for = is_exhaustive_ || !input.properties.empty();
      if (is_asked_for || property.quantifier != logic::Quantifier::Exists) add(&property);
    }
    Diagnostics errors;
    for (const Span& extra_property : input.extra_properties) {
      const auto known = named.find(frontends::as_property_name(extra_property));
      errors.attempt([&] {
        chosen_.push_back(known != named.end() ? known->second : &parse_extra_property(extra_property));
      });
    }
    errors.throw_if_any();
  }

  const ast::Property& parse_extra_property(const Span& extra_property) {
    Diagnostics errors;
    ast::Specification declared;
    FileContents contents = parse_file(extra_property, FileKind::Properties, declared, errors);
    errors.throw_if_any();
    if (contents.properties.size() != 1) frontends::reject_extra_property(extra_property);
    return extra_properties_.emplace_back(std::move(contents.properties.front()));
  }

  void read_settings(const std::vector<std::string>& texts) {
    ir::Model no_model;
    LoweringWorkspace workspace{specification_, no_model};
    InstanceScope top(workspace);
    if (is_review_) workspace.errors = {};  // Instrumentation will report these errors.
    workspace.errors.throw_if_any();
    for (const std::string& text : texts) {
      ReqExpressionParser parser(whole_span({name_of(Option::Const), text}));
      for (const frontends::ConstantSetting& setting : frontends::parse_settings(parser))
        workspace.errors.attempt([&] { add_axis(setting, top); });
    }
    std::vector<Span> unset;
    for (const ast::Constant& constant : specification_.top.constants) {
      if (!constant.value && is_needed(constant.name.text()) &&
          std::ranges::count(axis_constants_, &constant) == 0)
        unset.push_back(constant.name);
    }
    if (!unset.empty()) workspace.errors.attempt([&] { frontends::reject_unset_constants(unset); });
    workspace.errors.throw_if_any();
  }

  void add_axis(const frontends::ConstantSetting& setting, InstanceScope& top) {
    const std::string_view name = setting.name.text();
    const ConstantSymbol* constant = std::get_if<ConstantSymbol>(top.find(name));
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
    if (std::ranges::count(axis_constants_, constant->syntax) > 0)
      reject(setting.name, fmt::format("'{}' is set twice", name));
    axis_constants_.push_back(constant->syntax);
    if (!constant->syntax->type.dimensions.empty())
      reject(setting.name, "an array cannot be set from outside");

    const ReqType declared = lower_type(constant->syntax->type, top);
    const ReqType& type = declared.is_real() ? double_type : declared;
    const auto value = [&](const ast::Expression& written) {
      // Another constant would have its declared value here, even if the option `const` also sets it.
      for_each_subexpression(written, [&](const ast::Expression& part) {
        const bool is_constant = part.kind == ast::Expression::Kind::Name &&
                                 std::get_if<ConstantSymbol>(top.find(part.span.text())) != nullptr;
        if (is_constant) reject(part.span, "a setting cannot rest on another constant");
      });
      const bool is_bare_enumerator =
          type.enumeration != nullptr && written.kind == ast::Expression::Kind::Name;
      const auto* named = is_bare_enumerator ? std::get_if<EnumeratorSymbol>(top.find(fmt::format(
                                                   "{}.{}", type.enumeration->name, written.span.text())))
                                             : nullptr;
      return named != nullptr ? named->number : evaluate(written, type, {&top});
    };
    axes_.push_back(
        {std::string(name), type.ir_type(), frontends::values_of(setting, type.ir_type(), value),
         used_words_.contains(name),
         type.enumeration != nullptr ? *type.enumeration->enumerators : std::vector<std::string>{}});
  }

  std::map<const ast::Constant*, ir::Value> settings_for(const std::vector<ir::Value>& constants) const {
    std::map<const ast::Constant*, ir::Value> settings;
    for (std::size_t i = 0; i < axis_constants_.size(); ++i) settings[axis_constants_[i]] = constants[i];
    return settings;
  }

  std::string name_;
  bool is_exhaustive_, is_review_;
  Diagnostics parse_errors_;
  std::vector<Span> texts_;  // Keeps alive the sources that `used_words_` points into.
  ast::Specification specification_;
  std::set<std::string_view> used_words_;
  std::optional<ast::Expression> importance_;
  std::vector<ast::Property> all_properties_;
  std::deque<ast::Property> extra_properties_;
  std::vector<const ast::Property*> chosen_;
  std::vector<const ast::Constant*> axis_constants_;  // Indexed by axis.
  std::vector<frontends::Property> properties_;
  std::vector<frontends::SweepAxis> axes_;
};

}  // namespace

bool is_requirements_file(const std::filesystem::path& model) {
  return lower_case(model.extension().string()) == ".req";
}

std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input) {
  return std::make_unique<ParsedReqModel>(input);
}

}  // namespace assay::req
