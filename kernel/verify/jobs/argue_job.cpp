#include "kernel/verify/jobs/argue_job.h"

#include <algorithm>

namespace assay::verify {

using argument::ArgumentNode;
using argument::TrustedItem;

ArgueJob::ArgueJob(ArgueRequest request)
    : request_(std::move(request)),
      plan_(make_plan(argument::read_file(request_.file, request_.constants), request_.library,
                      {request_.seed, request_.arithmetic}, obligations_)) {}

ArgueJob::ArgueJob(const ArgueRequest& request, const ResourceLimits& limits) : ArgueJob(request) {
  validate();
  reopen(limits);
}

ArgueJob::ArgueJob(LeafJobState stored) : ArgueJob(decode_argue_request(stored.request)) {
  restore(std::move(stored));
}

std::unique_ptr<JobRunner> ArgueJob::make_runner(ByteView description) {
  return make_leaf_runner(ArgueJob(decode_argue_request(description)).obligations().tasks());
}

argument::Assessment ArgueJob::assessment() const {
  return assess(
      plan_,
      {request_.confidence, request_.half_width, limits().runs.value_or(argument::SamplingTargets{}.runs)},
      obligations_);
}

bool ArgueJob::is_revision_of(const ArgueJob& earlier) const {
  const auto name_of = [](const ArgueJob& job) {
    return std::filesystem::path(job.request_.file.name).filename();
  };
  return name_of(*this) == name_of(earlier) ||
         std::ranges::any_of(obligations_.requests(), [&](const auto& obligation) {
           return earlier.obligations_.is_done(obligation.key);
         });
}

std::vector<Table> ArgueJob::result_tables() const {
  const argument::Assessment all = assessment();
  const std::vector<ArgumentNode>& nodes = all.nodes;
  return {{"claims",
           {column_of("name", nodes, std::mem_fn(&ArgumentNode::name)),
            column_of("of", nodes,
                      [&](const ArgumentNode& node) { return node.owner ? nodes[*node.owner].name : ""; }),
            column_of("by", nodes, std::mem_fn(&ArgumentNode::rule_name)),
            column_of("verdict", nodes,
                      [](const ArgumentNode& node) { return std::string(name_of(node.verdict)); }),
            column_of("reason", nodes, std::mem_fn(&ArgumentNode::reason)),
            column_of("leaves", nodes, std::mem_fn(&ArgumentNode::leaves)),
            column_of("states", nodes, std::mem_fn(&ArgumentNode::states)),
            column_of("seconds", nodes, std::mem_fn(&ArgumentNode::seconds)),
            column_of("counterexample", nodes, std::mem_fn(&ArgumentNode::trace_text))}},
          {"rests_on",
           {column_of("kind", all.trusted, std::mem_fn(&TrustedItem::kind)),
            column_of("claim", all.trusted, std::mem_fn(&TrustedItem::claim)),
            column_of("text", all.trusted, std::mem_fn(&TrustedItem::text))}},
          {"argument",
           {{"name", std::vector{request_.file.name}},
            {"text", std::vector{request_.file.text}},
            {"verdict", std::vector{std::string(name_of(all.verdict()))}}}}};
}

}  // namespace assay::verify
