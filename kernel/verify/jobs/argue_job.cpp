#include "kernel/verify/jobs/argue_job.h"

#include <algorithm>

namespace assay::verify {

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

JobTraits ArgueJob::traits() const {
  JobTraits of_leaves = LeafJob::traits();
  of_leaves.extensibility.runs = true;
  return of_leaves;
}

bool ArgueJob::can_continue(const Job& stored) const {
  const auto& earlier = dynamic_cast<const ArgueJob&>(stored);
  const auto name_of = [](const ArgueJob& job) {
    return std::filesystem::path(job.request_.file.name).filename();
  };
  return name_of(*this) == name_of(earlier) ||
         std::ranges::any_of(obligations_.requests(), [&](const auto& obligation) {
           return earlier.obligations_.is_done(obligation.key);
         });
}

}  // namespace assay::verify
