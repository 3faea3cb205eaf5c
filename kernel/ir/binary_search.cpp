#include "kernel/ir/binary_search.h"

namespace assay::ir {

ExprId select_by_binary_search(ExprPool& pool, std::span<const ExprId> values, std::span<const Value> starts,
                               ExprId key) {
  if (values.size() == 1) return values.front();
  const std::size_t half = values.size() / 2;
  const ExprId is_low = pool.binary(BinaryOp::Less, key, pool.constant(pool[key].type, starts[half]));
  const ExprId low = select_by_binary_search(pool, values.first(half), starts.first(half), key);
  return pool.select(is_low, low,
                     select_by_binary_search(pool, values.subspan(half), starts.subspan(half), key));
}

}  // namespace assay::ir
