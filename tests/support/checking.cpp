#include "tests/support/checking.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace assay::test {

smc::CheckRequest request_for(const std::string& model, const std::string& properties,
                              const std::string& constants) {
  smc::CheckRequest request{.input = {{"m.prism", model}, Source{"m.props", properties}},
                            .rules = {.seed = 1},
                            .goal = {.precision = {.runs = 20'000}, .confidence = 0.999999}};
  if (!constants.empty()) request.input.constants = {constants};
  return request;
}

namespace {

void work(Job& job, std::uint64_t batch, std::uint64_t most, const std::function<void()>& after_each,
          const std::atomic<bool>& cancelled) {
  const auto runner = make_job_runner(job.kind(), job.description());
  ThreadTeam team(1);
  for (WorkStreamId stream = 0; stream < job.stream_count(); ++stream) {
    for (auto estimate = job.estimate_work(stream); estimate && most > 0;
         estimate = job.estimate_work(stream), --most) {
      const UnitRange units{job.position(stream),
                            std::min(batch, estimate->unit_limit - job.position(stream))};
      const Bytes payload = job.make_payload(stream, units);
      runner->prepare(stream, payload);
      const Bytes result = runner->run(units, payload, {team, cancelled});
      if (cancelled) return;
      job.merge_result(stream, units, result);
      after_each();
    }
  }
}

}  // namespace

void work_on(Job& job, std::uint64_t batch, std::uint64_t most, const std::function<void()>& after_each) {
  work(job, batch, most, after_each, false);
}

void work_on(Job& job, const std::atomic<bool>& cancelled) {
  work(job, UINT64_MAX, UINT64_MAX, [] {}, cancelled);
}

smc::QueryState check(const smc::CheckRequest& request) {
  smc::CheckJob job(request);
  work_on(job);
  return job.query_states().front();
}

std::string error_of(const smc::CheckRequest& request) try {
  return check(request).error;
} catch (const InputError& error) {
  return error.what();
}

std::string answer_of(const Job& job) {
  std::string text;
  for (const Table& table : job.tables()) {
    if (table.name.starts_with("resume/")) continue;
    for (const Column& column : table.columns) {
      std::visit(
          [&](const auto& cells) {
            text += fmt::format("{}/{}: {}\n", table.name, column.name, fmt::join(cells, " "));
          },
          column.cells);
    }
  }
  return text;
}

}  // namespace assay::test
