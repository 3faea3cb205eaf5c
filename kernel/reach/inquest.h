#pragma once

#include <deque>

#include "kernel/reach/search.h"

/// Decides batches of reachability queries about the probes of an instrumented model.
namespace assay::reach {

/// Tries methods in order of cost: a short guided search, Z3 on one step from any state, an exhaustive search
/// if the model is small, and a longer guided search.
class Inquest {
 public:
  /// The values are ordered by increasing evidence that the goal is reachable.
  enum class Answer : std::uint8_t {
    Moot,  ///< Its code has an error, and was left out of the model.
    Impossible,
    Undecided,
    Conceivable,  ///< Z3 has a solution, but it does not hold in floating point.
    Possible,  ///< It is reachable from some state within the variables' ranges.
    Seen,  ///< A run from the initial state reaches it.
  };

  struct Question {
    Wish wish;
    std::optional<std::size_t> module;  ///< The module that contains the probes, if any.
    bool is_hazard = false;  ///< Reaching the goal is the defect, as with an overflow.
    /// An exhaustive search proves the goal impossible only if some run passes this site. By default, it is
    /// any site of the goal.
    std::optional<ir::SiteId>
        gate;

    Answer answer = Answer::Moot;
    Settings witness;
    std::uint32_t steps = 0;  ///< The length of the run that reaches the goal.

    bool is_impossible() const { return answer == Answer::Impossible; }
    bool is_possible() const { return answer > Answer::Undecided; }
    /// Returns a phrase such as "a run gets there in 3 steps", or one that describes the weaker evidence.
    std::string evidence() const;
  };

  Inquest(const Anatomy& anatomy, const smt::Patience& patience) : anatomy_(anatomy), patience_(patience) {}

  /// The returned query has its answer after `solve`.
  const Question* ask(Question question) { return &questions_.emplace_back(std::move(question)); }
  void settle();
  /// The faults that the searches have found on their way.
  const Faults& faults() const { return faults_; }
  /// Like `solve`, but it uses only Z3.
  void settle_by_solver() {
    consult_solver(select([](const Question& q) { return q.answer != Answer::Seen; }));
  }

 private:
  using Questions = std::vector<Question*>;

  Questions select(const std::function<bool(const Question&)>& test);
  void search(const Questions& questions, double operations, std::uint32_t depth);
  void consult_solver(const Questions& questions);
  void consult_on_ticks(const Questions& questions, const std::vector<ir::Range>& ranges);
  void consult(const Questions& questions, const ir::Block& code, const Footprint& footprint,
               const std::vector<ir::Range>& ranges);
  void count_all_runs(const Questions& questions);

  const Anatomy& anatomy_;
  smt::Patience patience_;
  std::deque<Question> questions_;
  Faults faults_;
};

}  // namespace assay::reach
