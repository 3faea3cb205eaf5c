#include "kernel/tesl/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/base/text.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

constexpr std::size_t most_remarks = 20;

}  // namespace

/// The linear equations among the tags of all instants. Here the instants of `@stutter` are not counted.
class RunMaker::Tags {
 public:
  Tags(const Model& model, std::size_t instants)
      : model_(model), equations_(instants * model.scales.groups.size()) {}

  Form variable(GroupId group, std::uint64_t instant) {
    return instant > 0 ? equations_[(instant - 1) * model_.scales.groups.size() + group] : Form{};
  }

  Form tag(Clock clock, std::uint64_t instant) {
    const Placing& placing = *model_.scales.placings[clock];
    return Form{placing.offset}.plus(placing.factor, variable(placing.group, instant));
  }

  Form date_of(const Owed& tick) {
    return variable(*model_.debts[tick.debt].group, tick.born).plus(1, {tick.delay});
  }

  void add(const Rules& rules, const Cube& cube, const std::vector<Owed>& met, const Timing& timing) {
    const std::uint64_t now = rules.instant;
    for (const Owed& tick : met) {
      if (const std::optional<GroupId> group = model_.debts[tick.debt].group)
        equate(variable(*group, now), date_of(tick));
    }
    for (std::size_t i = 0; i < model_.islands.size(); ++i) {
      const auto date = model_.scales.groups[model_.islands[i]].needs_origin
                            ? timing.zones[i].distance(Zone::now, Zone::origin)
                            : std::nullopt;
      if (date) equate(variable(model_.islands[i], now), {*date});
    }
    for (const auto& [clock, value] : rules.scenario.tags) equate(tag(clock, now), {value});
    for (const auto& [a, b] : rules.scenario.equal_tags) equate(tag(a, now), tag(b, now));
    for (const Equation& equation : model_.scales.equations) {
      const std::optional<Clock>& condition = equation.relation->condition;
      if (equation.enactment.since <= now && (!condition || cube[*condition] == ticks))
        apply({&equation, now});
    }
  }

  struct Use {
    const Equation* equation;
    std::uint64_t instant;
    bool may_have_value = true;
  };

  /// Propagates values to a fixed point. Returns the equations that remain unsolved.
  const std::vector<Use>& conclude(std::uint64_t instants) {
    for (const GroupId island : model_.islands) {
      if (model_.scales.groups[island].never_decreases) fill_standstills(island, instants);
    }
    for (std::size_t before = SIZE_MAX; stuck_.size() < before;) {
      before = stuck_.size();
      for (const Use& use : std::exchange(stuck_, {})) apply(use);
    }
    return stuck_;
  }

 private:
  void equate(const Form& a, const Form& b) { equations_.add(a.plus(-1, b)); }

  void apply(const Use& use) {
    const auto [kind, form] =
        read(*use.equation->relation, use.instant - use.equation->enactment.since + 1,
             [&](Clock clock, std::uint64_t lag) { return tag(clock, use.instant - lag); });
    if (kind == Reading::Kind::Linear) equations_.add(form);
    if (kind != Reading::Kind::Linear && kind != Reading::Kind::Silent)
      stuck_.push_back({use.equation, use.instant, kind != Reading::Kind::Undefined});
  }

  /// Time never decreases on this island, so if two instants have the same date, all instants between them
  /// have it too.
  void fill_standstills(GroupId island, std::uint64_t instants) {
    for (std::uint64_t known = 0, now = 1; now <= instants; ++now) {
      const Form date = variable(island, now);
      if (!date.is_constant()) continue;
      const bool has_stood =
          known > 0 && known + 1 < now && variable(island, known).constant.value == date.constant.value;
      while (has_stood && ++known < now) equate(variable(island, known), date);
      known = now;
    }
  }

  const Model& model_;
  Equations equations_;
  std::vector<Use> stuck_;
};

std::optional<Rational> Run::tag(std::size_t instant, Clock clock) const {
  const std::optional<Placing>& placing = model->scales.placings[clock];
  if (!placing || variables.empty()) return std::nullopt;
  const std::optional<Rational>& variable = variables[instant * model->scales.groups.size() + placing->group];
  return variable ? std::optional(placing->factor * *variable + placing->offset) : std::nullopt;
}

Run RunMaker::make(const History::Path& path) {
  const Model& model = *model_;
  Run run{model_};
  Tags tags(model, path.size());
  Timing timing = Timing::initial(model);
  Rules rules{.instant = 0};
  std::vector<std::size_t> lengths{0};  // Maps instants without stutters to those with.
  for (const auto& [bytes, fates, last_node] : path) {
    std::string& shown = run.instants.emplace_back(bytes.substr(0, model.clocks.size()));
    shown.resize(model.clocks.size());
    report_work(1 + shown.size() / 16);
    if (fates == stutter_fates) continue;
    const Cube cube(bytes);
    const auto scenario = scenarios_.find(run.instants.size());
    rules = {rules.instant + 1, scenario != scenarios_.end() ? scenario->second : Scenario{}};
    tags.add(rules, cube, stepper_.repeat(timing, rules, cube, fates), timing);
    lengths.push_back(run.instants.size());
    for (Clock clock = 0; clock < shown.size(); ++clock) {
      if (shown[clock] == is_absent && model.control.is_dead(cube, clock)) shown[clock] = is_dead;
    }
  }
  place_loans(path, run);

  const auto remark = [&](const std::function<std::string()>& words) {
    if (run.remarks.size() <= most_remarks)
      run.remarks.push_back(run.remarks.size() < most_remarks ? words() : "and more");
  };
  for (const Tags::Use& use : tags.conclude(rules.instant)) {
    remark([&] {
      return fmt::format("{} at instant {}: {}", use.may_have_value ? "unsolved" : "no value",
                         lengths[use.instant],
                         printable(script_.statements[use.equation->enactment.statement].span.text()));
    });
  }
  const std::size_t groups = model.scales.groups.size();
  run.variables.resize(path.size() * groups);
  for (std::uint64_t instant = 1; instant <= rules.instant; ++instant) {
    for (GroupId group = 0; group < groups; ++group) {
      if (const Form value = tags.variable(group, instant); value.is_constant())
        run.variables[(lengths[instant] - 1) * groups + group] = value.constant.value;
    }
  }
  for (const Owed& tick : timing.owed) {
    remark([&] {
      const Debt& debt = model.debts[tick.debt];
      std::string owed = "owed: " + model.clocks[debt.target].name;
      if (!debt.group) return owed;
      const Placing& placing = *model.scales.placings[debt.measure];
      const Form date = tags.date_of(tick);
      const std::string when =
          date.is_constant()
              ? "at " + (placing.factor * date.constant.value + placing.offset).spell()
              : fmt::format("{} after instant {}", (placing.factor * tick.delay).spell(), lengths[tick.born]);
      return fmt::format("{} {} on {}{}", owed, when, model.clocks[debt.measure].name,
                         debt.reset ? ", unless it is reset" : "");
    });
  }
  return run;
}

/// Puts each retroactive tick at the earliest instant where the clock is still free to tick.
void RunMaker::place_loans(const History::Path& path, Run& run) const {
  for (const auto& [clock, variable] : model_->control.loans()) {
    const auto has_room = [&, lent = clock](std::size_t instant) {
      const auto scenario = scenarios_.find(instant + 1);
      const bool is_given = scenario != scenarios_.end() &&
                            std::ranges::count(scenario->second.literals, lent, &Literal::clock) > 0;
      return !is_given && run.instants[instant][lent] != ticks && path[instant].fates != stutter_fates;
    };
    for (std::size_t room = 0, instant = 0; instant < path.size(); ++instant) {
      if (path[instant].fates == stutter_fates || path[instant].cube[variable] != ticks) continue;
      while (room < instant && !has_room(room)) ++room;
      run.instants[room][clock] = ticks;
    }
  }
}

}  // namespace assay::tesl
