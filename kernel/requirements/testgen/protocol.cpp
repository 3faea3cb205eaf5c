// An example of the protocol: assay sends the line `step button=Up`, and the implementation replies `motor=Up
// level=0.25`. It may also reply `fault` or `skip`.

#include "kernel/requirements/testgen/protocol.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace assay::testgen {
namespace {

using DataItem = InstrumentedModel::Datum;  // A variable, an input, a port or a constant.

/// The variable "present(p)" says whether a message is on the port p.
constexpr std::string_view presence_prefix = "present(";

class BackToBackComparator {
 public:
  BackToBackComparator(const TestBinding& binding, std::size_t instance, double tolerance,
                       LineExchange exchange, std::set<std::string>& unreported)
      : binding_(binding),
        instrumented_(binding.instrumented_model()),
        instance_(instance),
        prefix_(instance == 0 ? "" : instrumented_.instances[instance].name + "."),
        tolerance_(tolerance),
        exchange_(std::move(exchange)),
        unreported_(unreported) {
    if (std::ranges::any_of(instrumented_.data, [&](const DataItem& d) {
          return d.instance == instance && d.kind == DataItem::Kind::OutPort;
        }))
      return;
    for (const DataItem& item : instrumented_.data) {
      if ((item.kind == DataItem::Kind::Variable || item.kind == DataItem::Kind::OutPort) &&
          to_local_name(item.name))
        unreported.insert(item.name);
    }
  }

  TestVerdict operator()(const TestCase& test, const TestStep& step,
                         const reachability::BlockRunner& model) const try {
    const std::optional<std::string> subject =
        to_local_name(test.subject + (test.kind == TestCase::Kind::Tick ? "." : ""));
    if (test.kind != TestCase::Kind::Sequence && !subject)
      return {TestVerdict::Kind::Skipped, "it is about another part of the model"};
    // One instance need not know about a fault of the whole model.
    if (step.faults && instance_ != 0 && test.kind == TestCase::Kind::Sequence) return {};
    const std::string reply = exchange_(request(test, step, subject.value_or(""), model));
    std::istringstream words(reply);
    std::string word;
    words >> word;
    if (word == "skip" && &step == &test.steps.front())
      return {TestVerdict::Kind::Skipped, "the implementation has skipped it"};
    if ((word == "fault") != step.faults)
      return failure(step.faults ? "the model faults, but the implementation does not"
                                 : fmt::format("the implementation says: {:.200}", reply));
    if (step.faults) return {};
    std::map<ir::VarId, ir::Value> reported;
    for (words.clear(), words.seekg(0); words >> word;) {
      const std::size_t equals = word.find('=');
      const std::optional<ir::VarId> id = binding_.find(to_model_name(word.substr(0, equals)));
      if (equals == std::string::npos || !id)
        return failure(
            fmt::format("the implementation says '{:.80}', which sets no variable of the model", word));
      const std::optional<ir::Value> value = binding_.read_value(word.substr(equals + 1), *id);
      if (!value)
        return failure(
            fmt::format("the implementation says '{:.80}', which is no value of that variable", word));
      reported[*id] = *value;
      unreported_.erase(instrumented_.model[*id].name.substr(0, instrumented_.model[*id].name.find('[')));
    }
    return compare(std::move(reported), test, model);
  } catch (const NoReplyError& problem) {
    return failure(problem.what());
  }

 private:
  static TestVerdict failure(std::string message) { return {TestVerdict::Kind::Failed, std::move(message)}; }
  static std::size_t start_of_name(const std::string& name) {
    return name.starts_with(presence_prefix) ? presence_prefix.size() : 0;
  }

  /// The implementation's name "x" is "instance.x" in the model, and "present(p)" is "present(instance.p)".
  std::string to_model_name(std::string name) const { return name.insert(start_of_name(name), prefix_); }
  std::optional<std::string> to_local_name(std::string name) const {
    if (!name.substr(start_of_name(name)).starts_with(prefix_)) return std::nullopt;
    return name.erase(start_of_name(name), prefix_.size());
  }

  std::string request(const TestCase& test, const TestStep& step, std::string subject,
                      const reachability::BlockRunner& model) const {
    NamedValues values;
    std::string line = &step == &test.steps.front() ? "reset" : "step";
    if (test.kind != TestCase::Kind::Sequence) {
      if (subject.ends_with('.')) subject.pop_back();
      line = fmt::format("{}{}{}", test.kind == TestCase::Kind::Call ? "call" : "tick",
                         subject.empty() ? "" : " ", subject);
    }
    for (const DataItem& item : instrumented_.data) {
      const bool is_given =
          item.kind == DataItem::Kind::Input ||
          (item.kind == DataItem::Kind::InPort && item.instance == instance_ && model[*item.present] != 0);
      for (std::uint32_t i = 0; line == "step" && is_given && i < item.variables.size; ++i)
        values.push_back(binding_.to_named_value(item.variables[i], model[item.variables[i]]));
    }
    // A unit test sends all its values. A sequence adds only its random draws, whose names contain '#'.
    for (const NamedValue& input : step.inputs) {
      if (test.kind != TestCase::Kind::Sequence || input.name.find('#') != std::string::npos)
        values.push_back(input);
    }
    for (const auto& [name, value] : values) {
      if (const std::optional<std::string> own = to_local_name(name))
        line += fmt::format(" {}={}", *own, value);
    }
    return line;
  }

  TestVerdict compare(std::map<ir::VarId, ir::Value> reported, const TestCase& test,
                      const reachability::BlockRunner& model) const {
    for (const DataItem& port : instrumented_.data) {
      if (port.kind != DataItem::Kind::OutPort || port.instance != instance_) continue;
      const bool is_sent =
          reported.try_emplace(*port.present, reported.contains(port.variables.first)).first->second != 0;
      const std::string name = *to_local_name(port.name);
      const std::string value =
          port.variables.size == 1
              ? instrumented_.model[port.variables.first].format_value(model[port.variables.first])
              : "a message";
      if (is_sent != (model[*port.present] != 0))
        return failure(is_sent
                           ? fmt::format("the implementation sends on '{}', but the model does not", name)
                           : fmt::format("the model sends {} on '{}', but the implementation sends nothing",
                                         value, name));
      for (std::uint32_t i = 0; is_sent && i < port.variables.size; ++i) {
        if (!reported.contains(port.variables[i]))
          return failure(
              fmt::format("the implementation leaves out '{}'", instrumented_.model[port.variables[i]].name));
      }
    }
    if (reported.empty())
      return failure(
          fmt::format("the implementation tells no value{}",
                      test.kind == TestCase::Kind::Sequence ? "" : "; to leave a test out, it can say skip"));
    for (const auto& [id, value] : reported) {
      const ir::Variable& variable = instrumented_.model[id];
      if (!values_agree(variable, value, model[id], tolerance_))
        return failure(fmt::format("'{}' is {} in the implementation, but {} in the model",
                                   *to_local_name(variable.name), variable.format_value(value),
                                   variable.format_value(model[id])));
    }
    return {};
  }

  const TestBinding& binding_;
  const InstrumentedModel& instrumented_;
  std::size_t instance_;
  std::string prefix_;
  double tolerance_;
  LineExchange exchange_;
  std::set<std::string>& unreported_;
};

}  // namespace

TestReplayer::StepCallback back_to_back(const TestBinding& binding, std::size_t instance, double tolerance,
                                        LineExchange exchange, std::set<std::string>& unreported) {
  return BackToBackComparator(binding, instance, tolerance, std::move(exchange), unreported);
}

}  // namespace assay::testgen
