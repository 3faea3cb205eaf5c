#include "kernel/verify/jobs/leaf_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "kernel/support/field_table.h"

namespace assay::verify {
namespace {

using PendingObligation = ObligationCache::PendingObligation;

/// A thread takes as many leaves at once as fit into this time, if each is as slow as the slowest so far.
constexpr double seconds_per_batch = 0.25;

auto leaf_sort_key(const PendingObligation* obligation) {
  const TaskPart& part = obligation->leaf.part;
  return std::tie(part.first_run, part.initial_filter.fixed_values, part.initial_filter.partition_count,
                  part.initial_filter.partition);
}

/// One row of the table `leaves` in the result file.
struct LeafRow {
  const PendingObligation* obligation;
  const TaskEntry* task;
  const VerificationResult* result;
};

const FieldTable<LeafRow>& leaf_fields() {
  using enum ResultFormat;
  using R = const LeafRow&;
  static const FieldTable<LeafRow> fields{
      {"key", Hdf5, [](R r) { return r.obligation->key; }},
      {"owner", Hdf5, [](R r) { return r.task->owner; }},
      {"part", Hdf5, [](R r) { return r.obligation->label; }},
      {"verdict", Hdf5, [](R r) { return r.result->is_splittable ? "split" : name_of(r.result->verdict); }},
      {"reason", Hdf5, [](R r) { return r.result->reason(); }},
      {"engine", Hdf5, [](R r) { return name_of(r.result->engine); }},
      {"states", Hdf5, [](R r) { return r.result->statistics.states; }},
      {"transitions", Hdf5, [](R r) { return r.result->statistics.transitions; }},
      {"runs", Hdf5, [](R r) { return r.result->counts.runs; }},
      {"successes", Hdf5, [](R r) { return r.result->counts.successes; }},
      {"seconds", Hdf5, [](R r) { return r.result->seconds; }},
      {"counterexample", Hdf5, [](R r) { return r.result->trace_text; }}};
  return fields;
}

Table leaves_table(const ObligationCache& obligations) {
  static const VerificationResult waiting{.limit = SearchLimit::Cancelled};
  std::vector<LeafRow> rows;
  for (const PendingObligation& obligation : obligations.requests()) {
    const auto known = obligations.results().find(obligation.key);
    rows.push_back({&obligation, &obligations.tasks()[obligation.leaf.task],
                    known != obligations.results().end() ? &known->second : &waiting});
  }
  return leaf_fields().table("leaves", rows);
}

/// HDF5 pads every text of a column to the longest one, so the size must be limited. The job's encoded state
/// keeps the full texts.
void truncate_long_texts(Column& column) {
  constexpr std::size_t max_bytes = 64 << 20U;
  auto* texts = std::get_if<std::vector<std::string>>(&column.cells);
  if (texts == nullptr || texts->empty()) return;
  const std::size_t longest = max_bytes / texts->size();
  for (std::string& text : *texts) {
    if (text.size() > longest) text = text.substr(0, text.find_last_of(" \n", longest) + 1) + "...";
  }
}

}  // namespace

bool LeafJob::has_reusable_work() const {
  return std::ranges::any_of(obligations_.results(),
                             [](const auto& entry) { return entry.second.limit == SearchLimit::None; });
}

void LeafJob::validate() const {
  Diagnostics errors;
  for (const TaskEntry& task : obligations_.tasks()) errors.attempt(task.make);
  errors.throw_if_any();
}

void LeafJob::restore(LeafJobState state) {
  limits_ = state.limits;
  for (auto& [key, leaf_result] : state.results) obligations_.store(key, std::move(leaf_result));
  streams_ = std::move(state.streams);
  open_streams_ = static_cast<std::size_t>(
      std::ranges::count_if(streams_, [](const LeafStream& stream) { return !stream.keys.empty(); }));
  request_leaves();
}

std::optional<std::string> LeafJob::extend(const JobExtension& extension) {
  reopen({extension.budget.memory, extension.budget.depth, extension.precision.runs});
  return std::nullopt;
}

void LeafJob::inherit_results(const Job& stored) {
  const auto& earlier = dynamic_cast<const LeafJob&>(stored);
  for (const auto& [key, leaf_result] : earlier.obligations_.results()) obligations_.store(key, leaf_result);
  reopen({});
}

void LeafJob::reopen(const ResourceLimits& given) {
  for (const auto amount : {&ResourceLimits::memory, &ResourceLimits::depth, &ResourceLimits::runs}) {
    if (given.*amount) limits_.*amount = given.*amount;
  }
  obligations_.reopen();
  streams_.clear();
  max_leaf_seconds_.clear();
  open_streams_ = 0;
  add_streams();
}

/// Adds a stream for each task with missing leaves. The order of streams and leaves must not depend on when
/// the answer was evaluated, because the journal refers to them by number.
void LeafJob::add_streams() {
  request_leaves();
  std::set<std::string_view> queued;
  for (const LeafStream& stream : streams_) queued.insert(stream.keys.begin(), stream.keys.end());
  std::map<std::pair<TaskId, bool>, std::vector<const PendingObligation*>> by_task_and_demand;
  for (const PendingObligation& obligation : obligations_.requests()) {
    if (defers_quick_checks_ && obligations_.tasks()[obligation.leaf.task].is_quick_check) continue;
    if (obligations_.is_done(obligation.key) || queued.contains(obligation.key)) continue;
    const auto known = obligations_.results().find(obligation.key);
    const bool needs_all_workers = known != obligations_.results().end() && known->second.needs_all_workers;
    by_task_and_demand[{obligation.leaf.task, needs_all_workers}].push_back(&obligation);
  }
  for (auto& [kind, requested] : by_task_and_demand) {
    std::ranges::sort(requested, {}, leaf_sort_key);
    LeafStream& stream = streams_.emplace_back(LeafStream{.needs_all_workers = kind.second});
    for (const PendingObligation* obligation : requested) stream.keys.push_back(obligation->key);
    ++open_streams_;
  }
}

std::optional<WorkEstimate> LeafJob::estimate_work(WorkStreamId stream) {
  if (is_finished(stream)) return std::nullopt;
  if (streams_[stream].needs_all_workers)
    return WorkEstimate{.unit_limit = streams_[stream].keys.size(),
                        .max_batch_size = 1,
                        .long_units_per_thread = 1,
                        .group_demand = GroupDemand::AllWorkers};
  const auto slowest = max_leaf_seconds_.find(stream);
  const double leaves_per_batch =
      slowest != max_leaf_seconds_.end() ? seconds_per_batch / (slowest->second + 1e-4) : 1;
  return WorkEstimate{.unit_limit = streams_[stream].keys.size(),
                      .long_units_per_thread = static_cast<std::uint64_t>(std::max(leaves_per_batch, 1.0))};
}

Bytes LeafJob::make_payload(WorkStreamId stream, UnitRange units) const {
  LeafBatch batch{.limits = limits_, .needs_all_workers = streams_[stream].needs_all_workers};
  for (const LeafKey& key : std::span(streams_[stream].keys).subspan(units.first, units.count)) {
    const ProofLeaf& leaf = obligations_.find_request(key).leaf;
    batch.task = leaf.task;
    batch.leaves.emplace_back(key, leaf.part);
  }
  return encode(batch);
}

void LeafJob::merge_result(WorkStreamId stream, UnitRange units, ByteView result) {
  for (auto& [key, leaf_result] : decode_leaf_results(result)) {
    if (leaf_result.unknown_reason != UnknownReason::Vacuous)
      max_leaf_seconds_[stream] = std::max(max_leaf_seconds_[stream], leaf_result.seconds);
    obligations_.store(key, std::move(leaf_result));
  }
  streams_[stream].position = units.end();
  if (units.end() < streams_[stream].keys.size()) return;
  streams_[stream].keys = {};
  // Evaluating the answer is slow, so it is done less often while many streams are open.
  --open_streams_;
  if (open_streams_ % std::bit_ceil(open_streams_ / 16) == 0) add_streams();
}

void LeafJob::receive_progress(ByteView report) {
  for (auto& [key, leaf_result] : decode_leaf_results(report))
    obligations_.store(key, std::move(leaf_result));
}

std::string LeafJob::describe_units(WorkStreamId stream, UnitRange units) const {
  if (is_finished(stream)) return "leaves that are done";
  const PendingObligation& obligation = obligations_.find_request(streams_[stream].keys[units.first]);
  return fmt::format("{} of {}{}", units.count == 1 ? "a leaf" : fmt::format("{} leaves", units.count),
                     obligations_.tasks()[obligation.leaf.task].owner,
                     obligation.label.empty() ? "" : ", at " + obligation.label);
}

Completion LeafJob::completion(JobStatus job_status) const {
  if (job_status == JobStatus::Failed) return Completion::Error;
  const auto [done, expected] = progress();
  const bool is_answered = job_status == JobStatus::Answered && expected == static_cast<double>(done);
  return is_answered ? Completion::Complete : Completion::Interrupted;
}

JobProgress LeafJob::progress() const {
  const auto done = std::ranges::count_if(obligations_.requests(), [&](const PendingObligation& obligation) {
    return obligations_.is_done(obligation.key);
  });
  return {static_cast<std::uint64_t>(done), obligations_.requests().size()};
}

std::vector<Table> LeafJob::tables() const {
  std::vector<Table> tables = result_tables();
  tables.push_back(leaves_table(obligations_));
  for (Table& table : tables) std::ranges::for_each(table.columns, truncate_long_texts);
  tables.push_back(
      {"resume/job",
       {{"state", encode(LeafJobState{description(), limits_, obligations_.results(), streams_})}}});
  return tables;
}

}  // namespace assay::verify
