#include "kernel/frontends/jani/qualitative_property.h"

#include <fmt/core.h>

#include "kernel/frontends/jani/query_lowering.h"
#include "kernel/support/option.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::jani {
namespace {

using logic::Quantifier;

/// The syntactic fragments of LTL that a formula is in. A formula with only bounded operators is in both.
struct Fragments {
  bool is_safety = true, is_co_safety = true;
};

Fragments negation_of(Fragments a) { return {a.is_co_safety, a.is_safety}; }
Fragments common_to(Fragments a, Fragments b) {
  return {a.is_safety && b.is_safety, a.is_co_safety && b.is_co_safety};
}

bool has_upper_bound(const JsonNode& node, std::string_view bounds) {
  return node.find(bounds) != nullptr && node[bounds].find("upper") != nullptr;
}

Fragments fragments_of(const JsonNode& path, int& depth) {
  const syntax::NestingGuard nesting(depth, path.span);
  if (!has_temporal(path)) return {};
  const std::string_view op = path.op();
  if (op == "¬") return negation_of(fragments_of(path["exp"], depth));
  const bool is_unary = op == "F" || op == "G";
  const Fragments left = is_unary ? Fragments{} : fragments_of(path["left"], depth);
  const Fragments operands =
      common_to(op == "⇒" ? negation_of(left) : left, fragments_of(path[is_unary ? "exp" : "right"], depth));
  if (op == "∧" || op == "∨" || op == "⇒" || has_upper_bound(path, "step-bounds") ||
      has_upper_bound(path, "time-bounds"))
    return operands;
  const bool is_eventuality = op == "F" || op == "U";
  return common_to(operands, {!is_eventuality, is_eventuality});
}

void check_path_is_verifiable(const JsonNode& path, ir::Time time) {
  walk(path, [&](const JsonNode& node) {
    if (is_query(node) || is_path_quantifier(node))
      reject(node.span, "a property inside a path formula cannot be verified");
    if (node.key == "reward-bounds" && !node.children.empty())
      reject(node.span, "reward bounds cannot be verified", "use assay check");
    if ((node.key == "time-bounds" || node.key == "step-bounds") && !node.children.empty() &&
        time == ir::Time::Continuous)
      reject(node.span, "in continuous time, bounds cannot be verified",
             "leave them out, or use assay check");
    return true;
  });
}

bool is_probability(const JsonNode& node) { return node.op() == "Pmin" || node.op() == "Pmax"; }

[[noreturn]] void reject_quantitative(const JsonNode& body) {
  reject(body.span, "assay verify does not compute probabilities or expectations",
         "compare a probability with 0 or 1, or use assay check");
}

QualitativeProperty parse_comparison(const JsonNode& body, bool has_nondeterminism) {
  const std::string_view op = body.op();
  const bool is_ordering = op == "<" || op == "≤" || op == ">" || op == "≥";
  if (!is_ordering && op != "=" && op != "≠") reject_quantitative(body);
  const bool is_on_left = is_probability(body["left"]);
  const JsonNode& probability = body[is_on_left ? "left" : "right"];
  const JsonNode& bound = body[is_on_left ? "right" : "left"];
  const bool is_number = bound.kind == JsonNode::Kind::Integer || bound.kind == JsonNode::Kind::Real;
  if (!is_probability(probability) || !is_number || (bound.number != 0 && bound.number != 1))
    reject_quantitative(body);

  const bool is_one = bound.number == 1;
  const bool says_equal = op == "=" || op == "≤" || op == "≥";
  const bool says_greater = (op == ">" || op == "≥") == is_on_left;
  if (is_ordering && says_greater != (is_one == says_equal))
    reject(body.span, "this comparison has the same result for every probability");
  if (has_nondeterminism && (probability.op() == "Pmin") != is_one)
    reject(body.span,
           fmt::format("whether {} is {} depends on the best scheduler, so it cannot be verified",
                       probability.op(), bound.number),
           "use assay check");
  int depth = 0;
  const Fragments fragments = fragments_of(probability["exp"], depth);
  if (!(is_one ? fragments.is_safety : fragments.is_co_safety))
    reject(body.span,
           fmt::format(
               "this formula can have probability {} although some runs {} it, so that cannot be verified",
               bound.number, is_one ? "violate" : "satisfy"),
           fmt::format("use assay check, or ask about all runs with {}", Option::Property));
  return {says_equal ? Quantifier::ForAll : Quantifier::Exists, &probability["exp"], is_one != says_equal};
}

bool does_filter_fit(logic::FilterOperator filter, Quantifier quantifier, VerdictScope scope) {
  using enum logic::FilterOperator;
  const bool is_universal = filter == None || filter == All;
  if (scope == VerdictScope::OnlyState) return is_universal || filter == Any;
  return scope == VerdictScope::AllStates && quantifier == Quantifier::Exists ? filter == Any : is_universal;
}

}  // namespace

bool is_path_quantifier(const JsonNode& node) { return node.op() == "∀" || node.op() == "∃"; }

QualitativeProperty parse_qualitative_property(const JsonNode& property, const ModelTraits& traits) {
  const ParsedJaniProperty parts = split_filter(property);
  const JsonNode& body = *parts.body;
  if (is_filter(body))
    reject(body.span, "only a filter over the initial states can be verified", "use assay check");
  const QualitativeProperty found =
      is_path_quantifier(body)
          ? QualitativeProperty{body.op() == "∀" ? Quantifier::ForAll : Quantifier::Exists, &body["exp"],
                                false}
          : parse_comparison(body, traits.has_nondeterminism);
  check_path_is_verifiable(*found.path, traits.time);
  if (!does_filter_fit(parts.filter, found.quantifier, traits.scope))
    reject(property["expression"].span, "this filter over the initial states cannot be verified",
           traits.scope == VerdictScope::OnlyState
               ? "use values, ∀ or ∃"
               : fmt::format("verify one initial state at a time, as in {} init=0", Option::Const));
  return found;
}

}  // namespace assay::jani
