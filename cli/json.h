#pragma once

#include <nlohmann/json.hpp>

#include "report/text/job_kinds.h"

/// The parts of what --json prints. For the few sources that make it.
namespace assay::cli {

using Json = nlohmann::ordered_json;

/// File names and the lines that errors quote need not be UTF-8.
inline std::string dump_json(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json number_json(double value);
/// A float gets the digits that it has in a table, not those of the double that holds it.
Json value_json(const ir::Variable& variable, ir::Value value);
Json constants_json(const std::vector<frontends::SweepAxis>& axes, const std::vector<ir::Value>& values);

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
inline Json null_if_empty(const std::string& text) { return text.empty() ? Json() : Json(text); }

// The fields of a job. They have no times, so that they are the same whoever has done the work.
void add_job(Json& to, const smc::CheckJob& job);
void add_job(Json& to, const verify::VerifyJob& job);
void add_job(Json& to, const verify::ArgueJob& job);
void add_job(Json& to, const tesl::TeslJob& job);
void add_job(Json& to, const testgen::TestgenJob& job);

/// A list that may be too long to be held, and then the field that says whether it is whole.
void print_runs(const tesl::TeslJob& job);
Json to_json_value(const std::optional<tesl::TeslUnsatCore>& conflict, const tesl::TeslScript& script);

}  // namespace assay::cli
