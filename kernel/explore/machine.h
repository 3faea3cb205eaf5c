#pragma once

#include <memory>

#include "kernel/explore/packing.h"
#include "kernel/explore/tape.h"
#include "kernel/jit/machine_code.h"
#include "kernel/logic/problem.h"

namespace assay::explore {

/// Something that a search wants to know of each state. It cannot fail.
struct Sight {
  ir::ExprId value;
  ir::Range range;
};

/// A model compiled to give all successors of a state, each with a letter: the packed values of some sights.
/// Any number of threads may step it.
class Machine {
 public:
  /// The problem's model must draw no real. `pinned` are the variables whose values Roots may give.
  Machine(const logic::Problem& problem, const std::vector<Sight>& sights,
          const std::vector<ir::VarId>& pinned);
  /// Bit i of its letters is condition i of the tableau, and one more says whether the state is a deadlock.
  Machine(const logic::Problem& problem, const std::vector<ir::VarId>& pinned);

  const ir::Model& model() const { return parts_.model; }
  const std::vector<ir::VarId>& carried() const { return parts_.carried; }
  const Packing& state() const { return state_; }
  const Packing& letter() const { return letter_; }

 private:
  friend class Stepper;

  enum Entry : std::uint8_t { Start, LookAtStart, Step, Look };
  struct Parts {
    ir::Model model;
    std::vector<ir::ProcedureId> entries;
    std::vector<ir::VarId> carried, letter, pins, shielded;
    ir::VarId is_excluded;  // From the initial states.
    Tape tape;
  };

  static Parts assemble(const logic::Problem& problem, const std::vector<Sight>& sights,
                        const std::vector<ir::VarId>& pinned);

  Parts parts_;
  jit::FrameLayout layout_;
  Packing state_, letter_;
  std::unique_ptr<const jit::MachineCode> code_;
};

}  // namespace assay::explore
