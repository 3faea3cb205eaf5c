#include "kernel/jobs/leaf_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>

namespace assay::jobs {
namespace {

using Order = verify::Docket::Order;

/// A thread takes as many leaves at once as fit into this time, if each is as slow as the slowest so far.
constexpr double seconds_per_batch = 0.25;

auto place_of(const Order* order) {
  const verify::Part& part = order->leaf.part;
  return std::tie(part.first_run, part.roots.values, part.roots.shares, part.roots.share);
}

Table leaves_table(const verify::Docket& docket) {
  struct Row {
    const Order* order;
    const verify::TaskEntry* task;
    const verify::Outcome* outcome;
  };
  static const verify::Outcome waiting{.limit = verify::Limit::Cancelled};
  std::vector<Row> rows;
  for (const Order& order : docket.orders()) {
    const auto known = docket.outcomes().find(order.key);
    rows.push_back({&order, &docket.tasks()[order.leaf.task],
                    known != docket.outcomes().end() ? &known->second : &waiting});
  }
  const auto column = [&](const char* name, auto cell) {
    return column_of(name, rows, [&](const Row& row) { return cell(*row.outcome); });
  };
  using verify::Outcome;
  return {
      "leaves",
      {column_of("key", rows, [](const Row& row) { return row.order->key; }),
       column_of("owner", rows, [](const Row& row) { return row.task->owner; }),
       column_of("part", rows, [](const Row& row) { return row.order->label; }),
       column("verdict",
              [](const Outcome& o) { return std::string(o.is_splittable ? "split" : name_of(o.verdict)); }),
       column("reason", [](const Outcome& o) { return o.reason(); }),
       column("engine", [](const Outcome& o) { return std::string(name_of(o.engine)); }),
       column("states", [](const Outcome& o) { return o.coverage.states; }),
       column("transitions", [](const Outcome& o) { return o.coverage.transitions; }),
       column("runs", [](const Outcome& o) { return o.counts.runs; }),
       column("successes", [](const Outcome& o) { return o.counts.successes; }),
       column("seconds", [](const Outcome& o) { return o.seconds; }),
       column("counterexample", [](const Outcome& o) { return o.story; })}};
}

/// HDF5 pads every text of a column to the longest one, so the size must be limited. The job's encoded state
/// keeps the full texts.
void cut_long_texts(Column& column) {
  constexpr std::size_t most_bytes = 64 << 20U;
  auto* texts = std::get_if<std::vector<std::string>>(&column.cells);
  if (texts == nullptr || texts->empty()) return;
  const std::size_t longest = most_bytes / texts->size();
  for (std::string& text : *texts) {
    if (text.size() > longest) text = text.substr(0, text.find_last_of(" \n", longest) + 1) + "...";
  }
}

/// Returns an empty text if the result is still valid.
std::string_view flaw_in_format_1(const verify::Outcome& outcome) {
  if (outcome.rests_on_reals) return "exact reals stood in for floating point";
  const bool has_caveat = outcome.engine != verify::Engine::Simulation &&
                          outcome.verdict != verify::Verdict::Unknown && !outcome.witness &&
                          !outcome.remark.empty();
  return has_caveat ? "no run was shown to meet the assumptions" : "";
}

}  // namespace

bool LeafJob::has_lasting_work() const {
  return std::ranges::any_of(docket_.outcomes(),
                             [](const auto& entry) { return entry.second.limit == verify::Limit::None; });
}

void LeafJob::validate() const {
  Diagnostics errors;
  for (const verify::TaskEntry& task : docket_.tasks()) errors.attempt(task.make);
  errors.throw_if_any();
}

void LeafJob::restore(LeafState state) {
  allowance_ = state.allowance;
  for (auto& [key, outcome] : state.outcomes) docket_.file(key, std::move(outcome));
  strands_ = std::move(state.strands);
  open_strands_ = static_cast<std::size_t>(
      std::ranges::count_if(strands_, [](const LeafStrand& strand) { return !strand.keys.empty(); }));
  order_leaves();
}

void LeafJob::inherit(const LeafJob& earlier) {
  for (const auto& [key, outcome] : earlier.docket_.outcomes()) docket_.file(key, outcome);
  reopen({});
}

void LeafJob::reopen(const Allowance& given) {
  for (const auto amount : {&Allowance::memory, &Allowance::depth, &Allowance::runs}) {
    if (given.*amount) allowance_.*amount = given.*amount;
  }
  docket_.reopen();
  strands_.clear();
  slowest_leaves_.clear();
  open_strands_ = 0;
  add_strands();
}

/// Adds a stream for each task with missing leaves. The order of streams and leaves must not depend on when
/// the answer was evaluated, because the journal refers to them by number.
void LeafJob::add_strands() {
  order_leaves();
  std::set<std::string_view> queued;
  for (const LeafStrand& strand : strands_) queued.insert(strand.keys.begin(), strand.keys.end());
  std::map<verify::TaskId, std::vector<const Order*>> by_task;
  for (const Order& order : docket_.orders()) {
    // A journal of format 1 numbers its streams without the quick checks.
    if (predates(2) && docket_.tasks()[order.leaf.task].is_trial) continue;
    if (!docket_.is_done(order.key) && !queued.contains(order.key))
      by_task[order.leaf.task].push_back(&order);
  }
  for (auto& [task, orders] : by_task) {
    std::ranges::sort(orders, {}, place_of);
    LeafStrand& strand = strands_.emplace_back();
    for (const Order* order : orders) strand.keys.push_back(order->key);
    ++open_strands_;
  }
}

std::optional<Outlook> LeafJob::outlook(StrandId strand) {
  if (is_finished(strand)) return std::nullopt;
  const auto slowest = slowest_leaves_.find(strand);
  const double fitting = slowest != slowest_leaves_.end() ? seconds_per_batch / (slowest->second + 1e-4) : 1;
  return Outlook{.limit = strands_[strand].keys.size(),
                 .long_units_per_thread = static_cast<std::uint64_t>(std::max(fitting, 1.0))};
}

Bytes LeafJob::payload(StrandId strand, UnitRange units) const {
  LeafBatch batch{.allowance = allowance_};
  for (const verify::Key& key : std::span(strands_[strand].keys).subspan(units.first, units.count)) {
    const verify::Leaf& leaf = docket_.order(key).leaf;
    batch.task = leaf.task;
    batch.leaves.emplace_back(key, leaf.part);
  }
  return encode(batch);
}

void LeafJob::absorb(StrandId strand, UnitRange units, ByteView result) {
  for (auto& [key, outcome] : decode_outcomes(result)) {
    if (outcome.hitch != verify::Hitch::Vacuous)
      slowest_leaves_[strand] = std::max(slowest_leaves_[strand], outcome.seconds);
    docket_.file(key, std::move(outcome));
  }
  strands_[strand].position = units.end();
  if (units.end() < strands_[strand].keys.size()) return;
  strands_[strand].keys = {};
  // Evaluating the answer is slow, so it is done less often while many streams are open.
  --open_strands_;
  if (open_strands_ % std::bit_ceil(open_strands_ / 16) == 0) add_strands();
}

void LeafJob::hear(ByteView news) {
  for (auto& [key, outcome] : decode_outcomes(news)) docket_.file(key, std::move(outcome));
}

std::string LeafJob::describe(StrandId strand, UnitRange units) const {
  if (is_finished(strand)) return "leaves that are done";
  const Order& order = docket_.order(strands_[strand].keys[units.first]);
  return fmt::format("{} of {}{}", units.count == 1 ? "a leaf" : fmt::format("{} leaves", units.count),
                     docket_.tasks()[order.leaf.task].owner,
                     order.label.empty() ? "" : ", at " + order.label);
}

Progress LeafJob::progress() const {
  const auto done =
      std::ranges::count_if(docket_.orders(), [&](const Order& order) { return docket_.is_done(order.key); });
  return {static_cast<std::uint64_t>(done), docket_.orders().size()};
}

std::map<std::string_view, std::vector<const Order*>> LeafJob::outdated_leaves() const {
  std::map<std::string_view, std::vector<const Order*>> by_reason;
  std::map<verify::TaskId, bool> has_new_meaning;
  for (const Order& order : predates(2) ? std::span(docket_.orders()) : std::span<const Order>()) {
    const verify::TaskEntry& task = docket_.tasks()[order.leaf.task];
    if (task.is_trial) by_reason["a claim that is taken on trust was not tried"].push_back(&order);
    if (!docket_.is_done(order.key)) continue;
    const verify::Outcome& outcome = docket_.outcomes().at(order.key);
    const auto [meaning, is_new] = has_new_meaning.try_emplace(order.leaf.task);
    if (is_new) meaning->second = task.has_new_meaning();
    const std::string_view reason = meaning->second
                                        ? "flows had no error control, or the horizon cut a bound short"
                                        : flaw_in_format_1(outcome);
    if (!reason.empty()) by_reason[reason].push_back(&order);
  }
  return by_reason;
}

std::vector<std::string> LeafJob::outdated() const {
  constexpr std::size_t most_named = 5;
  std::vector<std::string> sentences;
  for (const auto& [reason, orders] : outdated_leaves()) {
    std::set<std::string_view> owners;
    for (const Order* order : orders) owners.insert(docket_.tasks()[order->leaf.task].owner);
    const auto end =
        std::next(owners.begin(), static_cast<std::ptrdiff_t>(std::min(owners.size(), most_named)));
    sentences.push_back(fmt::format(
        "{}{}: {}", fmt::join(owners.begin(), end, ", "),
        end != owners.end() ? fmt::format(" and {} more", owners.size() - most_named) : "", reason));
  }
  return sentences;
}

void LeafJob::discard_outdated() {
  std::set<verify::Key> outdated;
  for (const auto& [reason, orders] : outdated_leaves()) {
    for (const Order* order : orders) outdated.insert(order->key);
  }
  // For the leaves of earlier versions of the job, only the results are known. They cannot be examined, so
  // they are discarded if any current leaf is outdated.
  docket_.forget_if([&](const verify::Key& key, const verify::Outcome& outcome) {
    return outdated.contains(key) || !flaw_in_format_1(outcome).empty() ||
           (!outdated.empty() && !docket_.is_ordered(key));
  });
}

std::vector<Table> LeafJob::tables() const {
  std::vector<Table> tables = answer_tables();
  tables.push_back(leaves_table(docket_));
  for (Table& table : tables) std::ranges::for_each(table.columns, cut_long_texts);
  tables.push_back({"resume/job",
                    {{"state", encode(LeafState{description(), allowance_, docket_.outcomes(), strands_})}}});
  return tables;
}

}  // namespace assay::jobs
