#include "kernel/jobs/check_subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/languages/languages.h"
#include "kernel/methods/biasing.h"
#include "kernel/methods/pilot.h"
#include "kernel/methods/rare.h"

namespace assay::jobs {

sim::Start Instance::start_of(std::uint64_t seed, std::uint64_t run, sim::Setting& setting) const {
  return knob ? biased_start(*knob, tuning, seed, run, methods::Phase::Plain, setting) : sim::Start{run};
}

void Instance::throw_errors() const {
  Diagnostics errors;
  for (const Member& member : members) {
    if (member.error) errors.add(*member.error);
  }
  errors.throw_if_any();
}

CheckSubject::CheckSubject(const CheckRequest& request)
    : document_(languages::read_document(request.input)),
      horizons_(request.horizons.begin(), request.horizons.end()),
      reward_bound_(request.reward_bound),
      rules_(request.rules),
      goal_(request.goal),
      options_(request.methods),
      grid_(axes(),
            std::max<std::size_t>(horizons_.size(), 1) * std::max<std::size_t>(properties().size(), 1),
            front::max_questions) {
  if (horizons_.empty()) horizons_.emplace_back();
  std::map<std::vector<ir::Value>, std::size_t> strand_of_model;
  for (std::size_t question = 0; question < question_count(); ++question) {
    if (property(question).is_compound) continue;
    if (!first_tuning(question).is_settled()) {
      strands_.push_back({question});
      continue;
    }
    std::vector<ir::Value> key = constants(question);
    for (std::size_t i = 0; i < key.size(); ++i) key[i] = axes()[i].is_in_model ? key[i] : 0;
    const auto [entry, is_new] = strand_of_model.try_emplace(std::move(key));
    if (is_new || strands_[entry->second].size() == request.strand_width) {
      entry->second = strands_.size();
      strands_.emplace_back();
    }
    strands_[entry->second].push_back(question);
  }
}

const front::Property& CheckSubject::property(std::size_t question) const {
  return properties()[question % properties().size()];
}

logic::Horizon CheckSubject::horizon(std::size_t question) const {
  return horizons_[question / properties().size() % horizons_.size()];
}

std::optional<std::string> CheckSubject::start(std::size_t question) const {
  if (axes().empty() || axes().back().starts.empty()) return std::nullopt;
  return axes().back().starts.at(static_cast<std::size_t>(constants(question).back()));
}

std::string CheckSubject::spell_point(std::size_t question) const {
  std::string text = spell_constants(question);
  if (!start(question)) return text;
  if (property(question).filter == front::Filter::None) return fmt::format("{} ({})", text, *start(question));
  return text.substr(0, text.rfind('=') + 1) + "all";
}

std::vector<std::size_t> CheckSubject::sampled_questions() const {
  std::vector<std::size_t> sampled;
  for (std::size_t question = 0; question < question_count(); ++question) {
    if (!property(question).is_compound) sampled.push_back(question);
  }
  return sampled;
}

bool CheckSubject::is_result(std::size_t question) const {
  const front::Property& asked = property(question);
  return !asked.is_term && (asked.filter == front::Filter::None || point(question) % start_count() == 0);
}

std::vector<std::size_t> CheckSubject::places_of(std::size_t compound) const {
  if (property(compound).filter == front::Filter::None) return {compound};
  const std::size_t stride = horizons_.size() * properties().size();
  std::vector<std::size_t> places(start_count());
  const std::size_t first = first_place_of(compound);
  for (std::size_t i = 0; i < places.size(); ++i) places[i] = first + i * stride;
  return places;
}

std::size_t CheckSubject::first_place_of(std::size_t compound) const {
  if (property(compound).filter == front::Filter::None) return compound;
  return compound - point(compound) % start_count() * horizons_.size() * properties().size();
}

std::size_t CheckSubject::compound_of(std::size_t question) const {
  while (property(question).is_term) --question;
  return question;
}

std::vector<std::size_t> CheckSubject::terms_of(std::size_t compound) const {
  std::vector<std::size_t> terms;
  for (const std::size_t place : places_of(compound)) {
    for (std::size_t i = 1; i <= property(compound).terms; ++i) terms.push_back(place + i);
  }
  return terms;
}

std::uint32_t CheckSubject::siblings_of(std::size_t question) const {
  if (!property(question).is_term) return 1;
  const front::Property& compound = property(compound_of(question));
  return static_cast<std::uint32_t>(compound.terms *
                                    (compound.filter == front::Filter::None ? 1 : start_count()));
}

front::Combination CheckSubject::combine(std::size_t compound) const {
  if (property(compound).filter != front::Filter::None && start(compound) &&
      start_count() < axes().back().starts.size())
    reject(property(compound).span, "this filter is over all initial states", "leave 'init' out of --const");
  return document_->combine({compound % properties().size(), constants(compound)});
}

methods::Tuning CheckSubject::first_tuning(std::size_t question) const {
  const front::Property& asked = property(question);
  return methods::first_tuning(options_, asked.optimum, asked.is_long_run,
                               !asked.is_reward && !asked.is_compound);
}

front::Reading CheckSubject::read(std::span<const std::size_t> questions) const {
  std::vector<front::Question> asked;
  for (const std::size_t question : questions) {
    asked.push_back({question % properties().size(), constants(question)});
  }
  return document_->lower(grid_[questions.empty() ? 0 : point(questions.front())], asked);
}

std::optional<ir::Period> CheckSubject::common_tick() const {
  std::optional<ir::Period> common;
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    const std::optional<ir::Period> tick = document_->tick(grid_[point]);
    if (tick && common && tick->seconds() != common->seconds()) return std::nullopt;
    if (tick) common = tick;
  }
  return common;
}

std::span<const methods::AssumedDistribution> CheckSubject::assumed_distributions(
    std::size_t question) const {
  if (options_.scheduler || property(question).optimum != Optimum::None) return {};
  if (!assumed_) assumed_ = find_assumed_distributions();
  return *assumed_;
}

std::span<const methods::AssumedDistribution> CheckSubject::assumed_distributions() const {
  const auto plain = std::ranges::find(properties(), Optimum::None, &front::Property::optimum);
  if (plain == properties().end()) return {};
  return assumed_distributions(static_cast<std::size_t>(plain - properties().begin()));
}

/// The first point at which the model is valid represents all points. Only a language with ticks has
/// nondeterministic draws.
std::vector<methods::AssumedDistribution> CheckSubject::find_assumed_distributions() const {
  const bool is_model_swept = std::ranges::any_of(
      axes(), [](const front::Axis& axis) { return axis.is_in_model && axis.values.size() > 1; });
  for (std::size_t point = 0; point < grid_.size(); ++point) {
    if (!document_->tick(grid_[point])) continue;
    try {
      return methods::assumed_distributions(document_->lower(grid_[point], {}).model, !is_model_swept);
    } catch (const InputError&) {
      continue;  // The results at that point report the error.
    }
  }
  return {};
}

methods::Brief CheckSubject::brief(std::size_t question) const {
  front::Reading reading = read({&question, 1});
  if (const auto* error = std::get_if<InputError>(&reading.queries.front())) throw *error;
  return {std::move(reading.model),
          std::get<logic::Query>(std::move(reading.queries.front())),
          horizon(question),
          property(question).span,
          reading.importance,
          rules_,
          options_,
          goal_.precision.half_width,
          goal_.precision.relative};
}

std::unique_ptr<Instance> CheckSubject::instantiate(std::span<const std::size_t> questions,
                                                    const std::optional<methods::Tuning>& tuning) const {
  if (tuning && tuning->is_weighted()) return instantiate_rare(questions.front(), *tuning);
  const methods::Tuning settings =
      tuning.value_or(methods::first_tuning(options_, Optimum::None, false, false));
  front::Reading reading = read(questions);
  const bool is_free = methods::has_free_choices(reading.model);
  if (options_.scheduler && !is_free) reject("this model leaves no choice to --scheduler");
  const std::optional<methods::Dials> dials = apply_scheduler(reading.model, settings);
  auto instance = std::make_unique<Instance>(
      Instance{.program = ir::Program(std::move(reading.model)), .tuning = settings, .dials = dials});
  ir::Program& program = instance->program;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    Instance::Member& member = instance->members.emplace_back(
        Instance::Member{.monitor = program.monitors.size(), .horizon = horizon(questions[i])});
    try {
      if (const auto* error = std::get_if<InputError>(&reading.queries[i])) throw *error;
      add_member(*instance, questions[i], std::get<logic::Query>(std::move(reading.queries[i])), is_free);
    } catch (const InputError& error) {
      member.error = error;
    }
  }
  if (program.model.script && horizons_.front() && !questions.empty()) {
    instance->onlooker = program.monitors.size();
    logic::add_onlooker(program, std::ranges::max(instance->members, {}, &Instance::Member::horizon).horizon);
  }
  return instance;
}

/// Fills in the group's last member, and adds its monitor to the program.
void CheckSubject::add_member(Instance& instance, std::size_t question, logic::Query query,
                              bool is_free) const {
  const front::Property& asked = property(question);
  Instance::Member& member = instance.members.back();
  stats::Quantity& quantity = member.quantity;
  quantity.threshold = query.threshold;
  quantity.optimum = is_free ? asked.optimum : Optimum::None;
  quantity.siblings = siblings_of(question);
  quantity.is_elusive = instance.tuning.is_elusive;
  // With plain runs, this only says whether a relative precision refers to p or to 1 - p.
  quantity.is_complement = instance.tuning.is_complement && goal_.precision.relative && !query.threshold;
  if (query.long_run() != nullptr) quantity.sampling = stats::Sampling::Batches;
  if (options_.is_rare && !asked.is_reward && quantity.optimum != Optimum::None && !options_.scheduler) {
    reject(asked.span, "--rare cannot search for a scheduler, since plain runs would not tell them apart",
           "name one with --scheduler, such as the best for a likelier event");
  }

  add_batches(instance.program.model, query, instance.tuning);
  if (const auto range = add_monitor(instance.program, query, member.horizon, asked.span)) {
    quantity.is_reward = true;
    quantity.ceiling = std::min(range->high, std::max(reward_bound_, range->low));
    quantity.floor = range->low;
  }
  if (member.horizon) member.judged = judged_steps(query, *member.horizon);
  member.refines_flows = instance.program.model.script && instance.program.model.script->refines_flows;
  member.counts_triggers = instance.program.monitors.back().triggered.has_value();
  if (goal_.quantiles.empty() || query.threshold || asked.is_term ||
      quantity.sampling != stats::Sampling::Plain)
    return;
  const std::optional<logic::SimplePath> path = time_last_monitor(instance.program, query);
  quantity.has_distribution = quantity.is_reward || path;
  if (path && path->is_negated) member.valued = sim::Verdict::Violated;
}

std::unique_ptr<Instance> CheckSubject::instantiate_rare(std::size_t question,
                                                         const methods::Tuning& tuning) const {
  const methods::Brief asked = brief(question);
  methods::RareProgram rare = make_rare_program(asked, tuning);
  const stats::Quantity quantity{
      .ceiling = tuning.sampling == stats::Sampling::Biasing ? methods::share_count : 1.0,
      .sampling = tuning.sampling,
      .is_complement = tuning.is_complement,
      .threshold = asked.query.threshold,
      .optimum = methods::has_free_choices(asked.model) ? property(question).optimum : Optimum::None,
      .siblings = siblings_of(question),
      .least_plausible = tuning.least_plausible};
  const auto judged = asked.horizon ? std::optional(judged_steps(asked.query, *asked.horizon)) : std::nullopt;
  return std::make_unique<Instance>(
      Instance{.program = std::move(rare.program),
               .members = {{.quantity = quantity, .horizon = asked.horizon, .judged = judged}},
               .tuning = tuning,
               .knob = rare.knob});
}

}  // namespace assay::jobs
