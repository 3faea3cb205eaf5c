#include "kernel/simulation/jit/option_routines.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <map>

#include "kernel/simulation/jit/code_template.h"
#include "kernel/simulation/jit/move_emitter.h"

namespace assay::jit {
namespace {

void emit_weighing(ir::MoveId option, LaneContext& lanes) {
  const FunctionBuilder& builder = lanes.builder();
  WeightEmitter weights(lanes.model().commands(), lanes, ir::AbstractState(lanes.model()));
  const LaneAlternative found = weights.evaluate(option, builder.always());
  const SimdVector weight = to_real(found.weight);
  lanes.request_fallback(found.enabled && !(weight > 0));  // A product of rates may underflow.
  const SimdVector result =
      select(found.enabled, select(weights.could_change_state(option), weight, -weight), 0);
  builder.emit_return(select(lanes.needs_fallback(), std::numeric_limits<double>::quiet_NaN(), result));
}

void emit_taking(ir::MoveId option, LaneContext& lanes, const FrameLayout& frame) {
  const FunctionBuilder& builder = lanes.builder();
  const ir::GuardedCommands& commands = lanes.model().commands();
  ir::AbstractState known(lanes.model());
  known.assume_enabled(commands, option);
  WeightEmitter weights(commands, lanes, known);
  weights.evaluate(option, builder.never());  // Any failure showed when the option was weighed.
  LaneRandomStream stream(lanes, frame);
  MoveEmitter moves(commands, lanes, stream, weights, builder.always());
  moves.take({{option, builder.always()}});
  moves.commit(builder.always());
  if (stream.has_drawn()) stream.store();
  builder.emit_return(builder.never(), lanes.needs_fallback());
}

/// Merges functions that differ only in their constants, which the merged function reads from a table. A
/// *shape* is one merged function, and its *members* are the functions that it replaces.
class FunctionMerger {
 public:
  /// Takes the function over. Routines are numbered in the order of these calls.
  void add(llvm::Function& function) {
    CodeTemplate code(function);
    const auto [entry, is_new] = shape_by_structure_.try_emplace(code.structure, shapes_.size());
    if (is_new) {
      function.setName("shape" + std::to_string(shapes_.size()));
      shapes_.push_back({function.getName().str(), code});
    } else {
      function.eraseFromParent();
    }
    shapes_[entry->second].members.push_back({routines_.size(), std::move(code.constants)});
    routines_.push_back({entry->second});
  }

  /// Rewrites the functions, and appends the rows of constants to the table. Returns the functions' names.
  std::vector<std::string> finish(std::vector<std::uint64_t>& table) {
    std::vector<std::string> names;
    for (Shape& shape : shapes_) {
      const std::vector<std::size_t> parameters = parameterize(shape);
      for (const Member& member : shape.members) {
        routines_[member.routine].first_constant = table.size();
        for (const std::size_t constant : parameters) table.push_back(member.constants[constant]);
      }
      names.push_back(shape.name);
    }
    return names;
  }

  OptionRoutines::Routine routine(std::size_t number, const MachineCode& code,
                                  const std::uint64_t* table) const {
    return {code.function(routines_[number].shape), table + routines_[number].first_constant};
  }

 private:
  struct Member {
    std::size_t routine;
    std::vector<std::uint64_t> constants;
  };
  struct Shape {
    std::string name;
    CodeTemplate code;
    std::vector<Member> members;
  };
  struct RoutinePlace {
    std::size_t shape, first_constant = 0;
  };

  /// Constants that vary in the same way share a parameter. Returns one constant for each parameter.
  static std::vector<std::size_t> parameterize(Shape& shape) {
    std::map<std::vector<std::uint64_t>, std::size_t> parameter_by_values;
    std::vector<std::size_t> parameters;
    std::vector<std::optional<std::size_t>> places(shape.code.constants.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      std::vector<std::uint64_t> values;
      values.reserve(shape.members.size());
      for (const Member& member : shape.members) values.push_back(member.constants[i]);
      if (std::ranges::count(values, values.front()) == std::ssize(values)) continue;
      const auto [entry, is_new] = parameter_by_values.try_emplace(std::move(values), parameters.size());
      if (is_new) parameters.push_back(i);
      places[i] = entry->second;
    }
    shape.code.parameterize(places);
    return parameters;
  }

  std::map<std::vector<std::uint64_t>, std::size_t> shape_by_structure_;
  std::vector<Shape> shapes_;
  std::vector<RoutinePlace> routines_;
};

}  // namespace

OptionRoutines::OptionRoutines(const SparsePlan& plan, const ir::Program& program, const FrameLayout& frame,
                               InstructionSet instructions) {
  const std::vector<ir::MoveId>& options = program.model.commands().choices.parts;
  auto context = std::make_unique<llvm::LLVMContext>();
  auto module = std::make_unique<llvm::Module>("options", *context);
  FunctionMerger merger;
  const auto add_routine = [&](const auto& emit) {
    const FunctionBuilder builder = FunctionBuilder::for_one_lane(*module, "routine");
    LaneContext lanes(builder, program.model, frame);
    emit(lanes);
    merger.add(builder.function());
  };
  for (const ir::MoveId option : options) {
    add_routine([&](LaneContext& lanes) { emit_weighing(option, lanes); });
    add_routine([&](LaneContext& lanes) { emit_taking(option, lanes, frame); });
  }
  const std::vector<std::string> names = merger.finish(constants_);
  shapes_ = names.size();
  code_ = std::make_unique<MachineCode>(std::move(context), std::move(module), instructions, names);

  for (std::uint32_t i = 0; i < options.size(); ++i)
    weighers_.push_back({merger.routine(std::size_t{2} * i, *code_, constants_.data()), i});
  for (const std::vector<std::uint32_t>& affected : plan.affected) {
    for (const std::uint32_t option : affected) weighers_.push_back(weighers_[option]);
  }
  std::span<const Weigher> rest = std::span(weighers_).subspan(options.size());
  for (std::size_t i = 0; i < options.size(); ++i) {
    options_.push_back(
        {merger.routine(2 * i + 1, *code_, constants_.data()), rest.first(plan.affected[i].size())});
    rest = rest.subspan(plan.affected[i].size());
  }
}

}  // namespace assay::jit
