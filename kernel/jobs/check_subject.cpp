#include "kernel/jobs/check_subject.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kernel/languages/languages.h"

namespace assay::jobs {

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
      grid_(axes(),
            std::max<std::size_t>(horizons_.size(), 1) * std::max<std::size_t>(properties().size(), 1),
            front::max_questions) {
  if (horizons_.empty()) horizons_.emplace_back();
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
