#include "kernel/verify/jobs/argue_result.h"

#include <fmt/format.h>

#include "kernel/frontends/input_files.h"
#include "kernel/job_visitor.h"
#include "kernel/support/text.h"
#include "kernel/verify/jobs/counterexample.h"

namespace assay::verify {
namespace {

using argument::ArgumentNode;
using argument::ProbabilityResult;
using argument::TrustedItem;

/// The item's kind as a noun for a sentence.
std::string describe_kind(const TrustedItem& item) {
  return item.kind == "restriction" ? "open restriction" : item.kind;
}

const FieldTable<ProbabilityResult>& probability_fields() {
  using enum ResultFormat;
  using R = const ProbabilityResult&;
  static const FieldTable<ProbabilityResult> fields{{"property", Json, &ProbabilityResult::text},
                                                    {"lower", Json, [](R r) { return r.bounds.lower; }},
                                                    {"upper", Json, [](R r) { return r.bounds.upper; }},
                                                    {"runs", Json, &ProbabilityResult::runs}};
  return fields;
}

/// The claims come first in the order of the plan, so the root is the last of them. The generated nodes
/// follow.
std::vector<ClaimResult> nodes_in_plan_order(const ArgueResult& result) {
  std::vector<ClaimResult> nodes;
  nodes.reserve(result.assessment.nodes.size());
  for (const ArgumentNode& node : result.assessment.nodes) nodes.push_back({result, node});
  return nodes;
}

/// The root comes first, and each claim comes before its premises.
std::vector<ClaimResult> claims_from_root(const ArgueResult& result) {
  std::vector<ClaimResult> claims;
  for (std::size_t position = result.assessment.root + 1; position-- > 0;)
    claims.push_back({result, result.assessment.nodes[position]});
  return claims;
}

FieldList claims_then_generated_nodes(const ArgueResult& result) {
  FieldList nodes = claim_result_fields().list(claims_from_root(result));
  for (const ArgumentNode& generated : std::span(result.assessment.nodes).subspan(nodes.size()))
    nodes.emplace_back(claim_result_fields().record({result, generated}));
  return nodes;
}

std::optional<std::string> owner_of(const ClaimResult& claim) {
  if (!claim.node.owner) return std::nullopt;
  return claim.whole.assessment.nodes[*claim.node.owner].name;
}

std::vector<std::string> premises_of(const ClaimResult& claim) {
  std::vector<std::string> names;
  for (const std::size_t child : claim.node.children) {
    const ArgumentNode& premise = claim.whole.assessment.nodes[child];
    if (!premise.owner) names.push_back(premise.name);
  }
  return names;
}

std::string remark_on_claim(const ClaimResult& claim) {
  const argument::Assessment& all = claim.whole.assessment;
  std::vector<std::string> remarks{claim.node.reason};
  for (const auto& [text, bounds, runs] : claim.node.probabilities)
    remarks.push_back(fmt::format("{} is in [{}, {}]", text, bounds.lower, bounds.upper));
  if (&claim.node == &all.nodes[all.root]) {
    for (const TrustedItem& item : all.trusted)
      remarks.push_back(
          fmt::format("rests on the {} of {}: {}", describe_kind(item), item.claim, printable(item.text)));
  }
  return join_remarks(std::move(remarks));
}

}  // namespace

const FieldTable<ClaimResult>& claim_result_fields() {
  using enum ResultFormat;
  using R = const ClaimResult&;
  static const FieldTable<ClaimResult> fields{
      {"name", Json, [](R r) { return r.node.owner ? *owner_of(r) + "/" + r.node.name : r.node.name; }},
      {"name", Hdf5 | Csv, [](R r) { return r.node.name; }, {.csv_name = "property"}},
      {"of", Json | Hdf5, owner_of},
      {"by", Json | Hdf5 | Csv, [](R r) { return r.node.rule_name; }, {.csv_name = "method"}},
      {"verdict", Json | Hdf5 | Csv, [](R r) { return name_of(r.node.verdict); }},
      {"reason", Json | Hdf5, [](R r) { return r.node.reason; }},
      {"premises", Json, premises_of},
      {"leaves", Json | Hdf5, [](R r) { return r.node.leaves; }},
      {"empty_cases", Json, [](R r) { return r.node.empty_cases; }},
      {"states",
       Json | Hdf5 | Csv,
       [](R r) { return r.node.states; },
       {.null_in = Csv, .null_if = [](R r) { return r.node.states == 0; }}},
      {"seconds", Hdf5, [](R r) { return r.node.seconds; }},
      {"probabilities", Json, [](R r) { return probability_fields().list(r.node.probabilities); }},
      {"run",
       Json | Hdf5,
       [](R r) { return null_if_empty(r.node.trace_text); },
       {.hdf5_name = "counterexample"}},
      {"seed", Csv, [](R r) { return r.whole.request.seed; }},
      {"confidence", Csv, [](R r) { return r.whole.assessment.confidence; }},
      {"confidence_kind", Csv, [](R r) { return r.whole.assessment.confidence ? "family-wise" : ""; }},
      {"remark", Csv, remark_on_claim}};
  return fields;
}

const FieldTable<ArgueResult>& argue_result_fields() {
  using enum ResultFormat;
  using R = const ArgueResult&;
  static const FieldTable<ArgueResult> fields{
      {"seed", Json, [](R r) { return r.request.seed; }},
      {"argument", Json | Hdf5, [](R r) { return r.request.file.name; }, {.hdf5_name = "name"}},
      {"text", Hdf5, [](R r) { return r.request.file.text; }},
      {"verdict", Json | Hdf5, [](R r) { return name_of(r.assessment.verdict()); }},
      {"confidence", Json, [](R r) { return r.assessment.confidence; }},
      {"claims", Json, claims_then_generated_nodes},
      {"rests_on", Json, [](R r) { return trusted_item_fields().list(r.assessment.trusted); }}};
  return fields;
}

const FieldTable<TrustedItem>& trusted_item_fields() {
  using enum ResultFormat;
  static const FieldTable<TrustedItem> fields{
      {"kind", Json | Hdf5, &TrustedItem::kind},
      {"kind", Text, describe_kind},
      {"claim", Json | Hdf5 | Text, &TrustedItem::claim},
      {"text", Json | Hdf5, &TrustedItem::text},
      {"what is taken on trust", Text, [](const TrustedItem& item) { return printable(item.text); }}};
  return fields;
}

std::vector<const Source*> ArgueJob::sources() const {
  std::vector<const Source*> all{&request_.file};
  for (const auto& [key, input] : request_.library)
    std::ranges::copy(sources_of(input), std::back_inserter(all));
  return all;
}

JobSummary ArgueJob::summary() const {
  const argument::Assessment all = assessment();
  return {.completion = completion(all.is_over_budget ? JobStatus::OutOfBudget : JobStatus::Answered),
          .has_errors = !all.errors.empty(),
          .has_violation = all.verdict() != argument::ClaimVerdict::Valid,
          .result_count = plan_.steps.size()};
}

Record ArgueJob::json_fields() const {
  const ArgueResult result{request_, assessment()};
  Record record = argue_result_fields().record(result);
  record.update(counterexample_fields(counterexample_of(*this, result.assessment).get()));
  return record;
}

void ArgueJob::for_each_csv_row(const RecordVisitor& visit) const {
  const ArgueResult result{request_, assessment()};
  for (const ClaimResult& claim : claims_from_root(result))
    visit(claim_result_fields().record(claim, ResultFormat::Csv));
}

std::vector<Table> ArgueJob::result_tables() const {
  const ArgueResult result{request_, assessment()};
  return {claim_result_fields().table("claims", nodes_in_plan_order(result)),
          trusted_item_fields().table("rests_on", result.assessment.trusted),
          argue_result_fields().table("argument", std::span(&result, 1))};
}

void ArgueJob::accept(JobVisitor& visitor) const { visitor.visit(*this); }

}  // namespace assay::verify
