#pragma once

#include "tests/support/program.h"

/// Builds JANI models for the tests of the command line.
namespace assay::test::jani {

inline Json op(const char* name, const Json& left, const Json& right) {
  return {{"op", name}, {"left", left}, {"right", right}};
}
inline Json written(const Json& value) { return {{"exp", value}}; }
inline Json set(const Json& target, const Json& value, int order = 0) {
  return {{"ref", target}, {"value", value}, {"index", order}};
}
inline Json element(const Json& array, const Json& index) {
  return {{"op", "aa"}, {"exp", array}, {"index", index}};
}

inline Json variable(const char* name, const Json& type, const Json& initial, bool is_transient = false) {
  return {{"name", name}, {"type", type}, {"initial-value", initial}, {"transient", is_transient}};
}

inline Json to(const char* location, const std::vector<Json>& assignments = {}, const Json& probability = 1) {
  return {{"location", location}, {"assignments", assignments}, {"probability", written(probability)}};
}

/// From the location "a".
inline Json edge(const std::vector<Json>& destinations, Json more = Json::object()) {
  more.update({{"location", "a"}, {"destinations", destinations}});
  return more;
}

inline Json automaton(const char* name, const std::vector<Json>& edges) {
  return {{"name", name},
          {"locations", {{{"name", "a"}}, {{"name", "b"}}}},
          {"initial-locations", {"a"}},
          {"edges", edges}};
}

inline Json eventually(const Json& goal, Json more = Json::object()) {
  more.update({{"op", "F"}, {"exp", goal}});
  return {{"op", "Pmax"}, {"exp", more}};
}

inline Json expected(const Json& reward, const std::vector<std::string>& sums, const char* end,
                     const Json& where) {
  return {{"op", "Emin"}, {"exp", reward}, {"accumulate", sums}, {end, where}};
}

inline Json unary(const char* name, const Json& operand) { return {{"op", name}, {"exp", operand}}; }
inline Json when(const Json& guard) { return {{"guard", written(guard)}}; }
inline Json sample(const char* distribution, const std::vector<Json>& arguments) {
  return {{"distribution", distribution}, {"args", arguments}};
}
inline Json up_to(const Json& high) {
  return {{"kind", "bounded"}, {"base", "int"}, {"lower-bound", 0}, {"upper-bound", high}};
}

inline const Json go{{"action", "go"}};

class Jani : public Program {
 protected:
  void describe(const char* type, const std::vector<Json>& variables, const std::vector<Json>& automata) {
    model = {{"jani-version", 1}, {"type", type}, {"variables", variables}, {"automata", automata}};
    for (const Json& each : automata) model["system"]["elements"].push_back({{"automaton", each["name"]}});
  }

  std::string command(const Json& query) {
    model["properties"] = {
        {{"name", "p"},
         {"expression",
          {{"op", "filter"}, {"fun", "values"}, {"states", {{"op", "initial"}}}, {"values", query}}}}};
    scratch.write("m.jani", "\xEF\xBB\xBF" + model.dump(1));
    return "assay check m.jani --runs 20000 --seed 1 --confidence 0.9999";
  }

  Json result(const Json& query, const std::string& options = "") {
    return results_of(command(query) + options).at(0);
  }
  double mean(const Json& query) { return result(query)["estimate"]; }

  Json model;
};

}  // namespace assay::test::jani
