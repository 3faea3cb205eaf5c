#include "kernel/frontends/jani/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::jani {
namespace {

/// Maps each key of an object to the name of the schema of its value. For a list, the schema is that of the
/// items.
using KeySchema = std::map<std::string_view, std::string_view>;

constexpr std::string_view expression_schema = "expression";
/// The schema name for a value that has no keys, or none that could change the model.
constexpr std::string_view unchecked;

const std::map<std::string_view, KeySchema>& object_schemas() {
  static const std::map<std::string_view, KeySchema> all{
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
      {"constant", {{"name", unchecked}, {"type", "type"}, {"value", expression_schema}}},
      {"variable",
       {{"name", unchecked},
        {"type", "type"},
        {"transient", unchecked},
        {"initial-value", expression_schema}}},
      {"function",
       {{"name", unchecked}, {"type", "type"}, {"parameters", "parameter"}, {"body", expression_schema}}},
      {"parameter", {{"name", unchecked}, {"type", "type"}}},
      {"type",
       {{"kind", unchecked},
        {"base", "type"},
        {"lower-bound", expression_schema},
        {"upper-bound", expression_schema}}},
      {"array type", {{"kind", unchecked}, {"base", "type"}}},
      {"wrapper", {{"exp", expression_schema}}},
      {"property", {{"name", unchecked}, {"expression", expression_schema}}},
      {"automaton",
       {{"name", unchecked},
        {"variables", "variable"},
        {"functions", "function"},
        {"restrict-initial", "wrapper"},
        {"locations", "location"},
        {"initial-locations", unchecked},
        {"edges", "edge"}}},
      {"location", {{"name", unchecked}, {"transient-values", "transient value"}}},
      {"transient value", {{"ref", expression_schema}, {"value", expression_schema}}},
      {"edge",
       {{"location", unchecked},
        {"action", unchecked},
        {"rate", "wrapper"},
        {"guard", "wrapper"},
        {"destinations", "destination"},
        {"assignments", "assignment"}}},
      {"destination", {{"location", unchecked}, {"probability", "wrapper"}, {"assignments", "assignment"}}},
      {"assignment", {{"ref", expression_schema}, {"value", expression_schema}, {"index", unchecked}}},
      {"system", {{"elements", "element"}, {"syncs", "vector"}}},
      {"element", {{"automaton", unchecked}, {"input-enable", unchecked}}},
      {"vector", {{"synchronise", unchecked}, {"result", unchecked}}},
      {"named constant", {{"constant", unchecked}}},
      {"sample", {{"distribution", unchecked}, {"args", expression_schema}}},
      {"interval",
       {{"lower", expression_schema},
        {"lower-exclusive", unchecked},
        {"upper", expression_schema},
        {"upper-exclusive", unchecked}}},
      {"reward bound", {{"exp", expression_schema}, {"accumulate", unchecked}, {"bounds", "interval"}}}};
  return all;
}

const std::map<std::string_view, KeySchema>& operator_schemas() {
  static const auto all = [] {
    std::map<std::string_view, KeySchema> schemas;
    const auto add = [&](std::initializer_list<std::string_view> operators,
                         std::initializer_list<std::string_view> operands, KeySchema schema = {}) {
      schema["op"] = unchecked;
      for (const std::string_view operand : operands) schema[operand] = expression_schema;
      for (const std::string_view op : operators) schemas[op] = schema;
    };
    const KeySchema bounds{
        {"step-bounds", "interval"}, {"time-bounds", "interval"}, {"reward-bounds", "reward bound"}};
    add({"∧", "∨", "⇒", "=", "≠", "<", "≤", ">", "≥", "+", "-", "*", "/", "%", "pow", "log", "min", "max"},
        {"left", "right"});
    add({"¬", "floor", "ceil", "trc", "abs", "sgn", "sin", "cos", "tan", "atan", "Pmin", "Pmax", "∀", "∃"},
        {"exp"});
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
const KeySchema* schema_of(const JsonNode& object, std::string_view name) {
  if (name == expression_schema) {
    if (const auto found = operator_schemas().find(object.op()); found != operator_schemas().end())
      return &found->second;
    if (object.find("op") != nullptr) return nullptr;
    if (object.find("constant") == nullptr && object.find("distribution") == nullptr) return nullptr;
    name = object.find("constant") != nullptr ? "named constant" : "sample";
  }
  if (const JsonNode* kind = object.find("kind");
      name == "type" && kind != nullptr && kind->string == "array")
    name = "array type";
  return &object_schemas().at(name);
}

[[noreturn]] void reject_unknown_key(const JsonNode& member, const KeySchema& schema) {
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

void check_keys(const JsonNode& root) {
  Diagnostics errors;
  // Use an explicit stack, since a sum of n operands is a tree of depth n.
  for (std::vector<std::pair<const JsonNode*, std::string_view>> pending{{&root, "model"}};
       !pending.empty();) {
    const auto [node, name] = pending.back();
    pending.pop_back();
    const KeySchema* schema = node->kind == JsonNode::Kind::Object ? schema_of(*node, name) : nullptr;
    const auto first_added = std::ssize(pending);
    for (const JsonNode* part : node->children) {
      if (node->kind == JsonNode::Kind::List) pending.emplace_back(part, name);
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
