#include "tests/kernel/numeric/explicit_model.h"

#include <fmt/format.h>
#include <fmt/ostream.h>

#include <array>
#include <random>

namespace assay::test {
namespace {

using Words = std::vector<std::string>;

Rational from_decimal(std::string text) {
  const std::size_t point = text.find('.');
  if (point == std::string::npos) return Rational(text, 10);
  const std::string denominator = "1" + std::string(text.size() - point - 1, '0');
  Rational value(text.erase(point, 1) + "/" + denominator, 10);
  value.canonicalize();
  return value;
}

/// With two modules, the number of a state is `2 * high + low`, and each module updates one of the two.
class Generator {
 public:
  Generator(unsigned seed, const ModelShape& shape)
      : random_(seed),
        shape_(shape),
        width_(!shape.is_ring && shape.type != ModelType::Ma && below(3) == 0 ? 2 : 1),
        is_periodic_(below(5) == 0),
        model_{shape.type, shape.is_stiff},
        choices_left_(model_.is_nondeterministic() ? shape.states_with_choices : 0) {}

  ExplicitModel generate() && {
    for (unsigned state = 0; state < shape_.states; ++state) add_state(state);
    std::string formulas = add_condition("a", model_.a, 7, shape_.states - 1);
    formulas += add_condition("b", model_.b, 2, shape_.states - 2);
    formulas += add_condition("c", model_.c, 5, std::nullopt);
    model_.prism = fmt::format(
        "{}\nformula state = {} * high + low;\n{}module first\n  high : [0..{}];\n{}endmodule\n"
        "module second\n  low : [0..1];\n{}endmodule\nrewards \"r\"\n{}endrewards\n",
        fmt::streamed(shape_.type), width_, formulas, shape_.states / width_ - 1, first_, second_, rewards_);
    return std::move(model_);
  }

 private:
  unsigned below(std::size_t count) { return static_cast<unsigned>(random_() % count); }
  template <class T>
  T one_of(const std::vector<T>& options) {
    return options[below(options.size())];
  }

  std::string add_condition(const char* name, StateSet& set, unsigned tenths,
                            std::optional<unsigned> exception) {
    std::string text = fmt::format("formula {} = false", name);
    for (unsigned state = 0; state < shape_.states; ++state) {
      set.push_back(shape_.is_ring && exception ? (state == exception) != (tenths > 5) : below(10) < tenths);
      if (set.back()) text += fmt::format(" | state={}", state);
    }
    return text + ";\n";
  }

  /// A reward is the double that its text stands for, because a bound on it may be a point.
  Rational add_reward(const std::string& condition) {
    const auto reward = shape_.has_whole_rewards
                            ? one_of<double>({0, 0, 0, 1, 2})
                            : one_of<double>({0, 0, 0, 0, 1, 2.5, 0.1, shape_.is_stiff ? 1e6 : 7});
    rewards_ += fmt::format("  {} : {};\n", condition, reward);
    return reward;
  }

  Words probabilities() {
    if (shape_.is_stiff && below(2) == 0)
      return one_of<Words>(
          {{"0.999999999", "0.000000001"}, {"0.9999", "0.00009", "0.00001"}, {"0.001", "0.999"}});
    return one_of<Words>(
        {{"1"}, {"1"}, {"0.5", "0.5"}, {"0.3", "0.7"}, {"0.9", "0.1"}, {"0.1", "0.2", "0.7"}});
  }

  Words rates() {
    Words rates(1 + below(3));
    for (std::string& rate : rates)
      rate = one_of(shape_.is_stiff ? Words{"0.000001", "0.003", "1", "700"} : Words{"0.1", "0.7", "1", "3"});
    return rates;
  }

  unsigned target_from(unsigned high, bool is_first_branch, bool is_immediate) {
    const unsigned count = shape_.states / width_;
    if (is_first_branch && shape_.is_ring) return (high + 1) % count;
    // The last state of a Markov automaton takes time, and a run cannot avoid getting nearer to it.
    if (is_first_branch && is_immediate && !shape_.may_stop_time) return high + 1 + below(count - high - 1);
    if (shape_.is_ring) return (high + count - below(4)) % count;
    if (is_periodic_) return (high + 1 + 2 * below(count)) % count;
    return below(6) == 0 ? high : below(count);
  }

  /// Returns the weights of the successors.
  Distribution add_command(unsigned state, const std::string& action, bool has_rates) {
    Distribution highs;
    Words updates;
    for (const std::string& weight : has_rates ? rates() : probabilities()) {
      const unsigned high =
          target_from(state / width_, updates.empty(), model_.is_continuous() && !has_rates);
      highs[high] += from_decimal(weight);
      updates.push_back(fmt::format("{} : (high'={})", weight, high));
    }
    first_ += fmt::format("  {} state={} -> {};\n", action, state, fmt::join(updates, " + "));
    if (width_ == 1) return highs;
    Distribution product;
    updates.clear();
    for (const std::string& weight : has_rates ? Words{"0.5", "2"} : probabilities()) {
      const unsigned low = below(2);
      for (const auto& [high, factor] : highs) product[2 * high + low] += factor * from_decimal(weight);
      updates.push_back(fmt::format("{} : (low'={})", weight, low));
    }
    second_ += fmt::format("  {} true -> {};\n", action, fmt::join(updates, " + "));
    return product;
  }

  /// In a chain, all commands of a state make one choice. Their weights add up, and are then normalised.
  Rational add_choice(unsigned state, unsigned commands, bool has_rates) {
    ExplicitModel::Choice& choice = model_.states.back().choices.emplace_back();
    Rational total;
    for (; commands > 0; --commands) {
      const bool has_name = !has_rates || shape_.type != ModelType::Ma;
      const std::string action = has_name ? fmt::format("[go{}]", actions_++) : "<>";
      const Rational reward = has_name ? add_reward(action + " true") : 0;
      for (const auto& [target, weight] : add_command(state, action, has_rates)) {
        choice.successors[target] += weight;
        choice.reward += weight * reward;
        total += weight;
      }
    }
    for (auto& [target, weight] : choice.successors) weight /= total;
    choice.reward /= total;
    return total;
  }

  void add_state(unsigned number) {
    ExplicitModel::State& state = model_.states.emplace_back();
    state.reward = add_reward(fmt::format("state={}", number));
    const bool is_immediate = shape_.type == ModelType::Ma && number + 1 < shape_.states && below(2) == 0;
    if (!shape_.is_ring && number > 0 && below(7) == 0) {
      state.choices.push_back({{{number, 1}}});
    } else if (shape_.type == ModelType::Mdp || is_immediate) {
      const bool has_choices = choices_left_ > 0 && below(shape_.is_ring ? 6 : 1) == 0 && below(4) != 0;
      choices_left_ -= has_choices ? 1 : 0;
      for (unsigned count = has_choices ? 2 + below(4) / 3 : 1; count > 0; --count)
        add_choice(number, 1, false);
      if (is_immediate) state.duration = 0;
      // Maximal progress disables this command.
      if (is_immediate && below(3) == 0) add_command(number, "<>", true);
    } else {
      state.duration = 1 / add_choice(number, 1 + below(4) / 3, model_.is_continuous());
      if (!model_.is_continuous()) state.duration = 1;
    }
  }

  std::mt19937 random_;
  ModelShape shape_;
  unsigned width_;
  bool is_periodic_;
  ExplicitModel model_;
  unsigned choices_left_, actions_ = 0;
  std::string first_, second_, rewards_;
};

std::string jani_edge(const ExplicitModel& model, unsigned state, const ExplicitModel::Choice& choice) {
  Words destinations;
  for (const auto& [target, probability] : choice.successors) {
    destinations.push_back(fmt::format(
        R"({{"location": "s{}", "probability": {{"exp": {}}}, "assignments": [{{"ref": "a", "value": {}}},
            {{"ref": "b", "value": {}}}, {{"ref": "c", "value": {}}}]}})",
        target, probability.get_d(), model.a[target], model.b[target], model.c[target]));
  }
  const double duration = model.states[state].duration.get_d();
  const bool has_rate = model.is_continuous() && duration > 0;
  return fmt::format(R"({{"location": "s{}", {}"destinations": [{}]}})", state,
                     has_rate ? fmt::format(R"("rate": {{"exp": {}}}, )", 1 / duration) : "",
                     fmt::join(destinations, ",\n"));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, ModelType type) {
  return out << std::array{"dtmc", "ctmc", "mdp", "ma"}.at(static_cast<std::size_t>(type));
}

ExplicitModel random_explicit_model(unsigned seed, const ModelShape& shape) {
  return Generator(seed, shape).generate();
}

std::string with_memory_of_coins(const ExplicitModel& model) {
  std::string text =
      model.prism + "formula shifted = mod(2 * coins, 1000000000);\nmodule third\n  coins : int init 1;\n";
  for (unsigned action = 0; model.prism.find(fmt::format("[go{}]", action)) != std::string::npos; ++action)
    text += fmt::format("  [go{}] true -> 0.875 : (coins'=shifted) + 0.125 : (coins'=shifted+1);\n", action);
  return text + "endmodule\n";
}

std::string to_jani(const ExplicitModel& model) {
  Words locations;
  Words edges;
  for (unsigned state = 0; state < model.size(); ++state) {
    locations.push_back(fmt::format(R"({{"name": "s{}"}})", state));
    for (const auto& choice : model.states[state].choices) edges.push_back(jani_edge(model, state, choice));
  }
  const auto variable = [](char name, const StateSet& set) {
    return fmt::format(R"({{"name": "{}", "type": "bool", "initial-value": {}}})", name, set[0]);
  };
  return fmt::format(
      R"({{"jani-version": 1, "type": "{}", "variables": [{}, {}, {}], "system": {{"elements": [{{"automaton": "m"}}]}},
          "automata": [{{"name": "m", "locations": [{}], "initial-locations": ["s0"], "edges": [{}]}}]}})",
      fmt::streamed(model.type), variable('a', model.a), variable('b', model.b), variable('c', model.c),
      fmt::join(locations, ", "), fmt::join(edges, ",\n"));
}

StateSet operator!(StateSet set) {
  set.flip();
  return set;
}

}  // namespace assay::test
