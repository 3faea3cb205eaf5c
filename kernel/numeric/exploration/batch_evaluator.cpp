#include "kernel/numeric/exploration/batch_evaluator.h"

#include "kernel/support/match.h"
#include "kernel/support/widest_vectors.h"

namespace assay::numeric {
namespace {

using ir::BinaryOp;

constexpr Lanes all_lanes = ~Lanes{0};

/// With this table, the compiler turns a comparison of all lanes into vector instructions.
constexpr std::array<Lanes, batch_size> bit_of_lane = [] {
  std::array<Lanes, batch_size> bits{};
  for (unsigned lane = 0; lane < batch_size; ++lane) bits.at(lane) = Lanes{1} << lane;
  return bits;
}();

template <class Predicate>
[[gnu::always_inline]] inline Lanes lanes_where(const Predicate& holds) {
  Lanes lanes = 0;
  for (unsigned lane = 0; lane < batch_size; ++lane)
    lanes |= bit_of_lane[lane] & -static_cast<Lanes>(holds(lane));
  return lanes;
}

ASSAY_ON_WIDEST_VECTORS Lanes compare(BinaryOp op, const double* a, const double* b) {
  if (op == BinaryOp::Less) return lanes_where([&](unsigned i) { return a[i] < b[i]; });
  if (op == BinaryOp::LessEqual) return lanes_where([&](unsigned i) { return a[i] <= b[i]; });
  const Lanes equal = lanes_where([&](unsigned i) { return a[i] == b[i]; });
  return op == BinaryOp::Equal ? equal : ~equal;
}

ASSAY_ON_WIDEST_VECTORS Lanes overflowing(const double* a) {
  return lanes_where([&](unsigned i) { return a[i] < ir::min_int; }) |
         lanes_where([&](unsigned i) { return a[i] > ir::max_int; });
}

/// Adding `zero` turns the -0 of a product of ints into 0. For reals it is -0, which changes nothing.
ASSAY_ON_WIDEST_VECTORS void calculate(BinaryOp op, const double* __restrict a, const double* __restrict b,
                                       double zero, double* __restrict out) {
  switch (op) {
    case BinaryOp::Add:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = a[i] + b[i];
      break;
    case BinaryOp::Subtract:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = a[i] - b[i];
      break;
    case BinaryOp::Multiply:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = a[i] * b[i] + zero;
      break;
    case BinaryOp::Divide:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = a[i] / b[i];
      break;
    case BinaryOp::Min:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = b[i] < a[i] ? b[i] : a[i];
      break;
    default:
      for (unsigned i = 0; i < batch_size; ++i) out[i] = a[i] < b[i] ? b[i] : a[i];
  }
}

ASSAY_ON_WIDEST_VECTORS void blend(Lanes takes_first, const double* __restrict a, const double* __restrict b,
                                   double* __restrict out) {
  for (unsigned i = 0; i < batch_size; ++i) {
    const double first = a[i];
    const double second = b[i];
    out[i] = (takes_first & bit_of_lane[i]) != 0 ? first : second;
  }
}

ASSAY_ON_WIDEST_VECTORS void unpack_ints(const PackedWord* __restrict words, unsigned shift, PackedWord mask,
                                         PackedWord low, double* __restrict out) {
  for (unsigned i = 0; i < batch_size; ++i)
    out[i] = static_cast<std::int32_t>(((words[i] >> shift) & mask) + low);
}

ASSAY_ON_WIDEST_VECTORS Lanes unpack_booleans(const PackedWord* words, unsigned shift) {
  return lanes_where([&](unsigned i) { return (words[i] >> shift) & 1U; });
}

}  // namespace

BatchEvaluator::BatchEvaluator(const ir::Model& model, const statespace::StateLayout& layout,
                               std::span<const ir::Assignment> definitions)
    : model_(model), layout_(layout), definitions_(model.variables.size()), words_(layout.size()) {
  for (const ir::Assignment& definition : definitions)
    definitions_[index(definition.variable)] = definition.value;
}

void BatchEvaluator::begin_batch() {
  ++batch_;
  results_.resize(model_.expressions.size());
}

double* BatchEvaluator::column_of(Result& result) {
  if (result.column == nullptr) result.column = columns_.emplace_back().data();
  return result.column;
}

const double* BatchEvaluator::values(ir::ExprId expression, Lanes lanes) {
  evaluated(expression, lanes);
  Result& result = results_[index(expression)];
  double* const column = column_of(result);
  if (model_.expressions[expression].type == ir::Type::Bool)
    for_each_lane(lanes,
                  [&](unsigned lane) { column[lane] = static_cast<double>((result.truth >> lane) & 1U); });
  return column;
}

/// The result stays valid in all later batches.
void BatchEvaluator::fill(ir::Type type, ir::Value value, Result& result) {
  if (type != ir::Type::Bool) std::fill_n(column_of(result), batch_size, value);
  result = {UINT64_MAX, all_lanes, value != 0 ? all_lanes : 0, result.column};
}

ir::Value BatchEvaluator::read_lane(ir::VarId variable, unsigned lane) {
  const statespace::BitField* const stored = layout_.find(variable);
  if (stored == nullptr) {
    const std::optional<ir::ExprId> definition = definitions_[index(variable)];
    return definition ? values(*definition, Lanes{1} << lane)[lane] : model_[variable].initial;
  }
  const std::array words{words_[stored->word][lane], stored->is_real ? words_[stored->word + 1][lane] : 0};
  statespace::BitField field = *stored;
  field.word = 0;
  return field.read(words.data());
}

void BatchEvaluator::read(ir::VarId variable, Lanes lanes, Result& result) {
  const ir::Type type = model_[variable].type;
  const statespace::BitField* const field = layout_.find(variable);
  if (field == nullptr && definitions_[index(variable)]) {
    const Result& defined = evaluated(*definitions_[index(variable)], lanes);
    result = {batch_, defined.known, defined.truth, type == ir::Type::Bool ? result.column : defined.column};
  } else if (field == nullptr) {
    fill(type, model_[variable].initial, result);
  } else if (field->is_real) {
    compute_each(type, lanes, result,
                 [&](unsigned lane) { return std::optional(read_lane(variable, lane)); });
  } else if (type == ir::Type::Bool) {
    result.truth = field->low != 0 ? all_lanes : unpack_booleans(words_[field->word].data(), field->shift);
    result.known = all_lanes;
  } else {
    unpack_ints(words_[field->word].data(), field->shift, field->mask, field->low, column_of(result));
    result.known = all_lanes;
  }
}

/// The general way, one lane after another. `value_in` returns nothing where the value is undefined.
template <class ValueIn>
void BatchEvaluator::compute_each(ir::Type type, Lanes lanes, Result& result, const ValueIn& value_in) {
  double* const column = column_of(result);
  Lanes failed = 0;
  for_each_lane(lanes & ~result.known, [&](unsigned lane) {
    const std::optional<ir::Value> value = value_in(lane);
    failed |= static_cast<Lanes>(!value) << lane;
    column[lane] = value.value_or(0);
    if (type == ir::Type::Bool) result.truth |= static_cast<Lanes>(column[lane] != 0) << lane;
    ++operations_;
  });
  if (failed != 0) throw LaneFailure{failed};
  result.known |= lanes;
}

bool BatchEvaluator::compute_connective(const ir::Binary& binary, Lanes lanes, Result& result) {
  if (model_.expressions[binary.lhs].type != ir::Type::Bool) return false;
  const Result left = evaluated(binary.lhs, lanes);  // The right side may evaluate it in more lanes.
  Lanes needs_right = all_lanes;
  if (binary.op == BinaryOp::And) needs_right = left.truth;
  if (binary.op == BinaryOp::Or) needs_right = ~left.truth;
  const Result& right = evaluated(binary.rhs, lanes & needs_right);
  result.known = left.known & (~needs_right | right.known);
  switch (binary.op) {
    case BinaryOp::And: result.truth = left.truth & right.truth; break;
    case BinaryOp::Or: result.truth = left.truth | right.truth; break;
    case BinaryOp::Equal: result.truth = ~(left.truth ^ right.truth); break;
    default: result.truth = left.truth ^ right.truth;
  }
  return true;
}

bool BatchEvaluator::compute_arithmetic(const ir::Expr& expr, const ir::Binary& binary, Lanes lanes,
                                        Result& result) {
  const bool is_int = expr.type == ir::Type::Int;
  const bool is_comparison = expr.type == ir::Type::Bool;
  // The minimum and maximum of reals have rules for NaN.
  const bool is_extremum_of_ints = is_int && (binary.op == BinaryOp::Min || binary.op == BinaryOp::Max);
  if (!is_comparison && binary.op > BinaryOp::Divide && !is_extremum_of_ints) return false;
  const Result& left = evaluated(binary.lhs, lanes);
  const Result& right = evaluated(binary.rhs, lanes);
  result.known = left.known & right.known;
  if (is_comparison) {
    result.truth = compare(binary.op, left.column, right.column);
    return true;
  }
  calculate(binary.op, left.column, right.column, is_int ? 0.0 : -0.0, column_of(result));
  if (is_int && expr.range.may_fail) result.known &= ~overflowing(result.column);
  if ((lanes & ~result.known) != 0) throw LaneFailure{lanes & ~result.known};
  return true;
}

void BatchEvaluator::compute_select(const ir::Expr& expr, const ir::Select& select, Lanes lanes,
                                    Result& result) {
  const Result condition = evaluated(select.condition, lanes);
  const Lanes takes_yes = condition.truth;
  const Result& yes = evaluated(select.yes, lanes & takes_yes);
  const Result& no = evaluated(select.no, lanes & ~takes_yes);
  result.known = condition.known & ((takes_yes & yes.known) | (~takes_yes & no.known));
  if (expr.type == ir::Type::Bool) {
    result.truth = (takes_yes & yes.truth) | (~takes_yes & no.truth);
  } else {
    // An operand that no lane has needed yet has no column.
    blend(takes_yes, yes.column != nullptr ? yes.column : no.column,
          no.column != nullptr ? no.column : yes.column, column_of(result));
  }
}

void BatchEvaluator::compute(ir::ExprId id, Lanes lanes, Result& result) {
  const ir::Expr& expr = model_.expressions[id];
  match(
      expr.node, [&](const ir::Constant& constant) { fill(expr.type, constant.value, result); },
      [&](const ir::Read& variable) { read(variable.variable, lanes, result); },
      [&](const ir::Element& element) {
        const double* const subscripts = values(element.subscript, lanes);
        compute_each(expr.type, lanes, result, [&](unsigned lane) {
          return std::optional(read_lane(element.array[subscripts[lane]], lane));
        });
      },
      [&](const ir::Lookup& lookup) {
        const double* const subscripts = values(lookup.subscript, lanes);
        const std::vector<ir::Value>& table = *model_.expressions.tables()[lookup.table];
        compute_each(expr.type, lanes, result, [&](unsigned lane) {
          return std::optional(table[static_cast<std::size_t>(subscripts[lane])]);
        });
      },
      [&](const ir::Unary& unary) {
        if (unary.op == ir::UnaryOp::Not || unary.op == ir::UnaryOp::ToReal) {
          const Result& operand = evaluated(unary.operand, lanes);
          result = {batch_, operand.known, ~operand.truth,
                    unary.op == ir::UnaryOp::Not ? result.column : operand.column};
          return;
        }
        const double* const operands = values(unary.operand, lanes);
        compute_each(expr.type, lanes, result,
                     [&](unsigned lane) { return apply(unary.op, expr.type, operands[lane]); });
      },
      [&](const ir::Binary& binary) {
        if (compute_connective(binary, lanes, result) || compute_arithmetic(expr, binary, lanes, result))
          return;
        const double* const left = values(binary.lhs, lanes);
        const double* const right = values(binary.rhs, lanes);
        compute_each(expr.type, lanes, result,
                     [&](unsigned lane) { return apply(binary.op, expr.type, left[lane], right[lane]); });
      },
      [&](const ir::Select& select) { compute_select(expr, select, lanes, result); });
  // Each thread fills in a constant once, and the count must not depend on the threads.
  if (result.batch == batch_) ++operations_;
}

}  // namespace assay::numeric
