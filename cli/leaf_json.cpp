#include "cli/json.h"
#include "report/text/counterexample.h"

namespace assay::cli {
namespace {

void add_trace(Json& to, const report::Counterexample* found) {
  to["trace"] = Json::array();
  to["loop_start"] = to["fault"] = nullptr;
  if (found == nullptr) return;
  const trace::RunTrace trace = found->trace();
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    Json& state = to["trace"].emplace_back(Json::object());
    for (const ir::VarId id : trace.shown)
      state[trace.model()[id].name] = value_json(trace.model()[id], visit.state[index(id)]);
  });
  to["loop_start"] = or_null(found->run().loop_start());
  if (const std::optional<Diagnostic>& fault = found->run().fault())
    to["fault"] = {{"message", fault->message},
                   {"location", fault->span.source ? Json(format_location(fault->span)) : Json()}};
}

Json claim_json(const argument::Assessment& all, const argument::ArgumentNode& node) {
  Json premises = Json::array();
  for (const std::size_t child : node.children) {
    if (!all.nodes[child].owner) premises.push_back(all.nodes[child].name);
  }
  Json probabilities = Json::array();
  for (const auto& [text, bounds, runs] : node.probabilities)
    probabilities.push_back(
        {{"property", text}, {"lower", bounds.lower}, {"upper", bounds.upper}, {"runs", runs}});
  return {{"name", node.owner ? all.nodes[*node.owner].name + "/" + node.name : node.name},
          {"of", node.owner ? Json(all.nodes[*node.owner].name) : Json()},
          {"by", node.rule_name},
          {"verdict", name_of(node.verdict)},
          {"reason", node.reason},
          {"premises", std::move(premises)},
          {"leaves", node.leaves},
          {"empty_cases", node.empty_cases},
          {"states", node.states},
          {"probabilities", std::move(probabilities)},
          {"run", null_if_empty(node.trace_text)}};
}

}  // namespace

void add_job(Json& to, const verify::VerifyJob& job) {
  to["model"] = job.request().input.model.name;
  for (std::size_t query = 0; query < job.query_count(); ++query) {
    const verify::VerificationResult leaf_result = job.result(query);
    Json result{
        {"property", job.property(query).label()},
        {"query", job.property(query).text},
        {"constants", constants_json(job.grid().axes(), job.grid()[job.point(query)])},
        {"verdict", name_of(leaf_result.verdict)},
        {"reason", null_if_empty(leaf_result.reason())},
        {"engine", name_of(leaf_result.engine)},
        {"states", leaf_result.statistics.states},
        {"transitions", leaf_result.statistics.transitions},
        {"depth", std::max<std::uint64_t>(leaf_result.statistics.depth, 1) - 1},
        {"reals_for_floats", leaf_result.used_exact_reals},
        {"triggered", or_null(leaf_result.is_triggered)},
        {"deadlock", leaf_result.has_deadlock},
        {"error",
         leaf_result.unknown_reason == verify::UnknownReason::Error ? Json(leaf_result.message) : Json()}};
    add_trace(result, report::counterexample_of(job, query).get());
    to["results"].push_back(std::move(result));
  }
}

void add_job(Json& to, const verify::ArgueJob& job) {
  const argument::Assessment all = job.assessment();
  to["seed"] = job.request().seed;
  to["argument"] = job.request().file.name;
  to["verdict"] = name_of(all.verdict());
  to["confidence"] = or_null(all.confidence);
  for (std::size_t position = all.root + 1; position-- > 0;)
    to["claims"].push_back(claim_json(all, all.nodes[position]));
  for (const argument::ArgumentNode& made : std::span(all.nodes).subspan(all.root + 1))
    to["claims"].push_back(claim_json(all, made));
  to["rests_on"] = Json::array();
  for (const auto& [kind, claim, text] : all.trusted)
    to["rests_on"].push_back({{"kind", kind}, {"claim", claim}, {"text", text}});
  add_trace(to, report::counterexample_of(job, all).get());
}

}  // namespace assay::cli
