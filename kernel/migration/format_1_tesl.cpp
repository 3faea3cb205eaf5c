#include <fmt/format.h>

#include <algorithm>

#include "kernel/migration/format_1.h"
#include "kernel/migration/format_1_tesl_job.h"

// A TESL job is computed again when it is restored. So its results are outdated if that gives other tables
// than the stored ones, or if they rest on stored levels whose meaning may have changed.
namespace assay::format_1 {
namespace {

/// Format 1 treated a relation with an undefined side as satisfied, and the value of a function as exact.
bool has_changed_meaning(const tesl::TagExpression& expression) {
  using Node = tesl::TagExpression::Kind;
  const auto is_safe_divisor = [](const tesl::TagExpression& divisor) {
    return divisor.kind == Node::Number && !divisor.numbers.front().is_zero();
  };
  return expression.kind == Node::Function ||
         (expression.kind == Node::Divide && !is_safe_divisor(expression.operands[1])) ||
         std::ranges::any_of(expression.operands, has_changed_meaning);
}

bool has_relation_of_changed_meaning(const tesl::TeslStatement& statement) {
  if (!statement.has_constraints()) return false;
  const auto* relation =
      std::get_if<tesl::TagRelation>(&std::get<std::vector<tesl::TeslConstraint>>(statement.body).front());
  return relation != nullptr && (has_changed_meaning(relation->left) || has_changed_meaning(relation->right));
}

bool matches_stored_table(const Table& table, const std::vector<Table>& stored) {
  const auto found = std::ranges::find(stored, table.name, &Table::name);
  return found != stored.end() && std::ranges::all_of(table.columns, [&](const Column& column) {
           const auto same = std::ranges::find(found->columns, column.name, &Column::name);
           return same != found->columns.end() && same->cells == column.cells;
         });
}

bool has_stored_results(const tesl::TeslJob& job, const std::vector<Table>& stored) {
  return std::ranges::all_of(make_tesl_tables(job), [&](const Table& table) {
    return table.name == "runs" || matches_stored_table(table, stored);
  });
}

/// Returns null unless the job is answered, and this release finds the same answer.
std::unique_ptr<OldTeslJob> restore_if_confirmed(ByteView stored, const std::vector<Table>& tables) try {
  std::unique_ptr<OldTeslJob> job = OldTeslJob::restore(stored);
  if (!job->is_answered() || !has_stored_results(*job, tables)) return nullptr;
  return job;
} catch (const InternalError&) {
  return nullptr;  // A stored level does not fit the levels before it.
}

bool may_have_no_infinite_run(const tesl::TeslJob& job) {
  return std::ranges::any_of(job.session().ctl_results(), [](const auto& checked) {
    return !checked.second.holds || checked.second.is_vacuous;
  });
}

class TeslMigration final : public JobMigration {
 public:
  TeslMigration(OldTeslJob& job, std::string reason) : job_(job), reason_(std::move(reason)) {}

  std::vector<std::string> outdated_reasons() const override {
    return reason_.empty() ? std::vector<std::string>{} : std::vector{reason_};
  }
  void finish() override { job_.upgrade(reason_.empty()); }

 private:
  OldTeslJob& job_;
  std::string reason_;
};

}  // namespace

OpenedJob open_tesl_job(std::vector<Table> tables) {
  const ByteView stored = cells_of<std::uint8_t>(tables, "resume/job", "state");
  std::unique_ptr<OldTeslJob> empty = OldTeslJob::restore_without_results(stored);
  const tesl::TeslScript& script = empty->script();
  const std::string& file = empty->request().file.name;
  const bool may_differ = std::ranges::any_of(script.statements, has_relation_of_changed_meaning);
  std::unique_ptr<OldTeslJob> job =
      may_differ ? restore_if_confirmed(stored, tables) : OldTeslJob::restore(stored);

  std::string reason;
  if (!job || (may_differ && job->has_reusable_work())) {
    reason = fmt::format(
        "the verdict '{}' on {} may rest on a relation with no value, or on the rounding of a function",
        cells_of<std::string>(tables, "results", "verdict").at(0), file);
  } else if (may_have_no_infinite_run(*job) && !has_stored_results(*job, tables)) {
    reason = fmt::format("a formula of {} was judged though no run is shown to go on for ever", file);
    job.reset();
  }
  for (const tesl::ClockInfo& clock : script.clocks) {
    if (clock.undeclared_mention)
      reason = fmt::format("the results of {} took '{}', which is not declared, for a free clock", file,
                           clock.name);
  }

  if (!job) job = std::move(empty);
  auto migration = std::make_unique<TeslMigration>(*job, std::move(reason));
  return {std::move(job), std::move(migration)};
}

}  // namespace assay::format_1
