#include "kernel/jobs/check_subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kernel/front/prism/document.h"
#include "kernel/front/requirements/document.h"

namespace assay::jobs {

namespace {

std::unique_ptr<front::Document> read_document(const front::Input& input) {
  return requirements::is_requirements_file(input.model.name) ? requirements::read_document(input)
                                                              : prism::read_document(input);
}

}  // namespace

void Instance::throw_errors() const {
  Diagnostics errors;
  for (const Member& member : members) {
    if (member.error) errors.add(*member.error);
  }
  errors.throw_if_any();
}

CheckSubject::CheckSubject(const CheckRequest& request)
    : document_(read_document(request.input)),
      horizons_(request.horizons.begin(), request.horizons.end()),
      reward_bound_(request.reward_bound) {
  if (horizons_.empty()) horizons_.emplace_back();
  const auto check_size = [&] {
    if (points_ * horizons_.size() * std::max<std::size_t>(properties().size(), 1) <= front::max_questions)
      return;
    reject(fmt::format("this sweep has more than the limit of {} results (points times properties)",
                       front::max_questions));
  };
  check_size();
  for (const front::Axis& axis : axes()) {
    points_ *= axis.values.size();
    check_size();
  }
  std::map<std::vector<ir::Value>, std::size_t> strand_of_model;
  for (std::size_t question = 0; question < question_count(); ++question) {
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

std::vector<ir::Value> CheckSubject::constants(std::size_t question) const {
  return constants_at(point(question));
}

std::vector<ir::Value> CheckSubject::constants_at(std::size_t point) const {
  std::vector<ir::Value> values(axes().size());
  for (std::size_t i = values.size(); i-- > 0; point /= axes()[i].values.size()) {
    values[i] = axes()[i].values[point % axes()[i].values.size()];
  }
  return values;
}

std::string CheckSubject::spell_constants(std::size_t question) const {
  const std::vector<ir::Value> values = constants(question);
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // A whole double past 32 bits would be read back as an int that overflows.
    const std::vector<std::string>& names = axes()[i].enumerators;
    const std::string value =
        names.empty() ? to_string(axes()[i].type, values[i]) : names.at(static_cast<std::size_t>(values[i]));
    const bool needs_point =
        std::abs(values[i]) > ir::max_int && value.find_first_of(".e") == std::string::npos;
    text += fmt::format("{}{}={}{}", i > 0 ? "," : "", axes()[i].name, value, needs_point ? ".0" : "");
  }
  return text;
}

front::Reading CheckSubject::read(std::span<const std::size_t> questions) const {
  std::vector<front::Question> asked;
  for (const std::size_t question : questions) {
    asked.push_back({question % properties().size(), constants(question)});
  }
  return document_->lower(constants_at(questions.empty() ? 0 : point(questions.front())), asked);
}

std::optional<ir::Period> CheckSubject::common_tick() const {
  std::optional<ir::Period> common;
  for (std::size_t point = 0; point < points_; ++point) {
    const std::optional<ir::Period> tick = document_->tick(constants_at(point));
    if (tick && common && tick->seconds() != common->seconds()) return std::nullopt;
    if (tick) common = tick;
  }
  return common;
}

std::unique_ptr<Instance> CheckSubject::instantiate(std::span<const std::size_t> questions) const {
  front::Reading reading = read(questions);
  auto instance = std::make_unique<Instance>(Instance{ir::Program(std::move(reading.model))});
  ir::Program& program = instance->program;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    Instance::Member& member = instance->members.emplace_back(
        Instance::Member{.monitor = program.monitors.size(), .horizon = horizon(questions[i])});
    if (const auto* error = std::get_if<InputError>(&reading.queries[i])) {
      member.error = *error;
      continue;
    }
    try {
      const auto& query = std::get<logic::Query>(reading.queries[i]);
      if (const auto range = add_monitor(program, query, member.horizon, property(questions[i]).span))
        member.quantity = {true, std::min(range->high, std::max(reward_bound_, range->low)), range->low};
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

}  // namespace assay::jobs
