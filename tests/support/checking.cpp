#include "tests/support/checking.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace assay::test {

jobs::CheckRequest request_for(const std::string& model, const std::string& properties,
                               const std::string& constants) {
  jobs::CheckRequest request{.input = {{"m.prism", model}, Source{"m.props", properties}},
                             .rules = {.seed = 1},
                             .goal = {.precision = {.runs = 20'000}, .confidence = 0.999999}};
  if (!constants.empty()) request.input.constants = {constants};
  return request;
}

namespace {

void work(jobs::Job& job, std::uint64_t batch, std::uint64_t most, const std::function<void()>& after_each,
          const std::atomic<bool>& cancelled) {
  const auto runner = jobs::make_runner(job.kind(), job.description());
  ThreadTeam team(1);
  for (jobs::StrandId strand = 0; strand < job.strand_count(); ++strand) {
    for (auto outlook = job.outlook(strand); outlook && most > 0; outlook = job.outlook(strand), --most) {
      const jobs::UnitRange units{job.position(strand),
                                  std::min(batch, outlook->limit - job.position(strand))};
      const Bytes payload = job.payload(strand, units);
      runner->prepare(strand, payload);
      const Bytes result = runner->run(units, payload, {team, cancelled});
      if (cancelled) return;
      job.absorb(strand, units, result);
      after_each();
    }
  }
}

}  // namespace

void work_on(jobs::Job& job, std::uint64_t batch, std::uint64_t most,
             const std::function<void()>& after_each) {
  work(job, batch, most, after_each, false);
}

void work_on(jobs::Job& job, const std::atomic<bool>& cancelled) {
  work(job, UINT64_MAX, UINT64_MAX, [] {}, cancelled);
}

jobs::Inquiry check(const jobs::CheckRequest& request) {
  jobs::CheckJob job(request);
  work_on(job);
  return job.inquiries().front();
}

std::string error_of(const jobs::CheckRequest& request) try {
  return check(request).error;
} catch (const InputError& error) {
  return error.what();
}

std::string answer_of(const jobs::Job& job) {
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
