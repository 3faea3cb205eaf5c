#include "kernel/front/prism/document.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "kernel/base/spelling.h"

#include "kernel/front/prism/grammar.h"
#include "kernel/front/prism/inquiry.h"
#include "kernel/front/prism/open_constants.h"
#include "kernel/front/prism/parse.h"
#include "kernel/front/prism/query_lowering.h"

namespace assay::prism {
namespace {

using Chosen = std::vector<const ast::Property*>;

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

std::vector<Inquiry> read_inquiries(const Chosen& chosen, const NamedProperties& named,
                                    front::Purpose purpose) {
  Diagnostics errors;
  std::vector<Inquiry> inquiries;
  for (const ast::Property* property : chosen)
    errors.attempt(
        [&] { inquiries.push_back(read_inquiry(*property, named, purpose != front::Purpose::Simulation)); });
  if (inquiries.size() < chosen.size() && !inquiries.empty() && purpose != front::Purpose::Argument) {
    errors.attempt([&] {
      reject(fmt::format("only {} of the {} properties can be checked", inquiries.size(), chosen.size()),
             "choose among them with --name or --property");
    });
  }
  errors.throw_if_any();
  return inquiries;
}

class Document final : public front::Document {
 public:
  explicit Document(const front::Input& input);

  const std::vector<front::Property>& properties() const override { return properties_; }
  const std::vector<front::Axis>& axes() const override { return axes_; }
  front::Reading lower(const std::vector<ir::Value>& constants,
                       const std::vector<front::Question>& questions) const override;
  front::Combination combine(const front::Question& question) const override;
  front::Anatomy dissect(const std::vector<ir::Value>& constants,
                         const std::string& component) const override;

 private:
  struct Origin {
    const Inquiry* inquiry;
    const ast::Query* query;  // Null for a compound property.
  };

  void add_axes(const std::vector<front::Setting>& settings);
  void survey_starts();
  void add_properties(const ast::Property& written, const Inquiry& inquiry);
  Optimum optimum_of(const ast::Query& query) const;
  void set_constants(Scope& scope, const std::vector<ir::Value>& values) const;
  /// Lowers the model, and adds the declarations of the property files to the scope.
  std::vector<RewardStructure> lower_all(Scope& scope, ir::Model& model,
                                         const std::vector<ir::Value>& constants) const;
  void check_choices_are_settled(const ast::Query& query) const;

  bool is_exhaustive_;
  std::vector<Span> texts_;  // The model file, and then the property file if there is one.
  ast::Model model_;
  std::vector<ast::Properties> files_;
  std::optional<ast::Expression> importance_;
  std::vector<Inquiry> inquiries_;
  std::vector<const ast::Constant*> constants_;  // Indexed by axis.
  front::Starts starts_;
  std::vector<front::Property> properties_;
  std::vector<Origin> origins_;  // Indexed like `properties_`.
  std::vector<front::Axis> axes_;
};

Document::Document(const front::Input& input)
    : is_exhaustive_(input.purpose != front::Purpose::Simulation),
      texts_{whole(input.model)},
      model_(parse_model(texts_.front())) {
  if (input.property_file)
    files_.push_back(parse_properties(texts_.emplace_back(whole(*input.property_file))));
  for (const std::string& text : input.properties)
    files_.push_back(parse_properties(whole({"--property", text})));
  if (input.importance) importance_ = parse_importance(*input.importance);
  std::deque<ast::Property> clauses;
  const Chosen chosen = input.purpose == front::Purpose::Review ? Chosen{} : choose(input, files_, clauses);
  if (!chosen.empty()) inquiries_ = read_inquiries(chosen, by_name(files_), input.purpose);

  std::vector<front::Setting> settings = parse_settings(input.constants);
  starts_.take_choice(settings);
  add_axes(settings);
  if (model_.initial_states && !is_exhaustive_) survey_starts();
  starts_.check_choice();
  for (std::size_t i = 0; i < chosen.size(); ++i) add_properties(*chosen[i], inquiries_[i]);
}

void Document::add_axes(const std::vector<front::Setting>& settings) {
  Mentions by_queries = mentions_of(inquiries_, files_);
  if (importance_) by_queries.add(*importance_);
  constants_ = match_settings(settings, model_.declarations, files_, by_queries);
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

void Document::survey_starts() {
  ir::Model model;
  Scope scope(model);
  set_constants(scope, front::first_point_of(axes_));
  const LoweredModel lowered = lower_model(model_, scope, model);
  starts_.survey(model, *lowered.beginning, axes_);
}

void Document::add_properties(const ast::Property& written, const Inquiry& inquiry) {
  const front::Filter filter = inquiry.filter_for(starts_.are_several());
  const bool is_compound =
      !is_exhaustive_ && (inquiry.body.kind != ast::Expression::Kind::Query || filter != front::Filter::None);
  const front::Property whole{.name = written.name ? std::string(written.name->text()) : "",
                              .text = syntax::on_one_line(written.body.span, grammar()),
                              .span = written.body.span};
  if (is_compound) {
    front::Property& compound = properties_.emplace_back(whole);
    compound.is_compound = true;
    compound.terms = inquiry.queries.size();
    compound.filter = filter;
    origins_.push_back({&inquiry, nullptr});
  }
  for (const ast::Query& query : inquiry.queries) {
    using enum ast::Query::Kind;
    front::Property& property = properties_.emplace_back(
        is_compound ? front::Property{.text = syntax::on_one_line(query.span, grammar()), .span = query.span}
                    : whole);
    property.is_reward = query.kind != Probability;
    property.quantifier = query.quantifier;
    property.optimum = optimum_of(query);
    property.is_long_run = query.kind == LongRunShare || query.kind == LongRunReward;
    property.is_term = is_compound;
    property.trigger = describe_trigger(query);
    origins_.push_back({&inquiry, &query});
  }
}

/// A threshold without min or max must hold under all schedulers, so the worst case decides it.
Optimum Document::optimum_of(const ast::Query& query) const {
  if (!model_.is_mdp) return Optimum::None;
  if (query.optimum != Optimum::None || !query.bound) return query.optimum;
  return query.relation.text().starts_with('>') ? Optimum::Minimum : Optimum::Maximum;
}

void Document::check_choices_are_settled(const ast::Query& query) const {
  if (!model_.is_mdp || query.quantifier != logic::Quantifier::Chance) return;
  if (is_exhaustive_) reject(query.head, "only check takes a probability or reward of an MDP");
  if (optimum_of(query) != Optimum::None) return;
  reject(query.head, "in an MDP, this depends on how its choices are made",
         fmt::format("ask {0}min=? or {0}max=?; if choices are left to chance, begin the model with 'dtmc'",
                     query.head.text()));
}

void Document::set_constants(Scope& scope, const std::vector<ir::Value>& values) const {
  for (std::size_t i = 0; i < constants_.size(); ++i) scope.set_constant(*constants_[i], values[i]);
}

std::vector<RewardStructure> Document::lower_all(Scope& scope, ir::Model& model,
                                                 const std::vector<ir::Value>& constants) const {
  set_constants(scope, constants);
  LoweredModel lowered = lower_model(model_, scope, model);
  if (lowered.beginning) starts_.settle(model, *lowered.beginning, constants);
  Diagnostics errors;
  for (const ast::Properties& file : files_) scope.declare(file.declarations, errors);
  errors.throw_if_any();
  return std::move(lowered.rewards);
}

front::Reading Document::lower(const std::vector<ir::Value>& constants,
                               const std::vector<front::Question>& questions) const {
  front::Reading reading;
  Scope scope(reading.model);
  const std::vector<RewardStructure> rewards = lower_all(scope, reading.model, constants);
  for (const front::Question& question : questions) {
    set_constants(scope, question.constants);
    try {
      const ast::Query& query = *origins_[question.property].query;
      check_choices_are_settled(query);
      reading.queries.emplace_back(lower_query(query, rewards, scope, reading.model));
    } catch (const InputError& error) {
      reading.queries.emplace_back(error);
    }
  }
  if (importance_) reading.importance = scope.lower(*importance_, ir::Type::Real, in_property);
  return reading;
}

front::Combination Document::combine(const front::Question& question) const {
  front::Combination combination;
  Scope scope(combination.model);
  lower_all(scope, combination.model, question.constants);
  const Inquiry& inquiry = *origins_[question.property].inquiry;
  for (const ast::Query& query : inquiry.queries)
    scope.define_answer(query.span, combination.add_term(query.bound.has_value()));
  combination.set_value(scope.lower(inquiry.body, in_property), properties_[question.property].filter,
                        inquiry.body.span);
  return combination;
}

front::Anatomy Document::dissect(const std::vector<ir::Value>& constants,
                                 const std::string& component) const {
  if (!component.empty()) reject("a PRISM model has no components");
  front::Anatomy anatomy{.instances = {{}}, .files = texts_};
  Scope scope(anatomy.model);
  set_constants(scope, constants);
  if (const auto beginning = lower_model(model_, scope, anatomy.model, &anatomy).beginning)
    starts_.settle(anatomy.model, *beginning, constants);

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
