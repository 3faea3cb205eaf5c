#include "kernel/numeric/solver.h"

#include <deque>

#include "kernel/numeric/exploration/likelihood_order.h"
#include "kernel/numeric/question_solver.h"

namespace assay::numeric {
namespace {

/// Bounds are first taken from this many states, and again whenever the state space has grown by the factor.
constexpr double first_checkpoint = 2048;
constexpr double checkpoint_growth = 4;
/// Guided exploration joins in once the model has proved to be this large.
constexpr Work min_work_before_guidance = 3e7;

/// Explores one state space for several questions. At each checkpoint, each question tries to get good enough
/// bounds from the part that is known. Those that are still open when the space is complete are solved on all
/// of it.
class GroupSolver {
 public:
  GroupSolver(const Problem& problem, std::vector<QuestionSolver*> members, Work max_work, Budget& budget,
              StateSpaceCache* cache)
      : problem_(problem),
        members_(std::move(members)),
        max_work_(max_work),
        budget_(budget),
        cache_(cache) {}

  void run() {
    budget_.set_limit(budget_.spent() + max_work_);
    std::exception_ptr obstacle;
    try {
      explore();
    } catch (const Cancelled&) {
      throw;
    } catch (const std::bad_alloc&) {
      // Guided exploration needs far fewer states, and now has all the memory.
      obstacle = std::current_exception();
      explored_.reset();
      for (QuestionSolver* member : members_) member->attempt([&] { member->explore_guided(infinity); });
    } catch (const std::exception&) {
      obstacle = std::current_exception();
    }
    for (std::size_t i = 0; i < members_.size(); ++i) {
      budget_.set_limit(budget_.spent() + max_work_);
      members_[i]->attempt([&] {
        if (obstacle) std::rethrow_exception(obstacle);
        members_[i]->solve(*explored_, explored_->questions()[i]);
      });
    }
  }

 private:
  /// Returns nothing unless time is continuous and every question has a bound on it.
  std::optional<double> longest_time_bound() const {
    double longest = 0;
    for (const QuestionSolver* member : members_)
      longest = std::max(longest, time_bound_of(member->question().query));
    return problem_.model.time() == ir::Time::Continuous && longest < infinity ? std::optional(longest)
                                                                               : std::nullopt;
  }

  void remember(const StateSpace& space) {
    if (cache_ == nullptr || space.follows_known_states()) return;
    cache_->states.reset();
    if (budget_.memory().used() <= cache_->max_bytes) cache_->states = space.to_known_states();
  }

  void explore() {
    std::vector<Question> questions;
    questions.reserve(members_.size());
    for (const QuestionSolver* member : members_) questions.push_back(member->question());
    StateSpace& space = explored_
                            .emplace(problem_, std::move(questions), budget_,
                                     cache_ != nullptr && cache_->states ? &*cache_->states : nullptr)
                            .space();
    std::optional<LikelihoodOrder> by_likelihood;
    if (const std::optional<double> time = longest_time_bound()) by_likelihood.emplace(space, *time, budget_);
    Work exploration_work = 0;
    for (double checkpoint = first_checkpoint; std::ranges::any_of(members_, &QuestionSolver::is_open);) {
      const Work before = budget_.spent();
      // If under 2% of the states are unexpanded, the exploration may be nearly complete. It then goes on to
      // twice the checkpoint, which may save an attempt on a part.
      const auto goes_on = [&] {
        return space.size() < checkpoint * (space.unexpanded_count() < space.size() / 50 ? 2 : 1);
      };
      do {
        by_likelihood ? by_likelihood->expand_next() : space.expand_breadth_first();
      } while (!space.is_complete() && goes_on());
      if (space.is_complete()) {
        remember(space);
        return;
      }
      exploration_work += budget_.spent() - before;
      checkpoint = checkpoint_growth * space.size();
      for (std::size_t i = 0; i < members_.size(); ++i) {
        QuestionSolver& member = *members_[i];
        const Work share = exploration_work / static_cast<Work>(members_.size());
        member.attempt([&] { member.bound_from_part(*explored_, explored_->questions()[i], share); });
        if (exploration_work < min_work_before_guidance) continue;
        member.attempt([&] { member.explore_guided(share); });
        member.attempt([&] { member.explore_without_counter(share); });
      }
    }
  }

  const Problem& problem_;
  std::vector<QuestionSolver*> members_;
  Work max_work_;
  Budget& budget_;
  StateSpaceCache* cache_;
  std::optional<ExploredModel> explored_;
};

}  // namespace

std::vector<Solution> solve(const Problem& problem, const PrecisionGoal& goal, Work max_work, Budget& budget,
                            const ProgressCallback& report_progress, StateSpaceCache* cache) {
  std::deque<QuestionSolver> solvers;
  std::vector<std::vector<QuestionSolver*>> groups(1);
  for (const Question& question : problem.questions) {
    const auto report = [&, number = solvers.size()](const Solution& so_far) {
      if (report_progress) report_progress(number, so_far);
    };
    QuestionSolver& solver = solvers.emplace_back(problem, question, goal, budget, report);
    // A counter of rewards multiplies the states, which the other questions should not pay for.
    if (solver.is_open())
      (question.query.reward_bounds.empty() ? groups.front() : groups.emplace_back()).push_back(&solver);
  }
  for (std::vector<QuestionSolver*>& group : groups) {
    if (!group.empty())
      GroupSolver(problem, std::move(group), max_work, budget, std::exchange(cache, nullptr)).run();
  }
  std::vector<Solution> solutions;
  solutions.reserve(solvers.size());
  for (const QuestionSolver& solver : solvers) solutions.push_back(solver.solution());
  return solutions;
}

}  // namespace assay::numeric
