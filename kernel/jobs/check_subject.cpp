#include "kernel/jobs/check_subject.h"

#include <fmt/core.h>

#include <map>

#include "kernel/base/match.h"
#include "kernel/logic/monitor.h"

namespace assay::jobs {

void Instance::throw_errors() const {
  Diagnostics errors;
  for (const Member& member : members) {
    if (member.error) errors.add(*member.error);
  }
  errors.throw_if_any();
}

CheckSubject::CheckSubject(const CheckRequest& request)
    : document_(request.input), reward_bound_(request.reward_bound) {
  const std::size_t properties = document_.properties().size();
  for (const prism::Axis& axis : axes()) {
    points_ *= axis.values.size();
    if (points_ * std::max<std::size_t>(properties, 1) > prism::max_questions) {
      reject(fmt::format("this sweep has more than the limit of {} results (points times properties)",
                         prism::max_questions));
    }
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

const prism::Property& CheckSubject::property(std::size_t question) const {
  return document_.properties()[question % document_.properties().size()];
}

std::vector<ir::Value> CheckSubject::constants(std::size_t question) const {
  return constants_at(question / document_.properties().size());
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
    const std::string value = to_string(axes()[i].type, values[i]);
    const bool needs_point =
        std::abs(values[i]) > ir::max_int && value.find_first_of(".e") == std::string::npos;
    text += fmt::format("{}{}={}{}", i > 0 ? "," : "", axes()[i].name, value, needs_point ? ".0" : "");
  }
  return text;
}

std::unique_ptr<Instance> CheckSubject::instantiate(std::span<const std::size_t> questions) const {
  std::vector<prism::Question> asked;
  for (const std::size_t question : questions) {
    asked.push_back({question % document_.properties().size(), constants(question)});
  }
  prism::Reading reading = document_.lower(asked.empty() ? constants_at(0) : asked.front().constants, asked);

  auto instance = std::make_unique<Instance>(Instance{ir::Program(std::move(reading.model))});
  ir::Program& program = instance->program;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    Instance::Member& member = instance->members.emplace_back(Instance::Member{program.monitors.size()});
    if (const auto* error = std::get_if<InputError>(&reading.queries[i])) {
      member.error = *error;
      continue;
    }
    const Span& span = property(questions[i]).span;
    match(
        std::get<logic::Query>(reading.queries[i]),
        [&](const logic::PathQuery& path) { add_monitor(program, path, span); },
        [&](const logic::RewardQuery& reward) {
          member.quantity = {true, std::min(add_monitor(program, reward, span), reward_bound_)};
        });
  }
  return instance;
}

}  // namespace assay::jobs
