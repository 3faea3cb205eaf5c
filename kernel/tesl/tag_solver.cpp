#include "kernel/tesl/tag_solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/smt/smt.h"
#include "kernel/tesl/cancellation.h"
#include "kernel/tesl/definedness.h"
#include "kernel/tesl/math_functions.h"

namespace assay::tesl {
namespace {

using TagExpressionKind = TagExpression::Kind;

constexpr std::size_t max_cached_answers = 4096;

std::string to_smtlib(const Rational& value) {
  const bool is_negative = value < 0;
  const std::string size =
      fmt::format("(/ {}.0 {}.0)", (is_negative ? -value : value).numerator().to_string(),
                  value.denominator().to_string());
  return is_negative ? "(- " + size + ")" : size;
}

/// A residual formula represents each rounding error as `slack` times a bounded variable. This defines
/// `slack` as 0 or 1, so that Z3 can be asked with or without rounding errors.
std::string with_slack(bool has_slack, const std::string& residual) {
  return fmt::format("(define-fun slack () Real {}.0){}", has_slack ? 1 : 0, residual);
}

}  // namespace

class TagSolver::InstantSolver {
 public:
  InstantSolver(TagSolver& solver, TimingState& timing, const InstantRules& rules)
      : solver_(solver),
        model_(solver.model_),
        timing_(timing),
        rules_(rules),
        equations_(solver.group_and_lag_.size()) {}

  bool solve(const Cube& cube) {
    for (const TagEquation& equation : model_.tag_layout.equations) {
      const std::optional<ClockId>& condition = equation.relation->condition;
      if (equation.source.since <= rules_.instant && (!condition || cube[*condition] == tick_present) &&
          (!equation.is_display_only ||
           (may_be_undefined(*equation.relation) && !divides_by_first_value(equation))))
        unsolved_.push_back(&equation);
    }
    if (!add_past_equations() || !add_scenario() || !propagate() || !check_integrality()) return false;
    const bool is_solved = unsolved_.empty() && is_all_known(false);
    if (!is_solved || !timing_.residual.empty()) {
      extend_residual();
      if (!check_residual()) return false;
      if (is_solved && is_all_known(true)) timing_.residual.clear();
    }
    if (timing_.residual.empty()) timing_.point_instants.clear();
    timing_.past_equations = solved_equations(solver_.carried_symbol_count_);
    return true;
  }

 private:
  LinearForm tag(ClockId clock, std::uint64_t lag) {
    const TagMapping& mapping = *model_.tag_layout.mappings[clock];
    return LinearForm{mapping.offset}.plus_scaled(mapping.factor,
                                                  equations_[solver_.symbols_[mapping.group][lag]]);
  }
  TagSource tags() {
    return [this](ClockId clock, std::uint64_t lag) { return tag(clock, lag); };
  }
  std::uint64_t age_of(const TagEquation& equation) const {
    return rules_.instant - equation.source.since + 1;
  }

  /// Whether the equation is `y = e / pre x`, at the instant where `pre x` is the first value of
  /// `x = [...] -> ...`. `pre x` is the tag of x at the previous instant, and `->` gives x the listed values
  /// at the first instants. An example file of Heron, another solver for TESL, computes ratios of Fibonacci
  /// numbers. It divides by 0 in this way, and y then has no tag.
  bool divides_by_first_value(const TagEquation& definition) const {
    const TagExpression& quotient = definition.relation->right;
    if (age_of(definition) != 2 || quotient.kind != TagExpressionKind::Divide ||
        may_be_undefined(quotient.operands[0]))
      return false;
    const TagExpression& divisor = quotient.operands[1];
    if (divisor.kind != TagExpressionKind::Previous || divisor.operands[0].kind != TagExpressionKind::Tag)
      return false;
    return std::ranges::any_of(model_.tag_layout.equations, [&](const TagEquation& equation) {
      const TagRelation& sequence = *equation.relation;
      return equation.source.since == definition.source.since &&
             sequence.left.kind == TagExpressionKind::Tag &&
             sequence.left.clock == divisor.operands[0].clock &&
             sequence.right.kind == TagExpressionKind::FollowedBy;
    });
  }

  /// Whether the tags of a trace are the only rounded numbers. A value that is computed as zero is then
  /// exactly zero, since tags that the trace prints alike are equal.
  bool only_trace_is_rounded() const {
    return rules_.is_from_trace &&
           std::ranges::none_of(model_.tag_layout.equations, [](const TagEquation& equation) {
             const TagRelation& relation = *equation.relation;
             return (has_function(relation.left) || has_function(relation.right)) &&
                    (!equation.is_display_only || may_be_undefined(relation));
           });
  }

  /// Whether functions have lost so much precision that agreement with a trace would mean nothing.
  bool is_too_imprecise(const Ball& number) const {
    constexpr double max_relative_radius = 1e-6;
    const auto is_negligible_beside = [&](const auto& given) {
      return number.radius <= max_relative_radius * Ball{given.second}.magnitude();
    };
    return number.radius > max_relative_radius &&
           std::ranges::none_of(rules_.scenario.tags, is_negligible_beside) && !only_trace_is_rounded();
  }

  /// Adds the equation form = 0. Returns false if that is a contradiction.
  bool add(LinearForm form) {
    const auto seems_zero = [](const auto& term) { return term.second.value.is_zero(); };
    if (std::ranges::any_of(form.terms, seems_zero) && only_trace_is_rounded())
      std::erase_if(form.terms, seems_zero);
    const std::optional<Ball> rest = equations_.add(form);
    timing_.is_uncertain = timing_.is_uncertain || !rest || is_too_imprecise(*rest);
    return !rest || timing_.accept_as_zero(*rest, rules_);
  }

  /// Adds the equations that the previous instant left, with the lag of each tag increased by one.
  bool add_past_equations() {
    return std::ranges::all_of(timing_.past_equations, [&](const LinearForm& remembered) {
      LinearForm form{remembered.constant};
      for (const auto& [symbol, coefficient] : remembered.terms) {
        const auto [group, lag] = solver_.group_and_lag_[symbol];
        form = form.plus_scaled(coefficient, LinearForm::from_symbol(solver_.symbols_[group][lag + 1]));
      }
      return add(std::move(form));
    });
  }

  bool add_scenario() {
    for (const auto& [clock, value] : rules_.scenario.tags) {
      if (model_.tag_layout.groups[model_.tag_layout.mappings[clock]->group].is_in_equations &&
          !add(tag(clock, 0).plus_scaled(-1, {rules_.given_tag(model_.clocks[clock], value)})))
        return false;
    }
    return std::ranges::all_of(rules_.scenario.equal_tags, [&](const auto& pair) {
      return add(tag(pair.first, 0).plus_scaled(-1, tag(pair.second, 0)));
    });
  }

  /// Exchanges known values between the zones and the equations, until a fixed point is reached. Returns
  /// false on a contradiction.
  bool propagate() {
    // Each date is exchanged only once, since a rounded date could not be shown to equal itself.
    std::vector<bool> is_exchanged(model_.islands.size());
    for (bool changed = true; std::exchange(changed, false);) {
      for (const TagGroupId island : model_.islands) {
        if (!model_.tag_layout.groups[island].is_in_equations || is_exchanged[model_.zone_of[island]])
          continue;
        const LinearForm now = equations_[solver_.symbols_[island][0]];
        if (now.is_constant() && !timing_.fix_date(model_, island, now.constant, rules_)) return false;
        const std::optional<Rational> date =
            timing_.zones[model_.zone_of[island]].exact_difference(Zone::now, Zone::origin);
        is_exchanged[model_.zone_of[island]] = now.is_constant();
        if (!date || now.is_constant()) continue;
        const bool is_added =
            equations_.add(now.plus_scaled(-1, {{*date, timing_.date_error(model_, island)}})).has_value();
        is_exchanged[model_.zone_of[island]] = is_added;
        changed = changed || is_added;
      }
      for (const TagEquation* equation : std::exchange(unsolved_, {})) {
        const auto [kind, form] = linearize(*equation->relation, age_of(*equation), tags());
        if (kind == LinearizedExpression::Kind::Nonlinear) unsolved_.push_back(equation);
        if (kind == LinearizedExpression::Kind::Undefined ||
            (kind == LinearizedExpression::Kind::UndefinedAfterRounding && only_trace_is_rounded()))
          return false;
        if (kind == LinearizedExpression::Kind::Unknown ||
            kind == LinearizedExpression::Kind::UndefinedAfterRounding)
          timing_.is_uncertain = true;
        if (kind != LinearizedExpression::Kind::Linear) continue;
        timing_.is_uncertain = timing_.is_uncertain || may_be_defined_only_by_rounding(*equation);
        if (equation->is_display_only) continue;
        if (!add(form)) return false;
        changed = true;
      }
    }
    return true;
  }

  bool may_be_defined_only_by_rounding(const TagEquation& equation) {
    return !rules_.is_from_trace &&
           (has_marginal_argument(equation.relation->left, age_of(equation), tags()) ||
            has_marginal_argument(equation.relation->right, age_of(equation), tags()));
  }

  template <class Test>
  bool all_symbols_satisfy(const Test& test) {
    for (LinearSymbol symbol = 0; symbol < solver_.group_and_lag_.size(); ++symbol) {
      const auto [group, lag] = solver_.group_and_lag_[symbol];
      if (lag < rules_.instant && !test(symbol, model_.tag_layout.groups[group])) return false;
    }
    return true;
  }

  bool check_integrality() {
    return all_symbols_satisfy([&](LinearSymbol symbol, const TagGroup& group) {
      if (!group.is_integer || !equations_[symbol].is_constant()) return true;
      const Ball tag = equations_[symbol].constant;
      return (tag.is_exact() && tag.value.is_integer()) ||
             timing_.accept_as_zero(tag - (tag.value + Rational{1} / 2).floor(), rules_);
    });
  }

  /// Whether all dates and integers have known values. Linear equations describe the other rationals
  /// completely. With `ends_residual`, the tags that the next instant needs must be known too, since only
  /// values are independent of the residual formula.
  bool is_all_known(bool ends_residual) {
    const auto has_known_dates = [&](TagGroupId island) {
      const Zone& zone = timing_.zones[model_.zone_of[island]];
      for (std::uint32_t point = 1; point < zone.size() && model_.tag_layout.groups[island].is_in_equations;
           ++point) {
        if (!zone.exact_difference(point, Zone::origin)) return false;
      }
      return true;
    };
    return std::ranges::all_of(model_.islands, has_known_dates) &&
           all_symbols_satisfy([&](LinearSymbol symbol, const TagGroup& group) {
             const bool must_be_known = group.has_zone || group.is_integer ||
                                        (ends_residual && symbol < solver_.carried_symbol_count_);
             return !must_be_known || equations_[symbol].is_constant();
           });
  }

  std::vector<LinearForm> solved_equations(std::size_t symbols) {
    std::vector<LinearForm> known;
    for (LinearSymbol symbol = 0; symbol < symbols; ++symbol) {
      if (!equations_.is_free(symbol))
        known.push_back(equations_[symbol].plus_scaled(-1, LinearForm::from_symbol(symbol)));
    }
    return known;
  }

  // The functions below build the residual formula, in SMT-LIB.

  std::string variable(TagGroupId group, std::uint64_t instant) {
    if (instant == 0) return "0.0";
    const bool is_integer = model_.tag_layout.groups[group].is_integer;
    const std::string name = fmt::format("v{}_{}", group, instant);
    const std::string declaration = fmt::format("(declare-const {} {})", name, is_integer ? "Int" : "Real");
    if (timing_.residual.find(declaration) == std::string::npos) timing_.residual += declaration;
    return is_integer ? "(to_real " + name + ")" : name;
  }

  std::string term(const Ball& number) {
    if (number.is_exact()) return to_smtlib(number.value);
    const std::string name = fmt::format("e{}", timing_.residual.size());
    timing_.residual += fmt::format("(declare-const {} Real)", name);
    if (const std::optional<Rational> radius = Rational::from_double(number.radius))
      assert_that(fmt::format("(<= {} {} {})", to_smtlib(-*radius), name, to_smtlib(*radius)));
    return fmt::format("(+ {} (* slack {}))", to_smtlib(number.value), name);
  }

  std::string term(const LinearForm& form) {
    std::string sum = "(+ 0.0 " + term(form.constant);
    for (const auto& [symbol, coefficient] : form.terms) {
      const auto [group, lag] = solver_.group_and_lag_[symbol];
      const std::string factor = term(coefficient);
      sum += fmt::format(" (* {} {})", factor, variable(group, rules_.instant - lag));
    }
    return sum + ")";
  }

  /// Returns nothing if Z3 cannot compute the expression as we do. It also asserts that no divisor is zero.
  std::optional<std::string> term(const TagExpression& expression, std::uint64_t age, std::uint64_t lag) {
    if (const LinearizedExpression linearized = linearize(expression, age, tags(), lag);
        linearized.kind == LinearizedExpression::Kind::Linear)
      return term(linearized.form);
    const std::vector<TagExpression>& operands = expression.operands;
    if (expression.kind == TagExpressionKind::Previous || expression.kind == TagExpressionKind::FollowedBy)
      return term(operands[0], age, lag + (expression.kind == TagExpressionKind::Previous ? 1 : 0));
    if (expression.kind == TagExpressionKind::Function) return std::nullopt;
    const std::optional<std::string> left = term(operands[0], age, lag);
    const std::optional<std::string> right = term(operands[1], age, lag);
    if (!left || !right) return std::nullopt;
    if (expression.kind == TagExpressionKind::Divide) assert_that("(not (= " + *right + " 0.0))");
    static const std::map<TagExpressionKind, char> signs{{TagExpressionKind::Add, '+'},
                                                         {TagExpressionKind::Subtract, '-'},
                                                         {TagExpressionKind::Multiply, '*'},
                                                         {TagExpressionKind::Divide, '/'}};
    return fmt::format("({} {} {})", signs.at(expression.kind), *left, *right);
  }

  void assert_that(const std::string& fact) { timing_.residual += "(assert " + fact + ")"; }

  /// Asserts that the expression is defined. Returns false if some condition for that cannot be expressed for
  /// Z3.
  bool assert_defined(const TagExpression& expression, std::uint64_t age, std::uint64_t lag) {
    if (!may_be_undefined(expression)) return true;
    if (linearize(expression, age, tags(), lag).kind == LinearizedExpression::Kind::Linear)
      return rules_.is_from_trace || !has_marginal_argument(expression, age, tags(), lag);
    bool is_complete = true;
    for (const TagExpression& operand : expression.operands)
      is_complete =
          assert_defined(operand, age, lag + (expression.kind == TagExpressionKind::Previous ? 1 : 0)) &&
          is_complete;
    const auto require = [&](std::size_t operand, const char* before, const char* after) {
      const std::optional<std::string> value = term(expression.operands[operand], age, lag);
      if (value) assert_that(before + *value + after);
      return value.has_value() && is_complete;
    };
    if (expression.kind == TagExpressionKind::Divide) return require(1, "(distinct 0.0 ", ")");
    if (expression.kind != TagExpressionKind::Function) return is_complete;
    const MathFunction& function = math_functions().at(expression.function);
    if (function.domain == MathFunction::Domain::NonNegative) return require(0, "(<= 0.0 ", ")");
    if (function.domain == MathFunction::Domain::Positive) return require(0, "(< 0.0 ", ")");
    if (function.domain == MathFunction::Domain::UnitInterval) return require(0, "(<= (- 1.0) ", " 1.0)");
    return function.is_total() && is_complete;
  }

  void extend_residual() {
    for (const LinearForm& form : solved_equations(solver_.group_and_lag_.size()))
      assert_that("(= 0.0 " + term(form) + ")");
    for (const TagEquation* equation : unsolved_) {
      if (equation->is_display_only) {
        for (const TagExpression* side : {&equation->relation->left, &equation->relation->right}) {
          if (!assert_defined(*side, age_of(*equation), 0)) timing_.is_uncertain = true;
        }
        continue;
      }
      const std::optional<std::string> left = term(equation->relation->left, age_of(*equation), 0);
      const std::optional<std::string> right = term(equation->relation->right, age_of(*equation), 0);
      if (left && right) assert_that(fmt::format("(= {} {})", *left, *right));
      // If the equation had to be left out, a solution of the others may be spurious.
      timing_.is_uncertain = timing_.is_uncertain || !left || !right;
    }
    timing_.point_instants.resize(model_.islands.size());
    for (std::size_t i = 0; i < model_.islands.size(); ++i) {
      timing_.point_instants[i].resize(timing_.zones[i].size());
      if (model_.tag_layout.groups[model_.islands[i]].is_in_equations)
        assert_zone(model_.islands[i], timing_.zones[i], timing_.point_instants[i]);
    }
  }

  void assert_zone(TagGroupId island, const Zone& zone, std::vector<std::uint64_t> instants) {
    if (model_.tag_layout.groups[island].never_decreases && instants[Zone::now] > 0)
      assert_that(
          fmt::format("(<= {} {})", variable(island, instants[Zone::now]), variable(island, rules_.instant)));
    instants[Zone::now] = rules_.instant;
    for (std::uint32_t a = 0; a < zone.size(); ++a) {
      for (std::uint32_t b = 0; b < zone.size(); ++b) {
        const auto& [upper, kind] = zone.bound(a, b);
        if (a == b || kind == Zone::Bound::Kind::None) continue;
        report_work(1 + timing_.residual.size() / 256);
        const std::string limit = term(Ball{upper, 2 * timing_.date_error(model_, island)});
        assert_that(fmt::format("({} (- {} {}) {})", kind == Zone::Bound::Kind::Strict ? "<" : "<=",
                                variable(island, instants[a]), variable(island, instants[b]), limit));
      }
    }
  }

  bool check_residual() {
    std::optional<bool> answer = solver_.check_sat(with_slack(false, timing_.residual));
    if (timing_.residual.find("slack") != std::string::npos) {
      if (answer == false) answer = solver_.check_sat(with_slack(true, timing_.residual));
      // A solution with rounded numbers does not prove that one exists with their true values.
      timing_.is_uncertain = timing_.is_uncertain || !rules_.is_from_trace;
    }
    timing_.is_uncertain = timing_.is_uncertain || !answer;
    return answer.value_or(true);
  }

  TagSolver& solver_;
  const TeslModel& model_;
  TimingState& timing_;
  const InstantRules& rules_;
  LinearSystem equations_;
  std::vector<const TagEquation*> unsolved_;
};

TagSolver::TagSolver(const TeslModel& model) : model_(model), symbols_(model.tag_layout.groups.size()) {
  for (const bool is_remembered : {true, false}) {
    for (TagGroupId group = 0; group < symbols_.size(); ++group) {
      const TagGroup& known = model.tag_layout.groups[group];
      while (known.is_in_equations && symbols_[group].size() < known.max_lag + (is_remembered ? 0 : 1)) {
        group_and_lag_.emplace_back(group, symbols_[group].size());
        symbols_[group].push_back(group_and_lag_.size() - 1);
      }
    }
    if (is_remembered) carried_symbol_count_ = group_and_lag_.size();
  }
}

std::optional<bool> TagSolver::check_sat(const std::string& script) {
  if (const auto known = cache_.find(script); known != cache_.end()) return known->second;
  if (cache_.size() > max_cached_answers) cache_.clear();
  const std::optional<bool> answer = smt::is_satisfiable(script, stop_condition());
  check_for_stop();
  return cache_[script] = answer;
}

bool TagSolver::solve(TimingState& timing, const InstantRules& rules, const Cube& cube) {
  return InstantSolver(*this, timing, rules).solve(cube);
}

}  // namespace assay::tesl
