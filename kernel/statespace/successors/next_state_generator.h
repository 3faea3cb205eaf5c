#pragma once

#include <memory>

#include "kernel/logic/search_problem.h"
#include "kernel/simulation/jit/machine_code.h"
#include "kernel/statespace/successors/choice_vector.h"
#include "kernel/statespace/successors/state_packing.h"

/// Compiles a model into SIMD code that computes the successors of a state, for the explicit search.
namespace assay::statespace {

/// A value that the search computes in each state, such as an atomic proposition. Its evaluation must not
/// fail.
struct Observable {
  ir::ExprId value;
  ir::Range range;
};

/// A model that is compiled to generate all successors of a state. Each successor comes with a letter: the
/// packed values of the observables. Any number of threads may use it, each with its own SuccessorEnumerator.
///
/// The carried variables are those that pass a value from one step to the next, and they make up the stored
/// state. The fixed variables are those whose initial values the caller chooses, to split a proof into cases.
class NextStateGenerator {
 public:
  /// The model must not draw a real. An InitialStateFilter may give values to the `fixed_variables`.
  NextStateGenerator(const logic::SearchProblem& problem, const std::vector<Observable>& observables,
                     const std::vector<ir::VarId>& fixed_variables);
  /// Observes the tableau's conditions. Bit i of a letter is condition i, and the next bit says whether the
  /// state is a deadlock.
  NextStateGenerator(const logic::SearchProblem& problem, const std::vector<ir::VarId>& fixed_variables);

  const ir::Model& model() const { return prepared_.model; }
  const std::vector<ir::VarId>& carried() const { return prepared_.carried; }
  const StatePacking& state_packing() const { return state_packing_; }
  const StatePacking& letter_packing() const { return letter_packing_; }

 private:
  friend class SuccessorEnumerator;

  enum EntryPoint : std::uint8_t { Start, ObserveInitial, Step, Observe };
  struct PreparedModel {
    ir::Model model;
    std::vector<ir::ProcedureId> entries;
    std::vector<ir::VarId> carried, letter, fixed_value_variables, read_after_fault;
    ir::VarId is_excluded;  // The start sets it if it has produced no allowed initial state.
    ChoiceVector choice_vector;
  };

  static PreparedModel prepare(const logic::SearchProblem& problem,
                               const std::vector<Observable>& observables,
                               const std::vector<ir::VarId>& fixed_variables);

  PreparedModel prepared_;
  jit::FrameLayout layout_;
  StatePacking state_packing_, letter_packing_;
  std::unique_ptr<const jit::MachineCode> code_;
};

}  // namespace assay::statespace
