// Runs Z3 on a query that is given as SMT-LIB text, for callers that cannot include Z3's headers.
// `is_satisfiable` is declared in smt.h.

#include "kernel/smt/smt.h"
#include "kernel/smt/z3_session.h"

namespace assay::smt {

std::optional<bool> is_satisfiable(const std::string& script, const std::function<bool()>& is_cancelled) try {
  constexpr unsigned effort_limit = 2'000'000;
  z3::context context;  // It is new, so that earlier queries cannot change where Z3 gives up.
  const std::jthread watchdog = poll_periodically([&] {
    if (is_cancelled()) context.interrupt();
  });
  z3::solver solver(context);
  solver.set(rlimit_params(context, effort_limit));
  solver.from_string(script.c_str());
  const z3::check_result result = solver.check();
  return result == z3::unknown ? std::nullopt : std::optional(result == z3::sat);
} catch (const z3::exception&) {
  if (!is_cancelled()) throw;
  return std::nullopt;
}

}  // namespace assay::smt
