#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/json.h"
#include "cli/suite_file.h"
#include "cli/terminal.h"
#include "cli/test_report.h"
#include "kernel/base/spelling.h"

namespace assay::cli {
namespace {

using testgen::Case;
using testgen::Step;
using testgen::Values;

/// A name that is no JSON is that of an enumerator. Its fields are unlike each other, so none is looked for.
Json json_of(const Values& values) {
  Json::object_t object;
  object.reserve(values.size());
  for (const auto& [name, text] : values) {
    Json value = Json::parse(text, nullptr, false);
    object.emplace_back(name, value.is_number() || value.is_boolean() ? std::move(value) : Json(text));
  }
  return object;
}

Json unit_tests(const std::vector<Case>& tests) {
  Json all = Json::array();
  for (const Case& test : tests) {
    Json conditions = Json::array();
    for (const std::optional<bool>& value : test.conditions) conditions.push_back(or_null(value));
    const Step& step = test.steps.front();
    all.push_back({{"name", test.name},
                   {"inputs", json_of(step.inputs)},
                   {"conditions", std::move(conditions)},
                   {"outcome", test.outcome},
                   {"expected", json_of(step.expected)},
                   {"fault", step.faults}});
  }
  return all;
}

Json gaps_of(const testgen::Batch& batch) {
  Json all = Json::array();
  for (const auto& [what, reason, is_proven] : batch.gaps)
    all.push_back({{"what", what}, {"reason", reason}, {"proven", is_proven}});
  return all;
}

Json decision_of(const testgen::Batch& batch) {
  const testgen::Heading& heading = batch.heading;
  Json decision{{"module", unless_empty(heading.module)},
                {"mode", unless_empty(heading.mode)},
                {"instance", unless_empty(heading.instance)},
                {"kind", heading.kind},
                {"location", heading.location},
                {"text", heading.text},
                {"conditions", heading.conditions},
                {"uncoverable", Json::array()},
                {"undecided", Json::array()},
                {"gaps", gaps_of(batch)},
                {"tests", unit_tests(batch.tests)},
                {"boundary_tests", unit_tests(batch.boundary_tests)}};
  for (const testgen::Gap& gap : batch.gaps)
    decision[gap.is_proven ? "uncoverable" : "undecided"].push_back(gap.what);
  return decision;
}

void add_sequences(Json& to, const testgen::Batch& batch) {
  for (const Case& test : batch.tests) {
    Json steps = Json::array();
    for (const Step& step : test.steps) {
      steps.push_back({{"inputs", json_of(step.inputs)}, {"expected", json_of(step.expected)}});
      if (step.faults) steps.back()["fault"] = true;
    }
    to["sequences"].push_back({{"name", test.name}, {"covers", test.covers}, {"steps", std::move(steps)}});
  }
  to["unreached"] = gaps_of(batch);
  for (const auto& [invariant, margin, steps] : batch.approaches)
    to["closest"].push_back({{"invariant", invariant},
                             {"violated", margin == 0},
                             {"margin", margin < 1e-300 ? 0 : margin},
                             {"ticks", steps}});
}

/// For reading, since it looks names up quickly.
using Tree = nlohmann::json;

Values values_in(const Tree& test, const char* field) {
  Values values;
  if (!test.contains(field)) return values;
  for (const auto& [name, value] : test[field].get_ref<const Tree::object_t&>())
    values.push_back(
        {name, value.is_number() || value.is_boolean() ? value.dump() : value.get<std::string>()});
  return values;
}

const Tree::array_t& list_in(const Tree& object, const char* field) {
  static const Tree::array_t none;
  return object.get_ref<const Tree::object_t&>().contains(field)
             ? object[field].get_ref<const Tree::array_t&>()
             : none;
}

std::string text_in(const Tree& object, const char* field) {
  return object.contains(field) && !object[field].is_null() ? object[field].get<std::string>() : "";
}

/// Checks the fields of objects, each name once.
class FieldChecker {
 public:
  FieldChecker(const Span& text, Words known) : text_(text), known_(std::move(known)) {}

  void check(const std::string& field) {
    if (!seen_.insert(field).second) return;
    // The tree has no places, so this is the first field of that name.
    const std::size_t at = std::min(text_.text().find('"' + field + '"'), text_.end);
    check_suite_field(field, known_, {text_.source, at, std::min(at + field.size() + 2, text_.end)});
  }

  void check_all(const Tree& object) {
    for (const auto& [field, value] : object.get_ref<const Tree::object_t&>()) check(field);
  }

 private:
  const Span& text_;
  Words known_;
  std::set<std::string> seen_;
};

Step step_in(const Tree& step, FieldChecker& fields) {
  fields.check_all(step);
  return {values_in(step, "inputs"), values_in(step, "expected"), step.value("fault", false)};
}

}  // namespace

void add_job(Json& to, const jobs::TestgenJob& job) {
  to["suite_format"] = suite_format;
  to["model"] = job.request().input.model.name;
  to["component"] = unless_empty(job.request().component);
  to["coverage"] = json_of(coverage_of(job));
  for (const char* list : {"decisions", "sequences", "unreached", "closest"}) to[list] = Json::array();
  for (const testgen::Batch& batch : job.batches()) {
    if (job.request().wants_sequences) {
      add_sequences(to, batch);
    } else {
      to["decisions"].push_back(decision_of(batch));
    }
  }
}

std::string suite_as_json(const jobs::TestgenJob& job) {
  Json all{{"status", job.is_finished(0) ? "complete" : "interrupted"}};
  add_job(all, job);
  return text_of(all, 1) + '\n';
}

testgen::Suite suite_from_json(const Span& text) {
  const auto without_code = [](const std::exception& error) {
    return std::string_view(error.what()).substr(std::string_view(error.what()).find(' ') + 1);
  };
  testgen::Suite suite;
  FieldChecker of_decision(text, {"module", "mode", "instance", "kind", "location", "text", "conditions",
                                  "uncoverable", "undecided", "gaps", "tests", "boundary_tests"});
  FieldChecker of_test(text, {"name", "inputs", "conditions", "outcome", "expected", "fault"});
  FieldChecker of_sequence(text, {"name", "covers", "steps"});
  FieldChecker of_step(text, {"inputs", "expected", "fault"});
  try {
    const Tree all = Tree::parse(text.text());
    if (!all.contains("decisions") && !all.contains("sequences"))
      reject(fmt::format("'{}' is no test suite", text.source->name), "`assay testgen` writes one");
    // The top has many fields that say nothing of the tests, and `assay status --json` adds more.
    const Words essential{"component", "decisions", "sequences"};
    FieldChecker of_top(text, essential);
    for (const auto& [field, value] : all.items()) {
      if (field != "comment" && !did_you_mean(field, essential).empty()) of_top.check(field);
    }
    check_suite_format(all.value("suite_format", 1.0), {});
    suite.component = text_in(all, "component");
    if (text_in(all, "status") == "interrupted")
      warn(fmt::format("'{}' is unfinished, so it has only some of its tests", text.source->name));
    const auto add = [&](const Tree& test, Case::Kind kind, const std::string& subject) -> Case& {
      const std::string name = text_in(test, "name");
      return suite.cases.emplace_back(
          Case{.kind = kind,
               .subject = subject,
               .name = name.empty() ? std::to_string(suite.cases.size() + 1) : name});
    };
    for (const Tree& decision : list_in(all, "decisions")) {
      of_decision.check_all(decision);
      const std::string module = text_in(decision, "module");
      for (const char* field : {"tests", "boundary_tests"}) {
        for (const Tree& test : list_in(decision, field))
          add(test, module.empty() ? Case::Kind::Tick : Case::Kind::Call,
              module.empty() ? text_in(decision, "instance") : module)
              .steps = {step_in(test, of_test)};
      }
    }
    for (const Tree& sequence : list_in(all, "sequences")) {
      of_sequence.check_all(sequence);
      std::vector<Step>& steps = add(sequence, Case::Kind::Sequence, "").steps;
      for (const Tree& step : list_in(sequence, "steps")) steps.push_back(step_in(step, of_step));
      if (steps.empty())
        reject(
            fmt::format("in '{}', the sequence {} has no steps", text.source->name, suite.cases.back().name));
    }
  } catch (const Tree::parse_error& error) {
    const std::size_t at = std::min(error.byte - 1, text.end);
    const std::string_view what = error.what();
    reject({text.source, at, at}, fmt::format("this is not JSON: {:.200}", what.substr(what.find(": ") + 2)));
  } catch (const Tree::exception& error) {
    reject(fmt::format("'{}' is not laid out as a suite{}: {}", text.source->name,
                       suite.cases.empty() ? "" : ", at or after the test " + suite.cases.back().name,
                       without_code(error)));
  }
  return suite;
}

}  // namespace assay::cli
