#pragma once

#include <gmpxx.h>

#include <map>
#include <ostream>
#include <string>
#include <vector>

/// Random Markov models, both as tables of rational numbers for an oracle and as text for assay.
namespace assay::test {

using Rational = mpq_class;
using Distribution = std::map<unsigned, Rational>;
using StateSet = std::vector<bool>;

enum class ModelType : std::uint8_t { Dtmc, Ctmc, Mdp, Ma };
/// Prints the keyword of the type.
std::ostream& operator<<(std::ostream& out, ModelType type);

struct ExplicitModel {
  struct Choice {
    Distribution successors;
    Rational reward;  ///< The expected reward of the action.
  };
  struct State {
    std::vector<Choice> choices;  ///< A deadlock has a self-loop.
    Rational duration = 1;        ///< The expected time until the next step. It is 0 in an immediate state.
    Rational reward;              ///< For each unit of time.
  };

  ModelType type = ModelType::Dtmc;
  bool is_stiff = false;
  std::vector<State> states;  ///< A run starts in the first.
  StateSet a, b, c;           ///< The states in which the conditions of these names hold.
  std::string prism;

  unsigned size() const { return static_cast<unsigned>(states.size()); }
  bool is_continuous() const { return type == ModelType::Ctmc || type == ModelType::Ma; }
  bool is_nondeterministic() const { return type == ModelType::Mdp || type == ModelType::Ma; }
};

struct ModelShape {
  ModelType type = ModelType::Dtmc;
  unsigned states = 6;  ///< It must be even.
  unsigned states_with_choices = 4;
  bool is_stiff = false;  ///< Probabilities and rates differ by many orders of magnitude.
  /// A cycle goes through all states, and `a` holds in all but one and `b` in only one. So even the states
  /// that leave `a U b` open form a large component.
  bool is_ring = false;
  bool has_whole_rewards = false;
  bool may_stop_time = false;  ///< A Markov automaton may stay in immediate states for ever.
};

/// Has self-loops, deadlocks, end components and cycles without reward. Some seeds give synchronising
/// modules, and some give periodic chains. In the PRISM text, the formula `state` is the number of the state.
ExplicitModel random_explicit_model(unsigned seed, const ModelShape& shape);

/// Returns the PRISM text with one more module, which tosses a coin at each action and remembers the
/// outcomes. That changes no value, but makes far too many states to explore.
std::string with_memory_of_coins(const ExplicitModel& model);

/// Leaves out the rewards.
std::string to_jani(const ExplicitModel& model);

StateSet operator!(StateSet set);

}  // namespace assay::test
