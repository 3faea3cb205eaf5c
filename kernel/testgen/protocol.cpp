#include "kernel/testgen/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace assay::testgen {
namespace {

using Datum = Anatomy::Datum;

constexpr std::string_view presence = "present(";

class Dialogue {
 public:
  Dialogue(const Rig& rig, std::size_t instance, double tolerance, Exchange exchange,
           std::set<std::string>& untold)
      : rig_(rig),
        anatomy_(rig.anatomy()),
        instance_(instance),
        prefix_(instance == 0 ? "" : anatomy_.instances[instance].name + "."),
        tolerance_(tolerance),
        exchange_(std::move(exchange)),
        untold_(untold) {
    if (std::ranges::any_of(anatomy_.data, [&](const Datum& d) {
          return d.instance == instance && d.kind == Datum::Kind::OutPort;
        }))
      return;
    for (const Datum& datum : anatomy_.data) {
      if ((datum.kind == Datum::Kind::Variable || datum.kind == Datum::Kind::OutPort) && inside(datum.name))
        untold.insert(datum.name);
    }
  }

  Verdict operator()(const Case& test, const Step& step, const reach::Bench& model) const try {
    const std::optional<std::string> subject =
        inside(test.subject + (test.kind == Case::Kind::Tick ? "." : ""));
    if (test.kind != Case::Kind::Sequence && !subject)
      return {Verdict::Kind::Skipped, "it is about another part of the model"};
    // One instance need not know about a fault of the whole model.
    if (step.faults && instance_ != 0 && test.kind == Case::Kind::Sequence) return {};
    const std::string reply = exchange_(request(test, step, subject.value_or(""), model));
    std::istringstream words(reply);
    std::string word;
    words >> word;
    if (word == "skip" && &step == &test.steps.front())
      return {Verdict::Kind::Skipped, "the implementation has skipped it"};
    if ((word == "fault") != step.faults)
      return failure(step.faults ? "the model faults, but the implementation does not"
                                 : fmt::format("the implementation says: {:.200}", reply));
    if (step.faults) return {};
    std::map<ir::VarId, ir::Value> told;
    for (words.clear(), words.seekg(0); words >> word;) {
      const std::size_t equals = word.find('=');
      const std::optional<ir::VarId> id = rig_.find(outside(word.substr(0, equals)));
      if (equals == std::string::npos || !id)
        return failure(
            fmt::format("the implementation says '{:.80}', which sets no variable of the model", word));
      const std::optional<ir::Value> value = read_value(word.substr(equals + 1), anatomy_.model[*id]);
      if (!value)
        return failure(
            fmt::format("the implementation says '{:.80}', which is no value of that variable", word));
      told[*id] = *value;
      untold_.erase(anatomy_.model[*id].name.substr(0, anatomy_.model[*id].name.find('[')));
    }
    return compare(std::move(told), test, model);
  } catch (const Unanswered& trouble) {
    return failure(trouble.what());
  }

 private:
  static Verdict failure(std::string message) { return {Verdict::Kind::Failed, std::move(message)}; }
  static std::size_t start_of_name(const std::string& name) {
    return name.starts_with(presence) ? presence.size() : 0;
  }

  std::string outside(std::string name) const { return name.insert(start_of_name(name), prefix_); }
  std::optional<std::string> inside(std::string name) const {
    if (!name.substr(start_of_name(name)).starts_with(prefix_)) return std::nullopt;
    return name.erase(start_of_name(name), prefix_.size());
  }

  std::string request(const Case& test, const Step& step, std::string subject,
                      const reach::Bench& model) const {
    Values values;
    std::string line = &step == &test.steps.front() ? "reset" : "step";
    if (test.kind != Case::Kind::Sequence) {
      if (subject.ends_with('.')) subject.pop_back();
      line = fmt::format("{}{}{}", test.kind == Case::Kind::Call ? "call" : "tick",
                         subject.empty() ? "" : " ", subject);
    }
    for (const Datum& datum : anatomy_.data) {
      const bool is_given =
          datum.kind == Datum::Kind::Input ||
          (datum.kind == Datum::Kind::InPort && datum.instance == instance_ && model[*datum.present] != 0);
      for (std::uint32_t i = 0; line == "step" && is_given && i < datum.variables.size; ++i)
        values.push_back(rig_.spell(datum.variables[i], model[datum.variables[i]]));
    }
    for (const Setting& input : step.inputs) {
      if (test.kind != Case::Kind::Sequence || input.name.find('#') != std::string::npos)
        values.push_back(input);
    }
    for (const auto& [name, value] : values) {
      if (const std::optional<std::string> own = inside(name)) line += fmt::format(" {}={}", *own, value);
    }
    return line;
  }

  Verdict compare(std::map<ir::VarId, ir::Value> told, const Case& test, const reach::Bench& model) const {
    for (const Datum& port : anatomy_.data) {
      if (port.kind != Datum::Kind::OutPort || port.instance != instance_) continue;
      const bool is_sent =
          told.try_emplace(*port.present, told.contains(port.variables.first)).first->second != 0;
      const std::string name = *inside(port.name);
      const std::string value = port.variables.size == 1
                                    ? anatomy_.model[port.variables.first].spell(model[port.variables.first])
                                    : "a message";
      if (is_sent != (model[*port.present] != 0))
        return failure(is_sent
                           ? fmt::format("the implementation sends on '{}', but the model does not", name)
                           : fmt::format("the model sends {} on '{}', but the implementation sends nothing",
                                         value, name));
      for (std::uint32_t i = 0; is_sent && i < port.variables.size; ++i) {
        if (!told.contains(port.variables[i]))
          return failure(
              fmt::format("the implementation leaves out '{}'", anatomy_.model[port.variables[i]].name));
      }
    }
    if (told.empty())
      return failure(
          fmt::format("the implementation tells no value{}",
                      test.kind == Case::Kind::Sequence ? "" : "; to leave a test out, it can say skip"));
    for (const auto& [id, value] : told) {
      const ir::Variable& variable = anatomy_.model[id];
      if (!agree(variable, value, model[id], tolerance_))
        return failure(fmt::format("'{}' is {} in the implementation, but {} in the model",
                                   *inside(variable.name), variable.spell(value), variable.spell(model[id])));
    }
    return {};
  }

  const Rig& rig_;
  const Anatomy& anatomy_;
  std::size_t instance_;
  std::string prefix_;
  double tolerance_;
  Exchange exchange_;
  std::set<std::string>& untold_;
};

}  // namespace

Replay::Follower back_to_back(const Rig& rig, std::size_t instance, double tolerance, Exchange exchange,
                              std::set<std::string>& untold) {
  return Dialogue(rig, instance, tolerance, std::move(exchange), untold);
}

}  // namespace assay::testgen
