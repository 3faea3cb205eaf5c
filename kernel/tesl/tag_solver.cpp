#include "kernel/tesl/tag_solver.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/smt/smt.h"
#include "kernel/tesl/domains.h"
#include "kernel/tesl/functions.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

using Node = Expression::Kind;

constexpr std::size_t most_answers = 4096;

std::string term_of(const Rational& value) {
  const bool is_negative = value < 0;
  const std::string size = fmt::format("(/ {}.0 {}.0)", (is_negative ? -value : value).numerator().spell(),
                                       value.denominator().spell());
  return is_negative ? "(- " + size + ")" : size;
}

/// A residual formula represents each rounding error as `slack` times a bounded variable. This defines
/// `slack` as 0 or 1, so that Z3 can be asked with or without rounding errors.
std::string with_slack(bool has_slack, const std::string& residue) {
  return fmt::format("(define-fun slack () Real {}.0){}", has_slack ? 1 : 0, residue);
}

}  // namespace

class TagSolver::Instant {
 public:
  Instant(TagSolver& solver, Timing& timing, const Rules& rules)
      : solver_(solver),
        model_(solver.model_),
        timing_(timing),
        rules_(rules),
        equations_(solver.meanings_.size()) {}

  bool solve(const Cube& cube) {
    for (const Equation& equation : model_.scales.equations) {
      const std::optional<Clock>& condition = equation.relation->condition;
      if (equation.enactment.since <= rules_.instant && (!condition || cube[*condition] == ticks) &&
          (!equation.is_for_show ||
           (may_lack_value(*equation.relation) && !divides_by_first_value(equation))))
        stuck_.push_back(&equation);
    }
    if (!recall() || !add_scenario() || !propagate() || !are_integers_whole()) return false;
    const bool is_plain = stuck_.empty() && is_all_known(false);
    if (!is_plain || !timing_.residue.empty()) {
      extend_residue();
      if (!ask_z3()) return false;
      if (is_plain && is_all_known(true)) timing_.residue.clear();
    }
    if (timing_.residue.empty()) timing_.births.clear();
    timing_.memory = known_of(solver_.remembered_);
    return true;
  }

 private:
  Form tag(Clock clock, std::uint64_t lag) {
    const Placing& placing = *model_.scales.placings[clock];
    return Form{placing.offset}.plus(placing.factor, equations_[solver_.symbols_[placing.group][lag]]);
  }
  TagSource tags() {
    return [this](Clock clock, std::uint64_t lag) { return tag(clock, lag); };
  }
  std::uint64_t age_of(const Equation& equation) const {
    return rules_.instant - equation.enactment.since + 1;
  }

  /// Whether the equation is `y = e / pre x`, at the instant where `pre x` is the first value of `x = [...]
  /// -> ...`. Heron's example of Fibonacci ratios divides by 0 in this way, and y then has no tag.
  bool divides_by_first_value(const Equation& definition) const {
    const Expression& quotient = definition.relation->right;
    if (age_of(definition) != 2 || quotient.kind != Node::Divide || may_lack_value(quotient.operands[0]))
      return false;
    const Expression& divisor = quotient.operands[1];
    if (divisor.kind != Node::Previous || divisor.operands[0].kind != Node::Tag) return false;
    return std::ranges::any_of(model_.scales.equations, [&](const Equation& equation) {
      const Relation& sequence = *equation.relation;
      return equation.enactment.since == definition.enactment.since && sequence.left.kind == Node::Tag &&
             sequence.left.clock == divisor.operands[0].clock && sequence.right.kind == Node::FollowedBy;
    });
  }

  /// Whether the tags of a trace are the only rounded numbers. A value that is computed as zero is then
  /// exactly zero, since tags that the trace prints alike are equal.
  bool rounds_only_observations() const {
    return rules_.is_observed && std::ranges::none_of(model_.scales.equations, [](const Equation& equation) {
             const Relation& relation = *equation.relation;
             return (has_function(relation.left) || has_function(relation.right)) &&
                    (!equation.is_for_show || may_lack_value(relation));
           });
  }

  /// Whether functions have lost so much precision that agreement with a trace would mean nothing.
  bool is_too_coarse(const Ball& number) const {
    constexpr double coarsest = 1e-6;
    const auto dwarfs_it = [&](const auto& given) {
      return number.radius <= coarsest * Ball{given.second}.size();
    };
    return number.radius > coarsest && std::ranges::none_of(rules_.scenario.tags, dwarfs_it) &&
           !rounds_only_observations();
  }

  /// Adds the equation form = 0. Returns false if that is a contradiction.
  bool add(Form form) {
    const auto seems_zero = [](const auto& term) { return term.second.value.is_zero(); };
    if (std::ranges::any_of(form.terms, seems_zero) && rounds_only_observations())
      std::erase_if(form.terms, seems_zero);
    const std::optional<Ball> rest = equations_.add(form);
    timing_.is_doubtful = timing_.is_doubtful || !rest || is_too_coarse(*rest);
    return !rest || timing_.tolerates(*rest, rules_);
  }

  /// Adds the equations that the previous instant left, with the lag of each tag increased by one.
  bool recall() {
    return std::ranges::all_of(timing_.memory, [&](const Form& remembered) {
      Form form{remembered.constant};
      for (const auto& [symbol, multiple] : remembered.terms) {
        const auto [group, lag] = solver_.meanings_[symbol];
        form = form.plus(multiple, Form::of(solver_.symbols_[group][lag + 1]));
      }
      return add(std::move(form));
    });
  }

  bool add_scenario() {
    for (const auto& [clock, value] : rules_.scenario.tags) {
      if (model_.scales.groups[model_.scales.placings[clock]->group].is_in_equations &&
          !add(tag(clock, 0).plus(-1, {rules_.given_tag(model_.clocks[clock], value)})))
        return false;
    }
    return std::ranges::all_of(rules_.scenario.equal_tags, [&](const auto& pair) {
      return add(tag(pair.first, 0).plus(-1, tag(pair.second, 0)));
    });
  }

  /// Exchanges known values between the zones and the equations, until a fixed point is reached. Returns
  /// false on a contradiction.
  bool propagate() {
    // Each date is exchanged only once, since a rounded date could not be shown to equal itself.
    std::vector<bool> is_told(model_.islands.size());
    for (bool goes_on = true; std::exchange(goes_on, false);) {
      for (const GroupId island : model_.islands) {
        if (!model_.scales.groups[island].is_in_equations || is_told[model_.zone_of[island]]) continue;
        const Form now = equations_[solver_.symbols_[island][0]];
        if (now.is_constant() && !timing_.fix_date(model_, island, now.constant, rules_)) return false;
        const std::optional<Rational> date =
            timing_.zones[model_.zone_of[island]].distance(Zone::now, Zone::origin);
        is_told[model_.zone_of[island]] = now.is_constant();
        if (!date || now.is_constant()) continue;
        const bool is_added =
            equations_.add(now.plus(-1, {{*date, timing_.date_error(model_, island)}})).has_value();
        is_told[model_.zone_of[island]] = is_added;
        goes_on = goes_on || is_added;
      }
      for (const Equation* equation : std::exchange(stuck_, {})) {
        const auto [kind, form] = read(*equation->relation, age_of(*equation), tags());
        if (kind == Reading::Kind::Stuck) stuck_.push_back(equation);
        if (kind == Reading::Kind::Undefined ||
            (kind == Reading::Kind::UndefinedAsRounded && rounds_only_observations()))
          return false;
        if (kind == Reading::Kind::Unclear || kind == Reading::Kind::UndefinedAsRounded)
          timing_.is_doubtful = true;
        if (kind != Reading::Kind::Linear) continue;
        timing_.is_doubtful = timing_.is_doubtful || may_owe_value_to_rounding(*equation);
        if (equation->is_for_show) continue;
        if (!add(form)) return false;
        goes_on = true;
      }
    }
    return true;
  }

  bool may_owe_value_to_rounding(const Equation& equation) {
    return !rules_.is_observed && (has_marginal_argument(equation.relation->left, age_of(equation), tags()) ||
                                   has_marginal_argument(equation.relation->right, age_of(equation), tags()));
  }

  template <class Test>
  bool holds_of_each_symbol(const Test& test) {
    for (Symbol symbol = 0; symbol < solver_.meanings_.size(); ++symbol) {
      const auto [group, lag] = solver_.meanings_[symbol];
      if (lag < rules_.instant && !test(symbol, model_.scales.groups[group])) return false;
    }
    return true;
  }

  bool are_integers_whole() {
    return holds_of_each_symbol([&](Symbol symbol, const Group& group) {
      if (!group.is_integer || !equations_[symbol].is_constant()) return true;
      const Ball tag = equations_[symbol].constant;
      return (tag.is_exact() && tag.value.is_whole()) ||
             timing_.tolerates(tag - (tag.value + Rational{1} / 2).floor(), rules_);
    });
  }

  /// Whether all dates and integers have known values. Linear equations describe the other rationals
  /// completely. With `ends_residual`, the tags that the next instant needs must be known too, since only
  /// values are independent of the residual formula.
  bool is_all_known(bool ends_residue) {
    const auto has_known_dates = [&](GroupId island) {
      const Zone& zone = timing_.zones[model_.zone_of[island]];
      for (std::uint32_t point = 1; point < zone.size() && model_.scales.groups[island].is_in_equations;
           ++point) {
        if (!zone.distance(point, Zone::origin)) return false;
      }
      return true;
    };
    return std::ranges::all_of(model_.islands, has_known_dates) &&
           holds_of_each_symbol([&](Symbol symbol, const Group& group) {
             const bool must_be_known =
                 group.has_zone || group.is_integer || (ends_residue && symbol < solver_.remembered_);
             return !must_be_known || equations_[symbol].is_constant();
           });
  }

  std::vector<Form> known_of(std::size_t symbols) {
    std::vector<Form> known;
    for (Symbol symbol = 0; symbol < symbols; ++symbol) {
      if (!equations_.is_free(symbol)) known.push_back(equations_[symbol].plus(-1, Form::of(symbol)));
    }
    return known;
  }

  // The functions below build the residual formula, in SMT-LIB.

  std::string variable(GroupId group, std::uint64_t instant) {
    if (instant == 0) return "0.0";
    const bool is_integer = model_.scales.groups[group].is_integer;
    const std::string name = fmt::format("v{}_{}", group, instant);
    const std::string declaration = fmt::format("(declare-const {} {})", name, is_integer ? "Int" : "Real");
    if (timing_.residue.find(declaration) == std::string::npos) timing_.residue += declaration;
    return is_integer ? "(to_real " + name + ")" : name;
  }

  std::string term(const Ball& number) {
    if (number.is_exact()) return term_of(number.value);
    const std::string name = fmt::format("e{}", timing_.residue.size());
    timing_.residue += fmt::format("(declare-const {} Real)", name);
    if (const std::optional<Rational> radius = Rational::near(number.radius))
      assert_that(fmt::format("(<= {} {} {})", term_of(-*radius), name, term_of(*radius)));
    return fmt::format("(+ {} (* slack {}))", term_of(number.value), name);
  }

  std::string term(const Form& form) {
    std::string sum = "(+ 0.0 " + term(form.constant);
    for (const auto& [symbol, multiple] : form.terms) {
      const auto [group, lag] = solver_.meanings_[symbol];
      const std::string factor = term(multiple);
      sum += fmt::format(" (* {} {})", factor, variable(group, rules_.instant - lag));
    }
    return sum + ")";
  }

  /// Returns nothing if Z3 cannot compute the expression as we do. It also asserts that no divisor is zero.
  std::optional<std::string> term(const Expression& expression, std::uint64_t age, std::uint64_t lag) {
    if (const Reading reading = read(expression, age, tags(), lag); reading.kind == Reading::Kind::Linear)
      return term(reading.form);
    const std::vector<Expression>& operands = expression.operands;
    if (expression.kind == Node::Previous || expression.kind == Node::FollowedBy)
      return term(operands[0], age, lag + (expression.kind == Node::Previous ? 1 : 0));
    if (expression.kind == Node::Function) return std::nullopt;
    const std::optional<std::string> left = term(operands[0], age, lag);
    const std::optional<std::string> right = term(operands[1], age, lag);
    if (!left || !right) return std::nullopt;
    if (expression.kind == Node::Divide) assert_that("(not (= " + *right + " 0.0))");
    static const std::map<Node, char> signs{
        {Node::Add, '+'}, {Node::Subtract, '-'}, {Node::Multiply, '*'}, {Node::Divide, '/'}};
    return fmt::format("({} {} {})", signs.at(expression.kind), *left, *right);
  }

  void assert_that(const std::string& fact) { timing_.residue += "(assert " + fact + ")"; }

  /// Asserts that the expression is defined. Returns false if some condition for that cannot be expressed for
  /// Z3.
  bool assert_value(const Expression& expression, std::uint64_t age, std::uint64_t lag) {
    if (!may_lack_value(expression)) return true;
    if (read(expression, age, tags(), lag).kind == Reading::Kind::Linear)
      return rules_.is_observed || !has_marginal_argument(expression, age, tags(), lag);
    bool is_complete = true;
    for (const Expression& operand : expression.operands)
      is_complete =
          assert_value(operand, age, lag + (expression.kind == Node::Previous ? 1 : 0)) && is_complete;
    const auto require = [&](std::size_t operand, const char* before, const char* after) {
      const std::optional<std::string> value = term(expression.operands[operand], age, lag);
      if (value) assert_that(before + *value + after);
      return value.has_value() && is_complete;
    };
    if (expression.kind == Node::Divide) return require(1, "(distinct 0.0 ", ")");
    if (expression.kind != Node::Function) return is_complete;
    const Function& function = functions().at(expression.function);
    if (function.domain == Function::Domain::NotNegative) return require(0, "(<= 0.0 ", ")");
    if (function.domain == Function::Domain::Positive) return require(0, "(< 0.0 ", ")");
    if (function.domain == Function::Domain::UnitInterval) return require(0, "(<= (- 1.0) ", " 1.0)");
    return function.is_total() && is_complete;
  }

  void extend_residue() {
    for (const Form& form : known_of(solver_.meanings_.size())) assert_that("(= 0.0 " + term(form) + ")");
    for (const Equation* equation : stuck_) {
      if (equation->is_for_show) {
        for (const Expression* side : {&equation->relation->left, &equation->relation->right}) {
          if (!assert_value(*side, age_of(*equation), 0)) timing_.is_doubtful = true;
        }
        continue;
      }
      const std::optional<std::string> left = term(equation->relation->left, age_of(*equation), 0);
      const std::optional<std::string> right = term(equation->relation->right, age_of(*equation), 0);
      if (left && right) assert_that(fmt::format("(= {} {})", *left, *right));
      // If the equation had to be left out, a solution of the others may be spurious.
      timing_.is_doubtful = timing_.is_doubtful || !left || !right;
    }
    timing_.births.resize(model_.islands.size());
    for (std::size_t i = 0; i < model_.islands.size(); ++i) {
      timing_.births[i].resize(timing_.zones[i].size());
      if (model_.scales.groups[model_.islands[i]].is_in_equations)
        assert_zone(model_.islands[i], timing_.zones[i], timing_.births[i]);
    }
  }

  void assert_zone(GroupId island, const Zone& zone, std::vector<std::uint64_t> instants) {
    if (model_.scales.groups[island].never_decreases && instants[Zone::now] > 0)
      assert_that(
          fmt::format("(<= {} {})", variable(island, instants[Zone::now]), variable(island, rules_.instant)));
    instants[Zone::now] = rules_.instant;
    for (std::uint32_t a = 0; a < zone.size(); ++a) {
      for (std::uint32_t b = 0; b < zone.size(); ++b) {
        const auto& [most, kind] = zone.bound(a, b);
        if (a == b || kind == Zone::Bound::Kind::None) continue;
        report_work(1 + timing_.residue.size() / 256);
        const std::string limit = term(Ball{most, 2 * timing_.date_error(model_, island)});
        assert_that(fmt::format("({} (- {} {}) {})", kind == Zone::Bound::Kind::Below ? "<" : "<=",
                                variable(island, instants[a]), variable(island, instants[b]), limit));
      }
    }
  }

  bool ask_z3() {
    std::optional<bool> answer = solver_.ask(with_slack(false, timing_.residue));
    if (timing_.residue.find("slack") != std::string::npos) {
      if (answer == false) answer = solver_.ask(with_slack(true, timing_.residue));
      // A solution with rounded numbers does not prove that one exists with their true values.
      timing_.is_doubtful = timing_.is_doubtful || !rules_.is_observed;
    }
    timing_.is_doubtful = timing_.is_doubtful || !answer;
    return answer.value_or(true);
  }

  TagSolver& solver_;
  const Model& model_;
  Timing& timing_;
  const Rules& rules_;
  Equations equations_;
  std::vector<const Equation*> stuck_;
};

TagSolver::TagSolver(const Model& model) : model_(model), symbols_(model.scales.groups.size()) {
  for (const bool is_remembered : {true, false}) {
    for (GroupId group = 0; group < symbols_.size(); ++group) {
      const Group& known = model.scales.groups[group];
      while (known.is_in_equations && symbols_[group].size() < known.memory + (is_remembered ? 0 : 1)) {
        meanings_.emplace_back(group, symbols_[group].size());
        symbols_[group].push_back(meanings_.size() - 1);
      }
    }
    if (is_remembered) remembered_ = meanings_.size();
  }
}

std::optional<bool> TagSolver::ask(const std::string& script) {
  if (const auto known = answers_.find(script); known != answers_.end()) return known->second;
  if (answers_.size() > most_answers) answers_.clear();
  const std::optional<bool> answer = smt::is_satisfiable(script, stop_condition());
  check_for_stop();
  return answers_[script] = answer;
}

bool TagSolver::solve(Timing& timing, const Rules& rules, const Cube& cube) {
  return Instant(*this, timing, rules).solve(cube);
}

}  // namespace assay::tesl
