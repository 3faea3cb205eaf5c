#include "kernel/jobs/check_runner.h"

#include <algorithm>
#include <map>

#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/tallying.h"
#include "kernel/methods/pilot.h"

namespace assay::jobs {
namespace {

using EngineKind = methods::EngineChoice::Kind;

class CheckRunner final : public Runner {
 public:
  explicit CheckRunner(const CheckRequest& request)
      : request_(request), subject_(request), chooser_(request.lanes, request.rules.max_steps) {}

  void prepare(StrandId strand, ByteView payload) override {
    const CheckBatch batch = decode_batch(payload);
    const std::optional<methods::Tuning>& tuning = batch.tuning;
    const Setting setting{strand, tuning ? tuning->stages.size() : 0};
    if (setting != setting_) {
      engines_.clear();
      choice_ = {};
      instance_.reset();
      setting_ = setting;
      if (!tuning || tuning->is_settled() || tuning->is_searching())
        instance_ = subject_.instantiate(subject_.strands().at(strand), tuning);
    }
    if (!instance_ || choice_.kind != EngineKind::ScalarForNow) return;
    choice_ = tuning ? chooser_.for_any_runs(instance_->program)
                     : chooser_.for_plain_runs(instance_->program, batch.runs_to_come / cores_);
    if (choice_.kernel) engines_.clear();
  }

  Bytes run(UnitRange units, ByteView payload, const Means& means) override {
    CheckBatch batch = decode_batch(payload);
    if (batch.tuning && !batch.tuning->is_settled())
      return encode(
          std::vector{batch.tuning->is_searching() ? search(batch, means) : pilot(*batch.tuning, means)});

    const UnitRange runs{units.first - (batch.tuning ? batch.tuning->units : 0), units.count};
    Tallying tallying(request_, *instance_, runs, std::move(batch), means);
    const Stopwatch working;
    on_each_engine(means, request_.rules,
                   [&](const std::shared_ptr<sim::Engine>& engine) { tallying.take_part(engine); });
    if (choice_.kind == EngineKind::ScalarForNow) chooser_.note_scalar_work(working.elapsed());
    return encode(tallying.yields());
  }

 private:
  using Setting = std::pair<StrandId, std::size_t>;  // A stream, and the number of pilot stages that remain.

  void on_each_engine(const Means& means, const sim::RunRules& rules,
                      const std::function<void(const std::shared_ptr<sim::Engine>&)>& work) {
    engines_.resize(means.team.size());
    means.team.run([&](unsigned thread) {
      if (!engines_[thread]) engines_[thread] = choice_.make(instance_->program, rules);
      work(engines_[thread]);
    });
  }

  Yield pilot(const methods::Tuning& tuning, const Means& means) try {
    const methods::Brief brief = subject_.brief(subject_.strands().at(setting_->first).front());
    return {.tuning = after_stage(brief, tuning, {chooser_, means.cancelled})};
  } catch (const InputError& error) {
    return {.error = error.what()};
  } catch (const methods::Cancelled&) {
    return {};
  }

  Yield search(const CheckBatch& batch, const Means& means) {
    const methods::Search& search = batch.tuning->search;
    const sim::RunRules rules{request_.rules.seed, search.step_cap};
    const std::size_t count = batch.trials.size();
    const std::size_t per_claim = std::clamp<std::size_t>(count / means.team.size() / 8, 1, 256);
    Yield yield{.scores = std::vector<double>(count)};
    std::atomic<std::size_t> unclaimed = 0;
    std::mutex mutex;
    std::map<std::size_t, std::string> errors;
    on_each_engine(means, rules, [&](const std::shared_ptr<sim::Engine>& engine) {
      methods::Rig rig(instance_->program, rules, engine, means.cancelled);
      for (std::size_t first = unclaimed.fetch_add(per_claim); first < count;
           first = unclaimed.fetch_add(per_claim)) {
        const std::size_t claimed = std::min(per_claim, count - first);
        try {
          score(rig, *instance_->dials, instance_->members.front().quantity, search,
                std::span(batch.trials).subspan(first, claimed),
                std::span(yield.scores).subspan(first, claimed));
        } catch (const InputError& error) {
          const std::scoped_lock lock(mutex);
          errors[first] = error.what();
          return;
        } catch (const methods::Cancelled&) {
          return;
        }
      }
    });
    if (!errors.empty()) yield.error = errors.begin()->second;
    return yield;
  }

  CheckRequest request_;
  CheckSubject subject_;
  methods::EngineChooser chooser_;
  unsigned cores_ = available_cores();
  std::optional<Setting> setting_;
  std::unique_ptr<Instance> instance_;  // Null during a pilot stage that builds its own programs.
  methods::EngineChoice choice_;
  // One for each thread. They are kept between batches, because they cache the BSCCs that they have found.
  std::vector<std::shared_ptr<sim::Engine>> engines_;
};

}  // namespace

std::unique_ptr<Runner> make_check_runner(const CheckRequest& request) {
  return std::make_unique<CheckRunner>(request);
}

}  // namespace assay::jobs
