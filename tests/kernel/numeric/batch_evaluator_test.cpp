#include "kernel/numeric/exploration/batch_evaluator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/support/seeds.h"

namespace assay::test {
namespace {

using ir::Type;
using numeric::Lanes;

/// Random states and expressions over variables of each type, with extreme values among them.
class RandomExpressions {
 public:
  explicit RandomExpressions(unsigned seed) : random_(seed) {
    for (int i = 0; i < 3; ++i)
      variables.push_back(
          model.add({.name = "cell", .type = Type::Int, .range = {-3, 4}, .is_array_element = true}));
    variables.push_back(model.add({"wide", Type::Int, {ir::min_int, ir::max_int}}));
    for (int i = 0; i < 2; ++i) {
      variables.push_back(model.add({"flag", Type::Bool, {0, 1}}));
      variables.push_back(model.add({"real", Type::Real, {-ir::max_real, ir::max_real}}));
    }
    ir::ExprPool& pool = model.expressions;
    for (const ir::VarId variable : variables) add(model.read(variable));
    for (const Type type : {Type::Bool, Type::Int, Type::Int, Type::Real, Type::Real})
      add(pool.constant(type, value_of(type)));
    for (int i = 0; i < 60; ++i) add_operation();
  }

  ir::State state() {
    ir::State state;
    for (const ir::Variable& variable : model.variables)
      state.push_back(std::clamp(value_of(variable.type), variable.range.low, variable.range.high));
    return state;
  }
  Lanes lanes() { return random_() % 3 == 0 ? ~Lanes{0} : random_(); }

  ir::Model model;
  std::vector<ir::VarId> variables;
  std::vector<ir::ExprId> expressions;

 private:
  template <class T>
  T one_of(const std::vector<T>& options) {
    return options[random_() % options.size()];
  }

  ir::Value value_of(Type type) {
    if (type == Type::Bool) return one_of<double>({0, 1});
    if (type == Type::Int)
      return one_of<double>({0, 0, 1, 2, 3, -1, -2, 31, 46341, ir::min_int, ir::max_int});
    return one_of<double>({0, -0.0, 0.5, -0.5, 1, -2.5, 0.1, 3e9, 1e308, -1e308, 5e-324});
  }

  void add(ir::ExprId id) {
    expressions.push_back(id);
    by_type_[model.expressions[id].type].push_back(id);
  }

  void add_operation() {
    ir::ExprPool& pool = model.expressions;
    const Type type = one_of<Type>({Type::Bool, Type::Int, Type::Real});
    const ir::ExprId first = one_of(by_type_[type]);
    const ir::ExprId second = one_of(by_type_[type]);
    const auto unary =
        static_cast<ir::UnaryOp>(random_() % (static_cast<unsigned>(ir::UnaryOp::CheckFinite) + 1));
    const auto binary = static_cast<ir::BinaryOp>(random_() % (static_cast<unsigned>(ir::BinaryOp::Or) + 1));
    const auto kind = random_() % 16;
    if (kind == 0) {
      add(pool.select(one_of(by_type_[Type::Bool]), first, second));
    } else if (kind == 1 && type == Type::Int) {
      const ir::ExprId subscript = pool.binary(ir::BinaryOp::CheckIndex, first, pool.integer(3));
      add(pool.element({{variables.front(), 3}, subscript}, Type::Int, {-3, 4}));
    } else if (kind < 6 && result_type(unary, type)) {
      add(pool.unary(unary, first));
    } else if (result_type(binary, type) && binary != ir::BinaryOp::Atan2) {
      add(pool.binary(binary, first, second));
    } else {
      add_operation();
    }
  }

  std::mt19937_64 random_;
  std::map<Type, std::vector<ir::ExprId>> by_type_;
};

using Outcomes = std::map<unsigned, std::optional<std::uint64_t>>;

std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(std::isnan(value) ? NAN : value); }

/// Drops the lanes that fail and tries again, as the exploration does.
Outcomes evaluate_batch(numeric::BatchEvaluator& evaluator, ir::ExprId id, Type type, Lanes lanes) {
  Outcomes outcomes;
  while (lanes != 0) {
    try {
      if (type == Type::Bool) {
        const Lanes truth = evaluator.test(id, lanes);
        numeric::for_each_lane(
            lanes, [&](unsigned lane) { outcomes[lane] = bits_of((truth >> lane & 1U) != 0 ? 1 : 0); });
      } else {
        const double* const values = evaluator.values(id, lanes);
        numeric::for_each_lane(lanes, [&](unsigned lane) { outcomes[lane] = bits_of(values[lane]); });
      }
      break;
    } catch (const numeric::LaneFailure& failure) {
      numeric::for_each_lane(failure.lanes, [&](unsigned lane) { outcomes[lane] = std::nullopt; });
      if ((lanes & failure.lanes) == 0) break;
      lanes &= ~failure.lanes;
    }
  }
  return outcomes;
}

TEST(BatchEvaluator, HasTheBitsAndTheFailuresOfTheInterpreter) {
  unsigned failures = 0;
  for (unsigned seed = 0; seed < seeds(80); ++seed) {
    RandomExpressions random(seed);
    const ir::ExprPool& pool = random.model.expressions;
    const statespace::StateLayout layout(random.model, random.variables);
    numeric::BatchEvaluator evaluator(random.model, layout);
    for (const unsigned count : {numeric::batch_size, 1 + seed % numeric::batch_size}) {
      std::vector<ir::State> states;
      std::vector<statespace::PackedWord> packed(count * layout.size());
      for (unsigned lane = 0; lane < count; ++lane)
        layout.pack(states.emplace_back(random.state()), &packed[lane * layout.size()]);
      evaluator.load(count, [&](unsigned lane) { return &packed[lane * layout.size()]; });
      // In one order an expression finds its operands known in some lanes, and in the other it finds itself
      // so.
      std::ranges::reverse(random.expressions);
      for (const ir::ExprId id : random.expressions) {
        const Lanes lanes = random.lanes() & numeric::first_lanes(count);
        Outcomes expected;
        numeric::for_each_lane(lanes, [&](unsigned lane) {
          try {
            expected[lane] = bits_of(ir::evaluate(pool, id, states[lane]));
          } catch (const ir::EvaluationError&) {
            expected[lane] = std::nullopt;
            ++failures;
          }
        });
        ASSERT_EQ(evaluate_batch(evaluator, id, pool[id].type, lanes), expected)
            << "seed " << seed << ", expression " << index(id);
      }
    }
  }
  EXPECT_GT(failures, 1000);
}

}  // namespace
}  // namespace assay::test
