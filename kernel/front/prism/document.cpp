#include "kernel/front/prism/document.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/spelling.h"
#include "kernel/front/prism/grammar.h"
#include "kernel/front/prism/open_constants.h"
#include "kernel/front/prism/parse.h"
#include "kernel/front/prism/query_lowering.h"
#include "kernel/syntax/lexer.h"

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

Chosen choose(const Input& input, const std::vector<ast::Properties>& files) {
  Chosen chosen;
  const auto add = [&](const ast::Property* property) {
    if (std::ranges::count(chosen, property) == 0) chosen.push_back(property);
  };
  const auto named = by_name(files);
  for (const std::string& name : input.names) {
    if (!named.contains(name)) {
      std::string hint = did_you_mean(name, keys_of(named));
      if (hint.empty() && !named.empty())
        hint = fmt::format("the names are {}", fmt::join(keys_of(named), ", "));
      reject(fmt::format("there is no property named '{}'", name), hint);
    }
    add(named.at(name));
  }
  const bool skips_file = input.property_file && !(input.names.empty() && input.properties.empty());
  for (std::size_t i = skips_file ? 1 : 0; i < files.size(); ++i) {
    for (const ast::Property& property : files[i].properties) add(&property);
  }
  return chosen;
}

std::vector<ast::Query> parse_queries(const Chosen& chosen) {
  Diagnostics errors;
  std::vector<ast::Query> queries;
  for (const ast::Property* property : chosen)
    errors.attempt([&] { queries.push_back(parse_query(*property)); });
  if (queries.size() < chosen.size() && !queries.empty()) {
    errors.attempt([&] {
      reject(fmt::format("only {} of the {} properties can be checked", queries.size(), chosen.size()),
             "choose among them with --name or --property");
    });
  }
  errors.throw_if_any();
  return queries;
}

/// Without comments, and with one space wherever there was any.
std::string on_one_line(const Span& span) {
  std::string text;
  const char* last_end = span.text().begin();
  for (const syntax::Token& token : syntax::tokenize(span, grammar().symbols)) {
    if (token.text.begin() != last_end) text += ' ';
    text += token.text;
    last_end = token.text.end();
  }
  return text;
}

}  // namespace

struct Document::Syntax {
  ast::Model model;
  std::vector<ast::Properties> files;
  std::vector<ast::Query> queries;
  std::vector<const ast::Constant*> constants;  // By axis.
};

Document::Document(const Input& input) : syntax_(std::make_unique<Syntax>()) {
  auto& [model, files, queries, constants] = *syntax_;
  model = parse_model(whole(input.model));
  if (input.property_file) files.push_back(parse_properties(whole(*input.property_file)));
  for (const std::string& text : input.properties)
    files.push_back(parse_properties(whole({"--property", text})));
  std::vector<ast::Setting> settings;
  for (const std::string& text : input.constants) {
    std::ranges::move(parse_settings(whole({"--const", text})), std::back_inserter(settings));
  }

  const Chosen chosen = choose(input, files);
  queries = parse_queries(chosen);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    const auto& [name, body] = *chosen[i];
    properties_.push_back({name ? std::string(name->text()) : "", on_one_line(body.span), body.span,
                           queries[i].kind != ast::Query::Kind::Probability});
  }

  constants = match_settings(settings, model.declarations, files, mentions_of(queries, files));
  const Mentions by_model = mentions_of(model);
  for (std::size_t i = 0; i < settings.size(); ++i) {
    const std::string_view name = settings[i].name.text();
    const ir::Type type = constants[i]->type;
    axes_.push_back(
        {std::string(name), type, values_of(settings[i], type, max_questions), by_model.has(name)});
  }
}

Document::~Document() = default;

Reading Document::lower(const std::vector<ir::Value>& constants,
                        const std::vector<Question>& questions) const {
  Reading reading;
  Scope scope(reading.model);
  const auto set_constants = [&](const std::vector<ir::Value>& values) {
    for (std::size_t i = 0; i < axes_.size(); ++i) scope.set_constant(*syntax_->constants[i], values[i]);
  };
  set_constants(constants);
  const std::vector<RewardStructure> rewards = lower_model(syntax_->model, scope, reading.model);

  Diagnostics errors;
  for (const ast::Properties& file : syntax_->files) scope.declare(file.declarations, errors);
  errors.throw_if_any();
  for (const Question& question : questions) {
    set_constants(question.constants);
    try {
      reading.queries.emplace_back(
          lower_query(syntax_->queries[question.property], rewards, scope, reading.model));
    } catch (const InputError& error) {
      reading.queries.emplace_back(error);
    }
  }
  return reading;
}

}  // namespace assay::prism
