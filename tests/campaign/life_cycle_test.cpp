#include "campaign/model_lint.h"
#include "campaign/submission.h"
#include "campaign/test_runner.h"
#include "tests/support/library.h"

namespace assay::test {
namespace {

using campaign::CheckOptions;
using campaign::Session;
using campaign::Submission;

TEST_F(Library, AShortCampaignGetsAResultFileOnlyIfItNeedsOne) {
  Session plain(make_spec(tosses(), false, messages), {}, "", messages);
  run(plain);
  EXPECT_EQ(plain.campaign().progress().done, 1234U);
  EXPECT_FALSE(plain.result_file());

  CheckOptions options = tosses();
  options.keep_verdicts = true;
  const Session keeping(make_spec(options, false, messages), {}, "", messages);
  EXPECT_TRUE(keeping.result_file());
}

TEST_F(Library, ResultsThatCouldNotBeExportedAreStored) {
  Session session(make_spec(tosses(), false, messages), {}, "", messages);
  EXPECT_FALSE(run(session, {.export_results = [] { return false; }}).has_exported);
  EXPECT_EQ(load_campaign(session.result_file().value(), messages).progress().done, 1234U);
}

TEST_F(Library, ASubmissionIsStoredOnlyOnceItIsQueued) {
  CheckOptions options = tosses();
  options.input.seed.reset();
  Submission submission(make_spec(options, false, messages), {"later.h5"}, "", messages);
  EXPECT_THROW(submission.submit([] { reject("the queue is full"); }), InputError);
  EXPECT_FALSE(storage::exists("later.h5"));

  submission.submit([] {});
  Session session("later.h5", {}, messages);
  run(session);
  EXPECT_EQ(session.campaign().seed, submission.campaign().seed);
  EXPECT_EQ(session.campaign().progress().done, 1234U);
}

TEST_F(Library, TypedOptionsAreHeldToTheirRanges) {
  const auto check = [&](void (*spoil)(CheckOptions&)) {
    return [this, spoil] {
      CheckOptions options = tosses();
      spoil(options);
      make_spec(options, false, messages);
    };
  };
  Session stored(make_spec(tosses(), false, messages), {"coin.h5"}, "", messages);
  run(stored);
  const auto extend = [&] {
    campaign::Campaign loaded = load_campaign("coin.h5", messages);
    extend_campaign(loaded, {.limits = {.precision = {.epsilon = -1}}}, messages);
  };
  const auto run_on_too_many_threads = [&] {
    cluster::WorkerPool workers;
    workers.stop_workers();
    stored.run(workers, {.threads = 5000});
  };
  const std::vector<std::pair<const char*, std::function<void()>>> cases{
      {"confidence needs a number between 0 and 1, not '1'", check([](auto& o) { o.confidence = 1; })},
      {"epsilon needs a number above 0, not 'nan'", check([](auto& o) { o.precision.epsilon = NAN; })},
      {"runs needs a whole number from 1 to", check([](auto& o) { o.precision.runs = 0; })},
      {"max_steps needs a whole number from 1 to", check([](auto& o) { o.input.max_steps = 0; })},
      {"lanes needs a power of two", check([](auto& o) { o.lanes = 3; })},
      {"quantile needs a number between 0 and 1, not '50'", check([](auto& o) { o.quantiles = {0.5, 50}; })},
      {"memory needs a size of 64K or more",
       [&] { make_spec(campaign::VerifyOptions{.budget = {.memory = 1}}, messages).build(0); }},
      {"epsilon needs a number between 0 and 1",
       [&] { make_spec(campaign::ArgueOptions{.epsilon = 2}, messages).build(0); }},
      {"steps needs a whole number from 1 to",
       [] { make_spec(campaign::TeslOptions{.file = "unread.tesl", .steps = 0}).build(0); }},
      {"depth needs a whole number from 0 to 10000",
       [&] { make_spec(campaign::TestgenOptions{.depth = 10'001}, messages).build(0); }},
      {"effort needs a number between 0 and 10000", [&] { lint_models({.effort = 0}, messages); }},
      {"tolerance needs a number between 0 and 1",
       [&] { campaign::TestRunner({.scenarios = {"s"}, .tolerance = 1}, messages).run(); }},
      {"epsilon needs a number above 0, not '-1'", extend},
      {"threads needs a whole number from 1 to 4096", run_on_too_many_threads}};
  for (const auto& [message, action] : cases)
    EXPECT_THAT(action, testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
}

}  // namespace
}  // namespace assay::test
