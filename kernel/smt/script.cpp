#include "kernel/smt/smt.h"
#include "kernel/smt/solver.h"

namespace assay::smt {

std::optional<bool> is_satisfiable(const std::string& script) {
  constexpr unsigned effort_limit = 2'000'000;
  z3::context context;  // A new one, so that no earlier question changes where it gives up.
  z3::solver solver(context);
  z3::params settings(context);
  settings.set("ctrl_c", false);
  settings.set("rlimit", effort_limit);
  solver.set(settings);
  solver.from_string(script.c_str());
  const z3::check_result result = solver.check();
  return result == z3::unknown ? std::nullopt : std::optional(result == z3::sat);
}

}  // namespace assay::smt
