// Writes and reads the JSON form of a test suite. It is the JSON output of `assay testgen`, whose fields are
// in testgen_result.cpp. suite_file.h declares the functions.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/json.h"

namespace assay::testgen {
namespace {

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

/// Reports the unknown fields of one kind of JSON object. Each name is reported only once.
class FieldChecker {
 public:
  FieldChecker(const Span& text, const SuiteWarningHandler& warn, std::vector<std::string> known)
      : text_(text), warn_(warn), known_(std::move(known)) {}

  void check(const std::string& field) {
    if (!seen_.insert(field).second) return;
    // Parsed JSON has no source positions, so the message points at the first occurrence of the name.
    const std::size_t at = std::min(text_.text().find('"' + field + '"'), text_.end);
    check_suite_field(field, known_, {text_.source, at, std::min(at + field.size() + 2, text_.end)}, warn_);
  }

  void check_all(const ParsedJson& object) {
    for (const auto& [field, value] : object.get_ref<const ParsedJson::object_t&>()) check(field);
  }

 private:
  const Span& text_;
  const SuiteWarningHandler& warn_;
  std::vector<std::string> known_;
  std::set<std::string> seen_;
};

TestStep read_step(const ParsedJson& step, FieldChecker& fields) {
  fields.check_all(step);
  return {read_values(step, "inputs"), read_values(step, "expected"), step.value("fault", false)};
}

}  // namespace

std::string suite_as_json(const TestgenJob& job) {
  Record fields{{"status", name_of(job.summary().completion)}};
  fields.update(job.json_fields());
  return syntax::format_json(fields, 1);
}

TestSuite suite_from_json(const Span& text, const SuiteWarningHandler& warn) {
  const auto without_code = [](const std::exception& error) {
    return std::string_view(error.what()).substr(std::string_view(error.what()).find(' ') + 1);
  };
  TestSuite suite;
  FieldChecker of_decision(text, warn,
                           {"module", "mode", "instance", "kind", "location", "text", "conditions",
                            "uncoverable", "undecided", "gaps", "tests", "boundary_tests"});
  FieldChecker of_test(text, warn, {"name", "inputs", "conditions", "outcome", "expected", "fault"});
  FieldChecker of_sequence(text, warn, {"name", "covers", "steps"});
  FieldChecker of_step(text, warn, {"inputs", "expected", "fault"});
  try {
    const ParsedJson all = ParsedJson::parse(text.text());
    if (!all.contains("decisions") && !all.contains("sequences"))
      reject(fmt::format("'{}' is no test suite", text.source->name), "`assay testgen` writes one");
    // The top-level object has many fields that are not about the tests, and `assay status --json` adds more.
    // So there, only likely misspellings of these fields are reported.
    const std::vector<std::string> essential{"component", "decisions", "sequences"};
    FieldChecker of_top(text, warn, essential);
    for (const auto& [field, value] : all.items()) {
      if (field != "comment" && !did_you_mean(field, essential).empty()) of_top.check(field);
    }
    check_suite_format(all.value("suite_format", 1.0), {});
    suite.component = read_string_field(all, "component");
    if (read_string_field(all, "status") == "interrupted") warn(unfinished_suite_warning(text.source->name));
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

}  // namespace assay::testgen
