#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kernel/simulation/trace/recorded_signals.h"

namespace assay::trace {
namespace {

using testing::HasSubstr;

/// With a tick of 10 ms.
ir::Program pump() {
  ir::Model model;
  const auto gears =
      std::make_shared<const std::vector<std::string>>(std::vector<std::string>{"Low", "High"});
  model.add({"flow_rate", ir::Type::Real, {-5000, 5000}, 0, ir::Role::Input});
  model.add({"on", ir::Type::Bool, {0, 1}, 0, ir::Role::Input});
  model.add({"gear", ir::Type::Int, {0, 1}, 0, ir::Role::Input, false, false, gears});
  model.add({"a[1]", ir::Type::Int, {3, 9}, 3, ir::Role::Input});
  model.add({"gain", ir::Type::Real, {}, 0, ir::Role::Input, true});
  model.add({"T", ir::Type::Real});
  for (const char* name : {"action", "rate", "Rate"}) model.add({name, ir::Type::Real});
  model.behaviour = ir::Script{.tick = {1, 100}};
  return ir::Program(std::move(model));
}

RecordedSignals read(const std::string& text, SignalPurpose purpose = SignalPurpose::Inputs) {
  return read_recorded_signals(whole_span({"in.csv", text}), pump(), purpose, 1'000'000);
}

/// "step:name=value" for each sample.
std::string samples_in(const std::string& text, SignalPurpose purpose = SignalPurpose::Inputs) {
  std::string all;
  for (const SignalSample& sample : read(text, purpose).samples)
    all += fmt::format("{}:{}={} ", sample.step, pump().model[sample.variable].name, sample.value);
  return all;
}

TEST(Curves, AreTheSameHoweverTheFileWasSaved) {
  const std::vector<std::pair<const char*, const char*>> files{
      {"clean", "time,flow_rate,on\n0,1.5,true\n0.07,-1234.5,false\n"},
      {"Windows", "\xEF\xBB\xBFtime,flow_rate,on\r\n0,1.5,TRUE\r\n0.07,-1234.5,FALSE"},
      {"old Mac", "time,flow_rate,on\r0,1.5,1\r0.07,-1234.5,0\r"},
      {"German", "time;flow_rate;on\n0;1,5;1\n0,07;-1.234,5;0\n"},
      {"French", "time\tflow_rate\ton\n0\t1,5\t1\n0,07\t\u22121\u202F234,5\t0\n"},
      {"quoted", "\"time\",\"flow_rate\",\"on\"\n\"0\",\"1,5\",yes\n\"0,07\",\"-1234,5\",no\n"},
      {"thousands", "time,flow_rate,on\n0,+1.5,1\n7E-2,\"-1,234.50\",0\n"},
      {"title", "Bench 5\" pump; run 2\nTime,12:30\n\ntime,flow_rate,on\n0,1.5,1\n0.07,-1234.5,0\n"},
      {"gaps", ",,,,\n,time,flow_rate,on,,\n,,,,\n,0,1.5,1,,\n\n,0.07,-1234.5,0,,\n"},
      {"spaces", " time , flow_rate , on \n 0 , 1.5 , on \n 0.07\u00A0, -1234.5 , off \n"},
      {"headings", "Time [ms],Flow Rate (l/s),ON\n0,1.5,1\n70,-1234.5,0\n"},
      {"units", "time,flow_rate,on\n[ms],l/s,-\n0,1.5,1\n70,-1234.5,0\n"},
      {"NumPy", "# t (s),flow_rate,on\n0.0e+00,1.5e+00,1.0e+00\n7.000000029802e-02,-1.2345e+03,0.0e+00\n"},
      {"ticks", "tick,T,flow_rate,on\n0,20,1.5,1\n7,21,-1234.5,0\n"},
  };
  for (const auto& [why, text] : files) {
    EXPECT_EQ(samples_in(text), "0:flow_rate=1.5 0:on=1 7:flow_rate=-1234.5 7:on=0 ") << why;
    EXPECT_TRUE(read(text).warnings.empty()) << why;
  }
}

TEST(Curves, TakeEachValueAsItsVariableHasIt) {
  EXPECT_EQ(samples_in("gear,a[1]\nhigh,4.0\nLow,\n"), "1:gear=1 1:a[1]=4 2:gear=0 ");
  EXPECT_EQ(samples_in("gain\n16777217\n0,5\n"), "1:gain=16777216 2:gain=0.5 ");
  EXPECT_EQ(samples_in("t,T (K),a[1]\n0.025,20,99.5\n", SignalPurpose::Reference), "2.5:T=20 2.5:a[1]=99.5 ");
  EXPECT_EQ(samples_in("#action,ACTION,Rate\ngo,1,2\n", SignalPurpose::Reference), "1:action=1 1:Rate=2 ");
}

TEST(Curves, LetTheOtherNumbersSettleADoubtfulOne) {
  EXPECT_EQ(samples_in("flow_rate\n1,250\n0,5\n"), "1:flow_rate=1.25 2:flow_rate=0.5 ");
  EXPECT_EQ(samples_in("flow_rate\n1,250\n0.5\n"), "1:flow_rate=1250 2:flow_rate=0.5 ");
  EXPECT_EQ(samples_in("flow_rate\n1.250\n0,5\n"), "1:flow_rate=1250 2:flow_rate=0.5 ");
  EXPECT_EQ(samples_in("flow_rate\n1.250\n"), "1:flow_rate=1.25 ");
}

TEST(Curves, WarnOfAColumnWithNoValues) {
  const RecordedSignals curves = read("on,gear\n1,\n");
  ASSERT_EQ(curves.warnings.size(), 1);
  EXPECT_THAT(render(curves.warnings[0]), HasSubstr("in.csv:1:4: warning: this column has no values"));
}

TEST(Curves, SayWhereAFileIsWrong) {
  const std::vector<std::pair<std::string, const char*>> files{
      {"\n", "'in.csv' is empty"},
      {{"o\0n\0", 4}, "not text in UTF-8"},
      {"on\n", "in.csv:1:1: error: there are no values"},
      {"1,2\n3,4\n", "in.csv:1:1: error: no column is headed by an input"},
      {"time,flow_rat\n0,1\n", "did you mean 'flow_rate'?"},
      {"on,ON\n1,1\n", "in.csv:1:4: error: this is a second column for 'on'"},
      {"on,RATE\n1,1\n", "in.csv:1:4: error: 'RATE' could be 'rate' or 'Rate'"},
      {"on\n" + std::string(300'001, ','), "past the limit of 300000 columns"},
      {"time [days],on\n1,1\n", "'days' is no unit of time"},
      {"step,flow_rate\n1,0,5\n", "in.csv:2:5: error: this cell has no heading"},
      {"step;flow_rate\n1;1,250\n", "in.csv:2:3: error: '1,250' could be 1250 or 1.25"},
      {"step;flow_rate\n1;1.250\n", "'1.250' could be 1.25 or 1250"},
      {"on,gear\n1,\"Low\n1,High\n", "in.csv:2:3: error: this quote is never closed"},
      {"time,on\n1,1\n0.5,1\n", "in.csv:3:1: error: the time goes back"},
      {"time,on\n,1\n", "this row has no time"},
      {"on,time\n1\n", "in.csv:2:1: error: this row has no time"},
      {"time,on\n-1,1\n", "a time is a number from 0 up"},
      {"time,on\n1e9,1\n", "past the limit"},
      {"step,on\n1.5,1\n", "a step is a whole number"},
      {"step,on\r\n\r\n1, 2\r\n", "in.csv:3:4: error: 'on' needs true or false"},
      {"gear\nHihg\n", "did you mean 'High'?"},
      {"a[1]\n3.5\n", "needs a whole number"},
      {"a[1]\n10\n", "needs a value in its range [3, 9], not '10'"},
      {"gain\nNaN\n", "needs a number"},
      {"gain\n1,2,3\n", "needs a number"},
      {"gain\n1e39\n", "a float can hold"},
  };
  for (const auto& [file, complaint] : files) {
    EXPECT_THAT([&text = file] { read(text); }, testing::ThrowsMessage<InputError>(HasSubstr(complaint)))
        << complaint;
  }
}

TEST(Curves, HoldAnInputFromTheFirstTickThatIsNotBeforeItsRow) {
  const RecordedSignals curves = read("time,on,a[1]\n0.015,1,\n0.05,,7\n3600,0,\n");
  EXPECT_EQ(curves.last_step, 360'000);
  const ir::Model model = pump().model;
  std::string changes;
  for (const auto& [step, input, value] : as_recording(curves, model).changes)
    changes += fmt::format("{}:{}={} ", step, model[input].name, value);
  EXPECT_EQ(changes, "0:on=0 0:a[1]=3 2:on=1 5:a[1]=7 360000:on=0 ");
}

}  // namespace
}  // namespace assay::trace
