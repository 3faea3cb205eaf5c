#include "kernel/jobs/finding.h"

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/ir/box.h"

namespace assay::jobs {
namespace {

using stats::Interval;

/// To interval arithmetic an infinite end means "anything", so a huge number stands in for it.
constexpr double huge = 1e150;

Finding of_inquiry(const Inquiry& inquiry) {
  return {inquiry.estimate(),
          inquiry.tally.runs() > 0,
          inquiry.plan.quantity.threshold.has_value(),
          inquiry.error.empty() ? verdict(inquiry.plan, inquiry.tally.evidence) : std::nullopt,
          !inquiry.is_open() && inquiry.standing != stats::Standing::OutOfRuns,
          inquiry.error};
}

/// A compound at one initial state.
class Formula {
 public:
  Formula(front::Combination combination, std::vector<Finding> terms)
      : combination_(std::move(combination)), terms_(std::move(terms)) {}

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

  Interval bounds(bool is_approximate) const {
    ir::Box box;
    for (const ir::Value value : combination_.model.initial_state()) box.push_back(ir::Range::exactly(value));
    bool has_huge = false;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Finding& term = terms_[i];
      Interval known =
          is_approximate ? term.estimate.approximate.value_or(term.estimate.bounds) : term.estimate.bounds;
      if (term.is_claim) known = {term.holds == true ? 1.0 : 0.0, term.holds == false ? 0.0 : 1.0};
      has_huge = has_huge || !std::isfinite(known.width());
      box[index(combination_.terms[i])] = {std::clamp(known.lower, -huge, huge),
                                           std::clamp(known.upper, -huge, huge)};
    }
    const ir::Range range = range_within(pool(), combination_.value, box);
    if (!has_huge) return {range.low, range.high};
    // One infinity against another could be anything, though their stand-ins cancel.
    if (!is_claim() && std::isnan(value()) && std::ranges::all_of(terms_, &Finding::has_value))
      return {-ir::infinity, ir::infinity};
    // An end that moves with the stand-in is as far as it can go.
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

  front::Combination combination_;
  std::vector<Finding> terms_;
};

/// Each rises with all of its values, so it can be applied to bounds.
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

Finding of_compound(const CheckSubject& subject, const std::vector<Inquiry>& inquiries,
                    std::size_t compound) {
  const front::Property& property = subject.property(compound);
  Finding whole{.estimate = {.bounds = {-ir::infinity, ir::infinity},
                             .guarantee = stats::Guarantee::Exact,
                             .method = "interval-arithmetic",
                             .confidence = inquiries[compound].plan.goal.confidence,
                             .standard_error = NAN}};
  bool has_approximation = false;
  std::array<std::vector<double>, 5>
      columns;  // The value, its bounds and its approximate ones, by initial state.
  for (const std::size_t place : subject.places_of(compound)) {
    std::vector<Finding> terms;
    for (std::size_t i = 1; i <= property.terms; ++i) {
      const Finding& term = terms.emplace_back(of_inquiry(inquiries[place + i]));
      if (!term.error.empty()) return {.estimate = whole.estimate, .error = term.error};
      whole.is_complete = whole.is_complete && term.is_complete;
      whole.estimate.guarantee = std::max(whole.estimate.guarantee, term.estimate.guarantee);
      has_approximation = has_approximation || term.estimate.approximate;
    }
    const Formula formula(subject.combine(place), std::move(terms));
    whole.is_claim = formula.is_claim() && property.filter != front::Filter::Count;
    const Interval bounds = formula.bounds(false);
    const Interval approximate = formula.bounds(true);
    for (std::size_t i = 0; const double cell : {formula.value(), bounds.lower, bounds.upper,
                                                 approximate.lower, approximate.upper})
      columns.at(i++).push_back(cell);
  }
  const auto filtered = [&](std::size_t column) { return filtered_by(property.filter, columns.at(column)); };
  stats::Estimate& estimate = whole.estimate;
  estimate.value = filtered(0);
  if (filtered(1) <= filtered(2)) estimate.bounds = {filtered(1), filtered(2)};
  if (has_approximation && !whole.is_claim && filtered(3) <= filtered(4))
    estimate.approximate = {filtered(3), filtered(4)};
  if (whole.is_claim && estimate.bounds.width() == 0) whole.holds = estimate.bounds.lower == 1;
  whole.has_value = !whole.is_claim && !std::isnan(estimate.value);
  return whole;
}

}  // namespace

std::string Finding::status() const {
  if (!error.empty()) return "error";
  return is_complete ? "complete" : "interrupted";
}

std::string Finding::verdict() const {
  if (!is_claim || !error.empty()) return {};
  if (!holds) return "undecided";
  return *holds ? "holds" : "violated";
}

Finding find(const CheckSubject& subject, const std::vector<Inquiry>& inquiries, std::size_t question) try {
  return subject.property(question).is_compound ? of_compound(subject, inquiries, question)
                                                : of_inquiry(inquiries[question]);
} catch (const InputError& error) {
  return {.estimate = {.bounds = {-ir::infinity, ir::infinity}}, .error = error.what()};
}

}  // namespace assay::jobs
