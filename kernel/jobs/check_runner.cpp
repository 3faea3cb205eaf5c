#include "kernel/jobs/check_runner.h"

#include <algorithm>
#include <map>

#include "kernel/jobs/check_wire.h"
#include "kernel/jobs/tallying.h"
#include "kernel/methods/pilot.h"

namespace assay::jobs {
namespace {

/// The time to compile grows with the square of a model's size. A check of a large one may be over before
/// that, so it is interpreted until that has taken a share of what compiling would.
Seconds worth_interpreting(const ir::Model& model) {
  double branches = 0;
  for (const ir::Move& move : model.moves) {
    if (const auto* command = std::get_if<ir::Command>(&move))
      branches += static_cast<double>(command->branches.size());
  }
  const Seconds compiling{1e-6 * branches * branches};
  return compiling < Seconds{0.5} ? Seconds{0} : compiling / 2;
}

class CheckRunner final : public Runner {
 public:
  explicit CheckRunner(const CheckRequest& request) : request_(request), subject_(request) {
    if (request.lanes != 0U) compiler_.emplace(jit::Target{.width = request.lanes});
  }

  void prepare(StrandId strand, ByteView payload) override {
    const std::optional<methods::Tuning> tuning = decode_batch(payload).tuning;
    const Setting setting{strand, tuning ? tuning->stages.size() : 0};
    if (setting != setting_) {
      engines_.clear();
      kernel_.reset();
      instance_.reset();
      setting_ = setting;
      if (!tuning || tuning->is_settled() || tuning->is_searching())
        instance_ = subject_.instantiate(subject_.strands().at(strand), tuning);
    }
    if (!instance_ || kernel_ || !compiler_) return;
    if (!tuning && interpreted_ < worth_interpreting(instance_->program.model)) return;
    engines_.clear();
    kernel_ = compiler_->compile(
        instance_->program,
        tuning
            ? jit::Chain{}
            : jit::plan_chain(instance_->program, compiler_->width_for(instance_->program)));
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
    if (!kernel_) interpreted_ += working.elapsed();
    return encode(tallying.yields());
  }

 private:
  using Setting = std::pair<StrandId, std::size_t>;  // With the number of stages that its pilot has left.

  void on_each_engine(const Means& means, const sim::RunRules& rules,
                      const std::function<void(const std::shared_ptr<sim::Engine>&)>& work) {
    engines_.resize(means.team.size());
    means.team.run([&](unsigned thread) {
      if (!engines_[thread]) engines_[thread] = methods::make_engine(kernel_, instance_->program, rules);
      work(engines_[thread]);
    });
  }

  Yield pilot(const methods::Tuning& tuning, const Means& means) try {
    const methods::Brief brief = subject_.brief(subject_.strands().at(setting_->first).front());
    return {.tuning = after_stage(brief, tuning, {compiler_, means.cancelled})};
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
  std::optional<jit::Compiler> compiler_;
  std::optional<Setting> setting_;
  std::unique_ptr<Instance> instance_;  // None while a pilot makes its own.
  std::optional<jit::Kernel> kernel_;
  Seconds interpreted_{0};
  std::vector<std::shared_ptr<sim::Engine>> engines_;  // By thread. They remember the traps they have found.
};

}  // namespace

std::unique_ptr<Runner> make_check_runner(const CheckRequest& request) {
  return std::make_unique<CheckRunner>(request);
}

}  // namespace assay::jobs
