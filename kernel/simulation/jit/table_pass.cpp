#include "kernel/simulation/jit/pass_emitters.h"

// The main loop of a compiled simulation function, for the stepping method `table`. Each SIMD *lane* holds
// one run. The table has a *row* for each random decision within a step. A lane draws a random word, finds
// the *edge* of its row that the word selects, and follows it to the next row. table_plan.h gives the layout,
// and transition_table.h computes the edges that are missing. A *pass* is one iteration of the loop.
// simulation_kernel.h defines the terms of the JIT.
//
// A lane's *position* is the edge that it followed last, and its *state* is the last such edge that completed
// a step. A row is searched by *keys*, the leading 16 bits of the words at which its edges change. The lanes
// hold none of the model's variables, so what the monitors read of a state is stored too: a *condition* as a
// bit of the edge, and any other expression as a *column* of the table.

namespace assay::jit {
namespace {

SimdVector has_flag(SimdVector edge, std::uint32_t flag) { return (edge & flag) == flag; }

/// Follows one edge of the table in each lane. A step takes one edge for each draw, so in some lanes the pass
/// begins or ends within a step.
class TablePass final : public PassEmitter {
 public:
  TablePass(RunEmitter& runs, const TablePlan& plan, bool are_runs_plain)
      : runs_(runs),
        lanes_(runs.lanes()),
        builder_(runs.builder()),
        commands_(runs.program().model.commands()),
        plan_(plan),
        layout_{runs.frame().runtime()},
        steps_past_end_(are_runs_plain),
        position_(select(builder_.fresh_lanes(), builder_.load(ir::Type::Int, layout_.first_position()),
                         builder_.load(ir::Type::Int, layout_.position()))),
        state_(select(has_flag(position_.get(), TableEdge::is_state), position_.get(),
                      builder_.load(ir::Type::Int, layout_.state()))),
        word_(builder_.load(ir::Type::Int, layout_.word())),
        delay_(builder_.load(ir::Type::Real, layout_.delay())),
        slow_passes_(builder_.for_scalars().constant(ir::Type::Int, 0)) {
    for (unsigned i = 0; i < plan.conditions.size(); ++i) {
      lanes_.redefine(plan.conditions[i],
                      [this, i] { return has_flag(state_.get(), TableEdge::conditions.at(i)); });
    }
    for (std::size_t i = 0; i < plan.columns.size(); ++i) {
      const ir::Type type = runs.program().model.expressions[plan.columns[i]].type;
      lanes_.redefine(plan.columns[i], [this, i, type] { return read_column(state_.get(), i, type); });
    }
  }

  /// If all runs start in the initial state and their last states are not needed (`are_runs_plain`), a lane
  /// keeps stepping after its run has ended, so that a step need not wait for the verdicts on the last one.
  bool steps_past_end() const override { return steps_past_end_; }

  /// A pass that fills the table may take a thousand times as long as another.
  std::optional<SimdVector> has_taken_long() const override { return slow_passes_.get() >= 16; }

  void emit_start() override {
    lanes_.request_fallback(builder_.running_lanes() && position_.get() == 0);
    runs_.monitors().notify(&ir::Monitor::on_state, builder_.fresh_lanes());
  }

  void emit_pass(SimdVector /*passes_made*/) override {
    const SimdVector here = position_.get();
    runs_.monitors().notify(&ir::Monitor::on_halt, has_flag(here, TableEdge::is_absorbing));
    const SimdVector moving = steps_past_end_ ? builder_.always() : runs_.pending_lanes();
    const SimdVector drawing = moving && has_flag(here, TableEdge::draws);
    LaneRandomStream& stream = runs_.stream();
    word_.set_where(drawing,
                    is_continuous() ? stream.leading_bits_of_uniform(drawing) : stream.word(drawing));

    builder_.store(layout_.row_offset(), here & TableEdge::row_offset);
    builder_.store(layout_.key(), TableRow::key_of(word_.get()));
    const SimdVector leaving = moving && has_flag(here, TableEdge::is_state);
    // The store makes LLVM draw before the search, so that the processor can overlap them.
    if (is_continuous()) builder_.store(layout_.exponential(), stream.exponential(leaving));
    const RowSearch search = search_rows();
    if (is_continuous()) {
      const SimdVector delay = builder_.load(ir::Type::Real, layout_.exponential()) /
                               builder_.load(ir::Type::Real, layout_.exit_rate());
      delay_.set_where(
          leaving, commands_.urgent ? select(lanes_.evaluate(*commands_.urgent, leaving), 0, delay) : delay);
    }
    const SimdVector found = resolve(search, here);

    const SimdVector arriving = moving && has_flag(found, TableEdge::is_state);
    const SimdVector action = plan_.has_action ? read_column(found, plan_.columns.size(), ir::Type::Int)
                                               : builder_.constant(ir::Type::Int, ir::silent_action);
    const SimdVector delay = is_continuous() ? delay_.get() : builder_.constant(ir::Type::Real, 1);
    runs_.notify_jump({action, delay}, arriving);
    position_.set_where(moving, found);
    state_.set_where(arriving, found);
    lanes_.clear_value_cache();
    runs_.advance_clock(steps_past_end_ ? arriving : arriving && runs_.pending_lanes(), delay);
    runs_.monitors().notify(&ir::Monitor::on_state, arriving);
  }

  void store() override {
    builder_.store(layout_.position(), position_.get());
    builder_.store(layout_.state(), state_.get());
    builder_.store(layout_.word(), word_.get());
    builder_.store(layout_.delay(), delay_.get());
  }

 private:
  struct RowSearch {
    SimdVector edge;
    SimdVector has_tie;  // A scalar: in some lane, 16 bits of the word were too few.
  };

  bool is_continuous() const { return commands_.time == ir::Time::Continuous; }

  SimdVector read_column(SimdVector edge, std::size_t column, ir::Type type) const {
    const SimdVector place =
        TableEdge::row_of(edge) * static_cast<double>(plan_.column_count()) + static_cast<double>(column);
    const SimdVector value = builder_.look_up(layout_.columns(), place);
    if (type == ir::Type::Bool) return value != 0;
    return type == ir::Type::Int ? to_int(value) : value;
  }

  /// Each lane compares its word with all keys of its row at once. That needs no branch, and takes fewer
  /// loads than gathering the keys of a binary search.
  RowSearch search_rows() {
    // In straight-line code, LLVM would spill most of what the lanes load.
    const unsigned lanes_per_iteration = std::min(builder_.width(), 4U);
    MutableVector first_lane(as_long(builder_.for_scalars().constant(ir::Type::Int, 0)));
    MutableVector least_difference(
        repeat(as_short(builder_.for_scalars().constant(ir::Type::Int, 1)), TableRow::fan_out));
    builder_.while_any(
        [&] { return first_lane.get() != builder_.width(); },
        [&](SimdVector) {
          for (unsigned i = 0; i < lanes_per_iteration; ++i)
            least_difference.set(unsigned_minimum(least_difference.get(), search_row(first_lane.get() + i)));
          first_lane.set(first_lane.get() + lanes_per_iteration);
        });
    // A word just below the boundary between two edges also needs the exact test. If its low 16 bits are all
    // set, its key differs from the boundary's, so that case is tested separately.
    return {builder_.load(ir::Type::Int, layout_.found()),
            builder_.any(least_difference.get() == 0) || builder_.any((word_.get() & 0xFFFF) == 0xFFFF)};
  }

  /// Returns the bits in which each key differs from the lane's.
  SimdVector search_row(SimdVector lane) {
    const SimdVector row = as_long(builder_.load_scalar(layout_.row_offset(), lane * 4));
    const SimdVector key = repeat(builder_.load_scalar(layout_.key(), lane * 2), TableRow::fan_out);
    const SimdVector keys = builder_.load_elements(TableRow::fan_out, {layout_.rows(), Storage::Short}, row);
    const Slot edges{layout_.rows() + offsetof(TableRow, edges)};
    const SimdVector edge = builder_.load_scalar(edges, row + count_true_bytes(keys < key) * 2);
    builder_.store_elements(layout_.found().offset, edge, lane * 4);
    if (is_continuous()) {
      const Slot exit_rate{layout_.rows() + offsetof(TableRow, exit_rate), Storage::Real};
      builder_.store_elements(layout_.exit_rate().offset, builder_.load_scalar(exit_rate, row), lane * 8);
    }
    builder_.prefetch(layout_.rows(), as_long(edge & TableEdge::row_offset));
    return keys ^ key;
  }

  SimdVector resolve(const RowSearch& search, SimdVector here) {
    MutableVector found(search.edge);
    const SimdVector pending = runs_.pending_lanes();
    const SimdVector missing = pending && search.edge == 0;
    lanes_.when_any(
        search.has_tie || builder_.any(missing),
        [&] {
          builder_.store(layout_.position(), here);
          builder_.store(layout_.word(), word_.get());
          builder_.call_runtime(layout_.resolve(),
                                missing || (pending && builder_.broadcast(search.has_tie)));
          found.set(builder_.load(ir::Type::Int, layout_.found()));
          lanes_.request_fallback(pending && found.get() == 0);
          slow_passes_.set(slow_passes_.get() + 1);
        },
        BranchLikelihood::Unlikely);
    return found.get();
  }

  RunEmitter& runs_;
  LaneContext& lanes_;
  const FunctionBuilder& builder_;
  const ir::GuardedCommands& commands_;
  const TablePlan& plan_;
  TableLayout layout_;
  bool steps_past_end_;
  MutableVector position_, state_, word_, delay_, slow_passes_;
};

}  // namespace

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const TablePlan& plan, bool are_runs_plain) {
  return std::make_unique<TablePass>(runs, plan, are_runs_plain);
}

}  // namespace assay::jit
