#include "kernel/front/jani/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"

namespace assay::jani {
namespace {

/// Maps each key of an object to the name of the schema of its value. For a list, the schema is that of the
/// items.
using Schema = std::map<std::string_view, std::string_view>;

constexpr std::string_view an_expression = "expression";
/// The schema name for a value that has no keys, or none that could change the model.
constexpr std::string_view unchecked;

const std::map<std::string_view, Schema>& object_schemas() {
  static const std::map<std::string_view, Schema> all{
      {"model",
       {{"jani-version", unchecked},
        {"name", unchecked},
        {"metadata", unchecked},
        {"type", unchecked},
        {"features", unchecked},
        {"actions", "action"},
        {"constants", "constant"},
        {"variables", "variable"},
        {"functions", "function"},
        {"restrict-initial", "wrapper"},
        {"properties", "property"},
        {"automata", "automaton"},
        {"system", "system"}}},
      {"action", {{"name", unchecked}}},
      {"constant", {{"name", unchecked}, {"type", "type"}, {"value", an_expression}}},
      {"variable",
       {{"name", unchecked}, {"type", "type"}, {"transient", unchecked}, {"initial-value", an_expression}}},
      {"function",
       {{"name", unchecked}, {"type", "type"}, {"parameters", "parameter"}, {"body", an_expression}}},
      {"parameter", {{"name", unchecked}, {"type", "type"}}},
      {"type",
       {{"kind", unchecked},
        {"base", "type"},
        {"lower-bound", an_expression},
        {"upper-bound", an_expression}}},
      {"array type", {{"kind", unchecked}, {"base", "type"}}},
      {"wrapper", {{"exp", an_expression}}},
      {"property", {{"name", unchecked}, {"expression", an_expression}}},
      {"automaton",
       {{"name", unchecked},
        {"variables", "variable"},
        {"functions", "function"},
        {"restrict-initial", "wrapper"},
        {"locations", "location"},
        {"initial-locations", unchecked},
        {"edges", "edge"}}},
      {"location", {{"name", unchecked}, {"transient-values", "transient value"}}},
      {"transient value", {{"ref", an_expression}, {"value", an_expression}}},
      {"edge",
       {{"location", unchecked},
        {"action", unchecked},
        {"rate", "wrapper"},
        {"guard", "wrapper"},
        {"destinations", "destination"},
        {"assignments", "assignment"}}},
      {"destination", {{"location", unchecked}, {"probability", "wrapper"}, {"assignments", "assignment"}}},
      {"assignment", {{"ref", an_expression}, {"value", an_expression}, {"index", unchecked}}},
      {"system", {{"elements", "element"}, {"syncs", "vector"}}},
      {"element", {{"automaton", unchecked}, {"input-enable", unchecked}}},
      {"vector", {{"synchronise", unchecked}, {"result", unchecked}}},
      {"named constant", {{"constant", unchecked}}},
      {"sample", {{"distribution", unchecked}, {"args", an_expression}}},
      {"interval",
       {{"lower", an_expression},
        {"lower-exclusive", unchecked},
        {"upper", an_expression},
        {"upper-exclusive", unchecked}}},
      {"reward bound", {{"exp", an_expression}, {"accumulate", unchecked}, {"bounds", "interval"}}}};
  return all;
}

const std::map<std::string_view, Schema>& operator_schemas() {
  static const auto all = [] {
    std::map<std::string_view, Schema> schemas;
    const auto add = [&](std::initializer_list<std::string_view> operators,
                         std::initializer_list<std::string_view> operands, Schema schema = {}) {
      schema["op"] = unchecked;
      for (const std::string_view operand : operands) schema[operand] = an_expression;
      for (const std::string_view op : operators) schemas[op] = schema;
    };
    const Schema bounds{
        {"step-bounds", "interval"}, {"time-bounds", "interval"}, {"reward-bounds", "reward bound"}};
    add({"∧", "∨", "⇒", "=", "≠", "<", "≤", ">", "≥", "+", "-", "*", "/", "%", "pow", "log", "min", "max"},
        {"left", "right"});
    add({"¬", "floor", "ceil", "trc", "abs", "sgn", "sin", "cos", "tan", "atan", "Pmin", "Pmax"}, {"exp"});
    add({"ite"}, {"if", "then", "else"});
    add({"aa"}, {"exp", "index"});
    add({"av"}, {"elements"});
    add({"ac"}, {"var", "length", "exp"});
    add({"call"}, {"function", "args"});
    add({"filter"}, {"fun", "values", "states"});
    add({"initial", "deadlock"}, {});
    add({"U", "W", "R"}, {"left", "right"}, bounds);
    add({"F", "G"}, {"exp"}, bounds);
    add({"Emin", "Emax"}, {"exp", "reach", "step-instant", "time-instant"},
        {{"accumulate", unchecked}, {"reward-instants", unchecked}});
    add({"Smin", "Smax"}, {"exp"}, {{"accumulate", unchecked}});
    return schemas;
  }();
  return all;
}

/// Returns null for an unknown operator. Lowering rejects that operator by name if it is ever used.
const Schema* schema_of(const Node& object, std::string_view name) {
  if (name == an_expression) {
    if (const auto found = operator_schemas().find(object.op()); found != operator_schemas().end())
      return &found->second;
    if (object.find("op") != nullptr) return nullptr;
    if (object.find("constant") == nullptr && object.find("distribution") == nullptr) return nullptr;
    name = object.find("constant") != nullptr ? "named constant" : "sample";
  }
  if (const Node* kind = object.find("kind"); name == "type" && kind != nullptr && kind->string == "array")
    name = "array type";
  return &object_schemas().at(name);
}

[[noreturn]] void reject_unknown_key(const Node& member, const Schema& schema) {
  static const std::map<std::string_view, const char*> unsupported{
      {"plugins", "plugins are not supported, and without their code the model would mean something else"},
      {"time-progress", "only timed and hybrid automata have 'time-progress'"},
      {"priority", "priorities of edges are not supported"}};
  if (const auto found = unsupported.find(member.key); found != unsupported.end())
    reject(member.key_span(), found->second);
  const std::string near = did_you_mean(member.key, keys_of(schema));
  reject(member.key_span(), fmt::format("unknown key '{:.200}'", member.key),
         near.empty() ? fmt::format("the keys here are {}; a tool's own keys begin with x-",
                                    fmt::join(keys_of(schema), ", "))
                      : near);
}

}  // namespace

void check_keys(const Node& root) {
  Diagnostics errors;
  // Use an explicit stack, since a sum of n operands is a tree of depth n.
  for (std::vector<std::pair<const Node*, std::string_view>> pending{{&root, "model"}}; !pending.empty();) {
    const auto [node, name] = pending.back();
    pending.pop_back();
    const Schema* schema = node->kind == Node::Kind::Object ? schema_of(*node, name) : nullptr;
    const auto first_added = std::ssize(pending);
    for (const Node* part : node->children) {
      if (node->kind == Node::Kind::List) pending.emplace_back(part, name);
      if (schema == nullptr) continue;
      if (const auto known = schema->find(part->key); known == schema->end()) {
        errors.attempt([&] { reject_unknown_key(*part, *schema); });
      } else if (known->second != unchecked && !part->children.empty()) {
        pending.emplace_back(part, known->second);
      }
    }
    std::reverse(pending.begin() + first_added, pending.end());
  }
  errors.throw_if_any();
}

}  // namespace assay::jani
