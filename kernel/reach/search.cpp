#include "kernel/reach/search.h"

#include <algorithm>
#include <array>
#include <utility>

#include "kernel/reach/boundary_draw.h"
#include "kernel/reach/distance.h"

namespace assay::reach {
namespace {

constexpr std::uint32_t longest_run = 100'000;
constexpr int tries_at_assumption = 30;
constexpr std::size_t most_landmarks = 2000;
// Of this many random archive entries, the least visited one is chosen.
constexpr int contenders = 8;
constexpr double widest_counter = 16;
constexpr std::size_t most_counters = 8;
constexpr double least_cost = 300;  // The operations that the search adds to each step.
constexpr double most_unrolled = 100'000;  // Limits the code that Z3 is given.
constexpr std::uint32_t short_look = 3;
constexpr double rounding = 1e-9;

}  // namespace

Search::Search(const Anatomy& anatomy, Terrain terrain, std::vector<Target> targets, std::uint64_t seed,
               const smt::Patience& patience)
    : anatomy_(anatomy),
      terrain_(std::move(terrain)),
      targets_(std::move(targets)),
      patience_(patience),
      draws_(Footprint(anatomy, terrain_.start + terrain_.step).draws),
      cost_(cost_of(anatomy.model, terrain_.step)),
      sought_(anatomy.site_count),
      bench_(anatomy.model),
      chance_(seed, 1),
      best_(targets_.size()),
      missing_(static_cast<std::size_t>(std::ranges::count_if(targets_, &Target::is_sought))) {
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    for (const auto& [site, condition] : targets_[target].wish)
      sought_[index(site)].emplace_back(target, condition);
  }
  for (const Anatomy::Datum& datum : anatomy.data) {
    if (datum.kind != Anatomy::Datum::Kind::Variable || datum.variables.size != 1 ||
        counters_.size() == most_counters)
      continue;
    const ir::Variable& variable = anatomy.model[datum.variables.first];
    if (variable.type == ir::Type::Int && variable.range.high - variable.range.low <= widest_counter)
      counters_.push_back(datum.variables.first);
  }
  bench_.reset(seed);
  bench_.watch([this](ir::SiteId site) { note(site); });
}

void Search::note(ir::SiteId site) {
  const ir::ExprPool& pool = anatomy_.model.expressions;
  for (const auto& [target, condition] : sought_[index(site)]) {
    // A target that has been reached is recorded again only for a shorter run.
    const Find& best = best_[target].find;
    if (best.distance == 0 && best.steps <= next_step()) continue;
    watching_ += pool[condition].size;
    const double distance = distance_to(pool, condition, bench_.state());
    if ((distance > 0 && distance >= best.distance) || distance >= news_[target].distance) continue;
    Find& find = news_[target] = {distance, next_step()};
    if (distance > 0) continue;
    for (const ir::VarId id : pool.variables_read({condition})) find.seen.emplace_back(id, bench_[id]);
  }
}

void Search::go_to(const Spot& spot, std::size_t lead) {
  nodes_.resize(kept_nodes_);
  bench_.restore(spot.state ? *spot.state : anatomy_.model.initial_state());
  at_ = spot.node;
  lead_ = at_ == no_node ? lead : nodes_[at_].lead;
}

Search::Step Search::take(Settings given) {
  const std::uint32_t step = next_step();
  if (step > longest_run || (!terrain_.leads.empty() && step >= terrain_.leads[lead_].size()))
    return Step::Faulted;
  if (!terrain_.leads.empty()) std::ranges::copy(terrain_.leads[lead_][step], std::back_inserter(given));
  const bool is_bound = terrain_.assumption && step > 0;
  const ir::State before = is_bound ? ir::State(bench_.state().begin(), bench_.state().end()) : ir::State{};
  news_.clear();
  const std::optional<sim::RunError> fault = bench_.run(step == 0 ? terrain_.start : terrain_.step, given);
  if (is_bound && !bench_.holds(*terrain_.assumption)) {
    bench_.restore(before);
    return Step::Refused;
  }
  std::erase_if(given,
                [&](const auto& entry) { return anatomy_.model[entry.first].role != ir::Role::Input; });
  std::ranges::copy(bench_.drawn(), std::back_inserter(given));
  nodes_.push_back({at_, std::move(given), step, lead_});
  at_ = nodes_.size() - 1;
  if (fault) faults_.add({*fault, step});
  return keep_news(fault.has_value());
}

Search::Step Search::keep_news(bool has_faulted) {
  std::optional<Spot> here;
  const auto spot = [&] {
    kept_nodes_ = nodes_.size();
    if (!here)
      here = has_faulted
                 ? Spot{}
                 : Spot{at_, std::make_shared<const ir::State>(bench_.state().begin(), bench_.state().end())};
    return *here;
  };
  bool is_nearer = false;
  for (auto& [target, find] : news_) {
    if (has_faulted && (find.distance > 0 || !targets_[target].may_fault)) continue;
    const bool was_found = std::exchange(best_[target], {std::move(find), at_, spot()}).find.distance == 0;
    if (was_found) continue;
    is_nearer = true;
    if (targets_[target].is_sought()) ++gains_;
    if (best_[target].find.distance > 0) continue;
    ++finds_;
    if (targets_[target].is_sought()) --missing_;
    if (landmarks_.size() < most_landmarks && !has_faulted) landmarks_.push_back({spot()});
  }
  if (has_faulted) return Step::Faulted;

  bool is_novel = false;
  for (std::vector<ir::Value>& cell : cells()) {
    const auto known = cells_.find(cell);
    if (known == cells_.end() && landmarks_.size() < most_landmarks) {
      cells_.emplace(std::move(cell), landmarks_.size());
      landmarks_.push_back({spot()});
      is_novel = true;
    } else if (known != cells_.end() &&
               nodes_[at_].steps < nodes_[landmarks_[known->second].spot.node].steps) {
      landmarks_[known->second].spot = spot();
    }
  }
  if (is_novel) return Step::Novel;
  return is_nearer ? Step::Nearer : Step::Plain;
}

std::vector<std::vector<ir::Value>> Search::cells() const {
  std::vector<ir::Value> modes{static_cast<double>(lead_)};
  for (const Anatomy::Instance& instance : anatomy_.instances) {
    if (instance.mode) modes.push_back(bench_[*instance.mode]);
  }
  std::vector cells(counters_.size() + 1, modes);
  for (std::size_t i = 0; i < counters_.size(); ++i)
    cells[i].insert(cells[i].end(), {static_cast<double>(i), bench_[counters_[i]]});
  return cells;
}

Search::Spot Search::pick_spot() {
  const auto any_of = [&](auto& items) {
    return &items[chance_.below(static_cast<std::uint32_t>(items.size()))];
  };
  const double kind = chance_.uniform();
  if (kind < 0.1 || landmarks_.empty()) return {};
  std::vector<const Spot*> nearest;
  const bool wants_essential = kind > 0.75;
  for (std::size_t target = 0; kind > 0.6 && target < best_.size(); ++target) {
    const Best& best = best_[target];
    if (best.find.distance > 0 && best.spot.state && (targets_[target].is_sought() || !wants_essential))
      nearest.push_back(&best.spot);
  }
  if (!nearest.empty()) return **any_of(nearest);
  Landmark* freshest = any_of(landmarks_);
  for (int i = 0; i < contenders; ++i)
    freshest = std::ranges::min(freshest, any_of(landmarks_), {}, &Landmark::visits);
  ++freshest->visits;
  return freshest->spot;
}

/// Some walks hold their draws constant, which is how a tank gets filled or a timer expires, and others
/// redraw them all the time. A walk continues as long as it gets closer to some target. Returns the number of
/// steps that it tried.
std::size_t Search::burst(const Spot& from, std::uint32_t length) {
  go_to(from, chance_.below(static_cast<std::uint32_t>(std::max<std::size_t>(terrain_.leads.size(), 1))));
  const double restlessness = std::array{0.0, 0.02, 0.1, 0.4, 1.0}.at(chance_.below(5));
  const bool is_natural = chance_.below(5) == 0;
  Settings held;
  const auto stir = [&](double share) {
    for (std::size_t i = 0; i < held.size(); ++i) {
      if (chance_.uniform() < share) held[i].second = boundary_draw(anatomy_.model, draws_[i], chance_);
    }
  };
  for (std::size_t i = 0; !is_natural && i < draws_.size(); ++i)
    held.emplace_back(draws_[i].variable, boundary_draw(anatomy_.model, draws_[i], chance_));
  const auto repeat_last = [&] {
    const std::map<ir::VarId, ir::Value> last(nodes_[at_].given.begin(), nodes_[at_].given.end());
    for (auto& [id, value] : held) value = last.contains(id) ? last.at(id) : value;
  };
  if (at_ != no_node && chance_.below(3) > 0) {
    repeat_last();
    stir(0.25);
  }
  std::size_t tried = 1;
  int refusals = 0;
  for (std::uint32_t left = length; left > 0 && refusals < tries_at_assumption; ++tried) {
    const Step step = take(held);
    if (step == Step::Faulted) break;
    refusals = step == Step::Refused ? refusals + 1 : 0;
    if (step == Step::Plain) --left;
    if (step >= Step::Nearer) left = std::max(left, step == Step::Novel ? length : 3U);
    // Draws that satisfied the assumption once may do so again.
    if (step == Step::Refused) repeat_last();
    stir(step == Step::Refused ? (refusals % 4) / 4.0 : restlessness);
  }
  return tried;
}

void Search::explore(double operations) {
  const double budget = operations / (cost_ + least_cost);
  double last_find = 0;
  std::uint32_t bursts = 0;
  for (double spent = 0; spent < budget && spent - last_find < budget / 3; ++bursts) {
    if (is_done() && spent - last_find > budget / 30) return;
    if (patience_.cancelled != nullptr && *patience_.cancelled) return;
    // Short walks come first, so that nearby targets are reached by short runs.
    const std::uint32_t longest = std::min(2 + bursts / 40, 10U);
    const std::size_t progress = finds_ + gains_ + cells_.size();
    // This is a separate statement because the evaluation order of arguments is unspecified.
    const std::uint32_t length =
        1 + (1U << chance_.below(longest));
    spent += static_cast<double>(burst(pick_spot(), length));
    spent += std::exchange(watching_, 0) / (cost_ + least_cost) + bench_.take_iterations();
    if (finds_ + gains_ + cells_.size() > progress) last_find = spent;
  }
}

double Search::follow_plain_run(std::uint64_t seed, std::uint64_t number, std::uint32_t steps) {
  bench_.reset(seed, number);
  go_to({}, number % std::max<std::size_t>(terrain_.leads.size(), 1));
  double spent = 0;
  for (int refusals = 0; next_step() <= steps && refusals < tries_at_assumption;) {
    if (patience_.cancelled != nullptr && *patience_.cancelled) break;
    const Step step = take({});
    spent += 1 + bench_.take_iterations();
    if (step == Step::Faulted) break;
    refusals = step == Step::Refused ? refusals + 1 : 0;
  }
  return spent * (cost_ + least_cost) + std::exchange(watching_, 0);
}

std::vector<std::size_t> Search::open_targets(Target::Rank rank) const {
  std::vector<std::size_t> open;
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    if (targets_[target].rank == rank && best_[target].find.distance > 0) open.push_back(target);
  }
  return open;
}

bool Search::solve(std::uint32_t depth) {
  const std::size_t found = finds_;
  depth = std::min(depth, static_cast<std::uint32_t>(most_unrolled * patience_.effort / cost_));
  for (const Target::Rank rank : {Target::Rank::Essential, Target::Rank::Wanted}) {
    if (rank == Target::Rank::Wanted) depth = std::min(depth, short_look);
    if (depth == 0) break;
    allowance_ = patience_.effort;
    for (std::size_t lead = 0; lead < std::max<std::size_t>(terrain_.leads.size(), 1); ++lead)
      look_ahead({}, lead, open_targets(rank), depth);
    allowance_ = patience_.effort;
    for (const std::size_t target : open_targets(rank)) {
      if (const Spot spot = best_[target].spot; spot.state)
        look_ahead(spot, nodes_[spot.node].lead, {target}, depth);
    }
  }
  return finds_ > found;
}

void Search::look_ahead(const Spot& from, std::size_t lead, std::vector<std::size_t> targets,
                        std::uint32_t depth) {
  using smt::Prober;
  if (targets.empty() || allowance_ <= 0) return;
  go_to(from, lead);
  Prober prober(anatomy_.model, premises_of(anatomy_, bench_.state(), Flows::Still), patience_);
  const std::uint32_t first = next_step();
  for (std::uint32_t step = first; step <= first + depth && !targets.empty(); ++step) {
    if (!terrain_.leads.empty() && step >= terrain_.leads[lead].size()) break;
    prober.append(step == 0 ? terrain_.start : terrain_.step,
                  terrain_.leads.empty() ? Settings{} : terrain_.leads[lead][step],
                  step == 0 ? std::nullopt : terrain_.assumption);
    std::erase_if(targets, [&](std::size_t target) {
      const auto is_found = [&] { return best_[target].find.distance == 0; };
      const auto ending = targets_[target].may_fault ? Prober::Ending::Any : Prober::Ending::WithoutFault;
      const auto confirms = [&](const Prober::Solution& solution) {
        follow(from, lead, solution);
        return is_found();
      };
      if (is_found() || prober.spent() > allowance_) return true;
      return prober.find(targets_[target].wish, ending, confirms).answer == Prober::Answer::Undecided ||
             is_found();
    });
  }
  allowance_ -= prober.spent();
}

/// If the draws reproduce an input only up to a rounding error, the input is set to exactly Z3's value.
void Search::follow(const Spot& from, std::size_t lead, const smt::Prober::Solution& solution) {
  go_to(from, lead);
  Bench trial(anatomy_.model);
  for (const auto& [draws, inputs] : solution.steps) {
    trial.restore(bench_.state());
    trial.run(next_step() == 0 ? terrain_.start : terrain_.step, draws);
    Settings given = draws;
    std::ranges::copy_if(inputs, std::back_inserter(given), [&](const auto& input) {
      const ir::Range& range = anatomy_.model[input.first].range;
      const double error = std::abs(trial[input.first] - input.second);
      return error > 0 && error <= rounding * std::max(1.0, std::abs(input.second)) &&
             range.contains(input.second);
    });
    if (const Step step = take(std::move(given)); step == Step::Refused || step == Step::Faulted) return;
  }
}

void Search::give_up(std::size_t target) {
  for (const ir::Sight& sight : targets_[target].wish)
    std::erase_if(sought_[index(sight.site)], [&](const auto& entry) { return entry.first == target; });
  if (std::exchange(targets_[target].rank, Target::Rank::Guide) != Target::Rank::Guide) --missing_;
  best_[target] = {};
}

Run Search::run_to(std::size_t target, std::uint32_t more) {
  std::size_t last = best_[target].node;
  if (const Spot spot = best_[target].spot; spot.state) {
    go_to(spot, 0);
    for (; more > 0 && take(nodes_[last].given) >= Step::Plain; --more) last = at_;
  }
  Run run;
  for (std::size_t node = last; node != no_node; node = nodes_[node].parent)
    run.push_back(nodes_[node].given);
  std::ranges::reverse(run);
  return run;
}

}  // namespace assay::reach
