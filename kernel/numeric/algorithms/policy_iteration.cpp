#include "kernel/numeric/algorithms/policy_iteration.h"

#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/algorithms/state_elimination.h"

// The value x of any policy bounds the optimum from one side. The other side needs a certificate: for a
// maximum, a vector that no row would raise. Rounding keeps x itself from being one, so the certificate is
// the value of the policy with an extra reward of `slack * x(state)` in each step. That leaves room for the
// rounding in every state, and costs a relative error of about `slack` times the expected number of steps.
// For a minimum, the extra reward is subtracted.

namespace assay::numeric {
namespace {

class PolicyIteration {
 public:
  PolicyIteration(const BellmanSystem& system, Budget& budget)
      : system_(system),
        matrix_(system.matrix),
        budget_(budget),
        certified_end_(system.is_maximum ? &Bounds::upper : &Bounds::lower),
        policy_(budget.vector<RowId>()),
        slack_(4 * matrix_.rounding_error()) {
    for (const StateId state : matrix_.states()) policy_.push_back(matrix_.rows(state).front());
  }

  std::optional<Vector<Bounds>> run(std::span<const Bounds> estimates, Work max_work) {
    constexpr double max_slack = 1e-10;
    const Work end = budget_.spent() + max_work;
    if (matrix_.has_choices()) choose_first_policy(estimates);
    while (slack_ < max_slack || !matrix_.has_choices()) {
      const auto chain = StateElimination::factorise(matrix_, policy_, system_.exits, no_state,
                                                     end - budget_.spent(), budget_);
      std::optional<Vector<Bounds>> values = chain ? evaluate_policy(*chain) : std::nullopt;
      if (!values || is_clearly_optimal(*values)) return values;
      const std::optional<Vector<double>> certificate = make_certificate(*chain, *values);
      if (!certificate) return std::nullopt;
      if (improve_policy(*certificate)) continue;
      if (is_inductive(*certificate)) return certified(std::move(*values), *certificate);
      slack_ *= 8;
    }
    return std::nullopt;
  }

 private:
  double row_value(RowId row, const Vector<double>& values) const {
    return system_.constants[row].*certified_end_ + matrix_.expectation(row, values.data());
  }

  /// Switches to rows that are better by more than rounding could explain. Returns whether there were any.
  bool improve_policy(const Vector<double>& values) {
    const double threshold = matrix_.rounding_error();
    bool has_changed = false;
    for (const StateId state : matrix_.states()) {
      double best = row_value(policy_[state], values);
      for (const RowId row : matrix_.rows(state)) {
        const double value = row_value(row, values);
        if ((system_.is_maximum ? value - best : best - value) <= threshold * best) continue;
        best = value;
        policy_[state] = row;
        has_changed = true;
      }
    }
    budget_.spend(2 * matrix_.size());
    return has_changed;
  }

  /// It takes the best rows, as far as it still leaves the component with probability 1.
  void choose_first_policy(std::span<const Bounds> estimates) {
    Vector<double> values = budget_.vector<double>();
    for (const Bounds& estimate : estimates) values.push_back(estimate.*certified_end_);
    improve_policy(values);
    Vector<RowId> leaving = budget_.vector<RowId>();
    for (RowId row = 0; row < matrix_.row_count(); ++row) {
      if (system_.exits[row] > 0) leaving.push_back(row);
    }
    attract(Predecessors(matrix_, budget_), leaving, policy_, budget_);
  }

  std::optional<Vector<Bounds>> evaluate_policy(const StateElimination& chain) {
    Vector<Bounds> values = budget_.vector<Bounds>(matrix_.state_count());
    Vector<double> ends = budget_.vector<double>(matrix_.state_count());
    for (const auto end : {&Bounds::lower, &Bounds::upper}) {
      for (const StateId state : matrix_.states()) ends[state] = system_.constants[policy_[state]].*end;
      if (!chain.solve(ends)) return std::nullopt;
      for (const StateId state : matrix_.states()) values[state].*end = ends[state];
    }
    std::ranges::transform(values, values.begin(), OutwardRounding(chain.relative_error()));
    return values;
  }

  std::optional<Vector<double>> make_certificate(const StateElimination& chain,
                                                 const Vector<Bounds>& values) {
    Vector<double> extra = budget_.vector<double>();
    for (const Bounds& value : values) extra.push_back(value.*certified_end_);
    if (!chain.solve(extra)) return std::nullopt;
    const double factor = system_.is_maximum ? slack_ : -slack_;
    for (const StateId state : matrix_.states())
      extra[state] = std::max(0.0, values[state].*certified_end_ + factor * extra[state]);
    return extra;
  }

  /// If the bounds show that no other row is better, the policy's value is the optimum, and needs no
  /// certificate.
  bool is_clearly_optimal(const Vector<Bounds>& values) const {
    const OutwardRounding round(matrix_.rounding_error());
    return std::ranges::all_of(matrix_.states(), [&](StateId state) {
      return std::ranges::all_of(matrix_.rows(state), [&](RowId row) {
        if (row == policy_[state]) return true;
        const Bounds other = round(system_.constants[row] + matrix_.expectation(row, values.data()));
        return system_.is_maximum ? other.upper <= values[state].lower : other.lower >= values[state].upper;
      });
    });
  }

  bool is_inductive(const Vector<double>& certificate) const {
    const OutwardRounding round(matrix_.rounding_error());
    return std::ranges::all_of(matrix_.states(), [&](StateId state) {
      return std::ranges::all_of(matrix_.rows(state), [&](RowId row) {
        const Bounds next = round(Bounds::exactly(row_value(row, certificate)));
        return system_.is_maximum ? next.upper <= certificate[state] : next.lower >= certificate[state];
      });
    });
  }

  Vector<Bounds> certified(Vector<Bounds> values, const Vector<double>& certificate) const {
    for (const StateId state : matrix_.states()) values[state].*certified_end_ = certificate[state];
    return values;
  }

  const BellmanSystem& system_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  double Bounds::* certified_end_;
  Vector<RowId> policy_;
  double slack_;
};

}  // namespace

std::optional<Vector<Bounds>> solve_by_policy_iteration(const BellmanSystem& system,
                                                        std::span<const Bounds> estimates, Work max_work,
                                                        Budget& budget) {
  return PolicyIteration(system, budget).run(estimates, max_work);
}

}  // namespace assay::numeric
