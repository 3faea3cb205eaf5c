#include "kernel/front/prism/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/base/spelling.h"
#include "kernel/front/prism/declaration_parser.h"
#include "kernel/front/prism/grammar.h"
#include "kernel/front/prism/open_constants.h"
#include "kernel/front/prism/parse.h"
#include "kernel/front/prism/query_lowering.h"

namespace assay::prism {
namespace {

using Chosen = std::vector<const ast::Property*>;

std::map<std::string_view, const ast::Property*> by_name(const std::vector<ast::Properties>& files) {
  std::map<std::string_view, const ast::Property*> named;
  for (const ast::Properties& file : files) {
    for (const ast::Property& property : file.properties) {
      if (property.name && !named.emplace(property.name->text(), &property).second) {
        reject(*property.name, fmt::format("there is already a property \"{}\"", property.name->text()));
      }
    }
  }
  return named;
}

/// Clauses that name no property are read into `clauses`.
Chosen choose(const front::Input& input, const std::vector<ast::Properties>& files,
              std::deque<ast::Property>& clauses) {
  Chosen chosen;
  const auto add = [&](const ast::Property* property) {
    if (std::ranges::count(chosen, property) == 0) chosen.push_back(property);
  };
  const auto named = by_name(files);
  const std::vector<std::string> names = keys_of(named);
  for (const std::string& name : input.names) add(named.at(names[front::find_property(name, names)]));
  const bool wants_all =
      input.names.empty() && input.properties.empty() && input.purpose != front::Purpose::Argument;
  const bool skips_file = input.property_file && !wants_all;
  for (std::size_t i = skips_file ? 1 : 0; i < files.size(); ++i) {
    for (const ast::Property& property : files[i].properties) add(&property);
  }
  for (const Span& clause : input.clauses) {
    if (const auto known = named.find(front::as_name(clause)); known != named.end()) {
      chosen.push_back(known->second);
      continue;
    }
    const ast::Properties read = parse_properties(clause);
    if (read.properties.size() != 1) front::reject_clause(clause);
    chosen.push_back(&clauses.emplace_back(read.properties.front()));
  }
  return chosen;
}

std::vector<ast::Query> parse_queries(const Chosen& chosen, front::Purpose purpose) {
  Diagnostics errors;
  std::vector<ast::Query> queries;
  for (const ast::Property* property : chosen)
    errors.attempt([&] { queries.push_back(parse_query(*property, purpose != front::Purpose::Simulation)); });
  if (queries.size() < chosen.size() && !queries.empty() && purpose != front::Purpose::Argument) {
    errors.attempt([&] {
      reject(fmt::format("only {} of the {} properties can be checked", queries.size(), chosen.size()),
             "choose among them with --name or --property");
    });
  }
  errors.throw_if_any();
  return queries;
}

class Document final : public front::Document {
 public:
  explicit Document(const front::Input& input);

  const std::vector<front::Property>& properties() const override { return properties_; }
  const std::vector<front::Axis>& axes() const override { return axes_; }
  front::Reading lower(const std::vector<ir::Value>& constants,
                       const std::vector<front::Question>& questions) const override;
  front::Anatomy dissect(const std::vector<ir::Value>& constants,
                         const std::string& component) const override;

 private:
  std::vector<Span> texts_;  // The model's, and then those of properties.
  ast::Model model_;
  std::vector<ast::Properties> files_;
  std::vector<ast::Query> queries_;
  std::vector<const ast::Constant*> constants_;  // By axis.
  std::vector<front::Property> properties_;
  std::vector<front::Axis> axes_;
};

Document::Document(const front::Input& input)
    : texts_{whole(input.model)}, model_(parse_model(texts_.front())) {
  if (input.property_file)
    files_.push_back(parse_properties(texts_.emplace_back(whole(*input.property_file))));
  for (const std::string& text : input.properties)
    files_.push_back(parse_properties(whole({"--property", text})));
  std::vector<front::Setting> settings;
  for (const std::string& text : input.constants) {
    DeclarationParser parser(whole({"--const", text}));
    std::ranges::move(front::parse_settings(parser), std::back_inserter(settings));
  }

  std::deque<ast::Property> clauses;
  const Chosen chosen = input.purpose == front::Purpose::Review ? Chosen{} : choose(input, files_, clauses);
  queries_ = parse_queries(chosen, input.purpose);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const auto& [name, body] = *chosen[i];
    properties_.push_back({name ? std::string(name->text()) : "", syntax::on_one_line(body.span, grammar()),
                           body.span, queries_[i].kind != ast::Query::Kind::Probability,
                           queries_[i].quantifier});
  }

  constants_ = match_settings(settings, model_.declarations, files_, mentions_of(queries_, files_));
  ir::Model no_model;
  Scope no_names(no_model);
  const Mentions by_model = mentions_of(model_);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const std::string_view name = settings[i].name.text();
    const ir::Type type = constants_[i]->type;
    const auto evaluate = [&](const ast::Expression& value) { return no_names.evaluate(value, type); };
    axes_.push_back({std::string(name), type, values_of(settings[i], type, evaluate), by_model.has(name)});
  }
}

front::Reading Document::lower(const std::vector<ir::Value>& constants,
                               const std::vector<front::Question>& questions) const {
  front::Reading reading;
  Scope scope(reading.model);
  const auto set_constants = [&](const std::vector<ir::Value>& values) {
    for (std::size_t i = 0; i < axes_.size(); ++i) scope.set_constant(*constants_[i], values[i]);
  };
  set_constants(constants);
  const std::vector<RewardStructure> rewards = lower_model(model_, scope, reading.model);

  Diagnostics errors;
  for (const ast::Properties& file : files_) scope.declare(file.declarations, errors);
  errors.throw_if_any();
  for (const front::Question& question : questions) {
    set_constants(question.constants);
    try {
      reading.queries.emplace_back(lower_query(queries_[question.property], rewards, scope, reading.model));
    } catch (const InputError& error) {
      reading.queries.emplace_back(error);
    }
  }
  return reading;
}

front::Anatomy Document::dissect(const std::vector<ir::Value>& constants,
                                 const std::string& component) const {
  if (!component.empty()) reject("a PRISM model has no components");
  front::Anatomy anatomy{.instances = {{}}, .files = texts_};
  Scope scope(anatomy.model);
  for (std::size_t i = 0; i < axes_.size(); ++i) scope.set_constant(*constants_[i], constants[i]);
  lower_model(model_, scope, anatomy.model, &anatomy);

  std::map<std::string_view, int> mentions;
  for (const Span& text : texts_) {
    for (const syntax::Token& token : tokenize(text, grammar())) ++mentions[token.text];
  }
  const auto add = [&](const auto& declared) {
    anatomy.data.push_back(
        {front::Anatomy::Datum::Kind::Constant, std::string(declared.name.text()), declared.name});
  };
  std::ranges::for_each(model_.declarations.constants, add);
  std::ranges::for_each(model_.declarations.formulas, add);
  for (front::Anatomy::Datum& datum : anatomy.data) {
    const bool is_renamed = std::ranges::any_of(model_.modules, [&](const ast::Module& copy) {
      return std::ranges::count(copy.renames, datum.span.begin,
                                [](const ast::Rename& r) { return r.to.begin; }) > 0;
    });
    datum.is_mentioned = is_renamed || mentions[datum.span.text()] > 1;
  }
  return anatomy;
}

}  // namespace

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return std::make_unique<Document>(input);
}

}  // namespace assay::prism
