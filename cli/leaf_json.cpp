#include "cli/json.h"
#include "cli/words/counterexample.h"

namespace assay::cli {
namespace {

void add_trace(Json& to, const Counterexample* found) {
  to["trace"] = Json::array();
  to["loop_start"] = to["fault"] = nullptr;
  if (found == nullptr) return;
  const trace::Trace trace = found->trace();
  trace.for_each_state([&](const sim::Visit& visit) {
    Json& state = to["trace"].emplace_back(Json::object());
    for (const ir::VarId id : trace.shown)
      state[trace.model()[id].name] = value_of(trace.model()[id], visit.state[index(id)]);
  });
  to["loop_start"] = or_null(found->run().loop_start());
  if (const std::optional<Diagnostic>& fault = found->run().fault())
    to["fault"] = {{"message", fault->message},
                   {"location", fault->span.source ? Json(locate(fault->span)) : Json()}};
}

Json claim_of(const argument::Assessment& all, const argument::Node& node) {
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
          {"by", node.by},
          {"verdict", name_of(node.verdict)},
          {"reason", node.reason},
          {"premises", std::move(premises)},
          {"leaves", node.leaves},
          {"empty_cases", node.empty_cases},
          {"states", node.states},
          {"probabilities", std::move(probabilities)},
          {"run", unless_empty(node.story)}};
}

}  // namespace

void add_job(Json& to, const jobs::VerifyJob& job) {
  to["model"] = job.request().input.model.name;
  for (std::size_t question = 0; question < job.question_count(); ++question) {
    const verify::Outcome outcome = job.outcome(question);
    Json result{{"property", job.property(question).label()},
                {"query", job.property(question).text},
                {"constants", constants_of(job.grid().axes(), job.grid()[job.point(question)])},
                {"verdict", name_of(outcome.verdict)},
                {"reason", unless_empty(outcome.reason())},
                {"engine", name_of(outcome.engine)},
                {"states", outcome.coverage.states},
                {"transitions", outcome.coverage.transitions},
                {"depth", std::max<std::uint64_t>(outcome.coverage.depth, 1) - 1},
                {"reals_for_floats", outcome.rests_on_reals},
                {"triggered", or_null(outcome.is_triggered)},
                {"deadlock", outcome.has_deadlock},
                {"error", outcome.hitch == verify::Hitch::Error ? Json(outcome.remark) : Json()}};
    add_trace(result, counterexample_of(job, question).get());
    to["results"].push_back(std::move(result));
  }
}

void add_job(Json& to, const jobs::ArgueJob& job) {
  const argument::Assessment all = job.assessment();
  to["seed"] = job.request().seed;
  to["argument"] = job.request().file.name;
  to["verdict"] = name_of(all.verdict());
  to["confidence"] = or_null(all.confidence);
  for (std::size_t place = all.root + 1; place-- > 0;)
    to["claims"].push_back(claim_of(all, all.nodes[place]));
  for (const argument::Node& made : std::span(all.nodes).subspan(all.root + 1))
    to["claims"].push_back(claim_of(all, made));
  to["rests_on"] = Json::array();
  for (const auto& [kind, claim, text] : all.rests_on)
    to["rests_on"].push_back({{"kind", kind}, {"claim", claim}, {"text", text}});
  add_trace(to, counterexample_of(job, all).get());
}

}  // namespace assay::cli
