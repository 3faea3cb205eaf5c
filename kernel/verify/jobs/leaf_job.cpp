#include "kernel/verify/jobs/leaf_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// Returns an empty text if the result is still valid.
std::string_view why_outdated_in_format_1(const VerificationResult& leaf_result) {
  if (leaf_result.used_exact_reals) return "exact reals stood in for floating point";
  const bool has_caveat = leaf_result.engine != EngineKind::Simulation &&
                          leaf_result.verdict != VerificationVerdict::Unknown && !leaf_result.witness &&
                          !leaf_result.message.empty();
  return has_caveat ? "no run was shown to meet the assumptions" : "";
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
  std::map<TaskId, std::vector<const PendingObligation*>> by_task;
  for (const PendingObligation& obligation : obligations_.requests()) {
    // A journal of format 1 numbers its streams without the quick checks.
    if (is_format_older_than(2) && obligations_.tasks()[obligation.leaf.task].is_quick_check) continue;
    if (!obligations_.is_done(obligation.key) && !queued.contains(obligation.key))
      by_task[obligation.leaf.task].push_back(&obligation);
  }
  for (auto& [task, requested] : by_task) {
    std::ranges::sort(requested, {}, leaf_sort_key);
    LeafStream& stream = streams_.emplace_back();
    for (const PendingObligation* obligation : requested) stream.keys.push_back(obligation->key);
    ++open_streams_;
  }
}

std::optional<WorkEstimate> LeafJob::estimate_work(WorkStreamId stream) {
  if (is_finished(stream)) return std::nullopt;
  const auto slowest = max_leaf_seconds_.find(stream);
  const double fitting =
      slowest != max_leaf_seconds_.end() ? seconds_per_batch / (slowest->second + 1e-4) : 1;
  return WorkEstimate{.unit_limit = streams_[stream].keys.size(),
                      .long_units_per_thread = static_cast<std::uint64_t>(std::max(fitting, 1.0))};
}

Bytes LeafJob::make_payload(WorkStreamId stream, UnitRange units) const {
  LeafBatch batch{.limits = limits_};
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

std::map<std::string_view, std::vector<const PendingObligation*>> LeafJob::outdated_leaves() const {
  std::map<std::string_view, std::vector<const PendingObligation*>> by_reason;
  std::map<TaskId, bool> has_new_meaning;
  for (const PendingObligation& obligation :
       is_format_older_than(2) ? std::span(obligations_.requests()) : std::span<const PendingObligation>()) {
    const TaskEntry& task = obligations_.tasks()[obligation.leaf.task];
    if (task.is_quick_check) by_reason["a claim that is taken on trust was not tried"].push_back(&obligation);
    if (!obligations_.is_done(obligation.key)) continue;
    const VerificationResult& leaf_result = obligations_.results().at(obligation.key);
    const auto [meaning, is_new] = has_new_meaning.try_emplace(obligation.leaf.task);
    if (is_new) meaning->second = task.differs_from_format_1();
    const std::string_view reason = meaning->second
                                        ? "flows had no error control, or the horizon cut a bound short"
                                        : why_outdated_in_format_1(leaf_result);
    if (!reason.empty()) by_reason[reason].push_back(&obligation);
  }
  return by_reason;
}

std::vector<std::string> LeafJob::outdated_reasons() const {
  constexpr std::size_t max_named = 5;
  std::vector<std::string> sentences;
  for (const auto& [reason, requested] : outdated_leaves()) {
    std::set<std::string_view> owners;
    for (const PendingObligation* obligation : requested)
      owners.insert(obligations_.tasks()[obligation->leaf.task].owner);
    const auto end =
        std::next(owners.begin(), static_cast<std::ptrdiff_t>(std::min(owners.size(), max_named)));
    sentences.push_back(fmt::format(
        "{}{}: {}", fmt::join(owners.begin(), end, ", "),
        end != owners.end() ? fmt::format(" and {} more", owners.size() - max_named) : "", reason));
  }
  return sentences;
}

void LeafJob::discard_outdated() {
  std::set<LeafKey> outdated;
  for (const auto& [reason, requested] : outdated_leaves()) {
    for (const PendingObligation* obligation : requested) outdated.insert(obligation->key);
  }
  // For the leaves of earlier versions of the job, only the results are known. They cannot be examined, so
  // they are discarded if any current leaf is outdated.
  obligations_.erase_results_if([&](const LeafKey& key, const VerificationResult& leaf_result) {
    return outdated.contains(key) || !why_outdated_in_format_1(leaf_result).empty() ||
           (!outdated.empty() && !obligations_.is_requested(key));
  });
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
