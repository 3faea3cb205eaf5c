#pragma once

#include <set>

#include "kernel/front/anatomy.h"
#include "kernel/smt/prober.h"

namespace assay::reach {

using front::Anatomy;

/// Integration makes polynomials that Z3 is slow with, so one of these stands in for it.
enum class Flows : bool {
  Still,  ///< Near the truth for a short tick: good for a first guess.
  Free,   ///< It admits all that can happen: good for a proof.
};

/// What some code may touch.
struct Footprint {
  Footprint(const Anatomy& anatomy, const ir::Block& code);

  std::vector<ir::VarId> read, written;  ///< Without scratch.
  std::vector<ir::Draw> draws;
  std::vector<ir::ExprId> facts;  ///< Those about what it reads.
  std::set<ir::SiteId> sites;
};

/// What the code reads has any value in its range. The rest has its initial one.
smt::Prober::Premises premises_of(const Anatomy& anatomy, const Footprint& footprint,
                                  const std::vector<ir::Range>& ranges, Flows flows);

/// The state is just that.
smt::Prober::Premises premises_of(const Anatomy& anatomy, ir::StateView state, Flows flows);

}  // namespace assay::reach
