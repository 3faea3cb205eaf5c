#include "kernel/jobs/finding.h"

#include <algorithm>
#include <map>

#include "kernel/base/errors.h"
#include "kernel/ir/box.h"

namespace assay::jobs {
namespace {

using stats::Interval;

/// Our interval arithmetic treats an infinite endpoint as "any value", so this number replaces infinity.
constexpr double huge = 1e150;

Finding of_inquiry(const Inquiry& inquiry) {
  const stats::Plan& plan = inquiry.plan;
  Finding finding{.estimate = inquiry.estimate(),
                  .is_claim = plan.quantity.threshold.has_value(),
                  .holds = inquiry.error.empty() ? verdict(plan, inquiry.tally.evidence) : std::nullopt,
                  .is_complete = !inquiry.is_open() && inquiry.standing != stats::Standing::OutOfRuns,
                  .error = inquiry.error};
  finding.guaranteed = guaranteed_bounds(plan.quantity, finding.estimate);
  if (!finding.holds) finding.leans_to_hold = leaning(plan, inquiry.tally.evidence);
  finding.is_value_undecided = inquiry.tally.runs() > 0 && std::isnan(finding.estimate.value);
  finding.has_value = inquiry.tally.runs() > 0 && !finding.is_value_undecided;
  return finding;
}

/// Selects one of the three intervals of a term.
enum class Bounds : std::uint8_t { Stated, Approximate, Guaranteed };

Interval bounds_of(const Finding& term, Bounds kind) {
  if (term.is_claim) {
    const std::optional<bool> holds =
        kind == Bounds::Approximate && !term.holds ? term.leans_to_hold : term.holds;
    return {holds == true ? 1.0 : 0.0, holds == false ? 0.0 : 1.0};
  }
  if (kind == Bounds::Guaranteed) return term.guaranteed;
  return kind == Bounds::Approximate ? term.estimate.approximate.value_or(term.estimate.bounds)
                                     : term.estimate.bounds;
}

std::optional<bool> truth_within(const std::optional<Interval>& bounds) {
  return bounds && bounds->width() == 0 ? std::optional(bounds->lower == 1) : std::nullopt;
}

/// Evaluates a compound at one initial state, from the results of its terms.
class CompoundValue {
 public:
  CompoundValue(const front::Combination& combination, std::vector<Finding> terms)
      : combination_(combination), terms_(std::move(terms)) {}

  bool is_claim() const { return pool()[combination_.value].type == ir::Type::Bool; }

  double value() const {
    ir::State state = combination_.model.initial_state();
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Finding& term = terms_[i];
      if (term.is_claim ? !term.holds : !term.has_value) return NAN;
      state[index(combination_.terms[i])] =
          term.is_claim ? static_cast<double>(*term.holds) : term.estimate.value;
    }
    try {
      return evaluate(pool(), combination_.value, state);
    } catch (const ir::EvaluationError&) {
      return NAN;
    }
  }

  Interval bounds(Bounds kind) const {
    ir::Box box;
    for (const ir::Value value : combination_.model.initial_state()) box.push_back(ir::Range::exactly(value));
    bool has_huge = false;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Interval known = bounds_of(terms_[i], kind);
      has_huge = has_huge || !std::isfinite(known.width());
      box[index(combination_.terms[i])] = {std::clamp(known.lower, -huge, huge),
                                           std::clamp(known.upper, -huge, huge)};
    }
    const ir::Range range = range_within(pool(), combination_.value, box);
    if (!has_huge) return {range.low, range.high};
    // An expression such as infinity - infinity is undefined, although the two substitutes cancel.
    if (!is_claim() && std::isnan(value()) && std::ranges::all_of(terms_, &Finding::has_value))
      return {-ir::infinity, ir::infinity};
    // Evaluate again with a smaller substitute. An endpoint that changes with it tends to 0 or to infinity.
    for (const ir::VarId id : combination_.terms) {
      for (double* end : {&box[index(id)].low, &box[index(id)].high})
        *end = std::abs(*end) == huge ? *end / 1e50 : *end;
    }
    const ir::Range nearer = range_within(pool(), combination_.value, box);
    const auto limit = [](double far, double near) {
      if (far == near) return far;
      return std::abs(far) < std::min(std::abs(near), 1e-40) ? 0 : std::copysign(ir::infinity, far - near);
    };
    return {limit(range.low, nearer.low), limit(range.high, nearer.high)};
  }

 private:
  const ir::ExprPool& pool() const { return combination_.model.expressions; }

  const front::Combination& combination_;
  std::vector<Finding> terms_;
};

/// Every filter is monotone in each of its values, so it can also be applied to lower and upper bounds.
double filtered_by(front::Filter filter, const std::vector<double>& values) {
  using enum front::Filter;
  double sum = 0;
  for (const double value : values) sum += value;
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return NAN;
  switch (filter) {
    case None:
    case First: return values.front();
    case Minimum:
    case All: return std::ranges::min(values);
    case Maximum:
    case Any: return std::ranges::max(values);
    case Sum:
    case Count: return sum;
    case Mean: return sum / static_cast<double>(values.size());
  }
  unreachable();
}

}  // namespace

Finding FindingCache::of_compound(const CheckSubject& subject, const std::vector<Inquiry>& inquiries,
                                  std::size_t compound) try {
  const front::Property& property = subject.property(compound);
  Finding whole{.estimate = {.bounds = {-ir::infinity, ir::infinity},
                             .guarantee = stats::Guarantee::Exact,
                             .method = "interval-arithmetic",
                             .confidence = inquiries[compound].plan.goal.confidence,
                             .standard_error = NAN}};
  const front::Combination& at_first_point =
      combinations_.at(subject, compound % subject.properties().size());
  const bool is_truth = at_first_point.model.expressions[at_first_point.value].type == ir::Type::Bool;
  const Interval anything = is_truth ? Interval{0, 1} : Interval{-ir::infinity, ir::infinity};
  whole.is_claim = is_truth && property.filter != front::Filter::Count;
  bool has_approximation = false;
  std::vector<double> values;  // Indexed by initial state, as are the vectors in `ends`.
  std::map<Bounds, std::pair<std::vector<double>, std::vector<double>>> ends;
  for (const std::size_t place : subject.places_of(compound)) {
    std::vector<Finding> terms;
    bool has_begun = false;
    for (std::size_t i = 1; i <= property.terms; ++i) {
      const Finding& term = terms.emplace_back(at(subject, inquiries, place + i));
      has_begun = has_begun || inquiries[place + i].is_planned;
      if (!term.error.empty()) return {.estimate = whole.estimate, .error = term.error};
      whole.is_complete = whole.is_complete && term.is_complete;
      whole.estimate.guarantee = std::max(whole.estimate.guarantee, term.estimate.guarantee);
      has_approximation = has_approximation || term.estimate.approximate;
      whole.is_value_undecided = whole.is_value_undecided || term.is_undecided();
    }
    std::optional<CompoundValue> value_here;
    if (const auto* combination =
            has_begun ? &combinations_.at(subject, place) : combinations_.find(subject, place))
      value_here.emplace(*combination, std::move(terms));
    values.push_back(value_here ? value_here->value() : NAN);
    for (const Bounds kind : {Bounds::Stated, Bounds::Approximate, Bounds::Guaranteed}) {
      const Interval bounds = value_here ? value_here->bounds(kind) : anything;
      ends[kind].first.push_back(bounds.lower);
      ends[kind].second.push_back(bounds.upper);
    }
  }
  const auto filtered = [&](Bounds kind) {
    const Interval bounds{filtered_by(property.filter, ends[kind].first),
                          filtered_by(property.filter, ends[kind].second)};
    return bounds.lower <= bounds.upper ? std::optional(bounds) : std::nullopt;
  };
  stats::Estimate& estimate = whole.estimate;
  estimate.value = filtered_by(property.filter, values);
  whole.guaranteed = filtered(Bounds::Guaranteed).value_or(whole.guaranteed);
  if (whole.is_claim) {
    estimate.bounds = whole.guaranteed;
    whole.holds = truth_within(whole.guaranteed);
    if (!whole.holds) whole.leans_to_hold = truth_within(filtered(Bounds::Approximate));
    return whole;
  }
  estimate.bounds = filtered(Bounds::Stated).value_or(estimate.bounds);
  if (has_approximation) estimate.approximate = filtered(Bounds::Approximate);
  whole.has_value = !std::isnan(estimate.value);
  whole.is_value_undecided = whole.is_value_undecided && !whole.has_value;
  return whole;
} catch (const InputError& error) {
  return {.estimate = {.bounds = {-ir::infinity, ir::infinity}}, .error = error.what()};
}

std::string Finding::status() const {
  if (!error.empty()) return "error";
  return is_complete ? "complete" : "interrupted";
}

std::string Finding::verdict() const {
  if (!is_claim || !error.empty()) return {};
  if (!holds) return "undecided";
  return *holds ? "holds" : "violated";
}

std::string Finding::leaning() const {
  if (!leans_to_hold) return {};
  return *leans_to_hold ? "holds" : "violated";
}

const Finding& FindingCache::at(const CheckSubject& subject, const std::vector<Inquiry>& inquiries,
                                std::size_t question) {
  findings_.resize(inquiries.size());
  const bool is_compound = subject.property(question).is_compound;
  if (is_compound) question = subject.first_place_of(question);
  std::optional<Finding>& finding = findings_[question];
  if (!finding)
    finding = is_compound ? of_compound(subject, inquiries, question) : of_inquiry(inquiries[question]);
  return *finding;
}

void FindingCache::update(const CheckSubject& subject, const std::vector<Inquiry>& inquiries,
                          std::size_t question) {
  findings_.resize(inquiries.size());
  findings_[question].reset();
  if (!inquiries[question].is_open()) at(subject, inquiries, question);
  if (!subject.property(question).is_term) return;
  const std::size_t compound = subject.compound_of(question);
  findings_[subject.first_place_of(compound)].reset();
  try {
    combinations_.at(subject, compound);
  } catch (const InputError&) {
    return;  // The compound's result will report the error.
  }
}

}  // namespace assay::jobs
