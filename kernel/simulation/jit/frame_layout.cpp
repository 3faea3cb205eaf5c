#include "kernel/simulation/jit/frame_layout.h"

#include "kernel/simulation/jit/integer_narrowing.h"
#include "kernel/simulation/jit/refill_area.h"

namespace assay::jit {
namespace {

Storage storage_for(const ir::Variable& variable, bool is_short) {
  if (variable.type == ir::Type::Real) return Storage::Real;
  return is_short ? Storage::Short : Storage::Word;
}

}  // namespace

FrameLayout::FrameLayout(const ir::Program& program, unsigned width, std::vector<Residence> residences,
                         std::size_t runtime_bytes)
    : width_(width),
      residences_(std::move(residences)),
      variables_(residences_.size()),
      size_(initial_verdict(program.monitors.size())) {
  const std::vector<ir::Variable>& variables = program.model.variables;
  const std::vector<bool> is_short = short_variables(program);
  // The elements of an array are alike, so they stay consecutive when the slots are grouped.
  for (const bool are_reset : {true, false}) {
    for (const Storage storage : {Storage::Short, Storage::Word, Storage::Real}) {
      ResetRegion region{{allocate(0, cache_line), storage}};
      for (std::size_t i = 0; i < variables.size(); ++i) {
        const ir::Role role = variables[i].role;
        const bool is_reset =
            residences_[i] == Residence::Frame && role != ir::Role::Scratch && role != ir::Role::Parameter;
        if (is_reset != are_reset || storage_for(variables[i], is_short[i]) != storage) continue;
        variables_[i] = {allocate(bytes_of(storage) * width, 1), storage};
        region.initial_values.push_back(stored_value(variables[i], storage, variables[i].initial));
        if (i >= program.state_size || role != ir::Role::Scratch) run_slots_.push_back(variables_[i]);
      }
      if (!are_reset || region.initial_values.empty()) continue;
      region.initial_values_offset = allocate(bytes_of(storage) * region.initial_values.size(), cache_line);
      reset_regions_.push_back(std::move(region));
    }
  }
  run_slots_.insert(run_slots_.end(), {{stream(0)}, {stream(1)}, {stream(2)}, {stream(3)}, {next_stop()}});
  for (std::size_t i = 0; i < program.monitors.size(); ++i)
    run_slots_.insert(run_slots_.end(), {{verdict(i)}, {steps(i)}});
  place_tables(program.model);
  refill_area_ = allocate(sizeof(RefillArea), cache_line);
  runtime_ = allocate(runtime_bytes, cache_line);
}

FrameLayout::FrameLayout(const ir::Model& model, unsigned width)
    : width_(width), residences_(model.variables.size(), Residence::Frame), size_(initial_verdict(0)) {
  for (const ir::Variable& variable : model.variables)
    variables_.push_back({allocate(header_slot(1), 1), storage_for(variable, false)});
  place_tables(model);
}

std::size_t FrameLayout::allocate(std::size_t bytes, std::size_t alignment) {
  const std::size_t offset = (size_ + alignment - 1) / alignment * alignment;
  size_ = offset + bytes;
  return offset;
}

void FrameLayout::place_tables(const ir::Model& model) {
  for (const auto& table : model.expressions.tables())
    tables_.push_back(allocate(sizeof(double) * table->size(), sizeof(double)));
}

}  // namespace assay::jit
