#include "kernel/simulation/jit/procedure_emitter.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/simulation/jit/block_emitter.h"
#include "kernel/simulation/jit/lane_random_stream.h"
#include "kernel/support/errors.h"

namespace assay::jit {
namespace {

using ir::ProcedureId;
using ir::Type;

std::string name_of(ProcedureId procedure) { return "procedure" + std::to_string(index(procedure)); }

/// A procedure with a loop, such as an adaptive integrator, usually has few lanes that need it, and those
/// differ in their iterations. So it is called for one slice of the lanes at a time, which also makes its
/// code shorter.
bool runs_in_slices(const ir::Procedure& procedure, unsigned callers_width) {
  bool has_loop = false;
  for_each_statement(procedure.body, [&](const ir::Statement& statement) {
    has_loop = has_loop || std::holds_alternative<ir::While>(statement.node);
  });
  return has_loop && callers_width > FunctionBuilder::slice_width;
}

/// The functions that have been called, and so must be emitted.
class Callees {
 public:
  struct Function {
    ProcedureId procedure;
    bool is_for_slice;

    std::string name() const { return name_of(procedure) + (is_for_slice ? "_slice" : ""); }
    auto operator<=>(const Function&) const = default;
  };

  /// Returns the function's name.
  std::string add(Function function) {
    if (known_.insert(function).second) pending_.push_back(function);
    return function.name();
  }

  std::optional<Function> take() {
    if (pending_.empty()) return std::nullopt;
    const Function next = pending_.back();
    pending_.pop_back();
    return next;
  }

 private:
  std::set<Function> known_;
  std::vector<Function> pending_;
};

std::map<ProcedureId, std::size_t> count_calls(const ir::Block& block) {
  std::map<ProcedureId, std::size_t> counts;
  for_each_statement(block, [&](const ir::Statement& statement) {
    if (const auto* call = std::get_if<ir::Call>(&statement.node)) ++counts[call->procedure];
  });
  return counts;
}

/// Looks only for the calls that the arms of a branch can share: those outside loops whose failure is a
/// fault.
bool makes_calls(const ir::Statement& statement) {
  if (const auto* call = std::get_if<ir::Call>(&statement.node)) return !call->on_failure;
  const auto* branch = std::get_if<ir::If>(&statement.node);
  if (branch == nullptr) return false;
  return std::ranges::any_of(branch->then, makes_calls) ||
         std::ranges::any_of(branch->otherwise, makes_calls);
}

/// Counts the normal draws at the start of `statements` that have only assignments between them.
std::size_t normal_draws_in_a_row(std::span<const ir::Statement> statements) {
  constexpr std::size_t most = 4;  // More would not stay in registers.
  std::size_t count = 0;
  for (const ir::Statement& statement : statements) {
    if (std::holds_alternative<ir::Assignment>(statement.node)) continue;
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    if (draw == nullptr || draw->distribution != ir::DrawDistribution::Normal || ++count == most) break;
  }
  return count;
}

/// Returns, for each procedure, the scratch variables that no other procedure uses. They need no slot in the
/// frame.
std::map<ProcedureId, std::vector<ir::VarId>> find_temporaries(const ir::Model& model,
                                                               const std::set<ProcedureId>& procedures) {
  std::map<ir::VarId, std::set<ProcedureId>> users;
  for (const ProcedureId procedure : procedures) {
    std::vector<ir::ExprId> expressions;
    for_each_statement(model[procedure].body, [&](const ir::Statement& statement) {
      std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
      for (const ir::VarId id : targets_of(statement)) users[id].insert(procedure);
    });
    for (const ir::VarId id : model.expressions.variables_read(expressions)) users[id].insert(procedure);
  }
  std::map<ProcedureId, std::vector<ir::VarId>> temporaries;
  for (const auto& [id, found] : users) {
    if (model[id].role == ir::Role::Scratch && !model[id].is_array_element && found.size() == 1)
      temporaries[*found.begin()].push_back(id);
  }
  return temporaries;
}

/// A lane that faults is not stopped at once, because each statement would then wait for the checks of the
/// previous one. The lane continues with garbage, and only the observed variables are protected from it.
class ProcedureEmitter final : public BlockEmitter {
 public:
  ProcedureEmitter(LaneContext& lanes, const FrameLayout& frame, const std::vector<bool>& observed,
                   Callees& callees)
      : BlockEmitter(lanes),
        builder_(lanes.builder()),
        frame_(frame),
        observed_(observed),
        callees_(callees),
        running_(builder_.running_lanes()),
        // A procedure has the signature of a kernel. Its second mask holds the lanes that have already
        // faulted.
        faulted_(builder_.fresh_lanes()),
        finiteness_check_(builder_.constant(Type::Real, 0)) {}

  /// The two arms of a branch have disjoint lanes, so their statements may be interleaved freely. Each arm is
  /// emitted up to its next call, and arms that wait for the same procedure then share one call. So lanes in
  /// ten modes that call mostly the same modules cost little more than lanes in one mode.
  void emit_body(const ir::Block& body) {
    calls_left_ = count_calls(body);
    advance(arms_.emplace_back(BranchArm{body, running_}));
    while (!waiting_.empty()) emit_shared_call();
    builder_.emit_return(faulted(), lanes().needs_fallback());
  }

 private:
  struct BranchArm {
    std::span<const ir::Statement> rest;
    SimdVector where;
    BranchArm* parent = nullptr;
    int open_children = 0;
  };

  void advance(BranchArm& arm) {
    const auto first_call =
        static_cast<std::size_t>(std::ranges::find_if(arm.rest, makes_calls) - arm.rest.begin());
    emit(arm.rest.first(first_call), arm.where);
    if (first_call == arm.rest.size()) {
      if (arm.parent != nullptr && --arm.parent->open_children == 0) advance(*arm.parent);
      return;
    }
    const ir::Statement& next = arm.rest[first_call];
    arm.rest = arm.rest.subspan(first_call + 1);
    if (const auto* call = std::get_if<ir::Call>(&next.node)) {
      waiting_[call->procedure].push_back(&arm);
      return;
    }
    const auto& branch = std::get<ir::If>(next.node);
    const SimdVector condition = evaluate(branch.condition, arm.where);
    arm.open_children = 2;
    advance(arms_.emplace_back(BranchArm{branch.then, arm.where && condition, &arm}));
    advance(arms_.emplace_back(BranchArm{branch.otherwise, arm.where && !condition, &arm}));
  }

  /// Emits the waiting call whose procedure has the fewest call sites that are not yet waiting.
  void emit_shared_call() {
    const auto [procedure, arms] = *std::ranges::min_element(
        waiting_, {}, [&](const auto& entry) { return calls_left_[entry.first] - entry.second.size(); });
    waiting_.erase(procedure);
    calls_left_[procedure] -= arms.size();
    SimdVector where = builder_.never();
    for (const BranchArm* arm : arms) where = where || arm->where;
    emit_call({procedure}, where);
    for (BranchArm* arm : arms) advance(*arm);
  }

  void emit_call(const ir::Call& call, SimdVector where) {
    lanes().when_any(where, [&] {
      const FunctionBuilder::ReturnedMasks returned =
          runs_in_slices(lanes().model()[call.procedure], builder_.width())
              ? builder_.call_for_each_slice(callees_.add({call.procedure, true}), where, faulted())
              : builder_.call(callees_.add({call.procedure, builder_.width() < frame_.width()}), where,
                              faulted());
      lanes().request_fallback(returned.needs_fallback);
      lanes().clear_value_cache();
      if (call.on_failure) {
        lanes().set(*call.on_failure, lanes().get(*call.on_failure) || (where && returned.lanes));
      } else {
        faulted_.set(returned.lanes);
        finiteness_check_.set(builder_.constant(Type::Real, 0));
      }
    });
  }

  SimdVector faulted() const { return faulted_.get() || finiteness_check_.get() != 0; }

  /// The multiplication takes one instruction, where a comparison would take four.
  void require_finite(SimdVector value, SimdVector where) {
    finiteness_check_.set_where(where, finiteness_check_.get() * value);
  }

  SimdVector evaluate(ir::ExprId id, SimdVector where) override {
    const auto [value, fails] =
        lanes().try_evaluate(id, [&](SimdVector part) { require_finite(part, where); });
    fail(where && fails);
    return value;
  }

  void fail(SimdVector failing) override {
    if (!failing.is_never()) faulted_.set(faulted_.get() || failing);
  }

  SimdVector assignable_lanes(ir::VarId variable, ir::ExprId expression, SimdVector value,
                              SimdVector where) override {
    const ir::Range& allowed = lanes().model()[variable].range;
    const ir::Range& possible = lanes().model().expressions[expression].range;
    if (!allowed.contains(possible) && allowed.contains({-ir::max_real, ir::max_real})) {
      require_finite(value, where);
    } else if (!allowed.contains(possible)) {
      const bool is_symmetric = lanes().model()[variable].type == Type::Real && allowed.low == -allowed.high;
      fail(where &&
           !(is_symmetric ? abs(value) <= allowed.high : value >= allowed.low && value <= allowed.high));
    }
    // The value of a temporary is never read in lanes outside this call, so the store needs no mask.
    if (lanes().is_in_registers(variable) && where.value() == running_.value()) return builder_.always();
    return observed_[index(variable)] ? active_lanes(where) : where;
  }

  SimdVector active_lanes(SimdVector where) override { return where && !faulted(); }

  void emit_draw_call_or_decide(std::span<const ir::Statement> statements, SimdVector where) override {
    if (const auto* call = std::get_if<ir::Call>(&statements.front().node)) {
      emit_call(*call, where);
      return;
    }
    const auto& [variable, distribution, parameter, is_nondeterministic] =
        std::get<ir::Draw>(statements.front().node);
    if (drawn_.empty()) {
      LaneRandomStream stream(lanes(), frame_);
      drawn_ =
          distribution == ir::DrawDistribution::Normal
              ? stream.normals(normal_draws_in_a_row(statements), where)
              : std::vector{draw(stream, distribution, parameter ? evaluate(*parameter, where) : 0, where)};
      stream.store();
    }
    lanes().set_where(variable, where, drawn_.front());
    drawn_.erase(drawn_.begin());
  }

  static SimdVector draw(LaneRandomStream& stream, ir::DrawDistribution distribution, SimdVector parameter,
                         SimdVector where) {
    switch (distribution) {
      case ir::DrawDistribution::Uniform: return stream.uniform(where);
      case ir::DrawDistribution::Normal: break;
      case ir::DrawDistribution::Exponential: return stream.exponential(where);
      case ir::DrawDistribution::UniformInt: return stream.uniform_below(parameter, where && parameter > 1);
      case ir::DrawDistribution::Bernoulli:
        return !stream
                    .pass_thresholds(stream.word(where && parameter > 0 && parameter < 1), {parameter}, where)
                    .front();
    }
    unreachable();
  }

  const FunctionBuilder& builder_;
  const FrameLayout& frame_;
  const std::vector<bool>& observed_;
  Callees& callees_;
  SimdVector running_;
  MutableVector faulted_;
  MutableVector finiteness_check_;  // 0 times every value that must be finite. It becomes NaN if one is not.
  std::vector<SimdVector> drawn_;   // Samples drawn in advance for the next Draw statements.
  std::deque<BranchArm> arms_;
  std::map<ProcedureId, std::vector<BranchArm*>> waiting_;
  std::map<ProcedureId, std::size_t> calls_left_;
};

}  // namespace

std::vector<std::string> emit_procedures(const ir::Model& model, const std::vector<ProcedureId>& roots,
                                         const std::vector<ir::VarId>& observed, ScratchPolicy scratch,
                                         const FrameLayout& frame, llvm::Module& module) {
  std::vector<bool> is_observed(model.variables.size());
  for (const ir::VarId id : observed) is_observed[index(id)] = true;
  std::map<ProcedureId, std::vector<ir::VarId>> temporaries;
  if (scratch == ScratchPolicy::Discarded)
    temporaries = find_temporaries(model, reachable_procedures(model, roots));
  Callees callees;
  std::vector<std::string> names;
  std::ranges::transform(roots, std::back_inserter(names),
                         [&](ProcedureId root) { return callees.add({root, false}); });
  while (const std::optional<Callees::Function> function = callees.take()) {
    const ProcedureId procedure = function->procedure;
    const std::string name = function->name();
    const FunctionBuilder builder = function->is_for_slice ? FunctionBuilder::for_slice(module, name)
                                                           : FunctionBuilder(module, name, frame.width());
    LaneContext lanes(builder, model, frame);
    for (const ir::VarId id : temporaries[procedure]) {
      if (!is_observed[index(id)]) lanes.keep_in_registers(id, builder.constant(model[id].type, 0));
    }
    ProcedureEmitter(lanes, frame, is_observed, callees).emit_body(model[procedure].body);
  }
  return names;
}

FunctionBuilder::ReturnedMasks call_procedure(const FunctionBuilder& builder, ProcedureId procedure,
                                              SimdVector where, SimdVector faulted) {
  return builder.call(name_of(procedure), where, faulted);
}

}  // namespace assay::jit
