#include "kernel/numeric/rational_solving.h"

#include <algorithm>
#include <utility>

namespace assay::numeric::rational {
namespace {

class BellmanSolver {
 public:
  BellmanSolver(Matrix matrix, Values payoffs, bool is_maximum, WorkLimit& work)
      : matrix_(std::move(matrix)), values_(std::move(payoffs)), is_maximum_(is_maximum), work_(work) {}

  Rational within(double steps) {
    for (; steps >= 1; --steps) {
      Values next = values_;
      work_.spend(100 * static_cast<double>(next.size()));
      for (std::size_t state = 0; state < matrix_.size(); ++state) {
        if (!matrix_[state].empty()) next[state] = best_row(state, 0).second;
      }
      values_ = std::move(next);
    }
    return values_.front();
  }

  Rational without_bound(bool is_probability) {
    if (is_probability && !is_maximum_) end_where_payoff_can_be_avoided();
    std::vector<std::size_t> policy(matrix_.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      evaluate(policy, is_probability);
      for (std::size_t state = 0; state < matrix_.size(); ++state) {
        if (matrix_[state].size() < 2) continue;
        const std::size_t best = best_row(state, policy[state]).first;
        has_changed = std::exchange(policy[state], best) != best || has_changed;
      }
    }
    return values_.front();
  }

 private:
  Rational value_of(const Row& row) {
    Rational sum = row.reward;
    for (const auto& [target, probability] : row.entries)
      work_.add_product(sum, probability, values_[target]);
    return sum;
  }

  /// Returns the number and the value of the best row. `current` wins a tie.
  std::pair<std::size_t, Rational> best_row(std::size_t state, std::size_t current) {
    std::pair best(current, value_of(matrix_[state][current]));
    for (std::size_t row = 0; row < matrix_[state].size(); ++row) {
      if (row == current) continue;
      const Rational value = value_of(matrix_[state][row]);
      if (is_maximum_ ? value > best.second : value < best.second) best = {row, value};
    }
    return best;
  }

  /// Staying in an end component would look no better than the value so far, so the graph must find those.
  void end_where_payoff_can_be_avoided() {
    std::vector<bool> has_chance;
    for (const Rational& payoff : values_) has_chance.push_back(payoff > 0);
    const auto gives_chance = [&](const Row& row) {
      work_.spend(20 * static_cast<double>(row.entries.size()));
      return std::ranges::any_of(row.entries,
                                 [&](const auto& entry) -> bool { return has_chance[entry.first]; });
    };
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t state = matrix_.size(); state-- > 0;) {
        if (!has_chance[state] && !matrix_[state].empty() &&
            std::ranges::all_of(matrix_[state], gives_chance))
          has_chance[state] = has_changed = true;
      }
    }
    for (std::size_t state = 0; state < matrix_.size(); ++state) {
      if (!has_chance[state]) matrix_[state].clear();
    }
  }

  /// Gaussian elimination from the last state down, after which each row refers only to earlier states.
  void evaluate(const std::vector<std::size_t>& policy, bool may_stay_for_ever) {
    std::vector<Row> rows(matrix_.size());
    for (std::size_t state = matrix_.size(); state-- > 0;) {
      Row& row = rows[state] = matrix_[state].empty() ? Row{values_[state]} : matrix_[state][policy[state]];
      while (!row.entries.empty() && row.entries.rbegin()->first > state) {
        const auto later = row.entries.extract(std::prev(row.entries.end()));
        work_.add_product(row.reward, later.mapped(), rows[later.key()].reward);
        for (const auto& [target, probability] : rows[later.key()].entries)
          work_.add_product(row.entries[target], later.mapped(), probability);
      }
      const auto self_loop = row.entries.extract(state);
      if (self_loop.empty()) continue;
      const Rational leaves = 1 - self_loop.mapped();
      require(leaves != 0 || may_stay_for_ever);
      if (leaves == 0) continue;
      row.reward /= leaves;
      for (auto& [target, probability] : row.entries) probability /= leaves;
    }
    for (std::size_t state = 0; state < matrix_.size(); ++state) values_[state] = value_of(rows[state]);
  }

  Matrix matrix_;
  Values values_;
  bool is_maximum_;
  WorkLimit& work_;
};

}  // namespace

Rational optimum_within(double steps, Matrix matrix, Values payoffs, bool is_maximum, WorkLimit& work) {
  return BellmanSolver(std::move(matrix), std::move(payoffs), is_maximum, work).within(steps);
}

Rational unbounded_optimum(bool is_probability, Matrix matrix, Values payoffs, bool is_maximum,
                           WorkLimit& work) {
  return BellmanSolver(std::move(matrix), std::move(payoffs), is_maximum, work).without_bound(is_probability);
}

}  // namespace assay::numeric::rational
