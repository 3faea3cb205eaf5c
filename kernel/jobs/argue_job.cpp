#include "kernel/jobs/argue_job.h"

#include <algorithm>

namespace assay::jobs {

using argument::Node;
using argument::Support;

ArgueJob::ArgueJob(ArgueRequest request)
    : request_(std::move(request)),
      plan_(make_plan(argument::read_file(request_.file, request_.constants), request_.library,
                      {request_.seed, request_.arithmetic}, docket_)) {}

ArgueJob::ArgueJob(const ArgueRequest& request, const Allowance& allowance) : ArgueJob(request) {
  validate();
  reopen(allowance);
}

ArgueJob::ArgueJob(LeafState stored) : ArgueJob(decode_argue_request(stored.request)) {
  restore(std::move(stored));
}

std::unique_ptr<Runner> ArgueJob::make_runner(ByteView description) {
  return make_leaf_runner(ArgueJob(decode_argue_request(description)).docket().tasks());
}

argument::Assessment ArgueJob::assessment() const {
  return assess(
      plan_,
      {request_.confidence, request_.half_width, allowance().runs.value_or(argument::Standards{}.runs)},
      docket_);
}

bool ArgueJob::is_revision_of(const ArgueJob& earlier) const {
  const auto name_of = [](const ArgueJob& job) {
    return std::filesystem::path(job.request_.file.name).filename();
  };
  return name_of(*this) == name_of(earlier) || std::ranges::any_of(docket_.orders(), [&](const auto& order) {
           return earlier.docket_.is_done(order.key);
         });
}

std::vector<Table> ArgueJob::answer_tables() const {
  const argument::Assessment all = assessment();
  const std::vector<Node>& nodes = all.nodes;
  return {
      {"claims",
       {column_of("name", nodes, std::mem_fn(&Node::name)),
        column_of("of", nodes, [&](const Node& node) { return node.owner ? nodes[*node.owner].name : ""; }),
        column_of("by", nodes, std::mem_fn(&Node::by)),
        column_of("verdict", nodes, [](const Node& node) { return std::string(name_of(node.verdict)); }),
        column_of("reason", nodes, std::mem_fn(&Node::reason)),
        column_of("leaves", nodes, std::mem_fn(&Node::leaves)),
        column_of("states", nodes, std::mem_fn(&Node::states)),
        column_of("seconds", nodes, std::mem_fn(&Node::seconds)),
        column_of("counterexample", nodes, std::mem_fn(&Node::story))}},
      {"rests_on",
       {column_of("kind", all.rests_on, std::mem_fn(&Support::kind)),
        column_of("claim", all.rests_on, std::mem_fn(&Support::claim)),
        column_of("text", all.rests_on, std::mem_fn(&Support::text))}},
      {"argument",
       {{"name", std::vector{request_.file.name}},
        {"text", std::vector{request_.file.text}},
        {"verdict", std::vector{std::string(name_of(all.verdict()))}}}}};
}

}  // namespace assay::jobs
