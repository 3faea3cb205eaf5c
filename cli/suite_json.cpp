#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cli/json.h"
#include "cli/suite_file.h"
#include "cli/terminal.h"
#include "cli/test_report.h"
#include "kernel/support/spelling.h"

namespace assay::cli {
namespace {

using testgen::NamedValues;
using testgen::TestCase;
using testgen::TestStep;

/// A name that is no JSON is that of an enumerator. Its fields are unlike each other, so none is looked for.
Json to_json_value(const NamedValues& values) {
  Json::object_t object;
  object.reserve(values.size());
  for (const auto& [name, text] : values) {
    Json value = Json::parse(text, nullptr, false);
    object.emplace_back(name, value.is_number() || value.is_boolean() ? std::move(value) : Json(text));
  }
  return object;
}

Json unit_tests_json(const std::vector<TestCase>& tests) {
  Json all = Json::array();
  for (const TestCase& test : tests) {
    Json conditions = Json::array();
    for (const std::optional<bool>& value : test.conditions) conditions.push_back(or_null(value));
    const TestStep& step = test.steps.front();
    all.push_back({{"name", test.name},
                   {"inputs", to_json_value(step.inputs)},
                   {"conditions", std::move(conditions)},
                   {"outcome", test.outcome},
                   {"expected", to_json_value(step.expected)},
                   {"fault", step.faults}});
  }
  return all;
}

Json gaps_json(const testgen::TestBatch& batch) {
  Json all = Json::array();
  for (const auto& [what, reason, is_proven] : batch.gaps)
    all.push_back({{"what", what}, {"reason", reason}, {"proven", is_proven}});
  return all;
}

Json decision_json(const testgen::TestBatch& batch) {
  const testgen::DecisionSummary& summary = batch.summary;
  Json decision{{"module", null_if_empty(summary.module)},
                {"mode", null_if_empty(summary.mode)},
                {"instance", null_if_empty(summary.instance)},
                {"kind", summary.kind},
                {"location", summary.location},
                {"text", summary.text},
                {"conditions", summary.conditions},
                {"uncoverable", Json::array()},
                {"undecided", Json::array()},
                {"gaps", gaps_json(batch)},
                {"tests", unit_tests_json(batch.tests)},
                {"boundary_tests", unit_tests_json(batch.boundary_tests)}};
  for (const testgen::CoverageGap& gap : batch.gaps)
    decision[gap.is_proven ? "uncoverable" : "undecided"].push_back(gap.what);
  return decision;
}

void add_sequences(Json& to, const testgen::TestBatch& batch) {
  for (const TestCase& test : batch.tests) {
    Json steps = Json::array();
    for (const TestStep& step : test.steps) {
      steps.push_back({{"inputs", to_json_value(step.inputs)}, {"expected", to_json_value(step.expected)}});
      if (step.faults) steps.back()["fault"] = true;
    }
    to["sequences"].push_back({{"name", test.name}, {"covers", test.covers}, {"steps", std::move(steps)}});
  }
  to["unreached"] = gaps_json(batch);
  for (const auto& [invariant, margin, steps] : batch.approaches)
    to["closest"].push_back({{"invariant", invariant},
                             {"violated", margin == 0},
                             {"margin", margin < 1e-300 ? 0 : margin},
                             {"ticks", steps}});
}

/// For reading, since it looks names up quickly.
using ParsedJson = nlohmann::json;

NamedValues read_values(const ParsedJson& test, const char* field) {
  NamedValues values;
  if (!test.contains(field)) return values;
  for (const auto& [name, value] : test[field].get_ref<const ParsedJson::object_t&>())
    values.push_back(
        {name, value.is_number() || value.is_boolean() ? value.dump() : value.get<std::string>()});
  return values;
}

const ParsedJson::array_t& read_list_field(const ParsedJson& object, const char* field) {
  static const ParsedJson::array_t none;
  return object.get_ref<const ParsedJson::object_t&>().contains(field)
             ? object[field].get_ref<const ParsedJson::array_t&>()
             : none;
}

std::string read_string_field(const ParsedJson& object, const char* field) {
  return object.contains(field) && !object[field].is_null() ? object[field].get<std::string>() : "";
}

/// Checks the fields of objects, each name once.
class FieldChecker {
 public:
  FieldChecker(const Span& text, StringList known) : text_(text), known_(std::move(known)) {}

  void check(const std::string& field) {
    if (!seen_.insert(field).second) return;
    // The tree has no places, so this is the first field of that name.
    const std::size_t at = std::min(text_.text().find('"' + field + '"'), text_.end);
    check_suite_field(field, known_, {text_.source, at, std::min(at + field.size() + 2, text_.end)});
  }

  void check_all(const ParsedJson& object) {
    for (const auto& [field, value] : object.get_ref<const ParsedJson::object_t&>()) check(field);
  }

 private:
  const Span& text_;
  StringList known_;
  std::set<std::string> seen_;
};

TestStep read_step(const ParsedJson& step, FieldChecker& fields) {
  fields.check_all(step);
  return {read_values(step, "inputs"), read_values(step, "expected"), step.value("fault", false)};
}

}  // namespace

void add_job(Json& to, const testgen::TestgenJob& job) {
  to["suite_format"] = suite_format;
  to["model"] = job.request().input.model.name;
  to["component"] = null_if_empty(job.request().component);
  to["coverage"] = to_json_value(report::coverage_of(job));
  for (const char* list : {"decisions", "sequences", "unreached", "closest"}) to[list] = Json::array();
  for (const testgen::TestBatch& batch : job.batches()) {
    if (job.request().wants_sequences) {
      add_sequences(to, batch);
    } else {
      to["decisions"].push_back(decision_json(batch));
    }
  }
}

std::string suite_as_json(const testgen::TestgenJob& job) {
  Json all{{"status", job.is_finished(0) ? "complete" : "interrupted"}};
  add_job(all, job);
  return dump_json(all, 1) + '\n';
}

testgen::TestSuite suite_from_json(const Span& text) {
  const auto without_code = [](const std::exception& error) {
    return std::string_view(error.what()).substr(std::string_view(error.what()).find(' ') + 1);
  };
  testgen::TestSuite suite;
  FieldChecker of_decision(text, {"module", "mode", "instance", "kind", "location", "text", "conditions",
                                  "uncoverable", "undecided", "gaps", "tests", "boundary_tests"});
  FieldChecker of_test(text, {"name", "inputs", "conditions", "outcome", "expected", "fault"});
  FieldChecker of_sequence(text, {"name", "covers", "steps"});
  FieldChecker of_step(text, {"inputs", "expected", "fault"});
  try {
    const ParsedJson all = ParsedJson::parse(text.text());
    if (!all.contains("decisions") && !all.contains("sequences"))
      reject(fmt::format("'{}' is no test suite", text.source->name), "`assay testgen` writes one");
    // The top has many fields that say nothing of the tests, and `assay status --json` adds more.
    const StringList essential{"component", "decisions", "sequences"};
    FieldChecker of_top(text, essential);
    for (const auto& [field, value] : all.items()) {
      if (field != "comment" && !did_you_mean(field, essential).empty()) of_top.check(field);
    }
    check_suite_format(all.value("suite_format", 1.0), {});
    suite.component = read_string_field(all, "component");
    if (read_string_field(all, "status") == "interrupted")
      warn(fmt::format("'{}' is unfinished, so it has only some of its tests", text.source->name));
    const auto add = [&](const ParsedJson& test, TestCase::Kind kind,
                         const std::string& subject) -> TestCase& {
      const std::string name = read_string_field(test, "name");
      return suite.cases.emplace_back(
          TestCase{.kind = kind,
                   .subject = subject,
                   .name = name.empty() ? std::to_string(suite.cases.size() + 1) : name});
    };
    for (const ParsedJson& decision : read_list_field(all, "decisions")) {
      of_decision.check_all(decision);
      const std::string module = read_string_field(decision, "module");
      for (const char* field : {"tests", "boundary_tests"}) {
        for (const ParsedJson& test : read_list_field(decision, field))
          add(test, module.empty() ? TestCase::Kind::Tick : TestCase::Kind::Call,
              module.empty() ? read_string_field(decision, "instance") : module)
              .steps = {read_step(test, of_test)};
      }
    }
    for (const ParsedJson& sequence : read_list_field(all, "sequences")) {
      of_sequence.check_all(sequence);
      std::vector<TestStep>& steps = add(sequence, TestCase::Kind::Sequence, "").steps;
      for (const ParsedJson& step : read_list_field(sequence, "steps"))
        steps.push_back(read_step(step, of_step));
      if (steps.empty())
        reject(
            fmt::format("in '{}', the sequence {} has no steps", text.source->name, suite.cases.back().name));
    }
  } catch (const ParsedJson::parse_error& error) {
    const std::size_t at = std::min(error.byte - 1, text.end);
    const std::string_view what = error.what();
    reject({text.source, at, at}, fmt::format("this is not JSON: {:.200}", what.substr(what.find(": ") + 2)));
  } catch (const ParsedJson::exception& error) {
    reject(fmt::format("'{}' is not laid out as a suite{}: {}", text.source->name,
                       suite.cases.empty() ? "" : ", at or after the test " + suite.cases.back().name,
                       without_code(error)));
  }
  return suite;
}

}  // namespace assay::cli
