#pragma once

#include <memory>

#include "kernel/explore/packing.h"
#include "kernel/explore/tape.h"
#include "kernel/jit/machine_code.h"
#include "kernel/logic/problem.h"

/// Compiles a model into SIMD code that computes the successors of a state, for the explicit search.
namespace assay::explore {

/// A value that the search computes in each state, such as an atomic proposition. Its evaluation must not
/// fail.
struct Sight {
  ir::ExprId value;
  ir::Range range;
};

/// A model that is compiled to generate all successors of a state. Each successor comes with a letter: the
/// packed values of the observables. Any number of threads may use it, each with its own SuccessorEnumerator.
class Machine {
 public:
  /// The model must not draw a real. An InitialStateFilter may give values to the `fixed_variables`.
  Machine(const logic::Problem& problem, const std::vector<Sight>& sights,
          const std::vector<ir::VarId>& pinned);
  /// Observes the tableau's conditions. Bit i of a letter is condition i, and the next bit says whether the
  /// state is a deadlock.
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
    ir::VarId is_excluded;  // The start sets it if it has produced no allowed initial state.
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
